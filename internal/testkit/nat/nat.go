// Package nat is a simulated internet of machines behind NATs, for tests under testing/synctest. It has
// UDP sockets and streams, and opens none of the system's.
package nat

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"
)

// A Kind is how a machine is connected.
type Kind string

// The kinds. A cone gives a socket one public port, and a symmetric NAT gives it one for each peer.
const (
	Open           Kind = "open"
	FullCone       Kind = "full-cone"       // lets anyone in
	Restricted     Kind = "restricted"      // lets in the IP addresses that were sent to
	PortRestricted Kind = "port-restricted" // lets in the addresses and ports that were sent to
	Symmetric      Kind = "symmetric"
)

// Kinds lists them all.
var Kinds = []Kind{Open, FullCone, Restricted, PortRestricted, Symmetric}

// An Internet carries datagrams and streams between machines.
type Internet struct {
	delay time.Duration
	wire  chan packet
	done  chan struct{}

	mu        sync.Mutex
	chance    *rand.Rand
	loss      float64
	machines  map[netip.Addr]*Machine // by public address
	addresses int
	listeners map[netip.AddrPort]*listener
}

type packet struct {
	from, to netip.AddrPort
	data     []byte
	due      time.Time
}

// New returns an internet whose machines are each a round trip from every other.
func New(roundTrip time.Duration) *Internet {
	n := &Internet{
		delay:     roundTrip / 2,
		wire:      make(chan packet, 1<<14),
		done:      make(chan struct{}),
		chance:    rand.New(rand.NewPCG(1, 2)),
		machines:  map[netip.Addr]*Machine{},
		listeners: map[netip.AddrPort]*listener{},
	}
	go n.carry()
	return n
}

// Close stops the internet.
func (n *Internet) Close() { close(n.done) }

// SetLoss sets the share of datagrams that are lost.
func (n *Internet) SetLoss(share float64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.loss = share
}

func (n *Internet) carry() {
	for {
		select {
		case <-n.done:
			return
		case p := <-n.wire:
			time.Sleep(time.Until(p.due))
			n.arrive(p)
		}
	}
}

func (n *Internet) arrive(p packet) {
	n.mu.Lock()
	defer n.mu.Unlock()
	m := n.machines[p.to.Addr()]
	if m == nil || m.udpBlocked {
		return
	}
	if s := m.admit(p); s != nil {
		m.heard[p.from.Addr()] = true
		s.put(p)
	}
}

// A Machine has one address, and perhaps a NAT of its own.
type Machine struct {
	internet *Internet
	kind     Kind

	// The internet's lock guards the rest.
	own, public netip.Addr
	udpBlocked  bool
	lastPort    uint16
	sockets     map[uint16]*Socket
	outward     map[flow]*mapping
	inward      map[uint16]*mapping
	heard       map[netip.Addr]bool
}

type flow struct {
	port uint16
	to   netip.AddrPort // zero unless the NAT is symmetric
}

type mapping struct {
	inner, outer uint16
	sentTo       []netip.AddrPort
}

// Add connects a new machine.
func (n *Internet) Add(kind Kind) *Machine {
	m := &Machine{internet: n, kind: kind, lastPort: 20000, sockets: map[uint16]*Socket{}, heard: map[netip.Addr]bool{}}
	m.Move()
	return m
}

// Move gives the machine new addresses. Its NAT forgets everything, and its streams fall silent.
func (m *Machine) Move() {
	n := m.internet
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.machines, m.public)
	n.addresses++
	high, low := byte(n.addresses>>8), byte(n.addresses)
	m.public = netip.AddrFrom4([4]byte{198, 18, high, low})
	m.own = netip.AddrFrom4([4]byte{10, 0, high, low})
	if m.kind == Open {
		m.own = m.public
	}
	m.outward = map[flow]*mapping{}
	m.inward = map[uint16]*mapping{}
	n.machines[m.public] = m
}

// BlockUDP has the machine's firewall drop every datagram, or stop doing so.
func (m *Machine) BlockUDP(blocked bool) {
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	m.udpBlocked = blocked
}

// Public returns the address by which others know the machine.
func (m *Machine) Public() netip.Addr {
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	return m.public
}

// Heard reports whether a datagram from an address has reached any of the machine's sockets.
func (m *Machine) Heard(from netip.Addr) bool {
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	return m.heard[from]
}

// Sockets returns how many UDP sockets are open.
func (m *Machine) Sockets() int {
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	return len(m.sockets)
}

