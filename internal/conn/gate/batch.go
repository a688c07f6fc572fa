package gate

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// A Batch gathers the datagrams that one goroutine sends through one gate. Its zero value is
// ready, and it stops allocating once it has grown to the most that is sent between flushes.
type Batch struct {
	gate   *Gate
	bytes  []byte
	queues [][]transport.Datagram // by endpoint
	size   int64
}

// reserve returns an empty slice with room for n bytes, to be filled and passed to add.
func (b *Batch) reserve(n int) []byte {
	if cap(b.bytes)-len(b.bytes) < n {
		// Queued datagrams keep the old block alive until they are sent.
		b.bytes = make([]byte, 0, 2*cap(b.bytes)+2*transport.MaxDatagram)
	}
	return b.bytes[len(b.bytes):]
}

func (b *Batch) add(g *Gate, to route, datagram []byte) {
	if b.gate == nil {
		b.gate, b.queues = g, make([][]transport.Datagram, len(g.config.Endpoints))
	} else if b.gate != g {
		panic("gate: a Batch serves one Gate")
	}
	b.bytes = b.bytes[:len(b.bytes)+len(datagram)]
	b.size += int64(len(datagram))
	b.queues[to.endpoint] = append(b.queues[to.endpoint], transport.Datagram{Addr: to.addr, Data: datagram[:len(datagram):len(datagram)]})
}

// Take moves another batch's datagrams to the end of this one. Their bytes stay the other's, so nothing
// may be added to that until this is flushed.
func (b *Batch) Take(other *Batch) {
	if other.size == 0 {
		return
	}
	if b.gate == nil {
		b.gate, b.queues = other.gate, make([][]transport.Datagram, len(other.queues))
	}
	for i, queue := range other.queues {
		b.queues[i] = append(b.queues[i], queue...)
		other.queues[i] = queue[:0]
	}
	b.size += other.size
	other.bytes, other.size = other.bytes[:0], 0
}

// Flush hands each endpoint its datagrams in one call, and empties the batch.
func (b *Batch) Flush(now time.Time) {
	if b.size == 0 {
		return
	}
	b.gate.count.bytesOut.Add(b.size)
	for i, queue := range b.queues {
		if len(queue) > 0 {
			b.gate.config.Endpoints[i].Send(now, queue)
			clear(queue)
			b.queues[i] = queue[:0]
		}
	}
	b.bytes, b.size = b.bytes[:0], 0
}
