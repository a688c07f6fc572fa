package state

import "slices"

// Reach is a type of Audience. Recordings store its values.
type Reach uint8

// The types of audience.
const (
	ToAll Reach = iota
	ToPlayer
	ToGroup
	ToOthers    // as ToOnlookers, but for the cause and Player
	ToWitnesses // those who are sent the entity Source
	ToOnlookers // those who can see through the event's Veil
)

// A Veil names up to two entities that a player must be sent, to be told of something that they did.
type Veil [2]ID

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
	Veil Veil
	// Tick is when it happened: for a projectile's event, the world tick of that moment.
	Tick int64
	// Source is the entity whose step emitted it, and Edited the one that the step was then changing.
	Source, Edited ID
	// Cause is the player whose input led to it, and Press that input's number, if it was a press.
	Cause Player
	Press int64
	// Flown says that a projectile emitted it, so that even its cause sees it at render time.
	Flown bool
	// Predicted says that the code that emitted it runs on its cause's client, or with Shared on all.
	Predicted, Shared bool
}

// Reaches reports whether a player is in the event's audience. It is for the caller to know
// who is sent which entities, for ToWitnesses and the Veil.
func (e *Event) Reaches(s *Seat) bool {
	switch e.To.Reach {
	case ToPlayer:
		return s.ID == e.To.Player
	case ToGroup:
		return slices.Contains(s.Groups, e.To.Group)
	case ToOthers:
		return s.ID != e.Cause && s.ID != e.To.Player
	}
	return true
}

// A Pending is an effect that waits for a tick of its target's own timeline. The target's owner is
// sent it, outside the state that predictions are compared with, and so applies it at the same tick.
type Pending struct {
	Key    uint64
	Type   int
	Target ID
	Veil   Veil
	Due    int64
	Row    []int64

	// For one that a flight sent: that flight's root, and the world tick at which it did.
	Root  ID
	Found int64
}
