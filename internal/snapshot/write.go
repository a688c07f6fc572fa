package snapshot

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/bits"
	"github.com/hindcast/hindcast/internal/reuse"
	"github.com/hindcast/hindcast/internal/world"
)

// An entry is the plan for one slot of the snapshot being written.
type entry struct {
	refs
	from, size int32
	op         op
}

type rank struct {
	score float64
	slot  int32
}

const (
	arrivalBits = 64 // a guess, for choosing; what is written is measured
	// restingShare is the priority of an entity that has not changed, against one that has.
	restingShare = 1.0 / 8
	essential    = 1e12
)

// Write ends the visits of entities that were not wanted, and writes the rest to packet seq. If they
// would take the writer past softBits, those that have waited longest for their priority go first.
// What the client predicts, and the news that something is gone, may go on to hardBits. It reports
// whether every entity was sent.
func (t *Table) Write(w *bits.Writer, seq int64, softBits, hardBits int) (complete bool) {
	enc, now := t.enc, t.enc.world.Now
	enc.written++
	t.evaluated, t.resync = now, t.seat.Resync
	for slot := range t.Replicas {
		if r := &t.Replicas[slot]; r.Entity != nil && r.End == world.Never && r.wanted != now {
			t.leave(r)
		}
	}
	for n := len(t.Replicas); n > 0 && t.Replicas[n-1].Entity == nil; n-- {
		t.Replicas, t.free = t.Replicas[:n-1], min(t.free, n-1)
	}
	enc.entries = slices.Grow(enc.entries[:0], len(t.Replicas))[:len(t.Replicas)]

	start := w.Len()
	if complete = t.planAll(softBits - start); complete {
		t.writeRuns(w, true)
		complete = w.Len() <= softBits
	}
	if !complete {
		w.Truncate(start)
		if complete = t.writeBest(w, softBits, hardBits); !complete {
			t.Skipped = now
		}
	}
	t.remember(seq)
	return complete
}

// plan codes one slot and returns about how many bits it takes.
func (t *Table) plan(slot int) int {
	r, e := &t.Replicas[slot], &t.enc.entries[slot]
	switch {
	case r.Entity == nil:
		*e = entry{op: opSkip}
		return 0
	case r.End != world.Never:
		*e = entry{op: opGone}
		return 4
	}
	oldest := max(t.enc.world.Now-t.enc.maxAge, t.resync)
	if e.refs = r.acked; e.prev < oldest {
		e.prev = none
	}
	if e.base < oldest {
		e.base = none
	}
	e.from, e.size = t.enc.code(r, e.refs, t.books[t.book])
	switch {
	case e.base == none:
		e.op = opArrive
		return arrivalBits + int(e.size)
	case e.size < 0:
		e.op = opSame
		return 0
	}
	e.op = opDelta
	return int(e.size)
}

func (t *Table) planAll(roomBits int) bool {
	for slot := range t.Replicas {
		if roomBits -= t.plan(slot); roomBits < 0 {
			return false
		}
	}
	return true
}

func (t *Table) score(r *Replica) float64 {
	if r.End != world.Never {
		return essential
	}
	waited := float64(t.enc.world.Now - max(r.sent, r.since-1))
	if r.Role == Predicted || r.Role == OwnFlight || r.Kind.Singleton {
		if r.Role == Predicted && r.Owner == t.seat.ID || r.Kind.Singleton {
			return 4*essential + waited
		}
		return 2*essential + waited
	}
	if r.acked.prev != none && r.Entity.Track.Newest().Tick <= r.acked.prev {
		waited *= restingShare
	}
	return waited * r.Kind.Priority
}

// writeBest writes as many entities as fit, best first, and reports whether that was all of them.
func (t *Table) writeBest(w *bits.Writer, softBits, hardBits int) bool {
	enc, start := t.enc, w.Len()
	ranked, essentials, predicted := enc.ranked[:0], 0, 0
	for slot := range t.Replicas {
		enc.entries[slot] = entry{op: opSkip}
		if r := &t.Replicas[slot]; r.Entity != nil {
			score := t.score(r)
			if ranked = append(ranked, rank{score, int32(slot)}); score >= essential {
				essentials++
			}
			if score > essential {
				predicted++
			}
		}
	}
	enc.ranked = ranked
	slices.SortFunc(ranked, func(a, b rank) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.slot, b.slot)
	})
	// However small the budget, one ordinary entity goes too, so that none waits for ever.
	limit := func(n int) int {
		if n <= essentials+1 {
			return hardBits
		}
		return softBits
	}
	n, rowBits := 0, 0
	for n < len(ranked) && start+rowBits+n*t.overhead/16 < limit(n+1) {
		rowBits += t.plan(int(ranked[n].slot))
		n++
	}
	for first := true; ; first = false {
		t.writeRuns(w, n >= predicted)
		if first && n > 0 {
			t.overhead = max(w.Len()-start-rowBits, 0) * 16 / n
		}
		over := w.Len() - limit(n)
		if over <= 0 || n == 0 {
			return n == len(ranked)
		}
		for least := limit(n); over > 0 && n > 0 && limit(n) == least; n-- {
			e := &enc.entries[ranked[n-1].slot]
			over -= max(int(e.size), 0) + t.overhead/16 + 1
			*e = entry{op: opSkip}
		}
		w.Truncate(start)
	}
}

// writeRuns writes the plan. together says that all that the client predicts is in it.
func (t *Table) writeRuns(w *bits.Writer, together bool) {
	entries, now := t.enc.entries, t.enc.world.Now
	for len(entries) > 0 && entries[len(entries)-1].op == opSkip {
		entries = entries[:len(entries)-1]
	}
	w.Bool(together)
	w.Write(uint64(t.book), 1)
	last := refs{none, none}
	for slot := 0; slot < len(entries); {
		head, end := &entries[slot], slot+1
		for end < len(entries) && entries[end].op == head.op && entries[end].refs == head.refs {
			end++
		}
		writeOp(w, head.op)
		w.Uint(uint64(end-slot-1), 0)
		if head.op <= opSame && w.Bool(head.refs != last) {
			last = head.refs
			last.write(w, now)
		}
		for ; slot < end; slot++ {
			switch e := &entries[slot]; e.op {
			case opArrive:
				t.Replicas[slot].write(w, now)
				fallthrough
			case opDelta:
				w.Copy(&t.enc.rows, int(e.from), int(e.size))
			case opGone:
				w.Bool(t.Replicas[slot].removed)
				w.Uint(uint64(now-t.Replicas[slot].End), 1)
			}
		}
	}
	writeOp(w, opEnd)
}

func (t *Table) remember(seq int64) {
	enc, rec := t.enc, t.record(seq)
	*rec = record{seq: seq, tick: enc.world.Now, slots: reuse.Zeros(rec.slots, (len(enc.entries)+63)/64)}
	for slot := range enc.entries {
		e := &enc.entries[slot]
		if e.op == opSkip {
			continue
		}
		r := &t.Replicas[slot]
		rec.slots[slot>>6] |= 1 << (slot & 63)
		r.sent = rec.tick
		if enc.Meter != nil && (e.op == opDelta || e.op == opArrive) {
			enc.Meter(r.Entity, enc.shapes.List[r.shape], enc.ref(r.Entity, e.refs), int(e.size))
		}
	}
}
