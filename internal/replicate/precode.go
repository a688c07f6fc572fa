package replicate

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// precodeFrom is the number of changing entities from which a world's history no longer stays in the cache.
// Coding it client by client would then wait for memory at every row, so the rows that clients are
// likely to need are coded first, entity by entity, in the order in which they lie in memory.
const precodeFrom = 1024

// expected is the codings that this tick's snapshots are likely to need.
type expected struct {
	ways []way    // at most 64
	due  []uint64 // by Index: a bit for each way in which the entity is to be coded
}

// A way is how some clients are sent the entities of one kind.
type way struct {
	recipe uint64
	like   slot // all but the entity and its index
	kind   *schema.Kind
	from   wire.Baselines
	book   *book
}

// Expect says, between BeginTick and Precode, that the table is about to be written for a player.
// That changes no bit of the snapshot.
func (t *Table) Expect(seat *state.Seat) {
	t.seat = seat
	enc := t.enc
	if len(enc.changes.Touched) < precodeFrom || t.skipped == t.now {
		return
	}
	x, book := &enc.expected, t.books.book()
	if len(x.ways) == 0 {
		x.due = reuse.Zeros(x.due, len(enc.heads))
	}
	for _, c := range t.sections {
		if c == nil {
			continue
		}
		var bit uint64
		var like *slot
		for i := range c.awake.all {
			s := &c.slots[i]
			if s.phase != active || s.base != t.acked || c.changedAt(s) <= s.base {
				continue
			}
			if like == nil || s.shape != like.shape || s.prev != like.prev {
				like = s
				from := t.baselines(s.base, s.prev)
				bit = x.bit(way{recipeOf(s, from, book), *s, c.kind, from, book})
			}
			x.due[s.index] |= bit
		}
	}
}

// bit returns the bit that stands for a way, or 0 if there are too many ways.
func (x *expected) bit(w way) uint64 {
	for i := range x.ways {
		if x.ways[i].recipe == w.recipe {
			return 1 << i
		}
	}
	if len(x.ways) == 64 {
		return 0
	}
	x.ways = append(x.ways, w)
	return 1 << (len(x.ways) - 1)
}

// Precode codes the rows that the tables expect to need.
func (enc *Encoder) Precode() {
	x := &enc.expected
	if len(x.ways) == 0 {
		return
	}
	for _, e := range enc.changes.Touched {
		for due := x.due[e.Index]; due != 0 && e.Alive(); due &= due - 1 {
			if w := &x.ways[mathbits.TrailingZeros64(due)]; w.kind == e.Kind {
				w.like.entity = e
				w.like.index = e.Index
				enc.add(&w.like, w.from, w.book)
			}
		}
		x.due[e.Index] = 0
	}
	x.ways = x.ways[:0]
}
