package sim

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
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

// Emit adds an event and returns its key. It reports false if the tick has too many.
func (o *Output) Emit(eventType int, to state.Audience, row []int64) (key uint64, ok bool) {
	e := o.add(&o.Events, eventType, to, row)
	if e == nil {
		return 0, false
	}
	e.Key = o.sim.Scope.key(useEvent + uint64(eventType))
	e.Predicted = !o.sim.Scope.cause.server && !o.sim.World.Game.Events[eventType].ConfirmedOnly
	return e.Key, true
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
	return e
}

// Clear empties the output.
func (o *Output) Clear() {
	o.Events = o.Events[:0]
	o.Messages = o.Messages[:0]
	o.Withdrawn = o.Withdrawn[:0]
}
