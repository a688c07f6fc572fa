// Package world holds a match's live entities and runs its steps. The server and the client run the
// same code: the server simulates every entity, and a client those that it predicts.
package world

import (
	"time"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
)

// An ID names one entity for the whole match, and 0 none. The server counts its own spawns from 1;
// a spawn that a client may predict is named by the key of its cause, with KeyedID set.
type ID uint64

// A Player names one player for the whole match, and 0 nobody.
type Player uint32

// A Group is a set of players that the rules name. 0 is no group.
type Group uint32

// OwnGroup stands, on a client, for whichever group the player shares with an entity.
const OwnGroup Group = 1

// KeyBits is the width of a key.
const KeyBits = 47

// KeyedID marks an ID that was made from a key.
const KeyedID ID = 1 << KeyBits

// Limits on a match.
const (
	MaxEntities = 1 << 18
	MaxGroups   = 16   // that one player is in
	MaxPending  = 4096 // effects waiting for their tick
	MaxEvents   = 1 << 16
	// MaxGap is the longest span that is interpolated across, and the oldest a baseline may be.
	MaxGap = time.Second
)

// A Kind is one type of entity.
type Kind struct {
	Index  int
	Layout *schema.Layout
	KindOptions
	Filtered bool
}

// KindOptions are the choices that a game makes for a kind.
type KindOptions struct {
	Rewound, Shared, Latest, Projectile, Singleton bool
	// Audience is who is sent the entities at all.
	Audience schema.Audience
	Radius   float64
	Priority float64
}

// A Step is one registered rule.
type Step struct {
	Kind   *Kind // nil for a whole-world step
	Server bool
}

// An EventType describes one type of event.
type EventType struct {
	Layout                  *schema.Layout
	Reliable, ConfirmedOnly bool
}

// An EffectType describes one type of effect, and the kind that it acts on.
type EffectType struct {
	Layout *schema.Layout
	Kind   *Kind
}

// A Game is the untyped half of a definition. It does not change once a match exists.
type Game struct {
	Name, Version      string
	Input              *schema.Layout
	Kinds              []*Kind
	Steps              []Step
	Events             []EventType
	Effects            []EffectType
	Requests, Messages []*schema.Layout
	// Parts lists what two sides must agree on.
	Parts []admit.Part
}

// Identity is what the two sides compare before a client is let in.
func (g *Game) Identity() admit.Game {
	return admit.Game{Name: g.Name, Version: g.Version, Parts: g.Parts}
}

// Rules is the typed half of a definition, bound to one world.
type Rules interface {
	// Step runs Game.Steps[step], on e unless it is a whole-world step.
	Step(step int, e *Entity)
	// Apply runs an effect on e.
	Apply(effect int, e *Entity, value []int64)
	// Start makes the singletons and the first entities, on the server.
	Start()
	// Happen tells the rules of something from outside. The seat is nil if no player caused it.
	Happen(h *Happening, s *Seat)
	// Visible runs a Filtered kind's filter.
	Visible(e *Entity, s *Seat) bool
	// Distance measures between two rows of a kind.
	Distance(k *Kind, a, b []int64) float64
}

// What is a type of Happening.
type What uint8

// The things that happen to a match from outside.
const (
	Joined What = iota
	Dropped
	Resumed
	Left
	Requested
	Violated
)

// A Happening reaches the rules at the start of a tick.
type Happening struct {
	What           What
	Who            Player
	Name, Identity string       // Joined
	Ending         admit.Ending // Dropped, Left
	Request        int          // Requested, with its value in Row
	Row            []int64
	Fault          command.Fault // Violated
}

// Role is the part that a world plays.
type Role uint8

// The roles.
const (
	Client Role = iota
	Dedicated
	Host
	Offline
)
