package drawn

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	trueRelay   check = "9: relayed input is what its owner held"
	keptBack    check = "9: input that is private, or held in the fog, is not relayed"
	timelyRelay check = "7: relayed input is as new as the newest snapshot"
)

// A Signal is an action that is relayed. A Deed is not.
type Signal struct{ Stamp uint32 }

// relays steer the racers, and check all that a client's steps can read of other players' input.
type relays struct {
	match   *match
	dice    dice
	racers  *racers
	signal  *hindcast.Action[Signal]
	changes float64 // of steering, a second
	reports [maxPlayers][]report
	ran     [maxPlayers]map[int64]uint32 // the stamp that the server ran in each tick
	newest  [maxPlayers]uint32           // of them
}

// A report is what a player held under one stamp.
type report struct {
	steer       float64
	signalled   bool
	made, ended int64 // the server's tick then, and the first in which it ran a later one, or zero
}

// relayBytes is at least what a snapshot takes for one tick of one player's input.
const relayBytes = 16

func newRelays(m *match, d dice, of *racers) *relays {
	r := &relays{match: m, dice: d, racers: of, signal: hindcast.NewAction[Signal](m.game), changes: pick(d, 0.3, 1, 5)}
	r.signal.Relay()
	guess := pick(d, "repeats", "repeats", "fades", "lets go")
	switch guess {
	case "fades":
		m.bodies.input.Fade(pick(d, 50*ms, 300*ms))
	case "lets go":
		m.bodies.input.Guess(func(in *Input, unknown time.Duration) {
			if unknown > 100*ms {
				in.Steer = 0
			}
		})
	}
	of.guesses = guess != "repeats"
	m.note("steering changes %v times a second, and a guess %s", r.changes, guess)
	for i := range r.reports {
		r.reports[i] = []report{{}}
		r.ran[i] = map[int64]uint32{}
	}
	m.game.Step(r.step)
	return r
}

func (r *relays) steering(p *player) float64 {
	return r.reports[p.index][len(r.reports[p.index])-1].steer
}

// turnsFrom reports whether a player has reported other steering, which the server has yet to run and may have passed on.
func (r *relays) turnsFrom(p *player, steer float64) bool {
	return slices.ContainsFunc(r.reports[p.index][r.newest[p.index]:], func(held report) bool { return held.steer != steer })
}

func (r *relays) frame(p *player) {
	m, d := r.match, r.dice
	if !m.bodies.of[p.index].drawn || !p.active() {
		return
	}
	stamp := uint32(len(r.reports[p.index]))
	next := report{steer: r.steering(p), made: m.tick}
	if p.wants(d, r.changes) > 0 {
		next.steer = pick(d, -1, -0.5, 0, 0.25, 1)
	}
	m.bodies.input.Report(p.Client, p.Now(), func(in *Input) {
		in.Stamp = stamp
		in.Steer = next.steer
		in.Aside = 1
		if m.flaw == trueRelay {
			in.Steer = 0.75
		}
	})
	next.signalled = p.wants(d, 2) > 0 && r.signal.Do(p.Client, p.Now(), Signal{stamp}) == nil
	r.reports[p.index] = append(r.reports[p.index], next)
}

func (r *relays) step(t *hindcast.Tick) {
	m := r.match
	reader := m.predictor(t)
	for _, p := range m.players {
		switch {
		case !p.seated():
		case onServer(t):
			r.enter(t, p)
		case reader != nil && (reader != p || m.flaw == keptBack):
			r.read(t, reader, p)
		}
	}
}

// enter notes what the server runs of a player's input, and the bytes that it takes to pass on the others'.
func (r *relays) enter(t *hindcast.Tick, p *player) {
	m := r.match
	stamp := m.bodies.input.For(t, p.who).Stamp
	r.ran[p.index][t.Now()] = stamp
	for newest := &r.newest[p.index]; *newest < stamp; *newest++ {
		r.reports[p.index][*newest].ended = t.Now()
	}
	if m.playing(t.Now()) {
		p.demand(datagramBytes * (1 - float64(p.snapshotRate)/float64(m.tickRate))) // news is sent at once
		for range t.Players() {
			p.demand(relayBytes)
		}
	}
}

// read checks what one player's client has of another's input.
func (r *relays) read(t *hindcast.Tick, reader, of *player) {
	m := r.match
	in, reports := m.bodies.input.For(t, of.who), r.reports[of.index]
	deeds := slices.Collect(m.actions.action.For(t, of.who))
	if !m.holds(keptBack, in.Aside == 0 && len(deeds) == 0) {
		m.fail(keptBack, "%s reads %s's aside as %d, and their deeds as %v", reader.name, of.name, in.Aside, deeds)
	}
	for s := range r.signal.For(t, of.who) {
		if !m.holds(trueRelay, int(s.Stamp) < len(reports) && reports[s.Stamp].signalled) {
			m.fail(trueRelay, "%s reads a signal %d that %s never gave", reader.name, s.Stamp, of.name)
		}
	}
	racer := r.racers.all[slices.IndexFunc(r.racers.all, func(c *racer) bool { return c.owner == of })]
	r.readNewest(t, reader, racer, in.Stamp)
	if in.Stamp == 0 {
		return // they have none of it, or it has been let go
	}
	if int(in.Stamp) >= len(reports) {
		m.fail(trueRelay, "%s reads a report %d that %s never made", reader.name, in.Stamp, of.name)
		return
	}
	held := reports[in.Stamp]
	weakened := r.racers.guesses && in.Steer >= min(held.steer, 0) && in.Steer <= max(held.steer, 0)
	if !m.holds(trueRelay, in.Steer == held.steer || weakened) {
		m.fail(trueRelay, "%s reads %s's steering as %v, and not %v", reader.name, of.name, in.Steer, held.steer)
	}
	sight := &racer.sights[reader.index]
	if !m.crowds.relayed && !m.holds(keptBack, sight.had(held.made, cmp.Or(held.ended, m.tick), anyAccess)) {
		m.fail(keptBack, "%s reads what %s held as %+v; their access was %v", reader.name, of.name, held, sight.periods)
	}
}

// readNewest checks that a stamp is no older than the last version of its racer that the reader was found with.
func (r *relays) readNewest(t *hindcast.Tick, reader *player, c *racer, stamp uint32) {
	m := r.match
	sight, line := &c.sights[reader.index], c.by[reader.index]
	had := c.changes[sight.version]
	settled := line.must && max(line.since+m.ticks(time.Second), reader.tuned) < had && reader.easySince(had)
	if !settled || reader.tuning.NoRelay || t.Now() < had || stamp == 0 && r.racers.guesses || c.owner.troubled+m.ticks(recovery) > had {
		return
	}
	if m.flaw == timelyRelay {
		stamp /= 2
	}
	if want := r.ran[c.owner.index][had]; !m.holds(timelyRelay, stamp >= want) {
		m.fail(timelyRelay, "%s runs tick %d on %s's report %d, though tick %d had %d", reader.name, t.Now(), c.owner.name, stamp, had, want)
	}
}
