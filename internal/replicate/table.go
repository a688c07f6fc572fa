// Package replicate decides what the server tells each client of the world, as a delta from what that
// client has acknowledged. [Interest] says which entities a client should have, its [Table] keeps
// track of what it does have and schedules the rest, and the [Encoder] codes rows for all of them.
// All three work from what has changed, so that an entity at rest costs nothing.
package replicate

import (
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

// A Table is what the server knows of one client's entities.
type Table struct {
	enc      *Encoder
	seat     *state.Seat // as last given to Select
	sections []*section  // by wire.Section, and nil until used
	byIndex  lookup

	// The ticks of the snapshot being made, and of the one before.
	now, previous int64
	acks          acks
	skipped       int64 // of the last that left something out
	log           sentLog
	stale         staleness

	outlook outlook
	shares  shares
	roomy   bool // the last snapshot left nothing out, and was one datagram
	books   clientBooks
	twins   twins
	shipper shipper
	coders
}

// coders are where the rows of the snapshot being made come from.
type coders struct {
	way   *way // or nil
	bench *bench
}

// NewTable returns the table for a client that knows nothing yet. What is spawned after the given
// tick is shown to it from its first moment.
func (enc *Encoder) NewTable(after int64) *Table {
	t := &Table{enc: enc, sections: make([]*section, int(wire.Footings)*len(enc.world.Game.Kinds)),
		now: after, acks: acks{none, none}, skipped: none, roomy: true, log: sentLog{unknown: none}, stale: staleness{since: none}}
	enc.library.enrol(&t.books)
	if enc.hasLists {
		enc.world.Pages.Hold(t)
	}
	return t
}

// Close lets the encoder forget the table.
func (t *Table) Close() {
	t.tellClosed()
	t.enc.library.dismiss(&t.books)
	t.enc.world.Pages.Release(t)
}

// SkippedSince reports whether a snapshot after a tick has left an entity out.
func (t *Table) SkippedSince(tick int64) bool { return t.skipped != none && t.skipped > tick }

// begin starts this tick's choice of entities for a player.
func (t *Table) begin(seat *state.Seat) {
	t.seat = seat
	t.previous = t.now
	t.now = t.enc.world.Now
	t.stale.snapshots++
	t.byIndex.cover(t.enc.world.Indexes())
	for _, c := range t.sections {
		if c != nil && seat.Resynced > t.previous {
			c.resynced = seat.Resynced
			c.wakeAll(true)
		}
	}
}

func (t *Table) sectionOf(h handle) *section { return t.sections[h>>handleSlotBits] }

// sends reports whether the client is being sent an entity.
func (t *Table) sends(e *state.Entity) bool {
	h := t.byIndex.get(e.Index)
	return h != 0 && t.slotOf(h).id == e.ID
}

// replacing reports whether the entity of a slot that has ended has a newer replica, which the client may lack.
func (t *Table) replacing(old *slot) bool {
	h := t.byIndex.get(old.index)
	if h == 0 {
		return false
	}
	s := t.slotOf(h)
	return s.id == old.id && s.base == none
}

func (t *Table) slotOf(h handle) *slot { return &t.sectionOf(h).slots[h.slot()] }

// wake has the next snapshot look at the replica of the entity with an Index, which may have changed.
func (t *Table) wake(index int32) {
	if t.byIndex.wake(index) {
		h := t.byIndex.get(index)
		t.sectionOf(h).awake.add(h.slot())
	}
}

// want keeps an entity in the client's interest, or brings it in.
func (t *Table) want(e *state.Entity) {
	audience := e.AudienceOf(t.seat)
	if shapes := t.enc.shapes; audience == schema.Group && shapes.Of(e.Kind, audience) == shapes.Of(e.Kind, schema.Everyone) {
		audience = schema.Everyone // its group is sent nothing more, so joining or leaving it changes nothing
	}
	// A change of owner or audience changes what is sent and predicted, so it is a new replica.
	var follows handle
	if h := t.byIndex.get(e.Index); h != 0 {
		r := &t.sectionOf(h).replicas[h.slot()]
		// So does a Shared entity's passing between timelines.
		sameTimeline := !e.Kind.Shared || (r.Role == view.Predicted) == t.outlook.interest.predicts(t, e, r)
		if r.ID == e.ID && r.Owner == e.Owner && r.Audience == audience && sameTimeline {
			if t.enc.changes.Exact[audience][e.Index] > t.previous {
				t.wake(e.Index)
			}
			return
		}
		if r.ID == e.ID {
			follows = h
		}
	}
	arrival := t.arrival(e, audience)
	switched := false
	if follows != 0 {
		before := &t.sectionOf(follows).replicas[follows.slot()]
		switched = (before.Role == view.Predicted) != (arrival.Role == view.Predicted) || before.stillShifts(t.now, t.enc.world.Rate)
		if before.Role == view.Predicted {
			arrival.Start = before.Start // it is on screen already, and must not wait for render time
		}
	}
	waitingSince := t.now - 1
	if follows != 0 && t.slotOf(follows).phase == unsent {
		// The client never hears of that replica, so this one takes its place in the chain and in the queue.
		waitingSince = t.slotOf(follows).sent
		follows = t.sectionOf(follows).replicas[follows.slot()].follows
	}
	t.end(e.Index)
	if e.Origin == state.KeptByOwner && e.Owner == t.seat.ID {
		return
	}
	if h := t.sectionFor(&arrival).add(e, arrival, follows, waitingSince); h != 0 {
		t.sectionOf(h).replicas[h.slot()].switched = switched
		t.byIndex.add(e.Index, h)
		t.tell(h, true)
	}
}

// arrival decides which timeline the client shows an entity on, and from when.
func (t *Table) arrival(e *state.Entity, audience schema.Audience) view.Arrival {
	w, l := t.enc.world, e.Kind.Layout
	a := view.Arrival{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: audience, Start: w.Now}
	fresh := e.Spawned > t.previous
	if fresh {
		a.Start = e.Spawned
	}
	switch {
	case t.outlook.interest.predicts(t, e, nil):
		a.Role = view.Predicted
	case e.Flies() && e.SpawnPredicted() && e.Owner == t.seat.ID:
		a.Role = view.OwnFlight
	case e.Flies() && fresh && e.Born < e.Spawned && l.Columns[l.Position].Audience <= audience && t.outlook.interest.seesLaunch(t, e):
		a.Role = view.Launched
		copy(a.Muzzle[:l.Dims], e.Track.Sample(0).Row[l.Position:])
		a.Warp = min(e.Spawned-e.Born, w.Rate.Ticks(maxWarp))
	}
	return a
}

func (t *Table) sectionFor(a *view.Arrival) *section {
	footing := wire.Drawn
	switch {
	case a.Role != view.Predicted && a.Role != view.OwnFlight:
	case a.Owner == t.seat.ID:
		footing = wire.Own
	default:
		footing = wire.Shared
	}
	number := wire.SectionOf(t.enc.world.Game, footing, a.Kind)
	if t.sections[number] == nil {
		t.sections[number] = newSection(t, number, footing, a.Kind)
	}
	return t.sections[number]
}

// end ends the replica of the entity with an Index, if there is one.
func (t *Table) end(index int32) {
	h := t.byIndex.get(index)
	if h == 0 {
		return
	}
	t.tell(h, false)
	t.byIndex.remove(index)
	c := t.sectionOf(h)
	r := &c.replicas[h.slot()]
	if reused := r.entity.ID != r.ID; !reused && !r.entity.Alive() {
		r.EndAt(r.entity.Died, true)
	} else {
		r.EndAt(t.now, reused)
	}
	// If this replica's arrival was lost, the client hears only of the one that it took over from.
	if r.Removed && r.follows != 0 {
		if before := &t.sectionOf(r.follows).replicas[r.follows.slot()]; before.ID == r.ID {
			before.EndAt(before.End, true)
		}
	}
	c.end(h.slot())
}

// supersede notes that a client which takes a replica's first sample stops predicting the one that it
// follows, though word of that one's end may have been lost.
func (t *Table) supersede(r *replica, tick int64, part uint8) {
	if r.follows == 0 {
		return
	}
	if before := &t.sectionOf(r.follows).replicas[r.follows.slot()]; before != r && before.ID == r.ID && before.Role == view.Predicted && before.End <= tick {
		before.Gone(tick, part)
	}
}

// Delivered reports whether the client has acknowledged the world as it is now.
func (t *Table) Delivered() bool {
	for _, c := range t.sections {
		if c != nil && !c.delivered() {
			return false
		}
	}
	return t.acks.last == t.enc.world.Now
}
