package admit

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/cache"
)

const (
	// InboxSize is how many packets an Inbox holds.
	InboxSize = 128
	// maxSpare is how many idle buffers an Inbox keeps, so that a burst's memory is given back.
	maxSpare = 32
)

// A Packet is a decrypted match packet.
type Packet struct {
	// Seq counts the sender's match packets on this connection, from 1 and without gaps.
	Seq  int64
	Data []byte
	// At is when it arrived.
	At time.Time
}

// An Inbox queues packets and drops the oldest when it is full. Its zero value is ready.
type Inbox struct {
	ring    []Packet
	head, n int
	spare   [][]byte
	lent    []byte // the buffer of the packet last popped
	latest  []byte // and of the one last pushed, which the next will probably reuse
}

// Push queues a copy of p, and reports whether it dropped a packet to make room.
func (in *Inbox) Push(p Packet) (dropped bool) {
	if in.ring == nil {
		in.ring = make([]Packet, InboxSize)
	}
	var buf []byte
	dropped = in.n == InboxSize
	if dropped {
		buf = in.take().Data
	} else if last := len(in.spare) - 1; last >= 0 {
		buf, in.spare = in.spare[last], in.spare[:last]
	} else {
		buf = make([]byte, 0, MaxPayload)
	}
	p.Data = append(buf[:0], p.Data...)
	in.latest = p.Data
	in.ring[(in.head+in.n)%InboxSize] = p
	in.n++
	return dropped
}

// Pop returns the oldest packet, whose bytes are valid until the next Pop.
func (in *Inbox) Pop() (Packet, bool) {
	if in.lent != nil && len(in.spare) < maxSpare {
		in.spare = append(in.spare, in.lent)
	}
	in.lent = nil
	if in.n == 0 {
		return Packet{}, false
	}
	p := in.take()
	in.lent = p.Data
	return p, true
}

// Warm fetches what the next Push or Pop reads.
func (in *Inbox) Warm() {
	cache.WarmAll(in.spare)
	if in.ring != nil {
		cache.Warm(&in.ring[in.head])
	}
	cache.WarmAll(in.latest)
}

// Len returns how many packets are queued.
func (in *Inbox) Len() int { return in.n }

func (in *Inbox) take() Packet {
	p := in.ring[in.head]
	in.ring[in.head] = Packet{}
	in.head = (in.head + 1) % InboxSize
	in.n--
	if in.n == 0 {
		in.head = 0 // so that an inbox which is seldom full stays in a line or two of the cache
	}
	return p
}

// Arrival returns when a datagram stamped at arrived, or now if the stamp is missing or ahead.
func Arrival(at, now time.Time) time.Time {
	if at.IsZero() || at.After(now) {
		return now
	}
	return at
}

// Sooner returns the earlier of two deadlines, where the zero time means none.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
