package channel

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// An item is one waiting message: its length, the head that is this channel's own, and the shared body.
type item struct {
	end     int64
	body    *Body
	head    [3 + MaxHeadBytes]byte
	headLen uint8
}

type segment struct {
	span
	seq int64 // of its packet; or for a spare, how many more times to send it
}

// A Sender is the sending end. The zero value is ready.
type Sender struct {
	items []item
	first int // of items that is still waiting
	// base is where that starts, next is the first byte never sent, and end is past the last queued.
	base, next, end int64
	acked, due      spans // due is what is to be sent again
	flying, spares  []segment
	copies          int
}

// Send queues a message of 1 to MaxMessageBytes, and returns the offset of its end.
func (s *Sender) Send(head []byte, body *Body) (end int64) {
	it := item{body: body.Hold()}
	n := binary.PutUvarint(it.head[:], uint64(len(head)+len(body.Bytes)))
	it.headLen = uint8(n + copy(it.head[n:], head))
	s.end += int64(it.headLen) + int64(len(body.Bytes))
	it.end = s.end
	s.items = append(s.items, it)
	return s.end
}

// Delivered is the offset up to which whole messages are known to have arrived.
func (s *Sender) Delivered() int64 { return s.base }

// End is the offset past the last message queued.
func (s *Sender) End() int64 { return s.end }

// Holds reports whether all that comes after an offset can still be sent, and a message starts there.
func (s *Sender) Holds(offset int64) bool {
	return offset == s.base || slices.ContainsFunc(s.items[s.first:], func(it item) bool { return it.end == offset })
}

// Backlog is about how much memory the messages take that have yet to arrive.
func (s *Sender) Backlog() int { return int(s.end-s.base) + ItemBytes*(len(s.items)-s.first) }

// Unsent is how many bytes have never been in a packet.
func (s *Sender) Unsent() int { return int(s.end - s.next) }

func (s *Sender) fresh() span { return span{s.next, min(s.end, s.base+window)} }

// Prepare begins a burst, and returns how many bits the channel would send in it. What is small and
// new will be sent in so many bursts running.
func (s *Sender) Prepare(copies int) (wantBits int) {
	s.copies = copies
	for i := range s.spares {
		s.resend(s.spares[i].span)
		s.spares[i].seq--
	}
	s.spares = slices.DeleteFunc(s.spares, func(spare segment) bool { return spare.seq == 0 })
	for _, due := range s.due {
		wantBits += segmentBits + 8*int(due.to-due.from)
	}
	if fresh := s.fresh(); fresh.from < fresh.to {
		wantBits += segmentBits + 8*int(fresh.to-fresh.from)
	}
	return wantBits
}

func (s *Sender) resend(n span) {
	s.due.add(n)
	for _, acked := range s.acked {
		s.due.remove(acked)
	}
}

// Ready reports whether Write has something to write, and could in so many bits.
func (s *Sender) Ready(roomBits int) bool {
	fresh := s.fresh()
	return roomBits >= segmentBits+8 && (len(s.due) > 0 || fresh.from < fresh.to)
}

// Write adds one segment to packet seq, within roomBits.
func (s *Sender) Write(w *bits.Writer, seq int64, roomBits int) {
	n := s.fresh()
	if len(s.due) > 0 {
		n = s.due[0]
	}
	n.to = min(n.to, n.from+int64(roomBits-segmentBits)/8)
	if n.to > s.next && n.to-n.from <= spareBytes && s.copies > 1 {
		s.spares = append(s.spares, segment{n, int64(s.copies - 1)})
	}
	s.due.remove(n)
	s.next = max(s.next, n.to)
	s.flying = append(s.flying, segment{n, seq})

	s.writeOffset(w, n.from, offsetBits)
	w.Uint(uint64(n.to-n.from-1), 4)
	i, _ := slices.BinarySearchFunc(s.items[s.first:], n.from+1, func(it item, at int64) int { return cmp.Compare(it.end, at) })
	for i += s.first; n.from < n.to; i++ {
		it := &s.items[i]
		bodyAt := it.end - int64(len(it.body.Bytes))
		n.write(w, it.head[:it.headLen], bodyAt-int64(it.headLen))
		n.write(w, it.body.Bytes, bodyAt)
	}
}

// write takes from the front of the span what it has of some bytes, which lie at an offset.
func (n *span) write(w *bits.Writer, data []byte, at int64) {
	if to := min(n.to, at+int64(len(data))); to > n.from {
		w.Bytes(data[n.from-at : to-at])
		n.from = to
	}
}

func (s *Sender) writeOffset(w *bits.Writer, offset int64, longBits uint) {
	if w.Bool(s.end-s.base < shortSpan) {
		longBits = shortBits
	}
	w.Low(uint64(offset), longBits)
}

// endBits covers the longest backlog.
const endBits = 28

// WriteEnd tells the receiver how far it has to get, to have all that has been queued.
func (s *Sender) WriteEnd(w *bits.Writer) {
	if w.Bool(s.end > s.base) {
		s.writeOffset(w, s.end, endBits)
	}
}

// Settle marks the segments of packet seq as arrived, or as due again.
func (s *Sender) Settle(seq int64, fate link.Fate) {
	if len(s.flying) == 0 {
		return
	}
	s.flying = slices.DeleteFunc(s.flying, func(sent segment) bool {
		if sent.seq == seq && fate == link.Taken {
			s.acked.add(sent.span)
			s.due.remove(sent.span)
		} else if sent.seq == seq {
			s.resend(sent.span)
		}
		return sent.seq == seq
	})
	s.free(s.acked.reach(s.base))
}

// free lets go of the messages that end at or before an offset.
func (s *Sender) free(through int64) {
	for ; s.first < len(s.items) && s.items[s.first].end <= through; s.first++ {
		s.base = s.items[s.first].end
		s.items[s.first].body.Release()
	}
	if s.first > len(s.items)/2 {
		s.items = slices.Delete(s.items, 0, s.first)
		s.first = 0
	}
	s.acked.add(span{0, s.base})
}

// Resume starts again on a new link, given the offset up to which the receiver has whole messages.
func (s *Sender) Resume(delivered int64) {
	s.free(delivered)
	*s = Sender{items: s.items, first: s.first, base: s.base, next: s.base, end: s.end}
}

// Reset drops all that waits, and goes on from an offset.
func (s *Sender) Reset(offset int64) {
	s.free(s.end)
	*s = Sender{base: offset, next: offset, end: offset}
}
