package hindcast

import (
	"iter"

	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Get returns an entity's state, and whether there is such an entity of this kind. Its slices are copies; to
// make no garbage, read from [Tick.Borrowed] or [View.Borrowed].
func (k *Kind[T]) Get(s Source, id ID) (T, bool) {
	src := s.source()
	p := poolOf[T](src.pools, k.part)
	if src.picture != nil {
		table := src.picture.Table(k.kind)
		if item := table.Find(state.ID(id)); item != nil {
			return *p.readFine(table, item, src.borrowed), true
		}
	} else if e := src.get(k.kind, id); e != nil {
		return *p.current(src.tick, e, src.borrowed), true
	}
	var zero T
	return zero, false
}

// All ranges over the kind's entities in order of ID.
func (k *Kind[T]) All(s Source) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for c := k.cursor(s); c.next(); {
			if !yield(c.id, *c.value()) {
				return
			}
		}
	}
}

// Len is the number of entities of the kind.
func (k *Kind[T]) Len(s Source) int {
	src := s.source()
	if src.picture != nil {
		return src.picture.Table(k.kind).Len()
	}
	src.tick.sim.Read(k.kind)
	return src.tick.sim.World.Len(k.kind)
}

// rowOf returns an entity's row, which is fine if the source is a picture, or nil.
func (k *Kind[T]) rowOf(s Source, id ID) []int64 {
	if src := s.source(); src.picture != nil {
		table := src.picture.Table(k.kind)
		if item := table.Find(state.ID(id)); item != nil {
			return table.Row(item)
		}
	} else if e := src.get(k.kind, id); e != nil {
		return e.Row
	}
	return nil
}

// SameLife reports whether an entity that a past view has is still there, and has not teleported since. Ask it
// before a shot wounds what it hit: a player who has respawned is in their next life.
func (k *Kind[T]) SameLife(t *Tick, seen *View, id ID) bool {
	was, e := k.rowOf(seen, id), t.live().Get(k.kind, state.ID(id))
	return was != nil && e != nil && e.SameLife(was)
}

// Owner returns the player who owns an entity, or zero.
func (k *Kind[T]) Owner(s Source, id ID) PlayerID {
	if src := s.source(); src.picture != nil {
		if item := src.picture.Table(k.kind).Find(state.ID(id)); item != nil {
			return PlayerID(item.Owner)
		}
	} else if e := src.get(k.kind, id); e != nil {
		return PlayerID(e.Owner)
	}
	return 0
}

// Departure is why an entity has left a player's screen.
type Departure uint8

// The departures.
const (
	// Removed: it is gone for good.
	Removed Departure = iota + 1
	// Hidden: it may return. It is no longer sent to this player, or it left during a lost connection
	// or a long pause in frames.
	Hidden
)

// Departures ranges over the entities that have left the screen, once for each, so that a game can
// free what it drew them with. Most come in the first frame without the entity. One that the client
// itself removed comes when the server has run that tick, unless the server keeps it.
func (k *Kind[T]) Departures(v *View) iter.Seq2[ID, Departure] {
	return func(yield func(ID, Departure) bool) {
		for _, d := range v.frame.Departures {
			why := Hidden
			if d.Removed {
				why = Removed
			}
			if d.Kind == k.kind && !yield(ID(d.ID), why) {
				return
			}
		}
	}
}

// A cursor walks a kind in a picture or in the live world.
type cursor[T any] struct {
	pool     *pool[T]
	tick     *Tick
	borrowed bool
	table    *view.Table
	place    view.Cursor
	item     *view.Item
	live     state.Cursor
	entity   *state.Entity
	id       ID
	owner    PlayerID
}

func (k *Kind[T]) cursor(s Source) cursor[T] {
	src := s.source()
	c := cursor[T]{pool: poolOf[T](src.pools, k.part), tick: src.tick, borrowed: src.borrowed}
	if src.picture != nil {
		c.table = src.picture.Table(k.kind)
		return c
	}
	c.live = src.tick.sim.Walk(k.kind)
	return c
}

func (c *cursor[T]) next() bool {
	if c.table == nil {
		c.entity = c.live.Next()
		if c.entity != nil {
			c.id, c.owner = ID(c.entity.ID), PlayerID(c.entity.Owner)
		}
		return c.entity != nil
	}
	c.item = c.table.Next(&c.place)
	if c.item != nil {
		c.id, c.owner = ID(c.item.ID), PlayerID(c.item.Owner)
	}
	return c.item != nil
}

func (c *cursor[T]) value() *T {
	if c.table == nil {
		return c.pool.current(c.tick, c.entity, c.borrowed)
	}
	return c.pool.readFine(c.table, c.item, c.borrowed)
}

func (c *cursor[T]) row() []int64 {
	if c.table == nil {
		return c.entity.Row
	}
	return c.table.Row(c.item)
}
