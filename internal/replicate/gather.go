package replicate

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/wire"
)

// How many rows that have been coded ahead make one entry. A snapshot is cut into parts between entries, so
// they are short unless it is likely to be one datagram.
const (
	entryRows      = 4
	roomyEntryRows = 32
)

// gather adds to the snapshot the rows of some slots from one on, which are awake, if they have been coded ahead.
// It returns how many it added, and about how many bits they take. With none, that slot has left the convoy.
func (v *convoy) gather(i int) (rows, used int) {
	if v.way == nil {
		return 0, 0
	}
	t, most := v.section.table, entryRows
	if t.roomy {
		most = roomyEntryRows
	}
	members := mathbits.TrailingZeros64(^(v.words[i>>6].members >> (i & 63)))
	if members == 0 {
		s := &v.section.slots[i]
		if !v.fits(s) || s.sent == t.now {
			return 0, 0
		}
		v.indexes[i] = s.index
	}
	w := &t.bench.entries
	from := w.Len()
	rows = v.way.write(t.bench, v.indexes[i:i+min(max(members, 1), most)])
	if rows == 0 {
		v.leave(i)
		return 0, 0
	}
	used = w.Len() - from
	c := v.section
	c.entries = append(c.entries, wire.Entry{Head: wire.Head{Op: wire.OpDelta, Baselines: v.way.from}, Slot: int32(i), More: int32(rows - 1),
		From: int32(from), Size: int32(used)})
	c.publicRows += rows
	return rows, used + c.startRun()
}

// write appends to a worker's entries the rows of the first of some entities, and returns how many.
func (w *way) write(b *bench, indexes []int32) (rows int) {
	if first := w.codes[indexes[0]]; first.long() {
		b.copyLong(&b.entries, first)
		return 1
	}
	var pieces [roomyEntryRows]bits.Piece
	codes := w.codes
	for _, index := range indexes {
		c := codes[index]
		if c == notCoded || c.long() {
			break
		}
		pieces[rows] = bits.Piece(c)
		rows++
	}
	b.entries.WritePieces(pieces[:rows])
	return rows
}
