package transport

import (
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/base/inbox"
)

// A Memory is a server's endpoint for clients in the same process. Datagrams arrive in the order
// sent, at the sender's now, so both sides must use one clock. They are lost only when a receiver
// lets more than a hundred of them wait. It has no goroutine, and the same calls give the same results.
type Memory struct {
	in *inbox.Queue

	mu       sync.Mutex
	clients  map[uint64]*inbox.Queue
	lastConn uint64
}

// NewMemory returns a server's endpoint with no clients yet.
func NewMemory() *Memory {
	return &Memory{in: inbox.ForServer(), clients: map[uint64]*inbox.Queue{}}
}

// Dial returns the endpoint of a new client, which is a [Verifier] that vouches for the server.
// Close it to release its queue.
func (m *Memory) Dial() Endpoint {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastConn++
	c := &memoryClient{server: m, conn: m.lastConn, in: inbox.ForClient()}
	m.clients[c.conn] = c.in
	return c
}

// Receive implements [Endpoint].
func (m *Memory) Receive(now time.Time) (Datagram, bool) { return pop(m.in, now) }

// Send implements [Endpoint].
func (m *Memory) Send(now time.Time, batch []Datagram) {
	if m.in.Closed() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, d := range batch {
		if in := m.clients[d.Addr.Conn]; in != nil && d.Addr == (Addr{Conn: d.Addr.Conn}) && len(d.Data) <= MaxDatagram {
			in.Push(inbox.Addr{}, d.Data, now)
		}
	}
}

// Close implements [Endpoint]. Clients can still read what was sent before it.
func (m *Memory) Close() error {
	m.in.Close()
	return nil
}

type memoryClient struct {
	server *Memory
	conn   uint64
	in     *inbox.Queue
}

func (c *memoryClient) Receive(now time.Time) (Datagram, bool) { return pop(c.in, now) }

func (c *memoryClient) Send(now time.Time, batch []Datagram) {
	for _, d := range batch {
		if !c.in.Closed() && len(d.Data) <= MaxDatagram {
			c.server.in.Push(inbox.Addr{Conn: c.conn}, d.Data, now)
		}
	}
}

func (c *memoryClient) Close() error {
	c.in.Close()
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	delete(c.server.clients, c.conn)
	return nil
}

func (c *memoryClient) Verified() bool { return true }

func pop(in *inbox.Queue, now time.Time) (Datagram, bool) {
	from, data, at, ok := in.Pop(now)
	return Datagram{Addr: Addr(from), Data: data, At: at}, ok
}
