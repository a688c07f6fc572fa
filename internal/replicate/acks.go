package replicate

import (
	mathbits "math/bits"
	"slices"

	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/state"
)

// A sentLog remembers recent snapshots. With the slots that each carried and the shared history of
// rows, it is all that the server needs to rebuild a client's screen.
type sentLog struct {
	records []record // a ring, by sequence number
	sets    []uint64 // beside records, each of words
	words   int
	lastSeq int64 // of the newest that the client has taken
	unknown int64 // the newest tick of a snapshot whose fate is not known
}

// A record is one snapshot.
type record struct {
	seq, tick int64
	held      bool
}

func (l *sentLog) record(seq int64) *record { return &l.records[seq%int64(len(l.records))] }

// carried returns the set of slots that snapshot seq carried.
func (l *sentLog) carried(seq int64) set {
	return l.sets[int(seq%int64(len(l.records)))*l.words:][:l.words]
}

// A set holds slots, a bit for each.
type set []uint64

func (s set) has(slot int) bool { return s[slot>>6]>>(slot&63)&1 != 0 }
func (s set) add(slot int)      { s[slot>>6] |= 1 << (slot & 63) }
func (s set) remove(slot int)   { s[slot>>6] &^= 1 << (slot & 63) }

// widen makes room in every set for more slots.
func (t *Table) widen() {
	l := &t.log
	old := l.words
	l.words = max(2*old, 2)
	sets := make([]uint64, l.words*len(l.records))
	for i := range l.records {
		copy(sets[i*l.words:], l.sets[i*old:][:old])
	}
	l.sets = sets
	t.used = append(t.used, make(set, l.words-old)...)
	t.inStep = append(t.inStep, make(set, l.words-old)...)
}

// Settle notes the fate of packet seq.
func (t *Table) Settle(seq int64, fate link.Fate) {
	t.twins.settle(t, seq, fate)
	rec := t.log.record(seq)
	if fate == link.Missed {
		return
	}
	if rec.seq != seq || fate == link.Unknown {
		t.log.unknown = max(t.log.unknown, rec.tick) // an overwritten record's tick was earlier still
		return
	}
	for word, carried := range t.log.carried(seq) {
		for left := t.inStep[word] &^ carried; left != 0; left &= left - 1 {
			r := &t.replicas[word<<6+mathbits.TrailingZeros64(left)]
			r.base, r.prev = t.acked, t.prev
		}
		t.inStep[word] &= carried
		for others := carried & t.used[word] &^ t.inStep[word]; others != 0; others &= others - 1 {
			t.settleSlot(word<<6+mathbits.TrailingZeros64(others), rec.tick)
		}
	}
	rec.held = true
	t.log.lastSeq = seq
	t.acked, t.prev = rec.tick, t.acked
	old := 0
	for old < len(t.retired) && t.retired[old].GoneSnapshot < rec.tick-t.enc.world.MaxRewind {
		old++
	}
	t.retired = slices.Delete(t.retired, 0, old)
}

// settleSlot takes the acknowledgement of a slot that is not in step.
func (t *Table) settleSlot(i int, tick int64) {
	switch r := &t.replicas[i]; {
	case r.base != none && !t.slots[i].ended:
		r.base, r.prev = tick, r.base
		if r.prev == t.acked {
			t.inStep.add(i)
		}
	case tick < r.since: // it was of the slot's last replica
	case tick < r.End:
		r.base = tick
		r.Sampled(tick)
	default:
		r.Gone(tick)
		if r.FirstSnapshot != state.Never {
			t.retired = append(t.retired, *r)
		}
		t.release(i)
	}
}

// Acknowledged returns the tick of the newest snapshot that the client has taken.
func (t *Table) Acknowledged() int64 { return t.acked }

// Held reports whether the client took the snapshot of a tick. One too old to look up passes: it
// is beyond any rewind.
func (t *Table) Held(tick int64) bool {
	for seq := t.log.lastSeq; seq > 0 && tick <= t.acked; seq-- {
		if rec := t.log.record(seq); rec.seq != seq || rec.tick <= tick {
			return rec.seq != seq || rec.tick == tick && rec.held
		}
	}
	return false
}
