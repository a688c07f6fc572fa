package replicate

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// A replica is the server's record of one stay of an entity in a client's interest.
type replica struct {
	view.Replica
	// entity may have been reused since the replica ended: it is this one's only if its ID matches.
	entity   *state.Entity
	slot     int32
	switched bool   // its entity had lately changed timelines when it began
	added    int64  // the snapshot that gave it its slot
	follows  handle // the replica that a change of owner or audience ended
	// rested holds a sample from each of its last two rests, newest first, and woke the end of the last.
	rested [2]int64
	woke   int64
	// kept is its row as of keptAt, for an entity whose turns are further apart than history reaches.
	kept   []int64
	keptAt int64

	twinsAt int64 // the last snapshot that carried its twins
	floats  floats
	wait    wait
}

// A slot is the part of a replica that a snapshot touches, kept to one line of the cache.
type slot struct {
	entity *state.Entity // nil if the slot is free
	id     state.ID
	// base and prev are the newest two samples that the client is known to hold.
	base, prev int64
	sent       int64 // the last snapshot that carried it, or the tick before it came into interest
	calm       int64 // the first that carried it as it was then
	index      int32
	shape      uint16
	audience   schema.Audience
	copies     uint8 // snapshots since calm that carried it, less those lost
	phase      phase
	twinsDue   need
}

// A phase is where a replica is in its life.
type phase uint8

const (
	unsent  phase = iota
	arrived       // it has been sent, and always with the same row
	active
	resting // the client has its row, and will not move it on
	ended
)

// A section is a client's replicas of one kind on one footing.
type section struct {
	table    *Table
	number   wire.Section
	footing  wire.Footing
	kind     *schema.Kind
	changes  *state.Changes
	resynced int64 // the last tick at which the client was to be sent everything anew

	slots    []slot
	replicas []replica // beside slots
	awake    set       // the slots that are neither free nor asleep
	free     int       // no slot below it is free
	// retired holds replicas whose slots are free again, for as long as a shot could see them.
	retired   []replica
	shipments map[int32]*shipment // by slot
	twinned   bool                // the client computes with these entities' floats
	convoy    convoy

	entries    []wire.Entry // of the snapshot being made
	publicRows int          // among them
	*queues
}

// queues are a section's flows, for a snapshot that cannot hold everything.
type queues struct{ removals, updates, arrivals turns }

func newSection(t *Table, number wire.Section, footing wire.Footing, k *schema.Kind) *section {
	c := &section{table: t, number: number, footing: footing, kind: k, changes: t.enc.changes, queues: new(queues)}
	c.convoy = convoy{section: c, base: none, prev: none, sent: none, carrying: none, taking: none,
		shape: uint16(t.enc.shapes.Of(k, schema.Everyone))}
	for _, queue := range [...]*turns{&c.removals, &c.updates, &c.arrivals} {
		*queue = turns{section: c, meanBits: 32}
	}
	return c
}

// add gives an entity the lowest free slot. It returns 0 if there is none.
func (c *section) add(e *state.Entity, a view.Arrival, follows handle, waitingSince int64) handle {
	for c.free < len(c.slots) && c.slots[c.free].entity != nil {
		c.free++
	}
	i := c.free
	if i == wire.MaxSlots {
		c.table.outlook.whole = false // so that it is offered again
		return 0
	}
	if i == len(c.slots) {
		c.slots = append(c.slots, slot{})
		c.replicas = append(c.replicas, replica{})
		c.convoy.grow(len(c.slots))
	}
	if i == len(c.awake)*64 {
		c.awake = append(c.awake, 0)
	}
	now := c.table.now
	c.slots[i] = slot{entity: e, id: e.ID, base: none, prev: none, sent: waitingSince, calm: now, index: e.Index,
		shape: uint16(c.table.enc.shapes.Of(e.Kind, a.Audience)), audience: a.Audience}
	c.replicas[i] = replica{Replica: view.NewReplica(a), entity: e, slot: int32(i), added: now, follows: follows,
		rested: [2]int64{none, none}, woke: none, kept: c.replicas[i].kept, keptAt: none, twinsAt: none}
	c.awake.add(i)
	return handle(c.number)<<handleSlotBits | handle(i+1)
}

func (c *section) end(i int) {
	c.convoy.leave(i)
	s := &c.slots[i]
	if s.phase == unsent {
		c.release(i)
		return
	}
	s.phase = ended
	s.copies = 0
	s.calm = c.table.now
	s.sent = c.table.now - 1
	c.awake.add(i)
}

func (c *section) release(i int) {
	c.awake.remove(i)
	c.slots[i].entity = nil
	c.replicas[i].entity = nil
	c.free = min(c.free, i)
	if last := c.shipments[int32(i)]; last != nil {
		last.id = 0
	}
}

// wakeAll has the next snapshot look at every replica, and if asked count on nothing that the client has.
func (c *section) wakeAll(afresh bool) {
	c.convoy.disband()
	for i := range c.slots {
		if s := &c.slots[i]; s.entity != nil {
			c.awake.add(i)
			if afresh && s.phase == resting {
				s.phase = active
			}
		}
	}
}

// changedAt is the last tick at which what the client is sent of an entity changed.
func (c *section) changedAt(s *slot) int64 {
	return max(c.changes.Steps[s.audience][s.index], c.resynced)
}

