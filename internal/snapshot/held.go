package snapshot

import (
	"math/bits"
	"slices"

	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/world"
)

// A record is one snapshot. With the slots that each carried and the shared history of rows, the
// records are all that the server needs to rebuild a client's screen.
type record struct {
	seq, tick int64
	held      bool
}

// A set holds slots, a bit for each.
type set []uint64

func (s set) has(slot int) bool { return s[slot>>6]>>(slot&63)&1 != 0 }
func (s set) add(slot int)      { s[slot>>6] |= 1 << (slot & 63) }
func (s set) remove(slot int)   { s[slot>>6] &^= 1 << (slot & 63) }

// carried returns the set of slots that snapshot seq carried.
func (t *Table) carried(seq int64) set {
	return t.sets[int(seq%int64(len(t.records)))*len(t.used):][:len(t.used)]
}

// widen makes room in every set for more slots.
func (t *Table) widen() {
	old := len(t.used)
	words := max(2*old, 2)
	sets := make([]uint64, words*len(t.records))
	for i := range t.records {
		copy(sets[i*words:], t.sets[i*old:][:old])
	}
	t.sets, t.used, t.inStep = sets, append(t.used, make(set, words-old)...), append(t.inStep, make(set, words-old)...)
}

// Settle notes the fate of packet seq.
func (t *Table) Settle(seq int64, fate link.Fate) {
	rec := t.record(seq)
	if fate == link.Missed {
		return
	}
	if rec.seq != seq || fate == link.Unknown {
		t.Vague = max(t.Vague, rec.tick) // an overwritten record's tick was earlier still
		return
	}
	for word, carried := range t.carried(seq) {
		for left := t.inStep[word] &^ carried; left != 0; left &= left - 1 {
			r := &t.Replicas[word<<6+bits.TrailingZeros64(left)]
			r.base, r.prev = t.acked, t.prev
		}
		t.inStep[word] &= carried
		for others := carried & t.used[word] &^ t.inStep[word]; others != 0; others &= others - 1 {
			t.settleSlot(word<<6+bits.TrailingZeros64(others), rec.tick)
		}
	}
	rec.held, t.acked, t.prev, t.lastSeq = true, rec.tick, t.acked, seq
	old := 0
	for old < len(t.Retired) && t.Retired[old].Told < rec.tick-t.enc.world.MaxRewind {
		old++
	}
	t.Retired = slices.Delete(t.Retired, 0, old)
}

// settleSlot takes the acknowledgement of a slot that is not in step.
func (t *Table) settleSlot(i int, tick int64) {
	switch r := &t.Replicas[i]; {
	case r.base != none && !t.slots[i].ended:
		if r.base, r.prev = tick, r.base; r.prev == t.acked {
			t.inStep.add(i)
		}
	case tick < r.since: // it was of the slot's last visit
	case tick < r.End:
		r.base, r.First = tick, min(r.First, tick)
	default:
		if r.Told = tick; r.First != world.Never && (r.Kind.Rewound || r.Role == Predicted) {
			t.Retired = append(t.Retired, *r)
		}
		t.release(i)
	}
}

func (t *Table) record(seq int64) *record { return &t.records[seq%int64(len(t.records))] }

// Acknowledged returns the tick of the newest snapshot that the client has taken.
func (t *Table) Acknowledged() int64 { return t.acked }

// Held reports whether the client took the snapshot of a tick. One too old to look up passes: it
// is beyond any rewind.
func (t *Table) Held(tick int64) bool {
	for seq := t.lastSeq; seq > 0 && tick <= t.acked; seq-- {
		if rec := t.record(seq); rec.seq != seq || rec.tick <= tick {
			return rec.seq != seq || rec.tick == tick && rec.held
		}
	}
	return false
}

// Samples returns the ticks of a visit's samples that the client held when its newest snapshot was
// newest: the last two at or before tick, and the first after. One that there was not is -1, and so
// is one that is older than the records.
func (t *Table) Samples(r *Replica, tick, newest int64) (before, at, after int64) {
	before, at, after = none, none, none
	for seq := t.lastSeq; seq > 0; seq-- {
		rec := t.record(seq)
		if rec.seq != seq || rec.tick < r.First {
			break
		}
		switch {
		case !rec.held || rec.tick > newest || rec.tick >= r.End || !t.carried(seq).has(r.Slot):
		case rec.tick > tick:
			after = rec.tick
		case at == none && after != none:
			return none, rec.tick, after
		case at == none:
			at = rec.tick
		default:
			return rec.tick, at, none
		}
	}
	return before, at, after
}
