package drawn

import (
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
)

const unblamed check = "5: an honest player is never reported"

// Deed is an action.
type Deed struct {
	Number uint32
	Text   string `net:"max=100"`
}

// actions go from the players to their bodies' steps. The players also hide their windows and stall
// more often than the weather has them, and none may be reported for it.
type actions struct {
	match  *match
	dice   dice
	action *hindcast.Action[Deed]
	rate   float64 // a second, from each player
	lapses float64 // likewise
	size   int     // of the longest text
	looks  bool    // each step asks what the player saw, so that every command claims a view
	done   [maxPlayers][]deed
	run    [maxPlayers]int
}

// A deed is the books' entry for one.
type deed struct {
	size        int
	disconnects int64 // that the client had had
}

func newActions(m *match, d dice) feature {
	a := &actions{match: m, dice: d, action: hindcast.NewAction[Deed](m.game), rate: pick(d, 0, 0.5, 2, 10), size: pick(d, 0, 8, 100),
		lapses: pick(d, 0, 0, 0.5), looks: d.oneIn(3)}
	if m.has("calm") {
		a.lapses = 0
	}
	m.actions = a
	m.bodies.kind.Step(a.step)
	m.game.OnViolation(func(_ *hindcast.Tick, v hindcast.Violation) {
		m.fail(unblamed, "an honest player was reported: %+v", v)
	})
	m.note("%v actions a second, of up to %d bytes; %v lapses a second; every command has a view %t", a.rate, a.size, a.lapses, a.looks)
	return a
}

func (a *actions) step(t *hindcast.Tick, _ *Body) {
	if a.looks && a.match.playing(t.Now()) {
		t.Moment()
	}
	for d := range a.action.All(t) {
		if onServer(t) {
			a.hear(a.match.player(t.Who()), d)
		}
	}
}

func (a *actions) hear(p *player, d Deed) {
	m := a.match
	number, next, done := int(d.Number), a.run[p.index], a.done[p.index]
	switch {
	case !m.holds(truthful, number < len(done) && d.Text == text(uint64(number), done[number].size)):
		m.fail(truthful, "the server ran an action %d that %s never did", number, p.name)
	case !m.holds(once, number >= next):
		m.fail(once, "the server ran %s's action %d after %d", p.name, number, next-1)
	case !m.holds(delivered, number == next || done[number-1].disconnects < done[number].disconnects):
		m.fail(delivered, "the server ran %s's action %d before %d, of the same connection", p.name, number, number-1)
	}
	a.run[p.index] = number + 1
}

func (a *actions) frame(p *player, _ *hindcast.View) {
	m := a.match
	m.checked[unblamed]++
	for range p.wants(a.dice, a.rate) {
		a.do(p)
	}
	if m.Now().Sub(m.start) < stormFor && p.wants(a.dice, a.lapses) > 0 && m.Now().After(p.troubleEnds) {
		a.lapse(p)
	}
}

func (a *actions) do(p *player) {
	m := a.match
	number, size := len(a.done[p.index]), a.dice.IntN(a.size+1)
	err := a.action.Do(p.Client, p.Now(), Deed{uint32(number), text(uint64(number), size)})
	if err == nil {
		a.done[p.index] = append(a.done[p.index], deed{size, p.Client.Stats().Disconnects})
		return
	}
	away := errors.Is(err, hindcast.ErrNotConnected) && p.Client.State() != hindcast.StatePlaying
	full := errors.Is(err, hindcast.ErrQueueFull) && p.steadyFrom() > m.tick
	if !m.holds(delivered, away || full) {
		m.fail(delivered, "%s's action was refused: %v", p.name, err)
	}
}

// lapse hides a player's window or stalls their process, for about as long as a frame may be old, or for longer.
func (a *actions) lapse(p *player) {
	span := a.dice.upTo(pick(a.dice, 400*ms, 2*time.Second))
	if a.dice.oneIn(2) {
		a.match.note("%s hides for %v", p.name, span)
		p.Hide(span)
	} else {
		a.match.note("%s stalls for %v", p.name, span)
		p.Freeze(span)
	}
	p.interrupt(span)
}

func (a *actions) owed(p *player) string {
	done := a.done[p.index]
	if n := len(done); a.run[p.index] < n && done[n-1].disconnects == p.Client.Stats().Disconnects {
		return fmt.Sprintf("has had %d of %d actions run", a.run[p.index], n)
	}
	return ""
}
