package netsim

import (
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"

	"github.com/hindcast/hindcast/transport"
)

// maxCopies bounds what an interceptor can make of one datagram.
const maxCopies = 1024

var serverAddr = transport.Addr{IP: netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, 1}), 7777)}

// A Network is one server and its clients, each on a link of its own. It is safe for concurrent
// use. Taps and interceptors run on the sender's goroutine and may call the network.
type Network struct {
	mu       sync.Mutex
	seeds    rand.PCG
	latest   time.Time // the latest time that any call has given
	server   *serverEndpoint
	socket   socket // the server's, labelled with clients' addresses
	injector *Pipe[transport.Addr]
	conns    map[transport.Addr]*Conn
	hosts    uint32 // IP addresses handed out
	tap      func(up bool, d transport.Datagram)
}

// NewNetwork returns a network whose every chance follows from seed.
func NewNetwork(seed uint64) *Network {
	n := &Network{conns: map[transport.Addr]*Conn{}, socket: socket{limit: serverBufferPackets}}
	n.seeds.Seed(seed, 0)
	n.server = &serverEndpoint{network: n}
	n.injector = NewPipe(time.Time{}, Link{}, 0, &n.socket.queue, nil)
	return n
}

// Server returns the server's endpoint.
func (n *Network) Server() transport.Endpoint {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.server
}

// Restart closes the server's endpoint and returns a fresh one at the same address. What the old
// one left unread is lost, and what is still on its way reaches the new one.
func (n *Network) Restart() transport.Endpoint {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.server.closed = true
	n.socket.settle(n.latest)
	n.socket.lose(&n.socket.buffer)
	n.server = &serverEndpoint{network: n}
	return n.server
}

// Dial adds a client with an IP address of its own. If link has a trace, it starts at now.
func (n *Network) Dial(now time.Time, link Link) *Conn {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.advance(now)
	c := &Conn{network: n, addr: n.newHost(), socket: socket{limit: clientBufferPackets}}
	c.up = NewPipe(now, link, n.seeds.Uint64(), &n.socket.queue, &c.stats.Up)
	c.down = NewPipe(now, link, n.seeds.Uint64(), &c.socket.queue, &c.stats.Down)
	n.conns[c.addr] = c
	return c
}

// Inject makes data reach the server at now as if from had sent it. It passes no link, tap or
// interceptor. Replies go to the client that has that address, if any, and to the tap.
func (n *Network) Inject(now time.Time, from transport.Addr, data []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.advance(now)
	if len(data) <= transport.MaxDatagram {
		n.injector.Send(now, from, data)
		n.socket.settle(now)
	}
}

// Tap shows see every datagram that either end sends, before anything can lose it. Addr is the
// client's in both directions and At is the time of sending. see must neither keep nor change
// the bytes. Nil removes the tap.
func (n *Network) Tap(see func(up bool, d transport.Datagram)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tap = see
}

func (n *Network) advance(now time.Time) {
	if now.After(n.latest) {
		n.latest = now
	}
}

func (n *Network) newHost() transport.Addr {
	n.hosts++
	ip := netip.AddrFrom4([4]byte{10, byte(n.hosts >> 8), byte(n.hosts), byte(n.hosts>>16) + 1})
	return transport.Addr{IP: netip.AddrPortFrom(ip, 49152)}
}

// send moves one datagram from or to the client at addr. It is called with the lock held, and
// lets go of it while the tap and the interceptor run.
func (n *Network) send(now time.Time, up bool, addr transport.Addr, data []byte) {
	n.advance(now)
	c := n.conns[addr]
	copies := 1
	if n.tap != nil || (c != nil && c.intercept != nil) {
		copies = n.runHooks(c, up, transport.Datagram{Addr: addr, Data: data, At: now})
	}
	if c == nil {
		return
	}
	pipe := c.down
	to, from := &c.socket, serverAddr
	if up {
		pipe = c.up
		to, from = &n.socket, addr
	}
	pipe.stats.countSent(len(data))
	if copies <= 0 || len(data) > transport.MaxDatagram || (!up && c.addr != addr) {
		pipe.stats.Lost++
		return
	}
	to.settle(now)
	for range min(copies, maxCopies) {
		pipe.carry(now, from, data)
	}
}

func (n *Network) runHooks(c *Conn, up bool, d transport.Datagram) (copies int) {
	var intercept func(bool, []byte) int
	if c != nil {
		intercept = c.intercept
	}
	tap := n.tap
	n.mu.Unlock()
	defer n.mu.Lock()
	if tap != nil {
		tap(up, d)
	}
	if intercept == nil {
		return 1
	}
	return intercept(up, d.Data)
}

// receive reads from an endpoint's socket unless the endpoint is closed.
func (n *Network) receive(now time.Time, s *socket, closed *bool) (transport.Datagram, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.advance(now)
	if *closed {
		return transport.Datagram{}, false
	}
	return s.receive(now)
}

type serverEndpoint struct {
	network *Network
	closed  bool
}

func (s *serverEndpoint) Receive(now time.Time) (transport.Datagram, bool) {
	return s.network.receive(now, &s.network.socket, &s.closed)
}

func (s *serverEndpoint) Send(now time.Time, batch []transport.Datagram) {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	for i := 0; i < len(batch) && !s.closed; i++ {
		s.network.send(now, false, batch[i].Addr, batch[i].Data)
	}
}

func (s *serverEndpoint) Close() error {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.closed = true
	return nil
}
