package snapshot

import (
	"math/bits"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/world"
)

// aheadFrom is the number of entities from which a world's history no longer stays in the cache.
// Coding it client by client would then wait for memory at every row, so the rows that clients are
// likely to need are coded first, entity by entity, in the order in which they lie in memory.
const aheadFrom = 1024

// ahead is the codings that this tick's snapshots are expected to need.
type ahead struct {
	ways []way    // at most 64
	due  []uint64 // by Index: a bit for each way in which the entity is to be coded
}

// A way is how some clients are sent the entities of one kind.
type way struct {
	recipe uint64
	like   slot // all but the entity and its index
	kind   *world.Kind
	refs   refs
	book   *book
}

// Foresee says, between BeginTick and CodeAhead, that the table is about to be written. That
// changes no bit of the snapshot.
func (t *Table) Foresee() {
	enc, f, b := t.enc, t.refsTo(t.acked, t.prev), t.books[t.book]
	if len(enc.heads) < aheadFrom || f == 0 || t.sentAll != t.evaluated {
		return
	}
	a := &enc.ahead
	if len(a.ways) == 0 {
		a.due = reuse.Zeros(a.due, len(enc.heads))
	}
	var bit uint64
	shape := -1
	for word, slots := range t.inStep {
		for ; slots != 0; slots &= slots - 1 {
			i := word<<6 + bits.TrailingZeros64(slots)
			s := &t.slots[i]
			if int(s.shape) != shape {
				shape, bit = int(s.shape), a.bit(way{recipeOf(s, f, b), *s, t.Replicas[i].Kind, f, b})
			}
			if enc.changed[s.index] > t.acked {
				a.due[s.index] |= bit
			}
		}
	}
}

// bit returns the bit that stands for a way, or 0 if there are too many ways.
func (a *ahead) bit(w way) uint64 {
	for i := range a.ways {
		if a.ways[i].recipe == w.recipe {
			return 1 << i
		}
	}
	if len(a.ways) == 64 {
		return 0
	}
	a.ways = append(a.ways, w)
	return 1 << (len(a.ways) - 1)
}

// CodeAhead codes the rows that the tables have foreseen.
func (enc *Encoder) CodeAhead() {
	a := &enc.ahead
	for _, k := range enc.world.Game.Kinds {
		var ofKind uint64 // an index may have passed to an entity of another kind
		for i := range a.ways {
			if a.ways[i].kind == k {
				ofKind |= 1 << i
			}
		}
		if ofKind == 0 {
			continue
		}
		for _, e := range enc.world.Of(k) {
			for due := a.due[e.Index] & ofKind; due != 0; due &= due - 1 {
				w := &a.ways[bits.TrailingZeros64(due)]
				w.like.entity, w.like.index = e, e.Index
				enc.add(&w.like, w.refs, w.book)
			}
		}
	}
	a.ways = a.ways[:0]
}
