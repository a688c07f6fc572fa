package netsim

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// How many unread datagrams an endpoint keeps.
const (
	clientBufferPackets = 1024
	serverBufferPackets = 16384
)

// A socket is the receiving side of a simulated endpoint: what is on its way, labelled with the
// sender, and a buffer of what has arrived. Like the kernel's, a full buffer drops newcomers.
type socket struct {
	queue  Queue[transport.Addr]
	buffer packetHeap[transport.Addr]
	limit  int
}

// settle moves what had arrived by now into the buffer.
func (s *socket) settle(now time.Time) {
	for s.queue.flight.due(now) {
		if h := s.queue.flight.pop(); len(s.buffer) < s.limit {
			s.buffer.push(h)
		} else {
			h.pipe.stats.Overflowed++
			s.queue.release(h)
		}
	}
}

func (s *socket) receive(now time.Time) (transport.Datagram, bool) {
	s.settle(now)
	if !s.buffer.due(now) {
		return transport.Datagram{}, false
	}
	p := s.queue.deliver(s.buffer.pop())
	return transport.Datagram{Addr: p.Label, Data: p.Data, At: p.At}, true
}

// lose empties the socket's buffer or its packets in flight.
func (s *socket) lose(packets *packetHeap[transport.Addr]) {
	for len(*packets) > 0 {
		h := packets.pop()
		h.pipe.stats.Lost++
		s.queue.release(h)
	}
}
