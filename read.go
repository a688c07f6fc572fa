package hindcast

import (
	"iter"

	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Get returns an entity's state, and whether there is such an entity of this kind.
func (k *Kind[T]) Get(s Source, id ID) (T, bool) {
	src := s.source()
	p := poolOf[T](src.pools, k.part)
	if src.picture != nil {
		table := src.picture.Table(k.kind)
		if item := table.Find(state.ID(id)); item != nil {
			return *p.readFine(table.Row(item)), true
		}
	} else if e := src.get(k.kind, id); e != nil {
		return *p.current(e), true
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
func (k *Kind[T]) Len(s Source) (n int) {
	for c := k.cursor(s); c.next(); {
		n++
	}
	return n
}

// OwnedBy returns the first entity of the kind that a player owns. Its ID is zero if there is none.
func (k *Kind[T]) OwnedBy(s Source, who PlayerID) (ID, T) {
	for c := k.cursor(s); c.next(); {
		if c.owner == who && who != 0 {
			return c.id, *c.value()
		}
	}
	var zero T
	return 0, zero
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
	pool   *pool[T]
	table  *view.Table
	place  view.Cursor
	item   *view.Item
	live   state.Cursor
	entity *state.Entity
	id     ID
	owner  PlayerID
}

func (k *Kind[T]) cursor(s Source) cursor[T] {
	src := s.source()
	c := cursor[T]{pool: poolOf[T](src.pools, k.part)}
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
		return c.pool.current(c.entity)
	}
	return c.pool.readFine(c.table.Row(c.item))
}
