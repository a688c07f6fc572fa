package sim

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// An Index finds a kind's living entities by a key. It looks only at those that have changed since it was
// last asked, so it is right after a rollback too, and costs nothing until it is first used.
type Index[K comparable] struct {
	watch   *state.Watch
	key     func(*state.Entity) (key K, listed bool)
	buckets map[K]*bucket
	entries []entry[K] // by Entity.Index
	free    []*bucket
}

type bucket struct {
	entities []*state.Entity
	sorted   bool
}

type entry[K comparable] struct {
	key    K
	id     state.ID
	bucket *bucket
	place  int
}

// NewIndex returns an index of the entities for which key gives true.
func NewIndex[K comparable](s *Sim, k *schema.Kind, key func(*state.Entity) (K, bool)) *Index[K] {
	return &Index[K]{watch: s.writer.WatchKind(k), key: key, buckets: map[K]*bucket{}}
}

// Of returns the entities with a key in order of id, until the next call.
func (x *Index[K]) Of(key K) []*state.Entity {
	x.catchUp()
	b := x.buckets[key]
	if b == nil {
		return nil
	}
	if !b.sorted {
		b.sorted = true
		slices.SortFunc(b.entities, func(a, b *state.Entity) int { return cmp.Compare(a.ID, b.ID) })
		for place, e := range b.entities {
			x.entries[e.Index].place = place
		}
	}
	return b.entities
}

// Keys is the number of keys that some entity has.
func (x *Index[K]) Keys() int {
	x.catchUp()
	return len(x.buckets)
}

func (x *Index[K]) catchUp() {
	for e, present := x.watch.Next(); e != nil; e, present = x.watch.Next() {
		x.update(e, present)
	}
}

// update lists an entity under the key that it has now, or under none.
func (x *Index[K]) update(e *state.Entity, present bool) {
	if missing := int(e.Index) + 1 - len(x.entries); missing > 0 {
		x.entries = append(x.entries, make([]entry[K], missing)...)
	}
	var key K
	if present {
		key, present = x.key(e)
	}
	at := &x.entries[e.Index]
	if at.bucket != nil && (!present || at.key != key || at.id != e.ID) {
		x.remove(at)
	}
	if at.bucket == nil && present && key == key { //nolint:gocritic // a key with a NaN could never be found, or deleted
		x.add(e, key)
	}
}

func (x *Index[K]) add(e *state.Entity, key K) {
	b := x.buckets[key]
	if b == nil {
		if len(x.free) == 0 {
			x.free = append(x.free, new(bucket))
		}
		b = x.free[len(x.free)-1]
		x.free = x.free[:len(x.free)-1]
		x.buckets[key] = b
	}
	n := len(b.entities)
	b.sorted = n == 0 || b.sorted && x.entries[b.entities[n-1].Index].id < e.ID
	b.entities = append(b.entities, e)
	x.entries[e.Index] = entry[K]{key, e.ID, b, n}
}

func (x *Index[K]) remove(at *entry[K]) {
	b := at.bucket
	last := len(b.entities) - 1
	b.sorted = b.sorted && at.place == last
	b.entities[at.place] = b.entities[last]
	x.entries[b.entities[last].Index].place = at.place
	b.entities = b.entities[:last]
	if last == 0 {
		delete(x.buckets, at.key)
		x.free = append(x.free, b)
	}
	*at = entry[K]{}
}
