package snapshot

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/link"
	"github.com/hindcast/hindcast/internal/world"
)

// maxWarp is the longest that someone else's projectile takes to make up its head start.
const maxWarp = 200 * time.Millisecond

// A Replica is the server's record of one visit.
type Replica struct {
	// Entity may have been reused since the visit ended: it is this visit's only if its ID matches.
	Entity *world.Entity
	acked  refs // the newest two samples that the client is known to hold
	sent   int64
	// End is the first tick at which it is not shown, or world.Never.
	End    int64
	wanted int64 // the last tick at which it was in interest
	index  int32
	shape  int32
	Arrival

	Slot int
	// First is the first snapshot that the client took with a sample of it, and Told the first
	// that said it was gone. Each is world.Never until then.
	First, Told int64
	since       int64 // the tick from which the slot has been this visit's
	removed     bool
}

// A record says which slots one snapshot carried. With the shared history of rows, the records are
// all that the server needs to rebuild a client's screen.
type record struct {
	seq, tick int64
	held      bool
	slots     []uint64
}

func (r *record) has(slot int) bool {
	return slot>>6 < len(r.slots) && r.slots[slot>>6]>>(slot&63)&1 != 0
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

	enc       *Encoder
	seat      *world.Seat
	records   []record // a ring, by sequence number
	lastSeq   int64    // of the newest record that the client has taken
	acked     int64
	evaluated int64
	resync    int64
	free      int // no slot below it is free
	overhead  int // sixteenths of a bit that runs cost per entity, last time some were skipped
	books     [2]*codec.Book
	book      int
}

// NewTable returns the table for a client that knows nothing yet.
func (enc *Encoder) NewTable(seat *world.Seat) *Table {
	t := &Table{enc: enc, seat: seat, records: make([]record, enc.world.Longest()+256),
		Vague: none, Skipped: none, acked: none, evaluated: enc.world.Now - 1, overhead: 4 * 16}
	t.books[0] = enc.builtIn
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
	for slot := range t.Replicas {
		if r := &t.Replicas[slot]; r.Entity != nil && r.End == world.Never {
			enc.marks[r.index] = mark{enc.stamp, int32(slot)}
		}
	}
}

// Has reports whether the client was being sent the entity with that Index.
func (t *Table) Has(index int32) bool { return t.enc.marks[index].stamp == t.enc.stamp }

// Want keeps an entity in the client's interest, or brings it in.
func (t *Table) Want(e *world.Entity) {
	now, audience := t.enc.world.Now, e.AudienceOf(t.seat)
	start, fresh := now, e.Spawned > t.evaluated
	if fresh {
		start = e.Spawned
	}
	if t.Has(e.Index) {
		// A change of owner or audience changes what is sent and predicted, so it is a new visit.
		if r := &t.Replicas[t.enc.marks[e.Index].slot]; r.ID == e.ID && r.Owner == e.Owner && r.Audience == audience {
			r.wanted = now
			return
		} else if r.ID == e.ID && r.Role == Predicted {
			start = r.Start // it is on screen already, and must not wait for render time
		}
	}
	if e.Unsent && e.Owner == t.seat.ID {
		return
	}
	for t.free < len(t.Replicas) && t.Replicas[t.free].Entity != nil {
		t.free++
	}
	if t.free == MaxSlots {
		return
	}
	if t.free == len(t.Replicas) {
		t.Replicas = append(t.Replicas, Replica{})
	}
	r := &t.Replicas[t.free]
	*r = Replica{Entity: e, acked: refs{none, none}, sent: none, End: world.Never, wanted: now, index: e.Index,
		shape: int32(t.enc.shapes.Of(e.Kind, audience)), Slot: t.free, First: world.Never, Told: world.Never,
		Arrival: Arrival{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: audience, Start: start}, since: now}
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

// leave ends the visit of an entity that is no longer wanted.
func (t *Table) leave(r *Replica) {
	r.End, r.removed = t.enc.world.Now, r.Entity.ID != r.ID
	if !r.removed && !r.Entity.Alive() {
		r.End, r.removed = r.Entity.Died, true
	}
	if r.sent == none {
		t.release(r)
	}
}

func (t *Table) release(r *Replica) { r.Entity, t.free = nil, min(t.free, r.Slot) }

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
	rec.held, t.acked, t.lastSeq = true, rec.tick, seq
	for slot := range t.Replicas {
		switch r := &t.Replicas[slot]; {
		case !rec.has(slot) || r.Entity == nil || rec.tick < r.since || r.sent == none:
		case rec.tick < r.End:
			r.acked, r.First = refs{rec.tick, r.acked.base}, min(r.First, rec.tick)
		default:
			if r.Told = rec.tick; r.First != world.Never && (r.Kind.Rewound || r.Role == Predicted) {
				t.Retired = append(t.Retired, *r)
			}
			t.release(r)
		}
	}
	old := 0
	for old < len(t.Retired) && t.Retired[old].Told < rec.tick-t.enc.world.MaxRewind {
		old++
	}
	t.Retired = slices.Delete(t.Retired, 0, old)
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
		case !rec.held || rec.tick > newest || rec.tick >= r.End || !rec.has(r.Slot):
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
