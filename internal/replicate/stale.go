package replicate

// staleness is how long a client's changes wait to be sent. It is read from what snapshots did carry
// and not from what was planned, so that a fault of the scheduler's shows in it.
//
// A change is noticed only when a snapshot is made, and is taken to date from just after the snapshot
// before. So a wait can read too long by the gap between those two, and never too short.
type staleness struct {
	since     int64 // the tick of the oldest change that the last snapshot left out, or none
	maxTicks  int64
	snapshots int64
}

// A wait is a run of snapshots that all left a replica's change out.
type wait struct {
	since int64 // a tick
	next  int64 // the number of the snapshot that would go on with it
}

// StaleMaxTicks is the longest that a change, an arrival or a removal has waited to be sent.
func (t *Table) StaleMaxTicks() int64 { return t.stale.maxTicks }

// leftOutTicks is how long the oldest change that the last snapshot left out has waited by now.
func (t *Table) leftOutTicks() int64 {
	if t.stale.since == none {
		return 0
	}
	return t.now - t.stale.since
}

// noticedFrom is the earliest tick of a change that this snapshot is the first to notice. Before the
// first snapshot the client was not listening, so nothing waited.
func (t *Table) noticedFrom() int64 {
	if t.stale.snapshots == 1 {
		return t.now
	}
	return t.previous + 1
}

// noteWaits measures what has waited for the snapshot that is being made: changes that the last one
// left out, and those of the ticks between the two, which had no snapshot.
func (t *Table) noteWaits() {
	t.stale.maxTicks = max(t.stale.maxTicks, t.leftOutTicks())
	if held := t.now - t.noticedFrom(); held > t.stale.maxTicks && t.hasUnsent() {
		t.stale.maxTicks = held
	}
}

func (t *Table) hasUnsent() bool {
	for _, c := range t.sections {
		if c == nil {
			continue
		}
		c.convoy.disband()
		for i := range c.awake.all {
			if c.unsent(i) {
				return true
			}
		}
	}
	return false
}

// unsent reports whether the client lacks something of a slot that is not on its way either.
func (c *section) unsent(i int) bool {
	s := &c.slots[i]
	if s.phase == ended || s.phase == unsent {
		return s.copies == 0
	}
	changed := c.changedAt(s)
	return changed > s.base && (changed > s.sent || s.copies == 0)
}

// NoteLeftOut finds what a snapshot has left waiting, once all its parts are written. It need not look
// if the snapshot was complete: planned with room for everything, and written to the end.
func (t *Table) NoteLeftOut(complete bool) {
	before := t.stale.since
	t.stale.since = none
	if !t.outlook.whole { // an entity found no slot
		t.stale.leftOut(t.noticedFrom())
		t.stale.leftOut(before)
	}
	if complete {
		return
	}
	for _, c := range t.sections {
		if c == nil {
			continue
		}
		c.convoy.disband()
		for i := range c.awake.all {
			if !c.unsent(i) {
				continue
			}
			w := &c.replicas[i].wait
			if w.next != t.stale.snapshots {
				w.since = t.noticedFrom()
			}
			w.next = t.stale.snapshots + 1
			t.stale.leftOut(w.since)
		}
	}
}

func (s *staleness) leftOut(since int64) {
	if since != none && (s.since == none || since < s.since) {
		s.since = since
	}
}
