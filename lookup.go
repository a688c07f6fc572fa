package hindcast

import (
	"iter"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// OwnedBy returns the first entity of the kind that a player owns. Its ID is zero if there is none.
func (k *Kind[T]) OwnedBy(s Source, who PlayerID) (ID, T) {
	if src := s.source(); src.picture == nil {
		return k.first(s, src.tick.sim.Lookups.OwnedBy(k.kind, state.Player(who)))
	}
	for id, v := range k.AllOwnedBy(s, who) {
		return id, v
	}
	var zero T
	return 0, zero
}

// AllOwnedBy ranges over a player's entities of the kind, in order of ID.
//
// From a [Tick] it uses an index, as the other lookups do. It finds an entity as its last finished step or edit
// left it, and the loop may change the world. From a [View] it scans the kind.
func (k *Kind[T]) AllOwnedBy(s Source, who PlayerID) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		k.lookUp(s, yield, func(c cursor[T]) bool { return c.owner == who && who != 0 },
			func(t *Tick) { t.addFound(t.sim.Lookups.OwnedBy(k.kind, state.Player(who))) })
	}
}

// Near ranges over the kind's entities within a radius of a point, in order of ID. For a kind whose position is
// a Vec2, Z does not count. It panics if the kind has no position.
func (k *Kind[T]) Near(s Source, point geom.Vec3, radius float64) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		l, centre := k.part.layout, [3]float64{point.X, point.Y, point.Z}
		if l.Dims == 0 {
			panic("hindcast: Near needs a position, and kind " + l.Name + " has no geom.Vec2 or geom.Vec3")
		}
		k.lookUp(s, yield, func(c cursor[T]) bool {
			return sim.Within(k.kind, schema.Numbers{Layout: l, Row: c.row(), Fine: true}.Place(), centre, radius)
		}, func(t *Tick) { t.found = t.sim.Lookups.Near(t.found, k.kind, centre, radius) })
	}
}

// lookUp yields those of a picture that match, or those of the live world that find adds to Tick.found.
func (k *Kind[T]) lookUp(s Source, yield func(ID, T) bool, matches func(cursor[T]) bool, find func(*Tick)) {
	src := s.source()
	if src.picture != nil {
		for c := k.cursor(s); c.next(); {
			if matches(c) && !yield(c.id, *c.value()) {
				return
			}
		}
		return
	}
	t := src.tick
	from := len(t.found) // the loop may look up more, which go after these
	defer func() { t.found = t.found[:from] }()
	find(t)
	for i, end := from, len(t.found); i < end; i++ {
		if v, ok := k.Get(s, ID(t.found[i])); ok && !yield(ID(t.found[i]), v) {
			return
		}
	}
}

func (t *Tick) addFound(entities []*state.Entity) {
	for _, e := range entities {
		t.found = append(t.found, e.ID)
	}
}

func (k *Kind[T]) first(s Source, entities []*state.Entity) (id ID, v T) {
	if len(entities) > 0 {
		id = ID(entities[0].ID)
		v, _ = k.Get(s, id)
	}
	return id, v
}

// An Index finds a kind's entities by a key, such as an item's number or a door's name.
type Index[T any, K comparable] struct {
	kind *Kind[T]
	key  func(T) K
	slot int
}

// NewIndex adds an index to a kind's game. The key must depend on nothing but the value that it is given, in
// which an attached entity's position is that in its parent's frame.
func NewIndex[T any, K comparable](of *Kind[T], key func(T) K) *Index[T, K] {
	g := of.part.game
	g.mustBeOpen()
	g.indexes++
	return &Index[T, K]{of, key, g.indexes - 1}
}

// Get returns the first entity with a key. Its ID is zero if there is none.
func (x *Index[T, K]) Get(s Source, key K) (ID, T) {
	if src := s.source(); src.picture == nil {
		return x.kind.first(s, x.live(src.tick, key))
	}
	for id, v := range x.All(s, key) {
		return id, v
	}
	var zero T
	return 0, zero
}

// All ranges over the entities that have a key, in order of ID. It reads as [Kind.AllOwnedBy] does.
func (x *Index[T, K]) All(s Source, key K) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		x.kind.lookUp(s, yield, func(c cursor[T]) bool { return x.key(*c.pool.readFine(c.table, c.item, true)) == key },
			func(t *Tick) { t.addFound(x.live(t, key)) })
	}
}

// An anyIndex is a sim.Index of some key.
type anyIndex interface{ Keys() int }

func (x *Index[T, K]) live(t *Tick, key K) []*state.Entity {
	p := poolOf[T](t.pools, x.kind.part)
	t.sim.Read(x.kind.kind)
	index, made := t.indexes[x.slot].(*sim.Index[K])
	if !made {
		index = sim.NewIndex(t.sim, x.kind.kind, func(e *state.Entity) (K, bool) { return x.key(*p.borrow(e.Row)), true })
		t.indexes[x.slot] = index
	}
	return index.Of(key)
}
