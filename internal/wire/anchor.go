package wire

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/cache"
	"github.com/hindcast/hindcast/internal/input"
)

// A bundle's newest command is coded against that of a packet which the server is known to have taken: its anchor.

const (
	// anchorSpan is how many packets back an anchor may be.
	anchorSpan = 64
	// anchorsKept allows for the later bundles of a burst, which may arrive first.
	anchorsKept = anchorSpan + maxBundles
)

// An anchor is the newest command of one packet.
type anchor struct {
	seq, tick int64
	look      input.Look
	row       []int64
	// Its look had turned so far in so many ticks from its own anchor, and the next surprise takes that order.
	turn  [2]int64
	ticks int64
	order [2]uint
}

// anchors are those of the packets that one end has lately written, or read.
type anchors struct {
	ring []anchor
	rows []int64 // of the ring
	// taken is the newest that the server has acknowledged, or on the server that the client has used.
	taken int64
}

// firstOrder suits a turn of which nothing is known.
const firstOrder = 6

func (a *anchors) find(seq int64) *anchor {
	if a.ring == nil || seq < 1 || a.ring[seq%anchorsKept].seq != seq {
		return nil
	}
	return &a.ring[seq%anchorsKept]
}

// warm fetches the anchor that a packet will become, and the one that it is probably coded from.
func (a *anchors) warm(seq int64) {
	if a.ring == nil {
		return
	}
	width := len(a.rows) / anchorsKept
	for _, i := range [...]int{int(seq % anchorsKept), int((a.taken + 1) % anchorsKept)} {
		cache.Warm(&a.ring[i])
		cache.WarmAll(a.rows[i*width:][:width])
	}
}

func (a *anchors) acknowledge(seq int64) {
	if a.find(seq) != nil {
		a.taken = max(a.taken, seq)
	}
}

// usable returns the anchor for a packet that is being written, or nil.
func (a *anchors) usable(seq int64) *anchor {
	if seq-a.taken >= anchorSpan {
		return nil
	}
	return a.find(a.taken)
}

// keep notes a packet's newest command, which was coded from an anchor or nil.
func (a *anchors) keep(seq int64, c *input.Command, from *anchor) {
	if a.ring == nil {
		a.ring = make([]anchor, anchorsKept)
		a.rows = make([]int64, anchorsKept*len(c.Row))
		for i := range a.ring {
			a.ring[i].row = a.rows[i*len(c.Row):][:len(c.Row)]
		}
	}
	next := anchor{seq: seq, tick: c.Tick, look: c.Look, row: a.ring[seq%anchorsKept].row, order: [2]uint{firstOrder, firstOrder}}
	if from != nil {
		next.turn[0], next.turn[1] = c.Look.Since(from.look)
		next.ticks = c.Tick - from.tick
		for axis, turn := range next.turn {
			// It is between the last order and this surprise's, so that one lucky guess does not spoil it.
			surprise := bits.Zigzag(turn - from.expected(axis, c.Tick))
			next.order[axis] = (from.order[axis] + uint(mathbits.Len64(surprise))) / 2
		}
	}
	copy(next.row, c.Row)
	a.ring[seq%anchorsKept] = next
}

// expected is how far a look would have turned by a tick, at the pace that it had.
func (a *anchor) expected(axis int, tick int64) int64 {
	if a.ticks <= 0 {
		return 0
	}
	return int64(int16(a.turn[axis] * (tick - a.tick) / a.ticks))
}

// writeNewest writes the tick and the look of a bundle's newest command.
func writeNewest(w *bits.Writer, seq int64, c *input.Command, from *anchor) {
	if !w.Bool(from != nil) {
		w.Low(uint64(c.Tick), tickBits)
		writeLook(w, c.Look)
		return
	}
	w.Uint(uint64(seq-from.seq-1), 2)
	w.Int(c.Tick-from.tick-(seq-from.seq), 0)
	yaw, pitch := c.Look.Since(from.look)
	for axis, turn := range [2]int64{yaw, pitch} {
		w.Int(turn-from.expected(axis, c.Tick), from.order[axis])
	}
}

// readNewest undoes writeNewest. The server's tick expands a short one.
func (a *anchors) readNewest(r *bits.Reader, seq, tick int64) (c input.Command, from *anchor) {
	if !r.Bool() {
		return input.Command{Tick: bits.Expand(r.Read(tickBits), tickBits, tick), Look: readLook(r)}, nil
	}
	from = a.find(seq - 1 - int64(r.Count(2, anchorSpan-2)))
	if from == nil {
		r.Fail()
		return c, nil
	}
	a.taken = from.seq
	// Like a short tick, it can lie only so far from the server's.
	c.Tick = from.tick + seq - from.seq + int64(int32(r.Int(0)))
	c.Tick = bits.Expand(uint64(c.Tick)&(1<<tickBits-1), tickBits, tick)
	c.Look.Yaw = from.look.Yaw + uint16(from.expected(0, c.Tick)+r.Int(from.order[0]))
	c.Look.Pitch = from.look.Pitch + uint16(from.expected(1, c.Tick)+r.Int(from.order[1]))
	return c, from
}
