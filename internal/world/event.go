package world

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
)

// Reach is a type of Audience.
type Reach uint8

// The types of audience.
const (
	ToAll Reach = iota
	ToPlayer
	ToGroup
	ToOthers    // all but the cause
	ToWitnesses // those who are sent the entity Source
)

// An Audience says who is sent an event or a message.
type Audience struct {
	Reach  Reach
	Player Player
	Group  Group
	Source ID
}

// An Event is one emitted event or message.
type Event struct {
	Type int
	Row  []int64
	Key  uint64
	To   Audience
	// Tick is when it happened: for a projectile's event, the world tick of that moment.
	Tick int64
	// Source is the entity whose step emitted it.
	Source ID
	// Cause is the player whose input led to it, and Press that input's number, if it was a press.
	Cause Player
	Press int64
	// Flown says that a projectile emitted it, so that even its cause sees it at render time.
	Flown bool
	// Predicted says that the code that emitted it runs on its cause's client, or with Shared on all.
	Predicted, Shared bool
}

// Reaches reports whether a player is in the event's audience. For ToWitnesses it is for the caller
// to know who is sent the source.
func (e *Event) Reaches(s *Seat) bool {
	switch e.To.Reach {
	case ToPlayer:
		return s.ID == e.To.Player
	case ToGroup:
		return slices.Contains(s.Groups, e.To.Group)
	case ToOthers:
		return s.ID != e.Cause
	}
	return true
}

// Emit adds an event with a zero row for the caller to fill, or returns nil if the tick has too many.
func (w *World) Emit(eventType int, to Audience) *Event {
	t := &w.Game.Events[eventType]
	e := w.output(&w.Events, eventType, t.Layout.Width(), to)
	if e != nil {
		e.Key, e.Predicted = w.key(useEvent+uint64(eventType)), !w.cause.server && !t.ConfirmedOnly
	}
	return e
}

// Tell is Emit for a message.
func (w *World) Tell(messageType int, to Audience) *Event {
	return w.output(&w.Messages, messageType, w.Game.Messages[messageType].Width(), to)
}

func (w *World) output(list *[]Event, index, width int, to Audience) *Event {
	if len(*list) == MaxEvents {
		return nil
	}
	c, e := &w.cause, reuse.Next(list)
	*e = Event{Type: index, Row: reuse.Zeros(e.Row, width), To: to, Tick: w.moment(), Press: w.pressNumber(),
		Flown: c.flight != nil, Shared: c.everyone && !c.server}
	if c.self != nil {
		e.Source = c.self.ID
	}
	if c.seat != nil {
		e.Cause = c.seat.ID
	}
	return e
}

// ClearOutput empties Events, Messages and Withdrawn.
func (w *World) ClearOutput() {
	w.Events, w.Messages, w.Withdrawn = w.Events[:0], w.Messages[:0], w.Withdrawn[:0]
}
