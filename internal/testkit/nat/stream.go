package nat

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

type listener struct {
	internet *Internet
	addr     netip.AddrPort
	conns    chan net.Conn
}

// Listen accepts streams at a port of an [Open] machine.
func (m *Machine) Listen(port uint16) net.Listener {
	n := m.internet
	n.mu.Lock()
	defer n.mu.Unlock()
	l := &listener{n, netip.AddrPortFrom(m.public, port), make(chan net.Conn, 4096)}
	n.listeners[l.addr] = l
	return l
}

func (l *listener) Accept() (net.Conn, error) {
	conn, ok := <-l.conns
	if !ok {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *listener) Close() error {
	l.internet.mu.Lock()
	defer l.internet.mu.Unlock()
	if l.internet.listeners[l.addr] == l {
		delete(l.internet.listeners, l.addr)
		close(l.conns)
	}
	return nil
}

func (l *listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.addr) }

type stream struct {
	net.Conn
	local, remote netip.AddrPort
}

func (s stream) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(s.local) }
func (s stream) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(s.remote) }

// DialContext opens a stream, which takes a round trip. A stream is delayed, and loses nothing.
func (m *Machine) DialContext(_ context.Context, _, addr string) (net.Conn, error) {
	to, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, err
	}
	n := m.internet
	time.Sleep(2 * n.delay)
	n.mu.Lock()
	defer n.mu.Unlock()
	l := n.listeners[to]
	if l == nil {
		return nil, errors.New("connection refused")
	}
	m.lastPort++
	from := netip.AddrPortFrom(m.public, m.lastPort)
	near, nearWire := net.Pipe()
	far, farWire := net.Pipe()
	alive := func() bool { return m.Public() == from.Addr() }
	go n.pump(nearWire, farWire, alive)
	go n.pump(farWire, nearWire, alive)
	l.conns <- stream{far, to, from}
	return stream{near, from, to}, nil
}

// pump carries one direction of a stream. Once that is dead, nothing arrives, not even its end.
func (n *Internet) pump(from, to net.Conn, alive func() bool) {
	wire := make(chan packet, 1024)
	go func() {
		for p := range wire {
			time.Sleep(time.Until(p.due))
			switch {
			case !alive():
			case p.data == nil:
				_ = to.Close()
			default:
				_, _ = to.Write(p.data) // the reader has gone
			}
		}
		<-n.done
		_ = to.Close()
	}()
	defer close(wire)
	buf := make([]byte, 4096)
	for {
		size, err := from.Read(buf)
		if err != nil {
			wire <- packet{due: time.Now().Add(n.delay)}
			return
		}
		wire <- packet{data: slices.Clone(buf[:size]), due: time.Now().Add(n.delay)}
	}
}
