// Package proxy relays UDP between many clients and one server, over a simulated link for each.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// The defaults of Config.
const (
	DefaultMaxClients = 1024
	DefaultIdle       = 2 * time.Minute
)

// socketBufferBytes is asked of the kernel, which may give less, to ride out bursts.
const socketBufferBytes = 4 << 20

// Config says what to relay.
type Config struct {
	// Listen is the host:port that clients send to, and To is the server's.
	Listen, To string
	Link       netsim.Link
	Seed       uint64
	// MaxClients bounds the clients at one time. Zero means DefaultMaxClients.
	MaxClients int
	// Idle is how long a client is kept without traffic either way. Zero means DefaultIdle.
	Idle time.Duration
}

// Stats counts what a proxy has done.
type Stats struct {
	netsim.Traffic
	// Clients is how many there are now, and Admitted how many there have been.
	Clients, Admitted int
	// TurnedAway counts datagrams from new clients for whom there was no room or no socket.
	TurnedAway int64
	// Errors counts failed sends and reads, as when nothing listens at the server's address.
	Errors int64
	// LastError is the latest of those failures, or of failures to open a socket.
	LastError error
}

// A Proxy is a listening relay. Its methods are safe for concurrent use.
type Proxy struct {
	config   Config
	listener *net.UDPConn
	server   *net.UDPAddr
	readers  sync.WaitGroup
	sooner   chan struct{} // tells Run that the next arrival is earlier than it thought

	mu       sync.Mutex
	seeds    rand.PCG
	clients  map[netip.AddrPort]*client
	up, down netsim.Queue[*client]
	wakeAt   time.Time
	stats    Stats
	stopped  bool
}

// Listen opens the proxy's port. Run must follow, and closes it.
func Listen(config Config) (*Proxy, error) {
	config.MaxClients = cmp.Or(config.MaxClients, DefaultMaxClients)
	config.Idle = cmp.Or(config.Idle, DefaultIdle)
	server, err := resolveServer(config.To)
	if err != nil {
		return nil, fmt.Errorf("server address %q: %w", config.To, err)
	}
	local, err := net.ResolveUDPAddr("udp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("listening address %q: %w", config.Listen, err)
	}
	if loops(local, server) {
		return nil, fmt.Errorf("the proxy would send to itself at %s: listen on another port", server)
	}
	listener, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	_ = listener.SetReadBuffer(socketBufferBytes) // the default size works too
	p := &Proxy{
		config: config, listener: listener, server: server,
		sooner: make(chan struct{}, 1), clients: map[netip.AddrPort]*client{},
	}
	p.seeds.Seed(config.Seed, 0)
	return p, nil
}

func resolveServer(address string) (*net.UDPAddr, error) {
	server, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	if server.Port == 0 {
		return nil, errors.New("want a host and port, such as 127.0.0.1:7777")
	}
	if isWildcard(server.IP) {
		server.IP = net.IPv4(127, 0, 0, 1)
	}
	return server, nil
}

func isWildcard(ip net.IP) bool { return ip == nil || ip.IsUnspecified() }

// loops reports whether a listener at local would receive what is sent to server.
func loops(local, server *net.UDPAddr) bool {
	if local.Port != server.Port {
		return false
	}
	if !isWildcard(local.IP) {
		return local.IP.Equal(server.IP)
	}
	own, _ := net.InterfaceAddrs() // without the list, loopback is still caught
	for _, addr := range own {
		if network, ok := addr.(*net.IPNet); ok && network.IP.Equal(server.IP) {
			return true
		}
	}
	return server.IP.IsLoopback()
}

// Addr returns the address that clients send to.
func (p *Proxy) Addr() net.Addr { return p.listener.LocalAddr() }

// Stats returns the counters so far.
func (p *Proxy) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Clients = len(p.clients)
	return stats
}

// Run relays until ctx ends, then closes every socket. Datagrams still held are dropped.
func (p *Proxy) Run(ctx context.Context) {
	p.readers.Go(func() { p.read(p.listener, p.fromClient) })
	defer p.stop()
	sweep := time.NewTicker(max(p.config.Idle/4, time.Millisecond))
	defer sweep.Stop()
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		p.mu.Lock()
		p.wakeAt = p.deliver()
		wait := time.Until(p.wakeAt)
		p.mu.Unlock()
		if wait <= timerSlack {
			nap(wait)
		}
		timer.Reset(wait - timerSlack)
		select {
		case <-ctx.Done():
			return
		case <-sweep.C:
			p.expire()
		case <-p.sooner:
		case <-timer.C:
		}
	}
}

// deliver sends what is due, and returns when it must next be called.
func (p *Proxy) deliver() time.Time {
	now := time.Now()
	for packet, ok := p.up.Pop(now); ok; packet, ok = p.up.Pop(now) {
		_, err := packet.Label.socket.Write(packet.Data)
		p.note(err)
	}
	for packet, ok := p.down.Pop(now); ok; packet, ok = p.down.Pop(now) {
		_, err := p.listener.WriteToUDPAddrPort(packet.Data, packet.Label.addr)
		p.note(err)
	}
	next := now.Add(time.Hour)
	for _, at := range [...]time.Time{p.up.Next(), p.down.Next()} {
		if !at.IsZero() && at.Before(next) {
			next = at
		}
	}
	return next
}

// read gives handle each datagram from socket, with the lock held, until the socket is closed.
func (p *Proxy) read(socket *net.UDPConn, handle func(now time.Time, from netip.AddrPort, data []byte)) {
	buffer := make([]byte, netsim.MaxPacket)
	for {
		n, from, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		now := time.Now()
		p.mu.Lock()
		p.note(err) // mostly the report of an earlier send to a closed port
		if err == nil && !p.stopped {
			handle(now, from, buffer[:n])
			if next := p.deliver(); next.Before(p.wakeAt) {
				p.wakeAt = next
				select {
				case p.sooner <- struct{}{}:
				default:
				}
			}
		}
		p.mu.Unlock()
	}
}

func (p *Proxy) note(err error) {
	if err != nil {
		p.stats.Errors++
		p.stats.LastError = err
	}
}

func (p *Proxy) stop() {
	p.mu.Lock()
	p.stopped = true
	_ = p.listener.Close()
	for _, c := range p.clients {
		p.remove(c)
	}
	p.mu.Unlock()
	p.readers.Wait()
}
