// Package replicate decides what the server tells each client of the world, as a delta from what that
// client has acknowledged. [Interest] says which entities a client should have, its [Table] keeps
// track of what it does have and schedules the rest, and the [Encoder] codes rows for all of them.
package replicate

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxWarp is the longest that someone else's projectile takes to make up its head start.
const maxWarp = 200 * time.Millisecond

// none is the tick of something that has not happened. Real ticks are not negative.
const none = -1

// A replica is the server's record of one stay of an entity in a client's interest.
type replica struct {
	view.Replica
	// entity may have been reused since the replica ended: it is this one's only if its ID matches.
	entity *state.Entity
	slot   int

	since   int64 // the tick from which the slot has been this replica's
	follows int   // one more than the slot of the replica that a change of owner or audience ended
	// The newest two samples that the client is known to hold, unless the slot is in step.
	base, prev int64
	twinsAt    int64 // the last snapshot that carried its twins
	floats     floats
	sent       int64 // the last snapshot that carried it and left others out
}

// A slot is the part of a replica that every snapshot touches, kept to half a line of the cache.
type slot struct {
	entity   *state.Entity // nil if the slot is free
	id       state.ID
	owner    state.Player
	index    int32
	wanted   uint32 // the encoder's stamp when it was last in interest
	shape    uint16
	audience schema.Audience
	ended    bool
}

// A Table is what the server knows of one client's entities.
type Table struct {
	enc      *Encoder
	seat     *state.Seat // as last given to Begin or Expect
	replicas []replica   // by slot
	slots    []slot      // beside replicas
	used     set         // the slots that are not free
	free     int         // no slot below it is free
	// retired holds replicas whose slots are free again, for as long as a shot could see them.
	retired []replica

	// inStep holds the slots whose newest acknowledged samples are of the ticks acked and prev. On a
	// link with room that is nearly all of them, and an acknowledgement need not visit them.
	inStep      set
	acked, prev int64
	log         sentLog

	evaluated int64 // the last tick at which entities were chosen
	sentAll   int64 // the last snapshot that left nothing out
	skipped   int64 // and the last that did
	overhead  int   // sixteenths of a bit that runs cost per entity, last time some were skipped
	books     clientBooks
	twins     twins
}

// NewTable returns the table for a client that knows nothing yet. What is spawned after the given
// tick is shown to it from its first moment.
func (enc *Encoder) NewTable(after int64) *Table {
	t := &Table{enc: enc, skipped: none, acked: none, prev: none, sentAll: none, evaluated: after, overhead: 4 * 16,
		log: sentLog{records: make([]record, enc.world.Horizon.Long+256), unknown: none}}
	enc.library.enrol(&t.books)
	t.widen()
	return t
}

// Close lets the encoder forget the table.
func (t *Table) Close() { t.enc.library.dismiss(&t.books) }

// SkippedSince reports whether a snapshot after a tick has left an entity out.
func (t *Table) SkippedSince(tick int64) bool { return t.skipped != none && t.skipped > tick }

// Begin starts this tick's choice of entities for a player: Want for each, then WriteEntities.
func (t *Table) Begin(seat *state.Seat) {
	enc := t.enc
	t.seat = seat
	enc.stamp++
	for i := range t.slots {
		if s := &t.slots[i]; s.entity != nil && !s.ended {
			enc.marks[s.index] = mark{enc.stamp, int32(i)}
		}
	}
}

// has reports whether the client was being sent the entity with that Index.
func (t *Table) has(index int32) bool { return t.enc.marks[index].stamp == t.enc.stamp }

// sends is has outside Begin and WriteEntities, and slower.
func (t *Table) sends(id state.ID) bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.id == id && s.entity != nil && !s.ended })
}

