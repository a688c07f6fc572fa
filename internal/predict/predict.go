// Package predict keeps a client's copy of the server's snapshots, runs its share of the world ahead
// of them, and mends that when the server disagrees.
package predict

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// A Tally counts a predictor's work.
type Tally struct {
	// Corrections counts snapshots that differed from the prediction, and Steps ticks run,
	// replays included.
	Corrections, Steps int64
	// Delta is how far the last reconciliation moved the player's own entities.
	Delta float64
}

// Options are what a player may change during a match.
type Options struct {
	// HalfLife is how long what is left of a correction takes to halve. Zero shows it at once.
	HalfLife time.Duration
	// NoPrediction draws nothing that is predicted, and has every event wait for the server.
	NoPrediction bool
	// NoReplay takes the server's state as the present, without replaying commands on it.
	NoReplay bool
}

// Config is what a predictor is made with.
type Config struct {
	Sim    *sim.Prediction
	Mirror *Mirror
	Ledger *Ledger
	Log    *input.Log
	// Tally is added to.
	Tally *Tally
	// Report, if set, is told of each misprediction.
	Report func(Misprediction)
}

// A Predictor keeps a client's world at the tick of its newest command, less any input delay.
type Predictor struct {
	sim      *sim.Prediction
	world    *state.World
	mirror   *Mirror
	log      *input.Log
	tally    *Tally
	reports  reports
	options  Options
	ledger   *Ledger
	smoother smoother
	shifter  shifter
	limits   aimLimits

	receipt   wire.Receipt // of the snapshot being reconciled
	wrong     bool         // it has shown a misprediction
	confirmed int64        // the tick of the last snapshot reconciled
	disturbed int64        // the last tick at which something changed that predictions depend on
	known     int64        // a tick by which every entity that the client was to predict has reached it
	present   int64        // the last tick that has been predicted, but for one run early
	early     int64        // if the open command has been run early: the last press that it had, and else 0
}

// New returns a predictor that has seen no snapshot.
func New(c Config) *Predictor {
	w := c.Sim.Sim.World
	p := &Predictor{sim: c.Sim, world: w, mirror: c.Mirror, log: c.Log, tally: c.Tally, reports: reports{tell: c.Report}, ledger: c.Ledger, present: w.Now}
	p.smoother.mender.sim = c.Sim
	c.Sim.UseDrawings(&p.smoother.mender.drawings)
	return p
}

// Tune changes the options at once.
func (p *Predictor) Tune(o Options) { p.options = o }

// Advance predicts the ticks up to one, as far as their commands have closed.
func (p *Predictor) Advance(through int64) {
	for p.present < through && p.log.Find(p.present+1) != nil {
		p.present++
		c := p.log.Find(p.present)
		p.tryTurn(c)
		p.undoEarlyTick()
		p.run(c, true)
		p.collectEvents(false)
	}
}

// run predicts one tick. Only a tick's first run is traced.
func (p *Predictor) run(c *input.Command, traced bool) {
	p.sim.Fly(func(f *sim.Flight) int64 { return c.Tick - f.Shift })
	presses := p.log.Presses(p.sim.Me.Applied().Press, c.Tick)
	if len(presses) > 0 && presses[0].Tick < c.Tick {
		p.limits.retimed = c.Tick
	}
	if p.sim.Run(input.Intent{Command: c, Presses: presses}, traced) {
		p.log.SendViewTime(c)
	}
	p.tally.Steps++
}

// collectEvents passes what the rules have emitted to the ledger. An early tick is not paired with
// orphans, as it is about to be run again.
func (p *Predictor) collectEvents(early bool) {
	out := &p.sim.Sim.Output
	p.ledger.withdraw(out.Withdrawn)
	if !p.options.NoPrediction {
		p.ledger.collect(out.Events, p.sim.Me, early)
	}
	out.Clear()
	if !early {
		p.ledger.resolve()
	}
}

// Prepare readies the world to be drawn at a render time. If the open command has a press, that
// command is run early, so that what the press spawns and emits shows in the frame of the click.
func (p *Predictor) Prepare(seen input.ViewTime, render clock.Time) {
	if p.log.Pressed() && p.early != p.log.LastPress() && p.present == p.log.Last {
		p.undoEarlyTick()
		p.run(p.log.Open(seen), false)
		p.early = p.log.LastPress()
		p.collectEvents(true)
	}
	p.sim.WithdrawInDoubt()
	p.sim.Fly(func(*sim.Flight) int64 { return render.Ceil() })
	p.collectEvents(false)
}

func (p *Predictor) undoEarlyTick() {
	if p.early == 0 {
		return
	}
	p.early = 0
	tick := p.world.Now - 1
	p.rollBack(tick, p.sim.Me.AppliedAt(tick))
}

func (p *Predictor) rollBack(tick int64, applied state.Applied) {
	p.sim.RollBack(tick, applied)
	p.ledger.orphanAfter(tick, applied.Press)
}
