package replicate

import (
	"cmp"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/wire"
)

// The shares of a snapshot that cannot hold everything, after removals and what is too small to share.
const (
	ownShare      = 20.0 // the player's own entities, besides their part of the updates
	reliableShare = 20.0 // of each lane
	updateShare   = 26.0 // by each kind's priority and size
	arrivalShare  = 26.0 // alike for each kind, so that a forest does not hide the players
	shedShare     = 4.0  // unreliable events
	bulkShare     = 4.0
	// fewOwn is how many entities of one of the player's own kinds go in every snapshot, whatever the room.
	fewOwn = 2
)

// runBits is about what it costs that an entry is not like the one before.
const runBits = 10

// shares is how a table divides a snapshot that cannot hold everything.
type shares struct {
	scheduler scheduler
	pools     struct{ updates, arrivals pool }
	streams   [wire.Lanes + 1]stream // the lanes, and then the events that may be shed
}

// A Demand is what wants room in a snapshot besides its entities.
type Demand struct {
	RoomBits int
	// DatagramBits is what one part holds.
	DatagramBits int
	LaneBits     [wire.Lanes]int
	EventBits    int
	// Copies is how many packets running must carry something for it to be likely to arrive.
	Copies int
	// Disturbed says that the client has probably mispredicted since its last acknowledgement.
	Disturbed bool
	// Peer takes the lists that are too long for a snapshot.
	Peer *wire.Peer
	// Worker is the one that makes the snapshot.
	Worker int
}

// Plan decides what a snapshot carries, after Select, and reports whether that is all there is. What it
// puts in s is valid until the worker's next Plan.
func (t *Table) Plan(d *Demand, s *wire.Snapshot) (complete bool) {
	enc := t.enc
	t.bench = enc.benches[d.Worker]
	t.twins.begin(d.Disturbed)
	t.shipper = shipper{peer: d.Peer, status: &s.Status}
	t.noteWaits()
	for _, c := range t.sections {
		if c != nil {
			c.forget(t.acks.last - enc.world.MaxRewind)
			c.followReads()
			c.convoy.begin(t.way)
		}
	}
	s.LaneBits = d.LaneBits
	s.EventBits = d.EventBits
	others := d.EventBits
	for _, bits := range d.LaneBits {
		others += bits
	}
	// Most snapshots have room for everything, and need no scheduler.
	used := math.MaxInt
	if t.skipped != t.previous && others < d.RoomBits {
		// What has stopped needs two copies to arrive, and losses come in runs.
		used = t.planAll(d.RoomBits-others, uint8(3*d.Copies*d.Copies), &s.Status)
	}
	complete = used <= d.RoomBits-others
	t.shipper.open = !complete
	if !complete {
		complete = t.planShares(d, s)
	}
	t.roomy = complete && min(used, d.RoomBits)+others <= d.DatagramBits

	t.way = nil
	plan := &t.bench.plan
	plan.Start(t.books.inUse, &t.bench.entries)
	for _, c := range t.sections {
		if c != nil && len(c.entries) > 0 {
			plan.Add(wire.Entries{Section: c.number, Kind: c.kind, List: c.entries})
			c.itemize()
		}
	}
	s.Entities = plan
	return complete
}

func (t *Table) startPlan(status *wire.Status) {
	*status = wire.Status{Known: t.now, Predicted: true, Sent: t.now, Held: t.now, StaleTicks: t.leftOutTicks()}
	t.bench.entries.Reset()
	t.twins.plannedBits = 0
	for _, c := range t.sections {
		if c != nil {
			c.entries = c.entries[:0]
			c.publicRows = 0
		}
	}
}

// planAll plans all that is due, and returns the bits that it takes. It gives up once they pass the room.
func (t *Table) planAll(roomBits int, spareCopies uint8, status *wire.Status) (used int) {
	t.startPlan(status)
	if !t.roomy {
		spareCopies = 0
	}
	for _, c := range t.sections {
		if c == nil {
			continue
		}
		for i := c.awake.next(0); i != none && used <= roomBits; {
			rows, size := c.convoy.gather(i)
			ok := true
			if rows == 0 {
				size, ok = c.planIfDue(i, spareCopies, status)
			}
			if !ok {
				return math.MaxInt
			}
			used += size
			i = c.awake.next(i + max(rows, 1))
		}
	}
	return used
}

// planIfDue returns the bits that a slot adds to the snapshot, and false if it is due and cannot go.
func (c *section) planIfDue(i int, spareCopies uint8, status *wire.Status) (used int, ok bool) {
	result := planned
	switch u := c.urge(i, spareCopies); {
	case u == blocked:
		return 0, false
	case u >= optional:
		used, result = c.plan(i)
	case u == awaited:
		c.leftOut(i, status)
	}
	c.noteUnknown(i, status)
	return used, result == planned
}

