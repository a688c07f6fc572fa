package state

import (
	"math"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
)

// Never is the tick at which a living entity dies.
const Never = math.MaxInt64

// Motion says what moves an entity on this side, and so which timeline it is on.
type Motion uint8

// The motions.
const (
	// Stepped: its steps run in each tick. On a client that means that it is predicted.
	Stepped Motion = iota
	// CaughtUp: on the server, a projectile that was born in its shooter's past, was brought up to
	// the present in the tick of the shot, and is then stepped.
	CaughtUp
	// Flown: on a client, the player's own projectile, whose steps run as render time passes.
	Flown
	// Mirrored: on a client, a copy of the newest snapshot, for steps to read.
	Mirrored
)

// Origin says which sides made an entity, and so what a client does about it.
type Origin uint8

// The origins.
const (
	// FromServer: no client made it. One that predicts it starts when it is sent it.
	FromServer Origin = iota
	// FromBoth: a client ran the spawn too, and its copy is compared with the server's.
	FromBoth
	// KeptByOwner: as FromBoth, but its owner is not sent it, and keeps their copy uncorrected.
	KeptByOwner
	// Unpredicted: no client made it, and none ever runs its steps.
	Unpredicted
	// Local: it exists only on the clients that ran the spawn.
	Local
)

// An Entity is one live, or lately dead, thing. Its memory is reused some time after it dies.
type Entity struct {
	// The fields that a server reads of every entity in every tick come first.
	ID    ID
	Kind  *schema.Kind
	Row   []int64
	Owner Player
	Group Group
	// Index is a small number that no other entity of this world has at the same time.
	Index   int32
	Motion  Motion
	Origin  Origin
	dirty   bool          // its row is to be recorded at the commit
	listed  bool          // it is in its kind's list, and not among the dead
	recalls uint8         // the teleports that have only moved it back to where it was hit, since its last true one
	Track   history.Track // the rows that it had, one for each tick in which it changed

	// Born is the first tick of its history, and Spawned the tick that made it: later, if it flies.
	Died, Spawned, Born int64
	serial              int64
	// Press is the number of the press that led to it, or 0.
	Press int64
	// Shooter is the entity whose step spawned it, if it flies.
	Shooter ID
}

// Alive reports whether the entity has not been removed.
func (e *Entity) Alive() bool { return e.Died == Never }

// ExistsAt reports whether the entity was in the world after tick.
func (e *Entity) ExistsAt(tick int64) bool { return e.Born <= tick && tick < e.Died }

// SameLife reports whether the entity has not teleported since it had a row, unless to be recalled.
func (e *Entity) SameLife(earlier []int64) bool {
	column := e.Kind.Layout.Teleport
	return uint8(e.Row[column]-earlier[column]) <= e.recalls
}

// Simulated reports whether this side runs the entity's steps in each tick.
func (e *Entity) Simulated() bool { return e.Motion <= CaughtUp }

// Flies reports whether the entity is a projectile on the timeline of its shooter's view.
func (e *Entity) Flies() bool { return e.Motion == CaughtUp || e.Motion == Flown }

// SpawnPredicted reports whether a client ran the code that spawned the entity.
func (e *Entity) SpawnPredicted() bool { return e.Origin != FromServer && e.Origin != Unpredicted }

// Private reports whether a client's copy never meets the server's.
func (e *Entity) Private() bool { return e.Origin == Local || e.Origin == KeptByOwner }

// PredictedBy reports whether a player's client simulates the entity on its own timeline.
func (e *Entity) PredictedBy(who Player) bool {
	return e.Origin != Unpredicted && !e.Flies() && (e.Kind.Shared || e.Owner == who && who != 0)
}

// AudienceOf is the narrowest audience of the entity that a player belongs to.
func (e *Entity) AudienceOf(s *Seat) schema.Audience { return s.Audience(e.Owner, e.Group) }
