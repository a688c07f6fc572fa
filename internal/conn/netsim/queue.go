package netsim

import (
	"math/bits"
	"time"
)

const (
	maxQueueBytes = 64 << 20 // of buffers in use in one queue
	maxSpareBytes = 16 << 20 // of buffers kept for reuse

	// Buffers are minBuffer times a power of two. The smallest outweighs a packet's bookkeeping,
	// so bounding bytes bounds memory even when packets are empty.
	minBuffer   = 256
	bufferSizes = 9 // up to MaxPacket
)

// A Packet is what comes out of a Queue.
type Packet[T any] struct {
	Label T
	Data  []byte
	// At is when the packet arrived.
	At time.Time
}

type heldPacket[T any] struct {
	Packet[T]
	pipe  *Pipe[T]
	delay time.Duration
	order uint64 // breaks ties in the order of sending
}

// A Queue holds the packets in flight from any number of pipes to one receiver, in order of
// arrival. It reuses their memory. The zero Queue is ready to use.
type Queue[T any] struct {
	flight     packetHeap[T]
	pushed     uint64
	lent       *heldPacket[T] // the last one delivered, whose bytes the receiver still has
	spare      [bufferSizes][]*heldPacket[T]
	heldBytes  int
	spareBytes int
}

// Len returns the number of packets held.
func (q *Queue[T]) Len() int { return len(q.flight) }

// Next returns the earliest arrival, or the zero time if the queue is empty.
func (q *Queue[T]) Next() time.Time {
	if len(q.flight) == 0 {
		return time.Time{}
	}
	return q.flight[0].At
}

// Pop returns the earliest packet that had arrived by now. Its bytes last until the next Pop.
func (q *Queue[T]) Pop(now time.Time) (Packet[T], bool) {
	if !q.flight.due(now) {
		return Packet[T]{}, false
	}
	return q.deliver(q.flight.pop()), true
}

func bufferClass(size int) int { return bits.Len(uint(max(size-1, 0) / minBuffer)) }

func (q *Queue[T]) push(pipe *Pipe[T], packet Packet[T], delay time.Duration) {
	class := bufferClass(len(packet.Data))
	size := minBuffer << class
	var h *heldPacket[T]
	if last := len(q.spare[class]) - 1; last >= 0 {
		h, q.spare[class][last] = q.spare[class][last], nil
		q.spare[class] = q.spare[class][:last]
		q.spareBytes -= size
	} else {
		h = &heldPacket[T]{Packet: Packet[T]{Data: make([]byte, 0, size)}}
	}
	packet.Data = append(h.Data[:0], packet.Data...)
	q.pushed++
	*h = heldPacket[T]{Packet: packet, pipe: pipe, delay: delay, order: q.pushed}
	q.heldBytes += size
	pipe.heldBytes += size
	q.flight.push(h)
}

func (q *Queue[T]) deliver(h *heldPacket[T]) Packet[T] {
	if q.lent != nil {
		q.release(q.lent)
	}
	q.lent = h
	h.pipe.stats.Delivered++
	h.pipe.stats.Delay += h.delay
	return h.Packet
}

func (q *Queue[T]) release(h *heldPacket[T]) {
	size := cap(h.Data)
	q.heldBytes -= size
	h.pipe.heldBytes -= size
	if q.spareBytes+size <= maxSpareBytes {
		*h = heldPacket[T]{Packet: Packet[T]{Data: h.Data}}
		class := bufferClass(size)
		q.spare[class] = append(q.spare[class], h)
		q.spareBytes += size
	}
}

// A packetHeap is a binary heap with the earliest arrival first.
type packetHeap[T any] []*heldPacket[T]

func (h packetHeap[T]) due(now time.Time) bool { return len(h) > 0 && !h[0].At.After(now) }

func (h packetHeap[T]) before(i, j int) bool {
	if c := h[i].At.Compare(h[j].At); c != 0 {
		return c < 0
	}
	return h[i].order < h[j].order
}

func (h *packetHeap[T]) push(p *heldPacket[T]) {
	*h = append(*h, p)
	s := *h
	for i := len(s) - 1; i > 0 && s.before(i, (i-1)/2); i = (i - 1) / 2 {
		s[i], s[(i-1)/2] = s[(i-1)/2], s[i]
	}
}

func (h *packetHeap[T]) pop() *heldPacket[T] {
	s := *h
	first, n := s[0], len(s)-1
	s[0], s[n] = s[n], nil
	*h = s[:n]
	for i, child := 0, 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && s.before(child+1, child) {
			child++
		}
		if !s.before(child, i) {
			break
		}
		s[i], s[child] = s[child], s[i]
	}
	return first
}
