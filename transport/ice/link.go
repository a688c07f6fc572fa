package ice

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	pion "github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/transport"
)

const (
	// sendLimit bounds the wait of a write to a socket whose buffer is full.
	sendLimit = 20 * time.Millisecond
	// maxPacket holds the largest datagram inside SCTP, DTLS and TURN.
	maxPacket = 1500
	maxRoutes = 2 * meet.MaxCandidates
	// maxEarly bounds the datagrams kept from before the endpoint takes a link, so that a handshake's
	// first need not be sent again.
	maxEarly = 4
)

var quiet = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

// A route is an address of the other side, and whether it is reached through the relay.
type route struct {
	addr    netip.AddrPort
	relayed bool
}

// A link is what one introduction leads to: a socket, an ICE agent and perhaps a relayed address.
//
// The link owns the socket, and the agent is shown only STUN. So a match's datagrams pass between the
// socket and the endpoint with no queue or garbage on the way, and a failure of STUN or TURN is seen
// here, where it can be named.
type link struct {
	linkConfig
	server netip.AddrPort // of STUN and TURN
	socket socket
	turn   *turn.Client
	agent  *pion.Agent
	// The agent's lanes. Those that it does not use are never read.
	direct4, direct6, relayLane *lane

	// up is closed once there is a route.
	up      chan struct{}
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	route    route
	checked  []route // those from which a check with the right credentials has come
	heardAt  time.Time
	deliver  func(data []byte)
	early    [][]byte
	relay    relayState
	evidence meet.Evidence
	remotes  int // candidates taken
}

type linkConfig struct {
	service service
	in      meet.Introduction
	isGuest bool
	// fingerprint is a host's, for its credentials.
	fingerprint string
	// tell sends a message to the other side.
	tell func(meet.Message)
}

// openLink starts to gather candidates, and to tell the other side of them. The context bounds only
// this call.
func openLink(ctx context.Context, c linkConfig) (*link, error) {
	server, err := c.service.findUDP(ctx, &c.in)
	if err != nil {
		return nil, err
	}
	l := &link{linkConfig: c, server: server, up: make(chan struct{}), heardAt: time.Now()}
	l.evidence = meet.Evidence{Introduced: true, RelayFull: c.in.Username == ""}
	var local netip.Addr
	if server.Addr().IsLoopback() {
		local = server.Addr() // nobody else can be introduced, so nobody else is listened to
	}
	l.socket, err = c.service.network.ListenUDP(local)
	if err != nil {
		return nil, err
	}
	if err := l.makeParts(); err != nil {
		return nil, errors.Join(err, l.socket.Close())
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.workers.Go(l.readSocket)
	l.workers.Go(l.gather)
	return l, nil
}

// close frees everything. Call it once.
func (l *link) close() {
	l.cancel()
	_ = l.agent.Close() // it fails only if it is closed
	l.releaseRelay()
	l.turn.Close()
	_ = l.socket.Close()
	l.workers.Wait()
}

// readSocket carries on after any error until the socket is closed: Windows reports long datagrams and
// ICMP answers as errors.
func (l *link) readSocket() {
	buf := make([]byte, maxPacket)
	server := net.UDPAddrFromAddrPort(l.server)
	for l.ctx.Err() == nil {
		n, from, err := l.socket.ReadFromUDPAddrPort(buf)
		from = unmap(from)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(time.Millisecond)
		case from == l.server:
			l.noteUDPWorks()
			_, _ = l.turn.HandleInbound(buf[:n], server) // what it cannot read is a lost datagram
		case l.in.RelayOnly:
		case from.Addr().Is4():
			l.receive(buf[:n], route{addr: from}, l.direct4)
		default:
			l.receive(buf[:n], route{addr: from}, l.direct6)
		}
	}
}

func (l *link) noteUDPWorks() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.evidence.UDPWorks = true
}

// receive passes STUN to the agent, and the rest on if it came by a route that ICE has checked. A host
// answers by the route that its guest last used, since a browser changes its choice without saying so.
func (l *link) receive(data []byte, by route, agent *lane) {
	isSTUN := stun.IsMessage(data) && data[0] < 2
	l.mu.Lock()
	known := by == l.route || slices.Contains(l.checked, by)
	if known {
		l.heardAt = time.Now()
	}
	if known && !isSTUN && !l.isGuest {
		l.setRoute(by)
	}
	deliver := l.deliver
	if known && !isSTUN && deliver == nil && len(l.early) < maxEarly {
		l.early = append(l.early, slices.Clone(data))
	}
	l.mu.Unlock()
	if isSTUN {
		agent.put(data, by.addr)
	} else if known && deliver != nil {
		deliver(data)
	}
}

// setRoute is called with the lock held.
func (l *link) setRoute(r route) {
	if !l.route.addr.IsValid() {
		close(l.up)
	}
	l.route = r
}

// deliverTo names what is handed each datagram from now on. It must not block or keep the bytes.
func (l *link) deliverTo(deliver func(data []byte)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deliver = deliver
	for _, data := range l.early {
		deliver(data)
	}
	l.early = nil
}

// send drops a datagram if there is no route yet.
func (l *link) send(data []byte) {
	switch r := l.currentRoute(); {
	case r.relayed:
		l.writeRelayed(data, r.addr)
	case r.addr.IsValid():
		l.writeSocket(data, r.addr)
	}
}

func (l *link) writeSocket(data []byte, to netip.AddrPort) {
	if l.socket.SetWriteDeadline(time.Now().Add(sendLimit)) == nil {
		_, _ = l.socket.WriteToUDPAddrPort(data, to) // a failure is a lost datagram
	}
}

func (l *link) currentRoute() route {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.route
}

func (l *link) path() transport.Path {
	if l.currentRoute().relayed {
		return transport.Relayed
	}
	return transport.Direct
}

// lastHeard returns when anything last came from the other side, or else when the link was opened.
func (l *link) lastHeard() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.heardAt
}

// findings returns what has been seen of the steps so far.
func (l *link) findings() meet.Evidence {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.evidence
}
