package snapshot

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/world"
)

// maxWarp is the longest that someone else's projectile takes to make up its head start.
const maxWarp = 200 * time.Millisecond

// A Replica is the server's record of one visit.
type Replica struct {
	Arrival
	// Entity may have been reused since the visit ended: it is this visit's only if its ID matches.
	Entity *world.Entity
	Slot   int
	// End is the first tick at which it is not shown. First is the first snapshot that the client
	// took with a sample of it, and Told the first that said it was gone. Each is world.Never until then.
	End, First, Told int64

	since   int64 // the tick from which the slot has been this visit's
	removed bool
	follows int // one more than the slot of the visit that a change of owner or audience ended
	// The newest two samples that the client is known to hold, unless the slot is in step.
	base, prev int64
	sent       int64 // the last snapshot that carried it and left others out
}

// A slot is the part of a visit that every snapshot touches, kept to half a line of the cache.
type slot struct {
	entity   *world.Entity // nil if the slot is free
	id       world.ID
	owner    world.Player
	index    int32
	wanted   uint32 // the encoder's stamp when it was last in interest
	shape    uint16
	audience schema.Audience
	ended    bool
}

// A Table is what the server knows of one client's entities.
type Table struct {
	// Replicas is indexed by slot. A free slot has no Entity.
	Replicas []Replica
	// Retired holds visits whose slots are free again, for as long as a shot could see them.
	Retired []Replica
	// Vague is the newest tick of a snapshot whose fate is not known.
	Vague int64
	// Skipped is the last tick at which a snapshot left an entity out.
	Skipped int64

	enc   *Encoder
	seat  *world.Seat
	slots []slot // beside Replicas
	used  set    // the slots that are not free
	// inStep holds the slots whose newest acknowledged samples are of the ticks acked and prev. On a
	// link with room that is nearly all of them, and an acknowledgement need not visit them.
	inStep      set
	acked, prev int64
	sentAll     int64    // the last snapshot that left nothing out
	records     []record // a ring, by sequence number
	sets        []uint64
	lastSeq     int64 // of the newest record that the client has taken
	evaluated   int64
	free        int // no slot below it is free
	overhead    int // sixteenths of a bit that runs cost per entity, last time some were skipped
	books       [2]*book
	book        int
}

// NewTable returns the table for a client that knows nothing yet.
func (enc *Encoder) NewTable(seat *world.Seat) *Table {
	t := &Table{enc: enc, seat: seat, records: make([]record, enc.world.Longest()+256),
		Vague: none, Skipped: none, acked: none, prev: none, sentAll: none, evaluated: enc.world.Now - 1, overhead: 4 * 16}
	t.books[0] = enc.builtIn
	t.widen()
	enc.tables = append(enc.tables, t)
	return t
}

// Close lets the encoder forget the table.
func (t *Table) Close() {
	t.enc.tables = slices.DeleteFunc(t.enc.tables, func(other *Table) bool { return other == t })
}

// Begin starts this tick's choice of entities: Want for each, then Write.
func (t *Table) Begin() {
	enc := t.enc
	enc.stamp++
	for i := range t.slots {
		if s := &t.slots[i]; s.entity != nil && !s.ended {
			enc.marks[s.index] = mark{enc.stamp, int32(i)}
		}
	}
}

// Has reports whether the client was being sent the entity with that Index.
func (t *Table) Has(index int32) bool { return t.enc.marks[index].stamp == t.enc.stamp }

// Sends is Has outside Begin and Write, and slower.
func (t *Table) Sends(id world.ID) bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.id == id && s.entity != nil && !s.ended })
}

// Keep is Want for an entity in no group, without reading it. It reports false, having done nothing,
// if the client is not being sent it just so.
func (t *Table) Keep(index int32, id world.ID, owner world.Player) bool {
	m := t.enc.marks[index]
	if m.stamp != t.enc.stamp {
		return false
	}
	s := &t.slots[m.slot]
	if s.id != id || s.owner != owner || s.audience == schema.Group {
		return false
	}
	s.wanted = m.stamp
	return true
}