// keep is Want for an entity in no group, without reading it. It reports false, having done nothing,
// if the client is not being sent it just so.
func (t *Table) keep(index int32, id state.ID, owner state.Player) bool {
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
func (t *Table) Want(e *state.Entity) {
	if e.Group != 0 || !t.keep(e.Index, e.ID, e.Owner) {
		t.want(e)
	}
}

func (t *Table) want(e *state.Entity) {
	audience := e.AudienceOf(t.seat)
	// A change of owner or audience changes what is sent and predicted, so it is a new replica.
	follows := 0
	if i := t.enc.marks[e.Index].slot; t.has(e.Index) && t.slots[i].id == e.ID {
		if s := &t.slots[i]; s.owner == e.Owner && s.audience == audience {
			s.wanted = t.enc.stamp
			return
		}
		follows = int(i) + 1
	}
	if e.Origin == state.KeptByOwner && e.Owner == t.seat.ID || !t.findFree() {
		return
	}
	arrival := t.arrival(e, audience)
	if follows > 0 && t.replicas[follows-1].Role == view.Predicted {
		arrival.Start = t.replicas[follows-1].Start // it is on screen already, and must not wait for render time
	}
	t.slots[t.free] = slot{entity: e, id: e.ID, wanted: t.enc.stamp, owner: e.Owner, index: e.Index,
		shape: uint16(t.enc.shapes.Of(e.Kind, audience)), audience: audience}
	t.replicas[t.free] = replica{Replica: view.NewReplica(arrival), entity: e, slot: t.free, since: t.enc.world.Now,
		base: none, prev: none, sent: none, twinsAt: none, follows: follows}
	t.used.add(t.free)
	t.enc.marks[e.Index] = mark{t.enc.stamp, int32(t.free)}
}

// arrival decides which timeline the client shows an entity on, and from when.
func (t *Table) arrival(e *state.Entity, audience schema.Audience) view.Arrival {
	w, l := t.enc.world, e.Kind.Layout
	a := view.Arrival{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: audience, Start: w.Now}
	fresh := e.Spawned > t.evaluated
	if fresh {
		a.Start = e.Spawned
	}
	switch {
	case e.PredictedBy(t.seat.ID):
		a.Role = view.Predicted
	case e.Flies() && e.SpawnPredicted() && e.Owner == t.seat.ID:
		a.Role = view.OwnFlight
	case e.Flies() && fresh && e.Born < e.Spawned && l.Columns[l.Position].Audience <= audience:
		a.Role = view.Launched
		a.Muzzle = e.Muzzle
		a.Warp = min(e.Spawned-e.Born, w.Rate.Ticks(maxWarp))
	}
	return a
}

// findFree moves free to the lowest free slot, if there is one.
func (t *Table) findFree() bool {
	for t.free < len(t.slots) && t.slots[t.free].entity != nil {
		t.free++
	}
	if t.free == len(t.slots) && t.free < wire.MaxSlots {
		t.slots = append(t.slots, slot{})
		t.replicas = append(t.replicas, replica{})
		if t.free == len(t.used)*64 {
			t.widen()
		}
	}
	return t.free < wire.MaxSlots
}

// endUnwanted ends the replicas that were not wanted since Begin, and trims the free slots.
func (t *Table) endUnwanted() {
	for i := range t.slots {
		if s := &t.slots[i]; s.wanted != t.enc.stamp && s.entity != nil && !s.ended {
			t.end(i)
		}
	}
	n := len(t.slots)
	for n > 0 && t.slots[n-1].entity == nil {
		n--
	}
	t.slots = t.slots[:n]
	t.replicas = t.replicas[:n]
	t.free = min(t.free, n)
}

func (t *Table) end(i int) {
	r := &t.replicas[i]
	reused := r.entity.ID != r.ID
	if !reused && !r.entity.Alive() {
		r.EndAt(r.entity.Died, true)
	} else {
		r.EndAt(t.enc.world.Now, reused)
	}
	// If this replica's arrival was lost, the client hears only of the one that it took over from.
	if before := r.follows - 1; r.Removed && before >= 0 && before < len(t.slots) && t.slots[before].id == r.ID {
		t.replicas[before].EndAt(t.replicas[before].End, true)
	}
	t.inStep.remove(i)
	t.slots[i].ended = true
	if t.lastSent(r) == none {
		t.release(i)
	}
}

// lastSent is the tick of the last snapshot that carried a replica.
func (t *Table) lastSent(r *replica) int64 {
	if t.sentAll >= r.since {
		return max(r.sent, t.sentAll)
	}
	return r.sent
}

// ackedSamples returns the ticks of the newest two samples of a slot that the client is known to hold.
func (t *Table) ackedSamples(i int) (base, prev int64) {
	if t.inStep.has(i) {
		return t.acked, t.prev
	}
	return t.replicas[i].base, t.replicas[i].prev
}

func (t *Table) release(i int) {
	t.used.remove(i)
	t.slots[i].entity = nil
	t.replicas[i].entity = nil
	t.free = min(t.free, i)
}
