// Package state holds one side's copy of a match: its entities, their rows and history, and its
// players. A tick changes it through the [Writer], which only the simulation has, and then commits.
// Everything else is given the [World], and only reads.
package state

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

// An ID names one entity for the whole match, and 0 none. A spawn that a client may predict is named by
// the key of its cause, with KeyedID set. Of the server's own, those that everyone is sent are counted
// from 1, and the rest have HiddenID set.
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

// HiddenID marks an ID below KeyedID that counts nothing.
const HiddenID = KeyedID >> 1

// Limits on a match.
const (
	MaxEntities = 1 << 18
	MaxGroups   = 16 // that one player is in
	// MaxGap is the longest span that is interpolated across, and the oldest a baseline may be.
	MaxGap = time.Second
)

// Bounds on Settings.
const (
	MaxRewind        = 2 * time.Second
	MaxExtrapolation = 500 * time.Millisecond
	MaxFirstTick     = 1 << 48
)

// Settings are fixed for a match, and the same on both sides but for Secret.
type Settings struct {
	Rate clock.Rate
	// First is the tick before the first that is run.
	First  int64
	Seed   uint64
	Secret [32]byte
	// MaxRewind is the rewind limit, in ticks.
	MaxRewind int64
	// Unclamped says that a shot past the limit is not compensated at all.
	Unclamped bool
	// Extrapolation is how far past its last sample an entity is moved on.
	Extrapolation clock.Time
}

// A Horizon is how many ticks of history are kept: Long of the kinds that are rewound, and Short
// of the rest until they first are.
type Horizon struct{ Short, Long int64 }

// ServerHorizon reaches back to the oldest baseline, and to the samples of the oldest view.
func (s *Settings) ServerHorizon() Horizon {
	gap := s.Rate.Ticks(MaxGap)
	return Horizon{Short: max(gap, s.MaxRewind) + 1, Long: gap + s.MaxRewind + 1}
}

// ClientHorizon reaches back to the oldest tick that a client may replay from.
func (s *Settings) ClientHorizon() Horizon {
	ticks := s.Rate.Ticks(input.MaxAhead + time.Second)
	return Horizon{Short: ticks, Long: ticks}
}

// A World is the state of one match on one side. It is not safe for concurrent use.
type World struct {
	Settings
	Game    *schema.Game
	Horizon Horizon
	// Pages has the contents of the lists that rows name.
	Pages *schema.Pages
	// Now is the tick being run, or between ticks the last one run.
	Now int64
	// MapTick is the tick of the last change of map. Nothing seen before it counts.
	MapTick int64
	// Seats are in order of id. A client's world has only its own.
	Seats []*Seat

	seated  []Player // the ids of Seats, for a search that stays in the cache
	kinds   []population
	byID    map[ID]*Entity
	dead    graves
	changes Changes
	serial  int64 // counts spawns

	placed, carried []int64 // scratch
}

// Find returns the entity with an id, alive or lately dead, or nil.
func (w *World) Find(id ID) *Entity { return w.byID[id] }

// Get returns the living entity with an id, or nil.
func (w *World) Get(id ID) *Entity {
	if e := w.byID[id]; e != nil && e.Alive() {
		return e
	}
	return nil
}

// Of returns a kind's entities in order of id. Those removed in this tick are still among them.
func (w *World) Of(k *schema.Kind) []*Entity { return w.kinds[k.Index].all.sorted() }

// Len is the number of a kind's living entities.
func (w *World) Len(k *schema.Kind) int { return w.kinds[k.Index].living }

// Owned returns those of Of that have an owner.
func (w *World) Owned(k *schema.Kind) []*Entity { return w.kinds[k.Index].owned.sorted() }

// Simulates reports whether this side runs the steps of any entity of a kind.
func (w *World) Simulates(k *schema.Kind) bool { return w.kinds[k.Index].simulated > 0 }

// Dead returns the entities that died lately.
func (w *World) Dead() []*Entity { return w.dead.entities }

// DeadAfter returns those of Dead that died after a tick, and perhaps a few more.
func (w *World) DeadAfter(tick int64) []*Entity { return w.dead.after(tick) }

// Full reports whether there is no room for another entity.
func (w *World) Full() bool { return len(w.byID) >= MaxEntities }

// Indexes is one more than the greatest Index in use.
func (w *World) Indexes() int { return len(w.changes.Steps[0]) }

// Changes says what has changed, so that an entity at rest can be passed over without reading it.
type Changes struct {
	// Touched holds the entities that this tick spawned, changed, handed over or removed, some twice.
	Touched []*Entity
	// Steps holds by audience and Index the last tick in which what that audience is sent of an entity
	// changed. Exact is the same with the twins.
	Steps, Exact [schema.Server][]int64
	// ByIndex holds every entity that has an Index, those that are dead or free too.
	ByIndex []*Entity
}

// Changes returns what has changed.
func (w *World) Changes() *Changes { return &w.changes }

// note sets the tick for each audience from the widest given.
func (c *Changes) note(index int32, tick int64, steps, exact schema.Audience) {
	for a := exact; a < schema.Server; a++ {
		c.Exact[a][index] = tick
		if a >= steps {
			c.Steps[a][index] = tick
		}
	}
}

// Seat returns a player's seat, or nil.
func (w *World) Seat(who Player) *Seat {
	if who == 0 {
		return nil
	}
	if i, ok := slices.BinarySearch(w.seated, who); ok {
		return w.Seats[i]
	}
	return nil
}
