package snapshot

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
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
	t.evaluated = now
	for i := range t.slots {
		if s := &t.slots[i]; s.wanted != enc.stamp && s.entity != nil && !s.ended {
			t.leave(i)
		}
	}
	for n := len(t.slots) - 1; n >= 0 && t.slots[n].entity == nil; n-- {
		t.slots, t.Replicas, t.free = t.slots[:n], t.Replicas[:n], min(t.free, n)
	}
	enc.entries = slices.Grow(enc.entries[:0], len(t.slots))[:len(t.slots)]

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
	t.remember(seq, complete)
	if enc.FieldBits != nil {
		t.itemize()
	}
	return complete
}

// plan codes one slot and returns about how many bits it takes.
func (t *Table) plan(i int) int {
	s, e := &t.slots[i], &t.enc.entries[i]
	switch {
	case s.entity == nil:
		*e = entry{op: opSkip}
		return 0
	case s.ended:
		*e = entry{op: opGone}
		return 4
	}
	base, prev := t.baselines(i)
	f := t.refsTo(base, prev)
	if f != 0 && t.enc.changed[s.index] <= base {
		*e = entry{refs: f, op: opSame}
		return 0
	}
	return e.take(t.enc.code(s, f, t.books[t.book]), f)
}

// take fills the entry from a coding, and returns about how many bits it takes.
func (e *entry) take(c *coding, f refs) int {
	if *e = (entry{f, c.from, c.size, c.op}); c.op == opArrive {
		e.refs = 0
		return arrivalBits + int(c.size)
	}
	return int(c.size)
}

// refsTo names those of two samples that a delta may still be predicted from.
func (t *Table) refsTo(base, prev int64) refs {
	now := t.enc.world.Now
	switch oldest := max(now-t.enc.maxAge, t.seat.Resync); {
	case base < oldest:
		return 0
	case prev < oldest:
		return makeRefs(now-base, 0)
	}
	return makeRefs(now-base, base-prev)
}

// planAll plans every slot, with a short cut for those in step, and reports whether they may fit.
func (t *Table) planAll(roomBits int) bool {
	enc, f, b := t.enc, t.refsTo(t.acked, t.prev), t.books[t.book]
	entries := enc.entries[:len(t.slots)]
	for i := range entries {
		switch s := &t.slots[i]; {
		case f == 0 || !t.inStep.has(i):
			roomBits -= t.plan(i)
		case enc.changed[s.index] <= t.acked:
			entries[i] = entry{refs: f, op: opSame}
		default:
			roomBits -= entries[i].take(enc.code(s, f, b), f)
		}
		if roomBits < 0 {
			return false
		}
	}
	return true
}

func (t *Table) score(r *Replica) float64 {
	if t.slots[r.Slot].ended {
		return essential
	}
	waited := float64(t.enc.world.Now - max(t.lastSent(r), r.since-1))
	if r.Role == Predicted || r.Role == OwnFlight || r.Kind.Singleton {
		if r.Role == Predicted && r.Owner == t.seat.ID || r.Kind.Singleton {
			return 4*essential + waited
		}
		return 2*essential + waited
	}
	if _, prev := t.baselines(r.Slot); prev != none && r.Entity.Track.NewestTick() <= prev {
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
	var last refs
	for slot := 0; slot < len(entries); {
		head, end := &entries[slot], slot+1
		for end < len(entries) && entries[end].op == head.op && entries[end].refs == head.refs {
			end++
		}
		writeOp(w, head.op)
		w.Uint(uint64(end-slot-1), 0)
		if head.op <= opSame && w.Bool(head.refs != last) {
			last = head.refs
			last.write(w)
		}
		switch head.op {
		case opDelta:
			t.enc.copyRows(w, entries[slot:end])
		case opArrive:
			for i := slot; i < end; i++ {
				t.Replicas[i].write(w, now)
				t.enc.copyRows(w, entries[i:i+1])
			}
		case opGone:
			for i := slot; i < end; i++ {
				w.Bool(t.Replicas[i].removed)
				w.Uint(uint64(now-t.Replicas[i].End), 1)
			}
		}
		slot = end
	}
	writeOp(w, opEnd)
}

// copyRows appends coded rows, taking those that lie side by side in one piece.
func (enc *Encoder) copyRows(w *bits.Writer, entries []entry) {
	from, to := entries[0].from, entries[0].from
	for i := range entries {
		e := &entries[i]
		if e.from != to {
			w.Copy(&enc.rows, int(from), int(to-from))
			from = e.from
		}
		to = e.from + e.size
	}
	w.Copy(&enc.rows, int(from), int(to-from))
}

// remember records which slots snapshot seq carried.
func (t *Table) remember(seq int64, complete bool) {
	now, carried := t.enc.world.Now, t.carried(seq)
	*t.record(seq) = record{seq: seq, tick: now}
	if complete {
		copy(carried, t.used)
		t.sentAll = now
		return
	}
	clear(carried)
	for i := range t.enc.entries {
		if t.enc.entries[i].op != opSkip {
			carried.add(i)
			t.Replicas[i].sent = now
		}
	}
}

// itemize adds the snapshot just written to the encoder's FieldBits.
func (t *Table) itemize() {
	enc := t.enc
	for i := range enc.entries {
		if e, s := &enc.entries[i], &t.slots[i]; e.size > 0 {
			var ref codec.Ref
			e.find(&ref, &s.entity.Track, enc.world.Now)
			t.books[t.book].Itemize(enc.FieldBits[s.entity.Kind.Index], &enc.scratch, int(s.shape), s.entity.Row, &ref)
		}
	}
}
