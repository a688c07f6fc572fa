package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/wire"
)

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

var unchanged = wire.Head{Op: wire.OpSame}

// plan adds a slot's entry to the snapshot if it can, and returns about how many bits it takes.
func (c *section) plan(i int) (bits int, result outcome) {
	t, s := c.table, &c.slots[i]
	n := len(c.entries)
	c.entries = append(c.entries, wire.Entry{})
	e := &c.entries[n]
	e.Slot = int32(i)
	e.Op = wire.OpSame
	switch {
	case s.phase == ended:
		e.Op = wire.OpGone
	case c.changedAt(s) > s.base:
		e.Baselines = t.baselines(s.base, s.prev)
		if e.Baselines == 0 && c.codeFromKept(e) {
			break
		}
		coded := t.bench.code(s, e.Baselines, t.books.book())
		e.Op = coded.op
		e.From = coded.from
		e.Size = coded.size
		if coded.tooLong {
			result = c.codeFromShipment(e)
		}
	}
	if result != planned {
		c.entries = c.entries[:n]
		return 0, result
	}
	c.assemble(e)
	if c.teaches(e) {
		c.publicRows++
	}
	bits = int(e.Size)
	return bits + c.startRun(), planned
}

// codeFromKept codes a delta from a baseline that has left history, and reports whether it could. The
// client still has that row only if it has been sent nothing since.
func (c *section) codeFromKept(e *wire.Entry) bool {
	t, b := c.table, c.table.bench
	s, r := &c.slots[e.Slot], &c.replicas[e.Slot]
	row, age := s.entity.Row, t.now-s.base
	if s.base == none || r.keptAt != s.base || s.sent != s.base || s.base < t.seat.Resynced || age > wire.MaxBaselineAge ||
		r.kept[len(row)-1] != row[len(row)-1] {
		return false
	}
	e.From = int32(b.rows.Len())
	t.books.book().Encode(&b.rows, int(s.shape), row, codec.Ref{Base: r.kept, Age: int(age)})
	if !b.writeLists(&b.rows, s, row, r.kept, wire.FromBaseline, int(e.From)) {
		b.rows.Truncate(int(e.From))
		return false
	}
	e.Op = wire.OpDelta
	e.Baselines = wire.MakeBaselines(age, 0)
	e.Size = int32(b.rows.Len()) - e.From
	return true
}

// startRun returns what it costs if the last entry does not follow on from the one before. Every snapshot
// names all that a client predicts, so among those a run of unchanged slots is carried over the free ones.
// Otherwise entities at rest would cost a run for each gap.
func (c *section) startRun() (bits int) {
	n := len(c.entries) - 1
	if n > 0 && c.entries[n-1].Head == c.entries[n].Head && c.entries[n-1].End() == c.entries[n].Slot {
		return 0
	}
	if n == 0 || c.footing == wire.Drawn {
		return runBits
	}
	before, last := c.entries[n-1], c.entries[n]
	if before.Head != unchanged || last.Head != unchanged || last.Slot < before.Slot {
		return runBits
	}
	if slices.ContainsFunc(c.slots[before.Slot+1:last.Slot], func(s slot) bool { return s.entity != nil }) {
		return runBits
	}
	c.entries = c.entries[:n]
	for i := before.Slot + 1; i <= last.Slot; i++ {
		c.entries = append(c.entries, wire.Entry{Slot: i, Head: unchanged})
	}
	return 0
}

// assemble puts an entry's bits with the snapshot's others: any row that it has, and what is this client's alone.
func (c *section) assemble(e *wire.Entry) {
	t, r := c.table, &c.replicas[e.Slot]
	w := &t.bench.entries
	from := w.Len()
	switch e.Op {
	case wire.OpGone:
		wire.WriteGone(w, &r.Replica, t.now)
	case wire.OpArrive:
		wire.WriteArrival(w, &r.Arrival, t.now)
		if e.Baselines != 0 {
			e.Baselines = wire.MakeBaselines(e.Baselines.Age(), 0)
		}
	}
	if e.Size > 0 {
		w.Copy(&t.bench.rows, int(e.From), int(e.Size))
	}
	e.Twins = e.Op != wire.OpGone && !e.Late && t.twins.write(w, r, c.slots[e.Slot].twinsDue, from+wire.MaxEntryBits)
	e.From = int32(from)
	e.Size = int32(w.Len() - from)
}

// itemize adds the section's entries to the encoder's count of each field's bits, if it keeps one.
func (c *section) itemize() {
	enc := c.table.enc
	if enc.fieldBits == nil {
		return
	}
	for i := range c.entries {
		e := &c.entries[i]
		for slot := e.Slot; slot < e.End() && (e.Op == wire.OpDelta || e.Op == wire.OpArrive); slot++ {
			var ref codec.Ref
			s := &c.slots[slot]
			if e.Op == wire.OpDelta {
				e.Baselines.Find(&ref, &s.entity.Track, enc.world.Now)
			}
			c.itemizeLists(s, &ref, e)
			c.table.books.book().Itemize(enc.fieldBits[c.kind.Index], &enc.scratch, int(s.shape), s.entity.Row, &ref)
		}
	}
}
