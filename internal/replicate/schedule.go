package replicate

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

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

// WriteEntities ends the replicas of entities that were not wanted, and writes the rest to packet seq.
// If they would take the writer past softEnd, those that have waited longest for their priority go
// first. What the client predicts, and the news that something is gone, may go on to hardEnd.
func (t *Table) WriteEntities(w *bits.Writer, seq int64, softEnd, hardEnd int) (complete bool) {
	enc, now := t.enc, t.enc.world.Now
	enc.library.snapshots++
	t.evaluated = now
	t.endUnwanted()
	enc.entries = slices.Grow(enc.entries[:0], len(t.slots))[:len(t.slots)]

	softEnd-- // for the end of the twins
	hardEnd--
	start := w.Len()
	if t.planAll(softEnd - start) {
		t.writePlan(w, true)
		complete = w.Len() <= softEnd
	}
	if !complete {
		w.Truncate(start)
		complete = t.writeBest(w, softEnd, hardEnd)
	}
	if wire.HasTwins(enc.world.Game) {
		t.writeTwins(w, seq, t.twins.disturbed, hardEnd)
	}
	t.remember(seq, complete)
	if enc.fieldBits != nil {
		t.itemize()
	}
	return complete
}

func (t *Table) writePlan(w *bits.Writer, together bool) {
	plan := wire.Plan{Tick: t.enc.world.Now, Together: together, Book: t.books.inUse, Entries: t.enc.entries, Rows: &t.enc.rows}
	plan.Write(w, func(slot int) *view.Replica { return &t.replicas[slot].Replica })
}

// plan codes one slot and returns about how many bits it takes.
func (t *Table) plan(i int) int {
	s, e := &t.slots[i], &t.enc.entries[i]
	switch {
	case s.entity == nil:
		*e = wire.Entry{Op: wire.OpSkip}
		return 0
	case s.ended:
		*e = wire.Entry{Op: wire.OpGone}
		return 4
	}
	base, prev := t.ackedSamples(i)
	from := t.baselines(base, prev)
	if from != 0 && t.enc.changed[s.index] <= base {
		*e = wire.Entry{Baselines: from, Op: wire.OpSame}
		return 0
	}
	return t.enc.code(s, from, t.books.book()).fill(e, from)
}

// fill makes an entry of the coding, and returns about how many bits it takes.
func (c *coding) fill(e *wire.Entry, from wire.Baselines) int {
	if c.op == wire.OpArrive {
		*e = wire.Entry{From: c.from, Size: c.size, Op: c.op}
		return arrivalBits + int(c.size)
	}
	*e = wire.Entry{Baselines: from, From: c.from, Size: c.size, Op: c.op}
	return int(c.size)
}

// baselines names those of two samples that a delta may still be predicted from.
func (t *Table) baselines(base, prev int64) wire.Baselines {
	now := t.enc.world.Now
	switch oldest := max(now-t.enc.maxAge, t.seat.Resynced); {
	case base < oldest:
		return 0
	case prev < oldest:
		return wire.MakeBaselines(now-base, 0)
	}
	return wire.MakeBaselines(now-base, base-prev)
}

// planAll plans every slot, with a short cut for those in step, and reports whether they may fit.
func (t *Table) planAll(roomBits int) bool {
	enc := t.enc
	from, book := t.baselines(t.acked, t.prev), t.books.book()
	entries := enc.entries[:len(t.slots)]
	for i := range entries {
		switch s := &t.slots[i]; {
		case from == 0 || !t.inStep.has(i):
			roomBits -= t.plan(i)
		case enc.changed[s.index] <= t.acked:
			entries[i] = wire.Entry{Baselines: from, Op: wire.OpSame}
		default:
			roomBits -= enc.code(s, from, book).fill(&entries[i], from)
		}
		if roomBits < 0 {
			return false
		}
	}
	return true
}

// score is a replica's priority accumulator: its weight times how long it has waited.
func (t *Table) score(r *replica) float64 {
	waited := float64(t.enc.world.Now - max(t.lastSent(r), r.since-1))
	switch {
	case t.slots[r.slot].ended:
		return essential
	case r.Role == view.Predicted && r.Owner == t.seat.ID || r.Kind.Singleton:
		return 4*essential + waited
	case r.Role == view.Predicted || r.Role == view.OwnFlight:
		return 2*essential + waited
	}
	if _, prev := t.ackedSamples(r.slot); prev != none && r.entity.Track.NewestTick() <= prev {
		waited *= restingShare
	}
	return waited * r.Kind.Priority
}

// rank orders the replicas, best first, and counts those that are essential and those that are predicted.
func (t *Table) rank() (ranked []rank, essentials, predicted int) {
	ranked = t.enc.ranked[:0]
	for slot := range t.replicas {
		t.enc.entries[slot] = wire.Entry{Op: wire.OpSkip}
		if t.replicas[slot].entity == nil {
			continue
		}
		score := t.score(&t.replicas[slot])
		ranked = append(ranked, rank{score, int32(slot)})
		if score >= essential {
			essentials++
		}
		if score > essential {
			predicted++
		}
	}
	t.enc.ranked = ranked
	slices.SortFunc(ranked, func(a, b rank) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.slot, b.slot)
	})
	return ranked, essentials, predicted
}

// writeBest writes as many entities as fit, best first, and reports whether that was all of them.
func (t *Table) writeBest(w *bits.Writer, softEnd, hardEnd int) bool {
	start := w.Len()
	ranked, essentials, predicted := t.rank()
	// However small the budget, one ordinary entity goes too, so that none waits for ever.
	limit := func(n int) int {
		if n <= essentials+1 {
			return hardEnd
		}
		return softEnd
	}
	n, rowBits := 0, 0
	for n < len(ranked) && start+rowBits+n*t.overhead/16 < limit(n+1) {
		rowBits += t.plan(int(ranked[n].slot))
		n++
	}
	for first := true; ; first = false {
		t.writePlan(w, n >= predicted)
		if first && n > 0 {
			t.overhead = max(w.Len()-start-rowBits, 0) * 16 / n
		}
		over := w.Len() - limit(n)
		if over <= 0 || n == 0 {
			return n == len(ranked)
		}
		for least := limit(n); over > 0 && n > 0 && limit(n) == least; n-- {
			e := &t.enc.entries[ranked[n-1].slot]
			over -= max(int(e.Size), 0) + t.overhead/16 + 1
			*e = wire.Entry{Op: wire.OpSkip}
		}
		w.Truncate(start)
	}
}

// remember records which slots snapshot seq carried.
func (t *Table) remember(seq int64, complete bool) {
	now, carried := t.enc.world.Now, t.log.carried(seq)
	*t.log.record(seq) = record{seq: seq, tick: now}
	if complete {
		copy(carried, t.used)
		t.sentAll = now
		return
	}
	t.skipped = now
	clear(carried)
	for i := range t.enc.entries {
		if t.enc.entries[i].Op != wire.OpSkip {
			carried.add(i)
			t.replicas[i].sent = now
		}
	}
}

// itemize adds the snapshot just written to the encoder's count of each field's bits.
func (t *Table) itemize() {
	enc := t.enc
	for i := range enc.entries {
		if e, s := &enc.entries[i], &t.slots[i]; e.Size > 0 {
			var ref codec.Ref
			e.Baselines.Find(&ref, &s.entity.Track, enc.world.Now)
			t.books.book().Itemize(enc.fieldBits[s.entity.Kind.Index], &enc.scratch, int(s.shape), s.entity.Row, &ref)
		}
	}
}
