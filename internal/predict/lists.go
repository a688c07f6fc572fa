package predict

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// A depot holds the lists that have come ahead of their entities.
type depot struct {
	sentKinds int // by which sections are numbered
	pages     *schema.Pages
	reader    wire.ListReader
	shipments map[berth]shipment
	pieces    []byte // of the shipment that is arriving
}

// A berth is where a shipment is kept, until the one after next.
type berth struct {
	section wire.Section
	slot    int
	as      wire.Source
}

type shipment struct {
	projection *projection
	row        []int64
}

// AddShipment takes the next piece of a shipment, and reports whether it was well formed.
func (m *Mirror) AddShipment(piece []byte, last bool) bool {
	d := &m.depot
	d.pieces = append(d.pieces, piece...)
	if !last {
		return len(d.pieces) <= wire.MaxShipmentBytes
	}
	var r bits.Reader
	r.Reset(d.pieces)
	d.pieces = nil
	head := wire.ReadShipment(&r, d.sentKinds)
	if r.Failed() {
		return false
	}
	p := &m.kinds[int(head.Section)%d.sentKinds].projections[head.Audience]
	var base []int64
	if head.Follows {
		base = d.shipped(&r, berth{head.Section, head.Slot, head.As.Other()}, p)
	}
	row, at := make([]int64, p.layout.Width()), berth{head.Section, head.Slot, head.As}
	d.reader.Read(&r, d.pages, p.layout, row, base)
	if _, held := d.shipments[at]; !held {
		m.memory.values += replicaValues + int64(len(row))
	}
	d.shipments[at] = shipment{p, row}
	return !r.Failed() && !m.Full()
}

func (d *depot) shipped(r *bits.Reader, at berth, p *projection) []int64 {
	if s := d.shipments[at]; s.projection == p {
		return s.row
	}
	r.Fail()
	return nil
}

// readLists reads the lists that follow a row, into m.row. baseline may be nil.
func (m *Mirror) readLists(from *bits.Reader, s wire.Section, slot int, p *projection, baseline []int64) {
	if len(p.layout.Lists) == 0 {
		return
	}
	if source := wire.ReadSource(from); source != wire.FromBaseline {
		baseline = m.depot.shipped(from, berth{s, slot, source}, p)
	}
	m.depot.reader.Read(from, m.depot.pages, p.layout, m.row, baseline)
	if m.Full() {
		from.Fail()
	}
}

// MarkPages implements schema.Holder, for all that a connection has.
func (p *Predictor) MarkPages(store *schema.Pages) {
	p.world.MarkPages(store)
	for _, f := range p.sim.Flights() {
		f.Entity.MarkPages(store)
	}
	for _, s := range p.mirror.depot.shipments {
		store.Mark(s.projection.layout, s.row)
	}
	for _, k := range p.world.Game.Kinds {
		if len(k.Layout.Lists) == 0 {
			continue
		}
		for _, r := range p.mirror.kinds[k.Index].all {
			for i := range r.samples.Len() {
				store.Mark(r.projection.layout, r.samples.Sample(i).Row)
			}
		}
	}
}

// showEarlyLists draws a list as the open command's press has left it, so that moving an item shows in the
// frame of the click. The fields that snap come with it, since they may count what it holds.
func (p *Predictor) showEarlyLists(e *state.Entity, out []int64) {
	if l := e.Kind.Layout; !l.SameLists(out, e.Row) && p.early != 0 && !p.sim.IsTarget(e) {
		sim.SnapToPresent(out, e)
	}
}

// settleChunks gives up the predictions of a grid's chunks that the server has passed over: it has sent every
// change up to a tick, and none to them. It reports whether that changed any.
func (p *Predictor) settleChunks(current int64) (changed bool) {
	for _, k := range p.world.Game.Kinds {
		if !k.IsGrid() || !p.world.Simulates(k) {
			continue
		}
		walk := p.world.Walk(k)
		for e := walk.Next(); e != nil; e = walk.Next() {
			if !e.Simulated() {
				continue
			}
			passed := !k.Layout.SameLists(e.Track.Sample(0).Row, e.Track.Nearest(current))
			if !passed && e.Track.NewestTick() > current {
				continue
			}
			changed = changed || passed
			if r := p.mirror.Find(e.ID); r != nil && r.live() && r.Kind == k && !p.mirror.stale(r) {
				theirs := p.mirror.wholeRow(r, r.samples.Newest())
				p.checkChunk(e, theirs, current)
				p.sim.Mirror(&r.Arrival, theirs)
			} else {
				p.checkChunk(e, k.Layout.Zero(), current)
				p.sim.Drop(e)
			}
		}
	}
	return changed
}

// checkChunk counts a misprediction if the server's chunk of a tick lacks what the client had set in it by then.
func (p *Predictor) checkChunk(e *state.Entity, theirs []int64, tick int64) {
	if ours := e.Track.Nearest(tick); !e.Kind.Layout.CellsAgree(p.world.Pages, e.Track.Sample(0).Row, ours, theirs) {
		p.disturbed = p.receipt.Tick // other players dig too, unseen
		p.mispredicted(e.ID, e.Kind, ours, theirs, schema.Everyone)
	}
}
