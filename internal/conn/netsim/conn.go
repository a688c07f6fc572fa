package netsim

import (
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/transport"
)

// Traffic counts both directions. Up is toward the server.
type Traffic struct{ Up, Down Stats }

// A Conn is a client's endpoint on a Network, with controls for tests.
type Conn struct {
	network   *Network
	addr      transport.Addr
	socket    socket
	up, down  *Pipe[transport.Addr]
	stats     Traffic
	intercept func(up bool, data []byte) (copies int)
	closed    bool
}

// Receive returns the earliest datagram that had arrived by now.
func (c *Conn) Receive(now time.Time) (transport.Datagram, bool) {
	return c.network.receive(now, &c.socket, &c.closed)
}

// Send sends the datagrams to the server.
func (c *Conn) Send(now time.Time, batch []transport.Datagram) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	for i := 0; i < len(batch) && !c.closed; i++ {
		c.network.send(now, true, c.addr, batch[i].Data)
	}
}

// Close takes the client off the network. What it has sent still arrives.
func (c *Conn) Close() error {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.closed = true
	c.leaveAddr()
	return nil
}

// Addr returns the address that the server sees.
func (c *Conn) Addr() transport.Addr {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	return c.addr
}

// SetLink changes the link for datagrams sent from now on. A different trace starts at the latest
// time that the network has been given.
func (c *Conn) SetLink(link Link) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.up.SetLink(c.network.latest, link)
	c.down.SetLink(c.network.latest, link)
}

// Intercept has decide say how many copies of each datagram enter the link: 0 drops it and 1 lets
// it be. decide must neither keep nor change the bytes. Nil removes the interceptor.
func (c *Conn) Intercept(decide func(up bool, data []byte) (copies int)) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.intercept = decide
}

// Rebind gives the client a new source port or a new IP address. Datagrams to the old address are
// lost, including those on their way and those unread.
func (c *Conn) Rebind(newIP bool) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	if c.closed {
		return
	}
	c.leaveAddr()
	if newIP {
		c.addr = c.network.newHost()
	} else {
		c.addr.IP = netip.AddrPortFrom(c.addr.IP.Addr(), max(c.addr.IP.Port()+1, 1024))
	}
	c.network.conns[c.addr] = c
}

// Stats returns the client's traffic so far, over all the addresses it has had. What the server
// sends to an address that the client has left is not counted.
func (c *Conn) Stats() Traffic {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	return c.stats
}

func (c *Conn) leaveAddr() {
	delete(c.network.conns, c.addr)
	c.socket.lose(&c.socket.buffer)
	c.socket.lose(&c.socket.queue.flight)
}