// planShares gives each flow its share of the room, and reports whether that was all that each wanted.
func (t *Table) planShares(d *Demand, s *wire.Snapshot) (complete bool) {
	t.startPlan(&s.Status)
	room := d.RoomBits
	for _, c := range t.sections {
		if c != nil {
			c.convoy.disband()
			c.queue(&s.Status)
			used, _ := c.removals.take(max(room, 0))
			room -= used
		}
	}
	for _, c := range t.sections {
		if c != nil {
			room -= c.planUrgent()
		}
	}
	t.claimForEntities()
	for i := range t.shares.streams {
		stream, weight := &t.shares.streams[i], shedShare
		stream.granted = 0
		stream.wanted = d.EventBits
		if lane := wire.Lane(i); lane < wire.Lanes {
			stream.wanted = d.LaneBits[lane]
			weight = reliableShare
			if lane == wire.Bulk {
				weight = bulkShare
			}
		}
		if stream.wanted > 0 {
			t.shares.scheduler.add(stream, weight, &stream.credit)
		}
	}
	t.shares.scheduler.run(max(room, d.RoomBits/4))

	for _, c := range t.sections {
		if c != nil && !c.finishTurns(&s.Status) {
			t.skipped = t.now
		}
	}
	complete = t.skipped != t.now
	for i := range t.shares.streams {
		complete = complete && t.shares.streams[i].granted == t.shares.streams[i].wanted
	}
	for lane := range s.LaneBits {
		s.LaneBits[lane] = t.shares.streams[lane].granted
	}
	s.EventBits = t.shares.streams[wire.Lanes].granted
	return complete
}

// queue sorts the slots that are due into the section's flows.
func (c *section) queue(status *wire.Status) {
	for _, q := range [...]*turns{&c.removals, &c.updates, &c.arrivals} {
		q.waiting = q.waiting[:0]
		q.taken = 0
	}
	for i := range c.awake.all {
		u, q := c.urge(i, 0), &c.updates
		if s := &c.slots[i]; s.phase == ended {
			q = &c.removals
			if c.table.replacing(s) {
				u = awaited // or the entity would be off the screen until its arrival's turn
			}
		} else if s.base == none || s.copies == 0 { // one whose turn was lost does not wait for its next
			q = &c.arrivals
		}
		switch u {
		case due:
			q.waiting = append(q.waiting, int32(i))
		case awaited:
			c.leftOut(i, status)
		case blocked:
			c.holdBack(i)
		}
		c.noteUnknown(i, status)
	}
	c.removals.goRound()
	c.updates.goRound()
	c.arrivals.oldestFirst()
}

// planUrgent plans what goes whatever the room, and returns its bits.
func (c *section) planUrgent() (used int) {
	if c.kind.Singleton || c.footing == wire.Own && len(c.updates.waiting)+len(c.arrivals.waiting) <= fewOwn {
		updates, _ := c.updates.take(math.MaxInt)
		arrivals, _ := c.arrivals.take(math.MaxInt)
		used = updates + arrivals
	}
	return used
}

// need is the weight that refreshes each of a section's entities as often as its priority asks.
func (c *section) need() float64 {
	return float64(c.kind.Priority * float64(len(c.updates.waiting)-c.updates.taken) * (c.updates.meanBits + 1))
}

func (t *Table) claimForEntities() {
	t.shares.pools.updates.weight = updateShare
	t.shares.pools.arrivals.weight = arrivalShare
	own := 0.0
	for _, c := range t.sections {
		if c == nil {
			continue
		}
		if c.footing == wire.Own && (!c.updates.done() || !c.arrivals.done()) {
			own++
		}
	}
	for _, c := range t.sections {
		if c == nil {
			continue
		}
		extra := 0.0
		if c.footing == wire.Own {
			extra = ownShare / max(own, 1)
		}
		if !c.updates.done() {
			t.shares.scheduler.addPooled(&c.updates, extra, &c.updates.credit, &t.shares.pools.updates, c.need())
		}
		if !c.arrivals.done() {
			t.shares.scheduler.addPooled(&c.arrivals, extra, &c.arrivals.credit, &t.shares.pools.arrivals, 1)
		}
	}
}

// finishTurns puts the section's entries in order, and reports whether they are all that was due.
func (c *section) finishTurns(status *wire.Status) (complete bool) {
	slices.SortFunc(c.entries, func(a, b wire.Entry) int { return cmp.Compare(a.Slot, b.Slot) })
	complete = true
	for _, q := range [...]*turns{&c.removals, &c.updates, &c.arrivals} {
		if q.done() {
			continue
		}
		complete = false
		for _, i := range q.waiting[q.taken:] {
			c.leftOut(int(i), status)
		}
	}
	status.Predicted = status.Predicted && (complete || c.footing == wire.Drawn)
	return complete
}

// holdBack leaves out a slot that is due, until its lists have arrived.
func (c *section) holdBack(i int) {
	t := c.table
	t.skipped = t.now
	t.shipper.status.Predicted = t.shipper.status.Predicted && c.footing == wire.Drawn
	c.leftOut(i, t.shipper.status)
}

// leftOut takes into the status a slot that the snapshot does not carry.
func (c *section) leftOut(i int, status *wire.Status) {
	s := &c.slots[i]
	held := s.base
	switch changed := c.changedAt(s); {
	case s.phase == ended:
		held = c.replicas[i].End - 1
	case s.base == none:
		held = c.replicas[i].Start - 1
	case changed <= s.base:
		return
	}
	status.Held = min(status.Held, held)
	if s.copies == 0 || s.phase != ended && c.changedAt(s) > s.sent {
		status.Sent = min(status.Sent, s.sent)
	}
}

// noteUnknown takes into the status a replica that the client should predict and may not have heard of.
func (c *section) noteUnknown(i int, status *wire.Status) {
	if c.footing != wire.Drawn && c.slots[i].base == none {
		status.Known = min(status.Known, c.replicas[i].Start-1)
	}
}
