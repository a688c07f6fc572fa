package proxy

import (
	"net"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// A client has its own link, and its own socket toward the server so that the server can tell
// clients apart.
type client struct {
	addr     netip.AddrPort
	socket   *net.UDPConn
	up, down *netsim.Pipe[*client]
	seen     time.Time
}

func (p *Proxy) fromClient(now time.Time, from netip.AddrPort, data []byte) {
	c := p.clients[from]
	if c == nil {
		c = p.admit(now, from)
		if c == nil {
			p.stats.TurnedAway++
			return
		}
	}
	c.seen = now
	c.up.Send(now, c, data)
}

func (p *Proxy) admit(now time.Time, addr netip.AddrPort) *client {
	if len(p.clients) >= p.config.MaxClients {
		return nil
	}
	c := &client{addr: addr}
	if err := p.dial(c); err != nil {
		p.stats.LastError = err
		return nil
	}
	c.up = netsim.NewPipe(now, p.config.Link, p.seeds.Uint64(), &p.up, &p.stats.Up)
	c.down = netsim.NewPipe(now, p.config.Link, p.seeds.Uint64(), &p.down, &p.stats.Down)
	p.clients[addr] = c
	p.stats.Admitted++
	return c
}

// dial gives c a new socket toward the server.
func (p *Proxy) dial(c *client) error {
	socket, err := net.DialUDP("udp", nil, p.server)
	if err != nil {
		return err
	}
	_ = socket.SetReadBuffer(socketBufferBytes) // the default size works too
	c.socket = socket
	p.readers.Go(func() {
		p.read(socket, func(now time.Time, _ netip.AddrPort, data []byte) {
			c.seen = now
			c.down.Send(now, c, data)
		})
	})
	return nil
}

// Rebind changes every client's source port toward the server, as a NAT does when it forgets a
// mapping. What the server sends to the old ports is lost.
func (p *Proxy) Rebind() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	// The old sockets stay open to the end, so that no client is given another's old port.
	for _, c := range p.clients {
		old := c.socket
		if err := p.dial(c); err != nil {
			return err
		}
		defer old.Close()
	}
	return nil
}

func (p *Proxy) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A client whose datagrams are still on a slow link is not idle.
	limit := p.config.Idle + p.config.Link.RTT + p.config.Link.Jitter
	for _, c := range p.clients {
		if time.Since(c.seen) > limit {
			p.remove(c)
		}
	}
}

func (p *Proxy) remove(c *client) {
	_ = c.socket.Close()
	delete(p.clients, c.addr)
}