// Addresses returns the address of the machine's own interface.
func (m *Machine) Addresses() []netip.Addr {
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	return []netip.Addr{m.own}
}

// Resolve knows no names.
func (*Machine) Resolve(_ context.Context, name string) (netip.Addr, error) {
	return netip.ParseAddr(name)
}

// translate returns the public port of a datagram that is leaving.
func (m *Machine) translate(port uint16, to netip.AddrPort) uint16 {
	if m.kind == Open {
		return port
	}
	f := flow{port: port}
	if m.kind == Symmetric {
		f.to = to
	}
	known := m.outward[f]
	if known == nil {
		m.lastPort++
		known = &mapping{inner: port, outer: m.lastPort}
		m.outward[f] = known
		m.inward[known.outer] = known
	}
	if !slices.Contains(known.sentTo, to) {
		known.sentTo = append(known.sentTo, to)
	}
	return known.outer
}

// admit returns the socket that a datagram reaches, if any.
func (m *Machine) admit(p packet) *Socket {
	if m.kind == Open {
		return m.sockets[p.to.Port()]
	}
	known := m.inward[p.to.Port()]
	expected := func(to netip.AddrPort) bool {
		return m.kind == FullCone || to == p.from || m.kind == Restricted && to.Addr() == p.from.Addr()
	}
	if known == nil || !slices.ContainsFunc(known.sentTo, expected) {
		return nil
	}
	return m.sockets[known.inner]
}

// A Socket is a machine's UDP socket, on all of its addresses. It has no deadlines for reading.
type Socket struct {
	machine *Machine
	port    uint16
	queue   chan packet
}

// Bind opens a socket. Port 0 picks one.
func (m *Machine) Bind(port uint16) *Socket {
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	if port == 0 {
		m.lastPort++
		port = m.lastPort
	}
	m.sockets[port] = &Socket{m, port, make(chan packet, 512)}
	return m.sockets[port]
}

func (s *Socket) put(p packet) {
	select {
	case s.queue <- p:
	default:
	}
}

// WriteToUDPAddrPort is as [net.UDPConn]'s.
func (s *Socket) WriteToUDPAddrPort(data []byte, to netip.AddrPort) (int, error) {
	m := s.machine
	n := m.internet
	n.mu.Lock()
	defer n.mu.Unlock()
	if m.sockets[s.port] != s {
		return 0, net.ErrClosed
	}
	to = netip.AddrPortFrom(to.Addr().Unmap(), to.Port())
	from := netip.AddrPortFrom(m.public, m.translate(s.port, to))
	if !m.udpBlocked && n.chance.Float64() >= n.loss {
		select {
		case n.wire <- packet{from, to, slices.Clone(data), time.Now().Add(n.delay)}:
		default:
		}
	}
	return len(data), nil
}

// ReadFromUDPAddrPort is as [net.UDPConn]'s.
func (s *Socket) ReadFromUDPAddrPort(buf []byte) (int, netip.AddrPort, error) {
	p, ok := <-s.queue
	if !ok {
		return 0, netip.AddrPort{}, net.ErrClosed
	}
	return copy(buf, p.data), p.from, nil
}

// ReadFrom implements [net.PacketConn].
func (s *Socket) ReadFrom(buf []byte) (int, net.Addr, error) {
	n, from, err := s.ReadFromUDPAddrPort(buf)
	return n, net.UDPAddrFromAddrPort(from), err
}

// WriteTo implements [net.PacketConn].
func (s *Socket) WriteTo(data []byte, to net.Addr) (int, error) {
	return s.WriteToUDPAddrPort(data, to.(*net.UDPAddr).AddrPort())
}

// Close implements [net.PacketConn].
func (s *Socket) Close() error {
	m := s.machine
	m.internet.mu.Lock()
	defer m.internet.mu.Unlock()
	if m.sockets[s.port] == s {
		delete(m.sockets, s.port)
		close(s.queue)
	}
	return nil
}

// Waiting returns how many datagrams have come and not been read.
func (s *Socket) Waiting() int { return len(s.queue) }

// LocalAddr implements [net.PacketConn].
func (s *Socket) LocalAddr() net.Addr { return &net.UDPAddr{IP: net.IPv4zero, Port: int(s.port)} }

// SetDeadline fails.
func (*Socket) SetDeadline(time.Time) error { return os.ErrNoDeadline }

// SetReadDeadline fails.
func (*Socket) SetReadDeadline(time.Time) error { return os.ErrNoDeadline }

// SetWriteDeadline does nothing, as no write waits.
func (*Socket) SetWriteDeadline(time.Time) error { return nil }
