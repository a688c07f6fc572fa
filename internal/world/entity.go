package world

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/history"
	"github.com/hindcast/hindcast/internal/schema"
)

// Never is the tick at which a living entity dies.
const Never = math.MaxInt64

// An Entity is one live, or lately dead, thing. Its memory is reused some time after it dies.
type Entity struct {
	// The fields that a server reads of every entity in every tick come first.
	ID    ID
	Kind  *Kind
	Row   []int64
	Owner Player
	Group Group
	// Index is a small number that no other entity of this world has at the same time.
	Index int32
	// Simulated says that this world runs the entity's steps each tick.
	Simulated bool
	// Foreseen says that it was spawned by code that a client runs too.
	Foreseen bool
	// Flying marks a projectile that lives on the timeline of its shooter's view.
	Flying bool
	dirty  bool
	Track  history.Track // the rows that it had, one for each tick in which it changed

	// Born is the first tick of its history, and Spawned the tick that made it: later, if it flies.
	Died, Spawned, Born int64
	serial              int64
	Choices
	listed bool
	// Seen is a stamp that the client uses to find the entities that a snapshot no longer has.
	Seen   int64
	Flight Flight
}

// Choices are made for each spawn.
type Choices struct {
	NoCatchUp, PastImpact bool
	ServerOnly            bool // no client predicts it
	Unsent                bool // its owner keeps the predicted copy
	Local                 bool // it exists only on the clients that predict it
}

// Alive reports whether the entity has not been removed.
func (e *Entity) Alive() bool { return e.Died == Never }

// ExistsAt reports whether the entity was in the world after tick.
func (e *Entity) ExistsAt(tick int64) bool { return e.Born <= tick && tick < e.Died }

// PredictedBy reports whether a player's client simulates the entity on its own timeline.
func (e *Entity) PredictedBy(who Player) bool {
	return !e.ServerOnly && !e.Flying && (e.Kind.Shared || e.Owner == who && who != 0)
}

// Private reports whether a client's copy never meets the server's.
func (e *Entity) Private() bool { return e.Local || e.Unsent }

// AudienceOf is the narrowest audience of the entity that a player belongs to.
func (e *Entity) AudienceOf(s *Seat) schema.Audience {
	switch {
	case e.Owner == s.ID:
		return schema.Owner
	case e.Group != 0 && slices.Contains(s.Groups, e.Group):
		return schema.Group
	}
	return schema.Everyone
}
