package world

import (
	"cmp"
	"slices"
)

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
func (w *World) Indexes() int { return len(w.changedAt) }

// ChangedAt holds by Index the last tick in which each simulated entity changed, so that one at rest
// can be passed over without reading it.
func (w *World) ChangedAt() []int64 { return w.changedAt }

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
		e = &Entity{Index: int32(w.Indexes()), Row: make([]int64, k.Layout.Width())}
		w.changedAt = append(w.changedAt, 0)
	}
	w.serial++
	*e = Entity{ID: id, Kind: k, Row: e.Row, Track: e.Track, Index: e.Index, Owner: owner, Simulated: simulated,
		Born: w.Now, Spawned: w.Now, Died: Never, serial: w.serial}
	clear(e.Row)
	e.Track.Reset(&w.history, len(e.Row), int(w.Horizon(k))+2)
	w.byID[id], w.changedAt[e.Index] = e, w.Now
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
		if e.dirty && !w.CatchingUp(e) {
			e.Track.Put(w.Now, e.Row)
		}
		e.dirty, w.changedAt[e.Index] = false, w.Now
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