// Want keeps an entity in the client's interest, or brings it in.
func (t *Table) Want(e *world.Entity) {
	if e.Group != 0 || !t.Keep(e.Index, e.ID, e.Owner) {
		t.want(e)
	}
}

func (t *Table) want(e *world.Entity) {
	now, audience := t.enc.world.Now, e.AudienceOf(t.seat)
	start, fresh, follows := now, e.Spawned > t.evaluated, 0
	if fresh {
		start = e.Spawned
	}
	// A change of owner or audience changes what is sent and predicted, so it is a new visit.
	if i := t.enc.marks[e.Index].slot; t.Has(e.Index) && t.slots[i].id == e.ID {
		if s := &t.slots[i]; s.owner == e.Owner && s.audience == audience {
			s.wanted = t.enc.stamp
			return
		}
		if follows = int(i) + 1; t.Replicas[i].Role == Predicted {
			start = t.Replicas[i].Start // it is on screen already, and must not wait for render time
		}
	}
	if e.Unsent && e.Owner == t.seat.ID || !t.findFree() {
		return
	}
	t.slots[t.free] = slot{entity: e, id: e.ID, wanted: t.enc.stamp, owner: e.Owner, index: e.Index,
		shape: uint16(t.enc.shapes.Of(e.Kind, audience)), audience: audience}
	t.used.add(t.free)
	r := &t.Replicas[t.free]
	*r = Replica{Entity: e, Slot: t.free, End: world.Never, First: world.Never, Told: world.Never, since: now,
		base: none, prev: none, sent: none, follows: follows,
		Arrival: Arrival{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: audience, Start: start}}
	switch {
	case e.PredictedBy(t.seat.ID):
		r.Role = Predicted
	case e.Flying && e.Foreseen && e.Owner == t.seat.ID:
		r.Role = OwnFlight
	case e.Flying && fresh && e.Born < e.Spawned && e.Kind.Layout.Columns[e.Kind.Layout.Position].Audience <= audience:
		r.Role, r.Muzzle, r.Warp = Launched, e.Flight.Muzzle, min(e.Spawned-e.Born, t.enc.world.Rate.Ticks(maxWarp))
	}
	t.enc.marks[e.Index] = mark{t.enc.stamp, int32(t.free)}
}

// findFree moves free to the lowest free slot, if there is one.
func (t *Table) findFree() bool {
	for t.free < len(t.slots) && t.slots[t.free].entity != nil {
		t.free++
	}
	if t.free == len(t.slots) && t.free < MaxSlots {
		if t.slots, t.Replicas = append(t.slots, slot{}), append(t.Replicas, Replica{}); t.free == len(t.used)*64 {
			t.widen()
		}
	}
	return t.free < MaxSlots
}

// leave ends the visit of an entity that is no longer wanted.
func (t *Table) leave(i int) {
	r := &t.Replicas[i]
	r.End, r.removed = t.enc.world.Now, r.Entity.ID != r.ID
	if !r.removed && !r.Entity.Alive() {
		r.End, r.removed = r.Entity.Died, true
	}
	// If this visit's arrival was lost, the client hears only of the one that it took over from.
	if before := r.follows - 1; r.removed && before >= 0 && before < len(t.slots) && t.slots[before].id == r.ID {
		t.Replicas[before].removed = true
	}
	t.inStep.remove(i)
	if t.slots[i].ended = true; t.lastSent(r) == none {
		t.release(i)
	}
}

// lastSent is the tick of the last snapshot that carried a visit.
func (t *Table) lastSent(r *Replica) int64 {
	if t.sentAll >= r.since {
		return max(r.sent, t.sentAll)
	}
	return r.sent
}

// baselines returns the ticks of the newest two samples of a slot that the client is known to hold.
func (t *Table) baselines(i int) (base, prev int64) {
	if t.inStep.has(i) {
		return t.acked, t.prev
	}
	return t.Replicas[i].base, t.Replicas[i].prev
}

func (t *Table) release(i int) {
	t.used.remove(i)
	t.slots[i].entity, t.Replicas[i].Entity, t.free = nil, nil, min(t.free, i)
}
