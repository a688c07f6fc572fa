package hindcast

import (
	"iter"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// A Press is one press or release of a [Button], or one [Action]. Ask [Button.Pressed],
// [Button.Released] and [Action.From] which. It is valid until the rule returns.
type Press struct {
	tick  *Tick
	press *input.Press
}

// Presses ranges over all the presses, releases and actions that this tick runs for the player who owns
// the entity being stepped, in the order in which they were made. Inside the loop, IDs, event keys and random draws
// derive from the press, as in [Button.Presses], and [Tick.Moment] is when it was made. It panics where no entity
// is being stepped.
func (in *Input[T]) Presses(t *Tick) iter.Seq[Press] {
	who := t.stepped("Input.Presses", "Button.Presses")
	return func(yield func(Press) bool) {
		presses := t.presses(t.live().Scope.InputOf(state.Player(who)))
		for presses.next(func(*input.Press) bool { return true }) {
			if !yield(Press{t, presses.press}) {
				break
			}
		}
		presses.leave()
	}
}

// Tick is the tick in which the player made the moment's press, action or command. That is [Tick.Now]
// unless a press comes late, and the player's client reads the same either way, so measure cooldowns and
// sequences by it. A player's presses never go back in time, and none reads as more than 3 s ago.
func (m Moment) Tick() int64 { return m.moment.Tick }

// stepped returns the owner of the entity being stepped, for a call that needs one.
func (t *Tick) stepped(call, instead string) PlayerID {
	if t.Self() == 0 && t.Who() == 0 {
		panic("hindcast: " + call + " needs an entity's step; elsewhere use " + instead + ", or Kind.Each")
	}
	return t.Who()
}

// A pressCursor walks the presses of one player's tick, and makes each in turn the cause.
type pressCursor struct {
	tick  *Tick
	seat  *state.Seat
	rest  []input.Press
	press *input.Press // the cause, or nil
	outer sim.Cause
}

// presses returns a cursor over a seat's presses, or over none if it is nil.
func (t *Tick) presses(seat *state.Seat) pressCursor {
	if seat == nil {
		return pressCursor{}
	}
	return pressCursor{tick: t, seat: seat, rest: t.live().Scope.Controls(seat).Presses}
}

func (c *pressCursor) next(wanted func(*input.Press) bool) bool {
	c.leave()
	for len(c.rest) > 0 {
		p := &c.rest[0]
		c.rest = c.rest[1:]
		if wanted(p) && c.tick.live().Scope.Runs(p) {
			c.press = p
			c.outer = c.tick.sim.Scope.EnterPress(c.seat, p)
			return true
		}
	}
	return false
}

func (c *pressCursor) leave() {
	if c.press != nil {
		c.tick.live().Scope.Leave(c.outer)
		c.press = nil
	}
}
