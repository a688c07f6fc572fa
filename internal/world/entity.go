package world

import (
	"cmp"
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
func (w *World) Of(k *Kind) []*Entity { return w.kinds[k.Index].list }

// Owned returns those of Of that have an owner.
func (w *World) Owned(k *Kind) []*Entity {
	p := &w.kinds[k.Index]
	if p.stale {
		p.owned, p.stale = p.owned[:0], false
		for _, e := range p.list {
			if e.Owner != 0 {
				p.owned = append(p.owned, e)
			}
		}
	}
	return p.owned
}

// Give changes an entity's owner.
func (w *World) Give(e *Entity, to Player) {
	w.kinds[e.Kind.Index].stale = w.kinds[e.Kind.Index].stale || e.Owner != to
	e.Owner = to
}

// Dead returns the entities that died lately.
func (w *World) Dead() []*Entity { return w.dead }

// Indexes is one more than the greatest Index in use.
func (w *World) Indexes() int { return int(w.indexes) }

type population struct {
	list, free []*Entity
	owned      []*Entity // those of list that have an owner, unless stale
	stale      bool
	simulated  int
	thinned    bool // some of list have died
	read       bool
}

func byID(e *Entity, id ID) int { return cmp.Compare(e.ID, id) }

// Add makes a living entity with a zero row, in place of any other with its id.
func (w *World) Add(k *Kind, id ID, owner Player, simulated bool) *Entity {
	if old := w.byID[id]; old != nil {
		w.Drop(old)
	}
	p := &w.kinds[k.Index]
	var e *Entity
	if n := len(p.free); n > 0 {
		e, p.free = p.free[n-1], p.free[:n-1]
	} else {
		e = &Entity{Index: w.indexes, Row: make([]int64, k.Layout.Width())}
		w.indexes++
	}
	w.serial++
	*e = Entity{ID: id, Kind: k, Row: e.Row, Track: e.Track, Index: e.Index, Owner: owner, Simulated: simulated,
		Born: w.Now, Spawned: w.Now, Died: Never, serial: w.serial}
	clear(e.Row)
	e.Track.Reset(len(e.Row), int(w.Horizon(k))+2)
	w.byID[id] = e
	w.list(e)
	return e
}

func (w *World) list(e *Entity) {
	p := &w.kinds[e.Kind.Index]
	i, _ := slices.BinarySearchFunc(p.list, e.ID, byID)
	p.list, e.listed = slices.Insert(p.list, i, e), true
	p.count(e, 1)
}

// count notes that an entity has joined the list, or left it.
func (p *population) count(e *Entity, change int) {
	if p.stale = p.stale || e.Owner != 0; e.Simulated {
		p.simulated += change
	}
}

// Detach takes an entity out of the world and leaves it intact, for the caller to Release.
func (w *World) Detach(e *Entity) {
	if w.byID[e.ID] != e {
		return
	}
	delete(w.byID, e.ID)
	p := &w.kinds[e.Kind.Index]
	if !e.listed {
		w.dead = slices.DeleteFunc(w.dead, func(d *Entity) bool { return d == e })
		return
	}
	i, _ := slices.BinarySearchFunc(p.list, e.ID, byID)
	p.list, e.listed = slices.Delete(p.list, i, i+1), false
	p.count(e, -1)
}

// Drop erases an entity as though it had never been. A client's flight is only detached: its
// memory is released with the list of flights.
func (w *World) Drop(e *Entity) {
	if w.Detach(e); w.Role != Client || !e.Flying {
		w.release(e)
	}
}

func (w *World) release(e *Entity) {
	p := &w.kinds[e.Kind.Index]
	e.ID, e.dirty, p.free = 0, false, append(p.free, e)
}

// Changed notes that an entity's row must be recorded at the end of the tick.
func (w *World) Changed(e *Entity) {
	if !e.dirty && e.Simulated {
		e.dirty, w.dirty = true, append(w.dirty, e)
	}
}

// commit records this tick's rows, and buries what it removed.
func (w *World) commit() {
	for _, e := range w.dirty {
		if e.dirty && (!e.Flying || e.Flight.Flown == w.Now) {
			e.Track.Put(w.Now, e.Row)
		}
		e.dirty = false
	}
	w.dirty = w.dirty[:0]
	for i := range w.kinds {
		if p := &w.kinds[i]; p.thinned {
			p.thinned, p.list = false, slices.DeleteFunc(p.list, w.bury)
		}
	}
}

func (w *World) bury(e *Entity) bool {
	if e.Alive() {
		return false
	}
	e.listed, w.dead = false, append(w.dead, e)
	w.kinds[e.Kind.Index].count(e, -1)
	return true
}

// forget releases the dead that no view or replay can reach any more.
func (w *World) forget() {
	w.dead = slices.DeleteFunc(w.dead, func(e *Entity) bool {
		if w.Now-e.Died <= w.Horizon(e.Kind) || w.Role == Client && e.Flying {
			return false
		}
		delete(w.byID, e.ID)
		w.release(e)
		return true
	})
}

// A Cursor walks a kind's living entities in order of id. It survives spawns and removals, and
// does not visit entities that are spawned after it is made.
type Cursor struct {
	p      *population
	next   int
	last   ID
	serial int64
}

// Walk returns a cursor at the start of a kind.
func (w *World) Walk(k *Kind) Cursor { return Cursor{p: &w.kinds[k.Index], serial: w.serial} }

// Next returns the next entity, or nil.
func (c *Cursor) Next() *Entity {
	for ; c.next < len(c.p.list); c.next++ {
		if e := c.p.list[c.next]; e.ID > c.last && e.Alive() && e.serial <= c.serial {
			c.next, c.last = c.next+1, e.ID
			return e
		}
	}
	return nil
}