func (c *section) delivered() bool {
	c.convoy.disband()
	for i := range c.awake.all {
		if s := &c.slots[i]; s.phase == ended || c.changedAt(s) > s.base {
			return false
		}
	}
	return true
}

// An urge is how much a snapshot needs to carry a slot.
type urge uint8

const (
	idle     urge = iota // the client has it
	blocked              // its lists are on their way ahead of it
	awaited              // enough copies are on their way
	optional             // one more would make up for a loss sooner
	due
)

// mostArrivals bounds the copies of an arrival, which are large, that are sent before any is known lost.
const mostArrivals = 6

// urge looks at a slot that is awake, and puts it to sleep if the client has all that it needs. A client
// moves an entity on from its last two samples, so it needs two of one that has stopped.
func (c *section) urge(i int, spareCopies uint8) urge {
	s := &c.slots[i]
	changed, needed := c.changedAt(s), uint8(2)
	if c.shipments != nil && s.phase != ended && c.shipping(i) {
		return blocked
	}
	if s.phase == active && changed > s.sent && !c.twinned {
		return due // as nearly all are
	}
	switch {
	case s.phase == ended:
		changed, needed = none, 1
	case s.phase == resting && changed > s.base:
		c.rouse(i)
	case s.phase == arrived:
		needed = 1
		spareCopies = min(spareCopies, mostArrivals)
	}
	s.twinsDue = notNeeded
	if c.twinned && s.phase != ended {
		s.twinsDue = c.needsTwins(i, changed <= s.base)
	}
	switch {
	case s.phase == unsent, s.twinsDue >= inTime:
		return due
	case s.phase == ended:
	case changed > s.sent, c.footing != wire.Drawn:
		return due
	case changed <= s.prev || changed <= s.base && s.phase != active:
		c.rest(i)
		return idle
	}
	switch {
	case s.copies < needed:
		return due
	case s.copies < spareCopies:
		return optional
	}
	return awaited
}

func (c *section) rest(i int) {
	s := &c.slots[i]
	if s.phase != resting {
		r := &c.replicas[i]
		r.rested = [2]int64{s.base, r.rested[0]}
		s.phase = resting
	}
	if s.twinsDue == notNeeded {
		c.table.byIndex.sleep(s.index)
		c.awake.remove(i)
	}
}

// rouse ends a rest. It had lasted until the snapshot before this one, so the client has that
// snapshot's row although it was not sent: a baseline at rest never expires.
func (c *section) rouse(i int) {
	s, until := &c.slots[i], c.table.previous
	s.phase = active
	s.prev = none
	s.base = until
	s.sent = until
	c.replicas[i].woke = until
}

// carried notes that the snapshot being made has a slot, in a run.
func (c *section) carried(i int, run *wire.Run) {
	s, now := &c.slots[i], c.table.now
	if s.entity == nil {
		return
	}
	if s.phase == unsent {
		s.phase = arrived
		s.calm = now
	} else if s.phase != ended && c.changedAt(s) > s.sent {
		s.phase = active
		s.calm = now
		s.copies = 0
	}
	s.copies = min(s.copies, math.MaxUint8-1) + 1
	s.sent = run.SampleTick(now)
	if run.Twins {
		c.replicas[i].twinsAt = now
	}
}

// taken notes that the client has a slot, from a run in that part of the snapshot of a tick.
func (c *section) taken(i int, run *wire.Run, tick int64, part uint8) {
	switch s := &c.slots[i]; {
	case s.entity == nil:
	case run.Op == wire.OpGone:
		if s.phase == ended && tick >= s.calm { // or it was of the slot's last replica
			c.retire(i, tick, part)
		}
	case s.base == none && tick < c.replicas[i].added: // the run passed over a free slot
	case run.SampleTick(tick) > s.base:
		if s.base == none {
			c.replicas[i].Sampled(tick, part)
			c.table.supersede(&c.replicas[i], tick, part)
		}
		s.base, s.prev = run.SampleTick(tick), s.base
		if c.table.skipped >= tick && s.phase == active && s.sent == s.base {
			c.keep(i)
		}
	}
}

// keep copies a replica's row as of its baseline.
func (c *section) keep(i int) {
	r, tick := &c.replicas[i], c.slots[i].base
	if row := r.entity.Track.At(tick); row != nil && r.entity.ID == r.ID {
		r.kept = append(r.kept[:0], row...)
		r.keptAt = tick
	}
}

func (c *section) retire(i int, tick int64, part uint8) {
	r := &c.replicas[i]
	r.Gone(tick, part)
	if r.FirstSnapshot != state.Never {
		c.retired = append(reuse.Room(c.retired, 1), *r)
	}
	c.release(i)
}

// lost notes that a run of slots in the snapshot of a tick may not have reached the client.
func (c *section) lost(run *wire.Run, tick int64) {
	if tick >= c.convoy.sent { // otherwise later copies of its members are on their way
		c.convoy.disband()
	}
	for i := run.From; i < run.To; i++ {
		if s := &c.slots[i]; tick >= s.calm && s.copies > 0 {
			s.copies--
		}
		if run.Twins && c.replicas[i].twinsAt == tick {
			c.replicas[i].twinsAt = twinsLost
		}
	}
}

// forget drops the retired replicas that were gone before a tick.
func (c *section) forget(before int64) {
	old := 0
	for old < len(c.retired) && c.retired[old].GoneSnapshot < before {
		old++
	}
	c.retired = slices.Delete(c.retired, 0, old)
}
