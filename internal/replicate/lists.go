package replicate

import (
	"math"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// shipAheadBytes is how much may wait on the lane before the next shipment does. The rest keep their turns.
const shipAheadBytes = 16 << 10

// A shipment is the last that a slot has been sent.
type shipment struct {
	as       wire.Source
	id       state.ID // or 0, once its replica has gone
	row      []int64
	tick     int64
	mark     int64 // on the lane
	outdated bool  // it has been sent as a late sample, so the next must follow
}

// A shipper sends one client's shipments.
type shipper struct {
	peer   *wire.Peer
	status *wire.Status // of the snapshot being planned
	// open says that the snapshot being planned may start shipments: it is one that gives each flow its share.
	open bool
}

// An outcome is what became of a slot's turn.
type outcome uint8

const (
	planned outcome = iota
	shipped         // its lists have gone ahead of it
	stalled         // they must, and there is no room yet
)

// writeLists adds an entity's lists to its row, which began at a bit, and reports whether they fit.
func (enc *Encoder) writeLists(w *bits.Writer, s *slot, row, base []int64, from wire.Source, began int) (fits bool) {
	if !enc.shapes.Lists[s.shape] {
		return true
	}
	from.Write(w)
	end := min(w.Len()+wire.InlineListBits, began+wire.MaxListedRowBits)
	return wire.WriteLists(w, enc.world.Pages, s.entity.Kind.Layout, s.audience, row, base, end)
}

// shipping reports whether a slot waits for its lists to arrive.
func (c *section) shipping(i int) bool {
	last := c.shipments[int32(i)]
	return last != nil && last.id != 0 && last.mark > c.table.shipper.peer.Streams[wire.Control].Out.Delivered()
}

// codeFromShipment codes an entry whose lists are too far from its baseline's.
func (c *section) codeFromShipment(e *wire.Entry) outcome {
	s, last := &c.slots[e.Slot], c.shipments[e.Slot]
	if last == nil || last.id != s.id {
		return c.ship(e.Slot)
	}
	if c.codeWhole(e, s.entity.Row, last) {
		return planned
	}
	age := c.table.now - last.tick
	if last.outdated || last.tick <= s.sent || age > wire.MaxBaselineAge || !c.table.shipper.open {
		return c.ship(e.Slot)
	}
	c.codeWhole(e, last.row, last)
	e.Baselines = wire.MakeBaselines(age, 0)
	e.Late = true
	last.outdated = true
	return planned
}

func (c *section) codeWhole(e *wire.Entry, row []int64, from *shipment) (fits bool) {
	rows, s := &c.table.bench.rows, &c.slots[e.Slot]
	began := rows.Len()
	wire.WriteWholeRow(rows, c.table.books.book().Book, int(s.shape), row)
	if !c.table.enc.writeLists(rows, s, row, from.row, from.as, began) {
		rows.Truncate(began)
		return false
	}
	e.Op = wire.OpArrive
	e.From = int32(began)
	e.Size = int32(rows.Len() - began)
	return true
}

func (c *section) ship(slot int32) outcome {
	t, s := c.table, &c.slots[slot]
	if !t.shipper.open || c.footing != wire.Own && t.shipper.peer.Streams[wire.Control].Out.Unsent() > shipAheadBytes {
		return stalled
	}
	if c.shipments == nil {
		c.shipments = map[int32]*shipment{}
	}
	if c.shipments[slot] == nil {
		c.shipments[slot] = new(shipment)
	}
	last := c.shipments[slot]
	head := wire.Shipment{Section: c.number, Slot: int(slot), Audience: s.audience, As: last.as.Other(), Follows: last.id == s.id}
	var base []int64
	if head.Follows {
		base = last.row
	}
	var w bits.Writer
	head.Write(&w)
	wire.WriteLists(&w, t.enc.world.Pages, c.kind.Layout, s.audience, s.entity.Row, base, math.MaxInt)
	t.enc.countLists(s, base)
	*last = shipment{as: head.As, id: s.id, row: append(last.row[:0], s.entity.Row...), tick: t.now, mark: t.shipper.peer.SendShipment(w.AppendTo(nil))}
	return shipped
}

// itemizeLists counts an entry's lists. One that follows a shipment counts as if it had changed nothing since.
func (c *section) itemizeLists(s *slot, ref *codec.Ref, e *wire.Entry) {
	if last := c.shipments[e.Slot]; last == nil || last.id != s.id || last.tick <= s.base {
		if e.Op == wire.OpArrive && e.Baselines != 0 {
			ref = &codec.Ref{Base: s.entity.Track.At(c.table.now - e.Baselines.Age())}
		}
		c.table.enc.countLists(s, ref.Base)
	}
}

// countLists adds what an entity's lists take to the count of each field's bits, if one is kept.
func (enc *Encoder) countLists(s *slot, base []int64) {
	k := s.entity.Kind
	for n := 0; n < len(k.Layout.Lists) && enc.fieldBits != nil; n++ {
		one := schema.Layout{Columns: k.Layout.Columns, Lists: k.Layout.Lists[n : n+1]}
		enc.scratch.Reset()
		wire.WriteLists(&enc.scratch, enc.world.Pages, &one, s.audience, s.entity.Row, base, math.MaxInt)
		enc.fieldBits[k.Index][one.Lists[0]] += int64(enc.scratch.Len())
	}
}

// MarkPages implements schema.Holder.
func (t *Table) MarkPages(store *schema.Pages) {
	for _, c := range t.sections {
		if c == nil || len(c.kind.Layout.Lists) == 0 {
			continue
		}
		for _, last := range c.shipments {
			if last.id != 0 {
				store.Mark(c.kind.Layout, last.row)
			}
		}
		for i := range c.replicas {
			if r := &c.replicas[i]; r.entity != nil && r.keptAt != none {
				store.Mark(c.kind.Layout, r.kept)
			}
		}
	}
}
