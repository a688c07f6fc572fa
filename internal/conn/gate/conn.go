package gate

import (
	"fmt"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/base/cache"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// A Conn is one client's connection. One goroutine at a time calls Receive, NextSeq and Send;
// the other methods are safe from any.
type Conn struct {
	gate    *Gate
	id      uint32
	opening opening

	// Guarded by the gate's lock.
	token     *resumeToken // nil until admitted
	applicant Applicant    // fixed once admitted
	welcome   []byte       // the whole message, nil until accepted
	exchange  *exchange    // from the password response until the proof
	// application is set from the hello until it is admitted or ends.
	application *application
	probe       probe
	farewell    farewellState

	// Written under both locks, so either serves to read.
	route  route
	ending admit.Ending

	mu                sync.Mutex
	session           *secure.Session
	inbox             admit.Inbox
	heard             time.Time
	bytesIn, bytesOut int64
}

// Applicant returns who was admitted.
func (c *Conn) Applicant() Applicant { return c.applicant }

// Endpoint returns the endpoint at which the client made its handshake.
func (c *Conn) Endpoint() transport.Endpoint { return c.gate.config.Endpoints[c.opening.from.endpoint] }

// Addr returns the client's present, proved address.
func (c *Conn) Addr() transport.Addr {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.route.addr
}

// Accept lets the client in and sends it the welcome, now and whenever it repeats its hello.
// A welcome over admit.MaxWelcome bytes ends the connection. Only the first call counts.
func (c *Conn) Accept(now time.Time, welcome []byte) {
	g := c.gate
	g.lock(now)
	defer g.unlock(now)
	if len(welcome) > admit.MaxWelcome {
		g.end(c, admit.Ending{Reason: admit.Internal, Detail: fmt.Sprintf("the welcome is over %d bytes", admit.MaxWelcome)})
	}
	if c.ending.Reason == admit.None && c.welcome == nil {
		c.welcome = append([]byte{admit.MsgWelcome}, welcome...)
		g.tell(c, c.route, c.welcome)
	}
}

// End refuses or disconnects the client, which is told several times, and again if it keeps
// sending. A connection's first ending stands, and one without a reason counts as Kicked.
//
// Any reason but Timeout, TooSlow and Replaced also ends the seat, even if the connection was
// already lost. A client that then comes back for the seat is refused with that ending.
func (c *Conn) End(now time.Time, e admit.Ending) {
	if e.Reason == admit.None {
		e.Reason = admit.Kicked
	}
	c.gate.lock(now)
	defer c.gate.unlock(now)
	c.gate.end(c, e)
	if !Resumable(e.Reason) {
		c.gate.endSeat(c, e)
	}
}

// Ended reports whether and why the connection has ended. It is what notices a timeout, so call
// it regularly, after Poll.
func (c *Conn) Ended(now time.Time) (admit.Ending, bool) {
	c.mu.Lock()
	e, silence := c.ending, now.Sub(c.heard)
	c.mu.Unlock()
	if e.Reason == admit.None && silence >= c.gate.config.Timeout && !c.gate.thawing(now) {
		c.End(now, admit.Ending{Reason: admit.Timeout})
		return c.Ended(now)
	}
	return e, e.Reason != admit.None
}

// thawing reports whether the gate has just come back from a pause. A peer in the same process was
// paused with it, and gets a moment to speak.
func (g *Gate) thawing(now time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.clock.thawed.IsZero() && now.Sub(g.clock.thawed) < min(time.Second, g.config.Timeout/2)
}

// Release forgets a seat that has waited long enough, so that its client may join afresh. To give
// up a seat for a reason that the client should learn, call End. Release does nothing if a newer
// connection has already resumed the seat.
func (c *Conn) Release() {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	c.gate.release(c)
}

// Receive returns the next match packet, valid until the next call. Packets come in order of
// arrival and never twice. Those that arrived before an ending can still be read after it.
func (c *Conn) Receive() (admit.Packet, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.inbox.Pop()
}

// WarmInbox fetches what Receive reads.
func (c *Conn) WarmInbox() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox.Warm()
}

// WarmSeal fetches what Send reads.
func (c *Conn) WarmSeal() { cache.Warm(c.session) }

// NextSeq returns the number that the next match packet will have.
func (c *Conn) NextSeq() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.Next(secure.Match)
}

// Send seals a match packet into b and returns its size on the wire. It sends nothing, uses no
// number and returns 0 if the connection has ended or payload is over admit.MaxPayload.
func (c *Conn) Send(b *Batch, payload []byte) (wireBytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ending.Reason != admit.None || len(payload) > admit.MaxPayload {
		return 0
	}
	return c.seal(b, c.route, secure.Match, payload)
}

// Bytes returns the size of all sealed datagrams received and sent, encryption included.
func (c *Conn) Bytes() (in, out int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytesIn, c.bytesOut
}

// seal needs c.mu.
func (c *Conn) seal(b *Batch, to route, lane secure.Lane, payload []byte) int {
	datagram := c.session.Seal(b.reserve(secure.ControlOverheadDown+len(payload)), lane, payload)
	b.add(c.gate, to, datagram)
	c.bytesOut += int64(len(datagram))
	return len(datagram)
}

// open decrypts a datagram, and queues it if it is a match packet. It needs the gate's lock.
func (c *Conn) open(data []byte, at time.Time) (secure.Opened, bool) {
	cache.Warm(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	cache.Warm(c.session)
	c.inbox.Warm()
	p, ok := c.session.Open(data)
	if !ok || p.Lane == secure.Match && len(p.Payload) > admit.MaxPayload {
		return p, false
	}
	c.bytesIn += int64(len(data))
	if at.After(c.heard) {
		c.heard = at
	}
	if p.Lane == secure.Match && c.welcome != nil && c.ending.Reason == admit.None &&
		c.inbox.Push(admit.Packet{Seq: p.Counter, Data: p.Payload, At: at}) {
		c.gate.count.overflows.Add(1)
	}
	return p, true
}
