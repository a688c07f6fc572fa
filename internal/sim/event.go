package sim

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// MaxEvents bounds the events of one tick, and its messages.
const MaxEvents = 1 << 16

// Output gathers what the rules say, as opposed to what they change.
type Output struct {
	Events, Messages []state.Event
	// Withdrawn holds the roots of the flights that a client has taken back.
	Withdrawn []state.ID

	sim *Sim
}

var errTooManyEvents = fmt.Errorf("%w: Emit emitted nothing, as the tick has %d events", ErrOverload, MaxEvents)

// Emit adds an event and returns its key, or 0 if the tick has too many.
func (o *Output) Emit(eventType int, to state.Audience, row []int64) (key uint64) {
	e := o.add(&o.Events, eventType, to, row)
	if e == nil {
		o.sim.Mistake(errTooManyEvents)
		return 0
	}
	e.Key = o.sim.Scope.key(useEvent + uint64(eventType))
	e.Predicted = !o.sim.Scope.cause.server && !o.sim.World.Game.Events[eventType].ConfirmedOnly
	return e.Key
}

// Send is Emit for a message.
func (o *Output) Send(messageType int, to state.Audience, row []int64) (ok bool) {
	return o.add(&o.Messages, messageType, to, row) != nil
}

func (o *Output) add(list *[]state.Event, index int, to state.Audience, row []int64) *state.Event {
	if len(*list) == MaxEvents {
		return nil
	}
	scope, e := &o.sim.Scope, reuse.Next(list)
	c := &scope.cause
	*e = state.Event{Type: index, Row: append(e.Row[:0], row...), To: to, Tick: scope.worldTick(), Press: scope.pressNumber(),
		Source: scope.Self(), Cause: scope.Who(), Flown: c.flight != nil, Shared: c.everyone && !c.server}
	if to.Reach == state.ToOthers && e.Cause == 0 {
		e.To.Player = c.about
	}
	if to.Reach == state.ToOthers || to.Reach == state.ToOnlookers {
		e.Veil = scope.veil()
	}
	return e
}

// veil returns the entities that a player must be able to see, to be told what the running code does.
func (s *Scope) veil() (v state.Veil) {
	for i, e := range [...]*state.Entity{s.cause.self, s.cause.edited} {
		if e != nil && e.Kind.Hideable() && e.ID != v[0] {
			v[i] = e.ID
		}
	}
	return v
}

// Unwitnessed returns an entity that the running code acts for and that nobody can be sent, or nil.
func (o *Output) Unwitnessed() *state.Entity {
	c := &o.sim.Scope.cause
	for _, e := range [...]*state.Entity{c.self, c.edited} {
		if e == nil || e.Origin == state.Local {
			continue
		}
		a := e.Kind.Audience
		if a == schema.Server || e.Owner == 0 && (a == schema.Owner || a == schema.Group && e.Group == 0) {
			return e
		}
	}
	return nil
}

// Clear empties the output.
func (o *Output) Clear() {
	o.Events = o.Events[:0]
	o.Messages = o.Messages[:0]
	o.Withdrawn = o.Withdrawn[:0]
}
