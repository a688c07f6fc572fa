package wire

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
)

// An entity's entry has its lists after its row. Lists that are too far from anything that the client has
// to fit there go ahead of it on the Control lane, as a shipment. A shipment changes no state. It is only a base
// for later entries, so an entity is whole in every sample, however many datagrams its lists took.

const (
	// InlineListBits is the most that an entry says of its lists, unless its row leaves less room.
	InlineListBits = 320 * 8
	// MaxShipmentBytes allows for the longest code of every value.
	MaxShipmentBytes = 20 * schema.MaxListValues
	pieceBytes       = 1 << 14
)

// A Source is what an entry's lists are spelled out from.
type Source uint8

// The sources. A client keeps the last two shipments of each slot.
const (
	FromBaseline Source = iota // or from nothing, if the entry has none
	FromEvenShipment
	FromOddShipment
)

// Write begins an entry's lists.
func (s Source) Write(w *bits.Writer) {
	if w.Bool(s != FromBaseline) {
		w.Bool(s == FromOddShipment)
	}
}

// ReadSource undoes Source.Write.
func ReadSource(r *bits.Reader) Source {
	if !r.Bool() {
		return FromBaseline
	}
	return FromEvenShipment + Source(r.Read(1))
}

// Other is the shipment that comes after this one.
func (s Source) Other() Source {
	if s == FromEvenShipment {
		return FromOddShipment
	}
	return FromEvenShipment
}

// A Shipment says whose lists follow.
type Shipment struct {
	Section  Section
	Slot     int
	Audience schema.Audience
	// As is the source that it will be, and Follows says that it is spelled out from the other.
	As      Source
	Follows bool
}

// Write writes the head of a shipment.
func (s *Shipment) Write(w *bits.Writer) {
	w.Uint(uint64(s.Section), 2)
	w.Uint(uint64(s.Slot), 4)
	w.Uint(uint64(s.Audience), 0)
	w.Bool(s.As == FromOddShipment)
	w.Bool(s.Follows)
}

// ReadShipment undoes Shipment.Write, for a game of so many kinds.
func ReadShipment(r *bits.Reader, kinds int) Shipment {
	return Shipment{Section(r.Count(2, int(Footings)*kinds-1)), r.Count(4, MaxSlots-1), schema.Audience(r.Count(0, int(schema.Owner))),
		FromEvenShipment + Source(r.Read(1)), r.Bool()}
}

// SendShipment queues a shipment in pieces, and returns the offset of its end.
func (p *Peer) SendShipment(shipment []byte) (end int64) {
	left := len(shipment)
	for piece := range slices.Chunk(shipment, pieceBytes) {
		left -= len(piece)
		tag := uint64(tagPiece)
		if left == 0 {
			tag = tagLastPiece
		}
		p.control(tag).Bytes(piece)
		end = p.send(Control)
	}
	return end
}
