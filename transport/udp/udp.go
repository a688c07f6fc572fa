// Package udp carries a match over UDP, for native clients and their servers.
//
// On Linux it reads and writes in batches, takes arrival times from the kernel, and on a wildcard
// bind replies from the address that each peer wrote to. Elsewhere it makes one system call a
// datagram and the system picks the source address, so bind a multi-homed server to one address.
package udp

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/transport"
)

// Kernel buffer sizes to ask for. The system may grant less (net.core.rmem_max on Linux).
const (
	serverBufferBytes = 4 << 20
	clientBufferBytes = 256 << 10
)

// A socket moves datagrams between the kernel and its endpoint's queue.
type socket interface {
	// collect queues what had reached the kernel by now, unless a goroutine does so at once.
	collect(now time.Time)
	send(batch []transport.Datagram)
	close() error
}

// An Endpoint is a UDP socket that implements [transport.Endpoint].
type Endpoint struct {
	socket socket
	in     *inbox.Queue
	local  netip.AddrPort
	server netip.AddrPort // zero on a server
	// The sizes of the kernel's buffer for what arrives. The second is 0 if it is not known.
	askedBytes, grantedBytes int
}

// Listen returns a server's endpoint at a host:port. Port 0 picks a free one, an empty host means
// every interface over IPv4 and IPv6, and an empty address means a free port on loopback.
func Listen(addr string) (*Endpoint, error) { return listen(addr, newSocket) }

// Dial returns a client's endpoint for the server at a host:port. It resolves the name once, to an address
// that this machine has a route to, and sends nothing. The socket is tied to no route, so it outlives a change of local address and a
// restart of the server. It ignores datagrams from anyone else.
func Dial(addr string) (*Endpoint, error) { return dial(addr, newSocket) }

type socketMaker func(*net.UDPConn, *Endpoint) (socket, error)

func listen(addr string, maker socketMaker) (*Endpoint, error) {
	local, err := net.ResolveUDPAddr("udp", cmp.Or(addr, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("udp: listen on %q: %w", addr, err)
	}
	e := &Endpoint{in: inbox.ForServer()}
	return e.open("udp", local, serverBufferBytes, maker)
}

func dial(addr string, maker socketMaker) (*Endpoint, error) {
	remote, err := resolve(addr, net.ResolveUDPAddr, hasRoute)
	if err != nil {
		return nil, fmt.Errorf("udp: dial %q: %w", addr, err)
	}
	if remote.Port == 0 {
		return nil, fmt.Errorf("udp: dial %q: no port", addr)
	}
	ip := remote.AddrPort().Addr().Unmap()
	if !ip.IsValid() || ip.IsUnspecified() {
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	network, local := "udp4", &net.UDPAddr{}
	if ip.Is6() {
		network = "udp6"
	}
	switch {
	case ip.IsLoopback() && ip.Is6():
		local.IP = net.IPv6loopback
	case ip.IsLoopback():
		local.IP = net.IPv4(127, 0, 0, 1)
	}
	e := &Endpoint{in: inbox.ForClient(), server: netip.AddrPortFrom(ip, uint16(remote.Port))}
	return e.open(network, local, clientBufferBytes, maker)
}

// resolve prefers IPv4, but not on a network that has only IPv6.
func resolve(addr string, lookUp func(network, addr string) (*net.UDPAddr, error), routed func(*net.UDPAddr) bool) (*net.UDPAddr, error) {
	first, err := lookUp("udp", addr)
	if _, notLiteral := netip.ParseAddrPort(addr); err != nil || notLiteral == nil || first.IP.To4() == nil || routed(first) {
		return first, err
	}
	if other, err := lookUp("udp6", addr); err == nil && routed(other) {
		return other, nil
	}
	return first, nil // the network may yet come up
}

// hasRoute connects a socket, which sends nothing.
func hasRoute(to *net.UDPAddr) bool {
	conn, err := net.DialUDP("udp", nil, to)
	return err == nil && conn.Close() == nil
}

// CheckBuffer returns an error that says what to change if the system granted less room for arriving datagrams than
// was asked for. The endpoint works all the same, but loses more of a burst. Only Linux tells.
func (e *Endpoint) CheckBuffer() error {
	if e.grantedBytes == 0 || e.grantedBytes >= e.askedBytes {
		return nil
	}
	return fmt.Errorf("udp: the receive buffer is %d KiB, and %d were asked for; run sysctl -w net.core.rmem_max=%d",
		e.grantedBytes>>10, e.askedBytes>>10, e.askedBytes)
}

func (e *Endpoint) open(network string, local *net.UDPAddr, bufferBytes int, maker socketMaker) (*Endpoint, error) {
	conn, err := net.ListenUDP(network, local)
	if err != nil {
		return nil, err
	}
	// Some systems refuse a size that they cannot grant instead of granting less.
	for n := bufferBytes; n >= clientBufferBytes; n /= 2 {
		if conn.SetReadBuffer(n) == nil && conn.SetWriteBuffer(n) == nil {
			break
		}
	}
	e.askedBytes, e.grantedBytes = bufferBytes, readBufferBytes(conn)
	e.local = unmap(conn.LocalAddr().(*net.UDPAddr).AddrPort())
	e.socket, err = maker(conn, e)
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("udp: set up the socket at %v: %w", e.local, err)
	}
	return e, nil
}

// Addr returns the address that the socket is bound to.
func (e *Endpoint) Addr() netip.AddrPort { return e.local }

// Receive implements [transport.Endpoint]. now must come from the real clock.
func (e *Endpoint) Receive(now time.Time) (transport.Datagram, bool) {
	from, data, at, ok := e.in.Pop(now)
	if !ok {
		e.socket.collect(now)
		from, data, at, ok = e.in.Pop(now)
	}
	return transport.Datagram{Addr: transport.Addr(from), Data: data, At: at}, ok
}

// Send implements [transport.Endpoint].
func (e *Endpoint) Send(_ time.Time, batch []transport.Datagram) { e.socket.send(batch) }

// Close implements [transport.Endpoint]. The port is free when it returns.
func (e *Endpoint) Close() error {
	if !e.in.Close() {
		return nil
	}
	return e.socket.close()
}

func (e *Endpoint) isClient() bool { return e.server.IsValid() }

// deliver queues a datagram unless it is too long or, on a client, not the server's.
func (e *Endpoint) deliver(from netip.AddrPort, data []byte, at time.Time) {
	stranger := e.isClient() && (from.Port() != e.server.Port() || from.Addr().WithZone("") != e.server.Addr().WithZone(""))
	if !stranger && len(data) <= transport.MaxDatagram {
		e.in.Push(inbox.Addr{IP: from}, data, at)
	}
}

// destination returns where d goes, or false if it is to be dropped.
func (e *Endpoint) destination(d *transport.Datagram) (netip.AddrPort, bool) {
	to := d.Addr.IP
	if e.isClient() {
		to = e.server
	}
	return unmap(to), to.IsValid() && len(d.Data) <= transport.MaxDatagram
}

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }
