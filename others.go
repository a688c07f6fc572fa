package hindcast

import (
	"time"

	"github.com/hindcast/hindcast/internal/state"
)

// Guess sets how a client guesses another player's [Relayed] input, for the ticks after the last that it has
// received. The function is handed what they last held and how long before the tick that was, and changes it. It
// must depend on nothing else. By default what they held is repeated. No press and no turn is ever guessed.
func (in *Input[T]) Guess(guess func(held *T, unknown time.Duration)) {
	in.part.game.mustBeOpen()
	in.part.game.guess = func(t *Tick, row []int64, ticks int64) {
		s, buttons := poolOf[T](t.pools, in.part).reader, in.part.layout.Buttons
		s.binder.Store(row)
		for i, b := range s.buttons {
			*b = Button{held: row[buttons[i]] != 0}
		}
		if s.look != nil {
			*s.look = Look{}
		}
		guess(&s.value, t.sim.World.Rate.Duration(ticks))
		s.binder.Load(row)
		for i, b := range s.buttons {
			row[buttons[i]] = 0
			if b.held {
				row[buttons[i]] = 1
			}
		}
	}
}

// Fade sets an [Input.Guess] in which the other player lets go. Floats fall linearly to zero over the given time,
// and at its end all other fields become zero. Angles keep their value until then, and fields tagged keep always
// do.
func (in *Input[T]) Fade(over time.Duration) {
	g, l := in.part.game, in.part.layout
	g.mustBeOpen()
	if over < time.Millisecond {
		g.fail("Fade needs a span such as 200*time.Millisecond, not %v", over)
	}
	g.guess = func(t *Tick, row []int64, ticks int64) {
		left := 1 - float64(t.sim.World.Rate.Duration(ticks))/float64(over)
		if left <= 0 {
			l.Neutral(row)
			return
		}
		for i := range l.Fields {
			if c := &l.Columns[i]; c.IsFloat() && !c.Keep && c.Wrap == 0 {
				l.SetValue(row, i, float64(l.Value(row, i)*left))
			}
		}
	}
}

// Guess implements sim.Guesser.
func (r rules) Guess(row []int64, ticks int64) {
	if r.game.guess != nil {
		r.game.guess(r.Tick, row, ticks)
	}
}

// Relay declares that actions of this type, with their arguments, are sent along with a player's [Relayed] input.
// Otherwise other players see only their results.
func (a *Action[T]) Relay() { add(a.part.game, &a.part.game.def.RelayedActions, a.index) }

// PredictIf adds a test that an entity of a [Shared] kind must pass, to be predicted by a player who does not own
// it. They draw any other between two snapshots, as with [PredictWithin]. The server runs it for each snapshot.
// Like a [Kind.Filter], it may read the world and not change it.
func (k *Kind[T]) PredictIf(predicted func(t *Tick, by PlayerID, id ID, v T) bool) {
	rules := k.rules()
	if !k.kind.Shared {
		k.part.game.fail("kind %s has PredictIf, so it must be Shared or Relayed", k.part.layout.Name)
	}
	earlier := rules.predicted
	k.kind.PredictFiltered = true
	rules.predicted = func(t *Tick, e *state.Entity, by PlayerID) bool {
		return (earlier == nil || earlier(t, e, by)) && predicted(t, by, ID(e.ID), *poolOf[T](t.pools, k.part).borrow(t.sim.World.InWorld(e)))
	}
}

// Predicts implements sim.Chooser.
func (r rules) Predicts(e *state.Entity, s *state.Seat) bool {
	r.phase = choosing
	defer r.end()
	return r.game.kinds[e.Kind.Index].predicted(r.Tick, e, PlayerID(s.ID))
}
