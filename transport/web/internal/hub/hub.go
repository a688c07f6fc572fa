// Package hub is what the web carriers share: the connections, their limits and their queues.
package hub

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/transport"
)

// closeGrace is how long Close lets the last datagrams, which tell clients why, go out.
const closeGrace = 250 * time.Millisecond

// Of returns the hub of a web.Endpoint. Package web sets it, so that it need export no hook.
var Of func(transport.Endpoint) *Hub

// Config has the fields of web.Config, to which it converts, with the defaults filled in.
type Config struct {
	Origins            []string
	TrustedProxies     []netip.Prefix
	MaxConns           int
	MaxConnsPerIP      int
	MaxDatagramsPerSec int
	IdleTimeout        time.Duration
}

// A Conn is one client's connection over some carrier.
type Conn interface {
	// Read waits for a datagram, whose bytes last until the next call.
	Read() ([]byte, error)
	// Room returns how many bytes the carrier would send at once. Any goroutine may call it.
	Room(now time.Time) int
	// Ready waits until a datagram written now would not queue behind others.
	Ready() error
	Write(data []byte) error
	// Finish lets what has been written leave before the connection is aborted.
	Finish()
	// Abort closes the connection at once and unblocks the other methods.
	Abort()
}

// An Offer tells a page how to reach WebTransport. It is the endpoint's JSON answer.
type Offer struct {
	Port   int        `json:"port,omitempty"`
	Host   string     `json:"host,omitempty"`
	Hashes [][32]byte `json:"hashes,omitempty"`
}

// A Carrier is a listener of its own that is attached to a hub.
type Carrier interface {
	// Offer answers a page that reached the endpoint by this host name.
	Offer(hostname string) Offer
	Close() error
}

type peer struct {
	conn Conn
	out  outbox
}

// A Hub implements transport.Endpoint over the connections that it serves.
type Hub struct {
	Config Config

	in      *inbox.Queue
	closing chan struct{}
	serving sync.WaitGroup

	mu       sync.Mutex
	peers    map[transport.Addr]*peer
	lastConn uint64
	conns    int
	byHost   map[netip.Addr]int
	carrier  Carrier
}

// New returns a hub with no connections.
func New(c Config) *Hub {
	return &Hub{
		Config:  c,
		in:      inbox.ForServer(),
		closing: make(chan struct{}),
		peers:   map[transport.Addr]*peer{},
		byHost:  map[netip.Addr]int{},
	}
}

// Attach makes c the hub's to offer and to close. It fails if the hub is closed or has one.
func (h *Hub) Attach(c Carrier) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.carrier != nil || h.in.Closed() {
		return false
	}
	h.carrier = c
	return true
}

// Carrier returns what was attached, or nil.
func (h *Hub) Carrier() Carrier {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.carrier
}

// Reserve counts a connection from ip against the limits until release is called.
func (h *Hub) Reserve(ip netip.Addr) (release func(), ok bool) {
	host := inbox.Host(ip)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.in.Closed() || h.conns >= h.Config.MaxConns || h.byHost[host] >= h.Config.MaxConnsPerIP {
		return nil, false
	}
	h.conns++
	h.byHost[host]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.conns--
		h.byHost[host]--
		if h.byHost[host] == 0 {
			delete(h.byHost, host)
		}
	}, true
}

// Serve moves c's datagrams until it fails, idles or the hub closes, and then aborts it.
func (h *Hub) Serve(c Conn, remote netip.AddrPort) {
	defer c.Abort()
	addr, out := h.join(c, remote)
	if out == nil {
		return
	}
	defer h.leave(addr)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		h.write(ctx, c, out)
		c.Abort()
	}()
	idle := time.AfterFunc(h.Config.IdleTimeout, c.Abort)
	defer idle.Stop()
	limiter := rate.NewLimiter(rate.Limit(h.Config.MaxDatagramsPerSec), h.Config.MaxDatagramsPerSec)
	for {
		data, err := c.Read()
		if err != nil {
			return
		}
		if now := time.Now(); limiter.AllowN(now, 1) && len(data) <= transport.MaxDatagram {
			h.in.Push(inbox.Addr(addr), data, now)
			idle.Reset(h.Config.IdleTimeout)
		}
	}
}

func (h *Hub) join(c Conn, remote netip.AddrPort) (transport.Addr, *outbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.in.Closed() {
		return transport.Addr{}, nil
	}
	h.lastConn++
	addr := transport.Addr{IP: netip.AddrPortFrom(remote.Addr().Unmap(), remote.Port()), Conn: h.lastConn}
	h.peers[addr] = &peer{conn: c, out: outbox{wake: make(chan struct{}, 1)}}
	h.serving.Add(1)
	return addr, &h.peers[addr].out
}

func (h *Hub) leave(addr transport.Addr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.peers, addr)
	h.serving.Done()
}

// write picks each datagram only once the carrier has room for it, so that it is a fresh one.
func (h *Hub) write(ctx context.Context, c Conn, out *outbox) {
	go func() {
		select {
		case <-ctx.Done():
		case <-h.closing:
			time.AfterFunc(closeGrace, c.Abort)
		}
	}()
	buf := make([]byte, 0, transport.MaxDatagram)
	for closing := false; !closing; {
		select {
		case <-ctx.Done():
			return
		case <-h.closing:
			closing = true
		case <-out.wake:
		}
		for out.waiting() {
			if c.Ready() != nil || c.Write(out.take(buf)) != nil {
				return
			}
		}
	}
	c.Finish()
}

// Receive implements transport.Endpoint.
func (h *Hub) Receive(now time.Time) (transport.Datagram, bool) {
	from, data, at, ok := h.in.Pop(now)
	return transport.Datagram{Addr: transport.Addr(from), Data: data, At: at}, ok
}

// Send implements transport.Endpoint.
func (h *Hub) Send(now time.Time, batch []transport.Datagram) {
	if h.in.Closed() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, d := range batch {
		if p := h.peers[d.Addr]; p != nil && len(d.Data) <= transport.MaxDatagram {
			p.out.put(now, d.Data)
		}
	}
}

// Close implements transport.Endpoint.
func (h *Hub) Close() error {
	if !h.in.Close() {
		return nil
	}
	carrier := h.Carrier() // once the lock has been held, nothing more joins or attaches
	close(h.closing)
	h.serving.Wait()
	if carrier == nil {
		return nil
	}
	return carrier.Close()
}
