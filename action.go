package hindcast

import (
	"iter"
	"time"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Action is a press with arguments, such as moving an item to a slot or casting a spell at a point.
// It is predicted, so it shows in the next frame, and it reaches the rules once, in order with the
// player's other actions and presses, however late. It is dropped only if it was made before a
// [Setup.Change] showed, or if its connection is lost for good or replaced; what it predicted is then
// taken back. Use a [Request] for what must outlast a connection.
type Action[T any] struct {
	part  *part
	index int
}

// NewAction adds a type of action to a game. A T may take 256 bytes.
func NewAction[T any](g *Game) *Action[T] {
	p := newPart[T](g, "action", schema.Value)
	p.limit("action", p.layout.MaxBits(), wire.MaxActionBits)
	return &Action[T]{p, add(g, &g.def.Actions, p.layout)}
}

// Do gives a client an action, which the player made at the given time. With an error nothing is done:
// it is [ErrOutOfRange] or [ErrTooLong] for a value that its fields cannot hold, [ErrNotConnected]
// unless the client is playing, or [ErrQueueFull].
func (a *Action[T]) Do(c *Client, at time.Time, v T) (err error) {
	c.locked(func() {
		var row []int64
		row, err = wholeRow(c.requests, a.part, &v)
		if err == nil {
			err = c.core.Act(at, a.index, row)
		}
	})
	return err
}

// All ranges over the actions that this tick runs for the player who owns the entity being stepped.
// Inside the loop, IDs, event keys and random draws derive from the action, as in [Button.Presses], and
// [Tick.Moment] is when it was made. Every value is within its tags, but is the player's choice: check that they
// may do it. All panics where no entity is being stepped.
func (a *Action[T]) All(t *Tick) iter.Seq[T] {
	return a.For(t, t.stepped("Action.All", "Action.For"))
}

// For is like [Action.All], for a given player. A client knows only its own player's actions.
func (a *Action[T]) For(t *Tick, who PlayerID) iter.Seq[T] {
	return func(yield func(T) bool) {
		presses := t.presses(t.live().Scope.InputOf(state.Player(who)))
		for presses.next(func(p *input.Press) bool { return p.Button == input.FirstAction+a.index }) {
			if !yield(*poolOf[T](t.pools, a.part).read(presses.press.Args)) {
				break
			}
		}
		presses.leave()
	}
}

// From returns the arguments of a press from [Input.Presses], and whether it is an action of this type.
func (a *Action[T]) From(p Press) (T, bool) {
	if p.press == nil || p.press.Button != input.FirstAction+a.index {
		var zero T
		return zero, false
	}
	p.tick.live()
	return *poolOf[T](p.tick.pools, a.part).read(p.press.Args), true
}
