package sim

import (
	"cmp"
	"slices"

	"fmt"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/state"
)

// MaxPending bounds the effects that wait for their tick.
const MaxPending = 4096

var errTooManyEffects = fmt.Errorf("%w: an effect was dropped, as %d are waiting for their tick", ErrOverload, MaxPending)

// Effects applies the changes to an entity that its owner can predict although they come from outside.
type Effects struct {
	// Pending holds the effects that wait for their tick. They are put in order of key at each end of a
	// tick, so that those due at one run in the same order on both sides.
	Pending []state.Pending

	unsorted bool
	sim      *Sim
	applying []int64
	deferred deferred
}

// target returns the living entity that an effect can act on, or nil.
func (x *Effects) target(effect int, id state.ID) *state.Entity {
	w := x.sim.World
	if e := w.Get(id); e != nil && e.Kind == w.Game.Effects[effect].Kind {
		return e
	}
	return nil
}

// Send applies an effect in this tick, unless a projectile sends it to its own shooter: then it waits
// for the tick at which the shooter sees that happen.
func (x *Effects) Send(effect int, target state.ID, value []int64) {
	s, e := x.sim, x.target(effect, target)
	if e == nil {
		return
	}
	if f := s.Scope.cause.flight; f != nil && e.Owner == f.Entity.Owner && e.PredictedBy(e.Owner) {
		// The server cannot go back before this tick. A client can, by replaying.
		after := s.World.Now
		if f.Entity.Motion == state.Flown {
			after = f.Fired
		}
		x.postpone(effect, e, value, max(s.Scope.Tick(), after+1))
		return
	}
	switch {
	case s.Editable(target) == nil:
	case x.waitsForSteps(effect, e):
		x.deferEffect(effect, target, value)
	default:
		outer := s.Scope.EnterEdit(e)
		s.rules.Apply(effect, e, value)
		s.Scope.Leave(outer)
	}
}

// waitsForSteps reports whether an effect is applied after the tick's steps. One that a projectile
// sends itself is not, as its shooter flies it outside any tick.
func (x *Effects) waitsForSteps(effect int, target *state.Entity) bool {
	f := x.sim.Scope.cause.flight
	return x.sim.World.Game.Effects[effect].AfterSteps && (f == nil || f.Entity != target)
}

// Announce applies an effect as soon as the target's owner can predict it, and returns that tick,
// or 0 if it never will.
func (a *Authority) Announce(effect int, target state.ID, value []int64) (due int64) {
	w, x := a.Sim.World, &a.Sim.Effects
	e := x.target(effect, target)
	if e == nil {
		return 0
	}
	due = w.Now + 1
	if owner := w.Seat(e.Owner); owner != nil {
		due += owner.Intent.Lead
	}
	return x.postpone(effect, e, value, due)
}

// postpone returns due, or 0 if too many effects are waiting.
func (x *Effects) postpone(effect int, e *state.Entity, value []int64, due int64) int64 {
	scope := &x.sim.Scope
	key := mix(scope.key(useSend+uint64(effect)+uint64(e.ID)<<20), uint64(e.ID)) >> (64 - state.KeyBits)
	if len(x.Pending) == MaxPending {
		x.sim.Mistake(errTooManyEffects)
		return 0
	}
	p := state.Pending{Key: key, Type: effect, Target: e.ID, Veil: scope.veil(), Due: due, Row: value, Found: scope.worldTick()}
	if f := scope.cause.flight; f != nil {
		p.Root = f.Root
	}
	x.Add(&p)
	return due
}

// Add copies in a waiting effect.
func (x *Effects) Add(p *state.Pending) {
	slot := reuse.Next(&x.Pending)
	row := append(slot.Row[:0], p.Row...)
	*slot = *p
	slot.Row = row
	x.unsorted = true
}

func (x *Effects) sort() {
	if x.unsorted {
		x.unsorted = false
		slices.SortStableFunc(x.Pending, func(a, b state.Pending) int { return cmp.Compare(a.Key, b.Key) })
	}
}

// Keep drops the waiting effects for which keep is false.
func (x *Effects) Keep(keep func(*state.Pending) bool) { reuse.Keep(&x.Pending, keep) }

func (x *Effects) applyDue() {
	s := x.sim
	x.sort()
	// An effect may drop others, which moves these about; so each pass finds the next by its key.
	for i, after := 0, int64(-1); i < len(x.Pending); i++ {
		p := &x.Pending[i]
		if p.Due != s.World.Now || int64(p.Key) <= after {
			continue
		}
		after = int64(p.Key)
		e, root := x.target(p.Type, p.Target), s.FlightOf(s.World.Find(p.Root))
		if e == nil || !e.Simulated() || root != nil && root.inDoubt {
			continue
		}
		x.applying = append(x.applying[:0], p.Row...)
		s.Scope.start(Cause{scope: scopeEffect})
		s.Scope.Enter(e)
		s.Scope.cause.when = p.Key
		s.writer.Touch(s.Scope.cause.seat)       // its owner predicts it only if a snapshot told of it in time
		if s.authority != nil && e.Kind.Shared { // and nobody else is told at all
			s.Output.SharedChanges = append(s.Output.SharedChanges, SharedChange{e, e.Owner})
		}
		if s.World.Game.Effects[p.Type].AfterSteps {
			x.deferEffect(p.Type, p.Target, x.applying)
		} else {
			s.rules.Apply(p.Type, e, x.applying)
		}
	}
}
