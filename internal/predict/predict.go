// Package predict runs a client's share of the world ahead of the server, and mends it when the
// server disagrees.
package predict

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// A Tally counts a predictor's work.
type Tally struct {
	// Corrections counts snapshots that differed from the prediction, and Steps ticks run,
	// replays included.
	Corrections, Steps int64
	// Delta is how far the last reconciliation moved the player's own entities.
	Delta float64
}

// A Predictor keeps a client's world at the tick of its newest command.
type Predictor struct {
	World    *world.World
	Mirror   *snapshot.Mirror
	Log      *command.Log
	Ledger   *Ledger
	Smoother Smoother

	// NoReplay takes the server's state as the present, without replaying commands on it.
	NoReplay bool
	// Trace is given the world's trace lines, for the first run of each tick only.
	Trace func(string)
	// Report, if set, is told of each misprediction.
	Report func(Misprediction)

	*Tally

	confirmed   int64 // the tick of the last snapshot reconciled
	disturbed   int64 // the last tick at which something changed that predictions depend on
	speculating bool
	guessed     int64 // the last press that speculation included
	wrong       bool
	receipt     snapshot.Receipt
	aimed       world.ID
	before      []pose
}

// Advance predicts the tick of a command that has just closed.
func (p *Predictor) Advance(c *command.Command) {
	p.unspeculate()
	p.World.Trace = p.Trace
	p.run(c)
	p.World.Trace = nil
	p.Ledger.collect(p.World, false)
	p.Ledger.resolve()
}

func (p *Predictor) run(c *command.Command) {
	w, me := p.World, p.World.Seats[0]
	p.fly(func(f *world.Flight) int64 { return c.Tick - f.Shift })
	me.Turn = world.Turn{Command: c, Presses: p.Log.Presses(me.Applied().Press, c.Tick)}
	w.Run(nil)
	c.Sighted = c.Sighted || w.Sighted
	p.Steps++
}

// fly steps each of the client's own projectiles through the world tick that it is given.
func (p *Predictor) fly(through func(*world.Flight) int64) {
	w := p.World
	trace := w.Trace
	w.Trace = p.Trace
	for i := 0; i < len(w.Flights); i++ { // flying may add more
		if f := &w.Flights[i].Flight; !f.Doubtful && f.HandedOver == 0 {
			// One that has fallen further behind than prediction ever runs ahead is given up.
			if to := through(f); to-f.Flown <= w.Longest()+w.MaxRewind {
				w.Fly(w.Flights[i], to)
			} else if w.Flights[i].Alive() {
				f.Doubtful = true
			}
		}
	}
	w.Trace = trace
}

// Prepare readies the world to be drawn at a render time. If the open command has a press, that
// command is run early, so that what the press spawns and emits shows in the frame of the click.
func (p *Predictor) Prepare(seen command.Sight, render clock.Time) {
	if p.Log.Pressed() && (!p.speculating || p.guessed != p.Log.LastPress()) {
		p.unspeculate()
		p.run(p.Log.Open(seen))
		p.speculating, p.guessed = true, p.Log.LastPress()
		p.Ledger.collect(p.World, true)
	}
	p.World.WithdrawDoubtful()
	p.fly(func(*world.Flight) int64 { return render.Ceil() })
	p.Ledger.collect(p.World, false)
	p.Ledger.resolve()
}

func (p *Predictor) unspeculate() {
	if w := p.World; p.speculating {
		p.speculating = false
		applied := w.Seats[0].AppliedAt(w.Now - 1)
		w.Rewind(w.Now-1, applied)
		p.Ledger.doubt(w.Now, applied.Press)
	}
}

// Aim returns the player's aim, in steps, with all their turns so far.
func (p *Predictor) Aim() (yaw, pitch int64, aimed bool) {
	me, e := p.World.Seats[0], p.World.Get(p.aimed)
	if e == nil || e.Kind.Layout.Aim < 0 {
		return 0, 0, false
	}
	aim := e.Row[e.Kind.Layout.Aim:]
	yaw, pitch = p.Log.Look().Since(me.Applied().Look)
	return aim[0] + yaw, int64(int16(aim[1])) + pitch, true
}

// simulated calls visit for each living entity that the client predicts.
func (p *Predictor) simulated(visit func(*world.Entity)) {
	for _, k := range p.World.Game.Kinds {
		for _, e := range p.World.Of(k) {
			if e.Simulated && e.Alive() {
				visit(e)
			}
		}
	}
}
