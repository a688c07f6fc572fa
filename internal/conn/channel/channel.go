// Package channel delivers messages once and in order over a link. A channel is a stream of bytes,
// sent in segments that fill whatever room a packet has. It can outlive its link: both ends then go
// back to the start of a message, and carry on over the next.
package channel

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// Limits of a channel.
const (
	MaxMessageBytes = 1<<16 + 1<<12
	// MaxHeadBytes bounds the part of a message that is not shared with other channels.
	MaxHeadBytes = 16
	// ItemBytes is what a waiting message counts for, besides its length.
	ItemBytes = 48

	// window is how far past its oldest waiting message a sender goes, and so what a receiver may hold.
	window = 1 << 18
	// An offset is sent as its low bits, and fewer of them while little is waiting.
	offsetBits, shortBits = 20, 11
	shortSpan             = 1 << (shortBits - 1)
	// segmentBits is the most that a segment takes before its bytes.
	segmentBits = 1 + offsetBits + 19
	// spareBytes is the longest segment that is worth sending more than once before it is known lost.
	spareBytes = 128
)

// A Body is bytes that any number of queues hold at once. The last to let go returns it to its pool.
type Body struct {
	Bytes []byte
	// Bits is how much of Bytes is in use.
	Bits int

	holders atomic.Int32 // workers let go of one body at once
	pool    *Pool
}

// A Pool keeps the memory of small bodies. The zero value is ready.
type Pool struct {
	mutex sync.Mutex
	free  []*Body
}

// maxPooledBytes is the most memory that an idle body keeps.
const maxPooledBytes = 1024

// New returns a body with what a writer holds, and the caller as its one holder.
func (p *Pool) New(from *bits.Writer) *Body {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.free) == 0 {
		p.free = append(p.free, new(Body))
	}
	b := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	b.Bytes, b.Bits = from.AppendTo(b.Bytes[:0]), from.Len()
	b.pool = p
	b.holders.Store(1)
	return b
}

// Hold adds a holder.
func (b *Body) Hold() *Body {
	b.holders.Add(1)
	return b
}

// Release takes one away.
func (b *Body) Release() {
	if b.holders.Add(-1) == 0 && b.pool != nil && cap(b.Bytes) <= maxPooledBytes {
		b.pool.mutex.Lock()
		defer b.pool.mutex.Unlock()
		b.pool.free = append(b.pool.free, b)
	}
}

// A span is the bytes of a stream from one offset up to another.
type span struct{ from, to int64 }

// spans are in order, and no two touch.
type spans []span

func (s *spans) add(n span) {
	if n.from >= n.to {
		return
	}
	first, _ := slices.BinarySearchFunc(*s, n.from, func(o span, at int64) int { return cmp.Compare(o.to, at) })
	end := first
	for ; end < len(*s) && (*s)[end].from <= n.to; end++ {
		n = span{min(n.from, (*s)[end].from), max(n.to, (*s)[end].to)}
	}
	if first == end {
		*s = slices.Insert(*s, first, n)
		return
	}
	(*s)[first] = n
	*s = slices.Delete(*s, first+1, end)
}

func (s *spans) remove(n span) {
	first, _ := slices.BinarySearchFunc(*s, n.from+1, func(o span, at int64) int { return cmp.Compare(o.to, at) })
	end := first
	for end < len(*s) && (*s)[end].from < n.to {
		end++
	}
	if end == first {
		return
	}
	below, above := span{(*s)[first].from, n.from}, span{n.to, (*s)[end-1].to}
	*s = slices.Delete(*s, first, end)
	s.add(below)
	s.add(above)
}

// reach is how far the spans go without a break from an offset.
func (s spans) reach(from int64) int64 {
	if len(s) > 0 && s[0].from <= from {
		return max(from, s[0].to)
	}
	return from
}
