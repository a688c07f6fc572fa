// Package gate is the server's side of the connection layer. It turns datagrams from any number of
// endpoints into admitted, encrypted connections. It has no clock, socket or goroutine of its own.
package gate

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

const (
	defaultTimeout      = 10 * time.Second
	defaultMaxSeats     = 1 << 16
	defaultAdmitTimeout = 5 * time.Second

	// One Poll reads no more than this from each endpoint, so that it cannot hold up a tick.
	datagramsPerPoll = 4096
	keyWorkPerPoll   = 8 // in handshakes
	// exchangeWork is how many handshakes take as long as one password exchange.
	exchangeWork = 3
)

// Config configures a Gate. Only Endpoints is required. If both Password and Ticket are set, a
// client needs both. Its functions run inside Poll, one at a time, and may call no method of the Gate or of
// a Conn but Stats, PublicKey, Drain and Draining. The exceptions are Ticket and Admit, if there is a Start.
type Config struct {
	Endpoints []transport.Endpoint
	// Key is the server's identity. If it is zero, one is made from Rand.
	Key secure.Key
	// Rand is the source of all randomness, crypto/rand if nil. Two gates with one key must
	// never read the same stream.
	Rand io.Reader
	Game admit.Game
	// Password, if set, must be proved by every client, and is proved to each in turn.
	Password string
	// Rooms says that each Applicant.Room is a match of its own, in which an identity may have a
	// seat. Otherwise an identity has one seat in all.
	Rooms bool
	// Ticket checks and spends a ticket. It returns the zero Ending for a good one.
	Ticket func(ctx context.Context, token string, now time.Time) (Claims, admit.Ending)
	// CheckData, if set, judges a newcomer's join data, before their ticket is spent.
	CheckData func(data string) error
	// Admit has the last word on every applicant, resuming ones included. It returns the zero
	// Ending to let one in, and a newcomer's TicketData.
	Admit func(context.Context, Applicant) (trustedData string, refusal admit.Ending)
	// Start, if set, is handed each call of Ticket or Admit, to make once, outside Poll and on any goroutine.
	// The gate will wait for it so long. A call that panics refuses its applicant.
	Start func(ctx context.Context, limit time.Duration, call func(context.Context))
	// AdmitTimeout is how long Ticket and Admit together may take for one applicant, 5 s if zero.
	AdmitTimeout time.Duration
	// Refused, if set, is told of each refusal in Stats but WrongProtocol.
	Refused func(now time.Time, from transport.Addr, why admit.Ending)
	// Timeout is how long a peer may be silent, 10 s if zero.
	Timeout time.Duration
	// MaxSeats bounds the seats that have not been released, 65,536 if zero. As many that have
	// ended are remembered, with the reason.
	MaxSeats int
	// Closing is what Close tells the clients that are left, Shutdown if it is None.
	Closing admit.Reason
	// Audit, if set, sees every key and nonce.
	Audit *secure.Audit
}

// A route is where a peer is.
type route struct {
	endpoint int
	addr     transport.Addr
}

// A clock holds the times that callers have given, since the gate reads none itself.
type clock struct {
	now    time.Time // the latest
	start  time.Time // the first
	polled time.Time
	thawed time.Time // the last Poll that followed a long pause
}

func (c *clock) age() time.Duration { return c.now.Sub(c.start) }

// A Gate admits clients. Its methods are safe for concurrent use.
type Gate struct {
	config   Config
	digest   admit.Digest
	verifier *secure.Verifier // nil without a password
	draining atomic.Bool
	count    counters

	mu      sync.Mutex // taken before any Conn's
	closed  bool
	clock   clock
	backlog bool // the last Poll stopped at a bound
	conns   map[uint32]*Conn
	replies map[opening][]byte
	tokens  tokenTable
	limits  limits
	timers  [timerKinds]timerQueue
	lobby
	out     Batch
	signer  signer
	message [2 + admit.MaxDetail]byte
}

// New makes a gate. The endpoints stay the caller's to close.
func New(config Config) (*Gate, error) {
	if len(config.Endpoints) == 0 || slices.Contains(config.Endpoints, nil) {
		return nil, errors.New("a server needs at least one endpoint, and none may be nil")
	}
	if config.Timeout < 0 || config.MaxSeats < 0 {
		return nil, errors.New("a server's timeout and seat limit must not be negative")
	}
	if config.Timeout == 0 {
		config.Timeout = defaultTimeout
	}
	if config.MaxSeats == 0 {
		config.MaxSeats = defaultMaxSeats
	}
	config.AdmitTimeout = cmp.Or(config.AdmitTimeout, defaultAdmitTimeout)
	config.Endpoints = slices.Clone(config.Endpoints)
	config.Rand = secure.Random(config.Rand)
	var secret [32]byte
	_, err := io.ReadFull(config.Rand, secret[:])
	if err != nil {
		return nil, fmt.Errorf("make a cookie secret: %w", err)
	}
	if config.Key.IsZero() {
		config.Key, err = secure.GenerateKey(config.Rand)
		if err != nil {
			return nil, err
		}
	}
	var verifier *secure.Verifier
	if config.Password != "" {
		verifier, err = secure.NewVerifier(config.Password, config.Rand)
		if err != nil {
			return nil, fmt.Errorf("register the password: %w", err)
		}
	}
	return &Gate{
		config:   config,
		digest:   config.Game.Digest(),
		verifier: verifier,
		limits:   newLimits(verifier != nil),
		conns:    map[uint32]*Conn{},
		replies:  map[opening][]byte{},
		tokens:   newTokenTable(config),
		signer:   signer{mac: hmac.New(sha256.New, secret[:])},
	}, nil
}

// PublicKey returns the key that an invite pins.
func (g *Gate) PublicKey() [32]byte { return g.config.Key.Public() }

// Drain refuses new players from now on. Seats can still be resumed.
func (g *Gate) Drain() { g.draining.Store(true) }

// Draining reports whether Drain has been called.
func (g *Gate) Draining() bool { return g.draining.Load() }

// Poll reads the endpoints, answers handshakes and queues match packets on their connections.
// Then, holding no lock, it calls arrive with each newly admitted client, which the caller must
// in time Accept or End.
func (g *Gate) Poll(now time.Time, arrive func(*Conn)) {
	for _, c := range g.poll(now) {
		arrive(c)
	}
}

func (g *Gate) poll(now time.Time) (arrivals []*Conn) {
	g.lock(now)
	defer g.unlock(now)
	if g.closed {
		return nil
	}
	if !g.clock.polled.IsZero() && now.Sub(g.clock.polled) > g.config.Timeout/2 {
		g.clock.thawed = now
	}
	g.clock.polled = now
	g.runTimers()
	g.followInquiries()
	g.backlog = false
	for i, endpoint := range g.config.Endpoints {
		workLimit := g.count.keyWork() + keyWorkPerPoll
		for n := 0; ; n++ {
			if n == datagramsPerPoll || g.count.keyWork() >= workLimit {
				g.backlog = true
				break
			}
			d, ok := endpoint.Receive(now)
			if !ok {
				break
			}
			g.count.bytesIn.Add(int64(len(d.Data)))
			if !g.receive(route{i, d.Addr}, d.Data, admit.Arrival(d.At, now)) {
				g.count.junk.Add(1)
			}
		}
	}
	arrivals, g.arrivals = g.arrivals, nil
	return arrivals
}

// receive handles a datagram, and returns false if it is junk.
func (g *Gate) receive(from route, data []byte, at time.Time) bool {
	if len(data) > transport.MaxDatagram {
		return false
	}
	if first, ok := secure.ParseInit(data); ok {
		return g.handshake(from, first)
	}
	id, ok := secure.ConnectionID(data)
	c := g.conns[id]
	if ok && c == nil && g.tokens.restored && g.clock.age() < recallFor {
		g.answer(from, secure.AppendUnknown(g.message[:0], id))
	}
	if !ok || c == nil {
		return false
	}
	p, ok := c.open(data, at)
	if !ok {
		return false
	}
	if p.Newest {
		g.follow(c, from, p, len(data))
	}
	if c.ending.Reason != admit.None {
		g.remind(c)
	} else if p.Lane == secure.Control && len(p.Payload) > 0 {
		g.control(c, p.Payload)
	}
	return true
}

func (g *Gate) control(c *Conn, message []byte) {
	switch message[0] {
	case admit.MsgHello:
		switch {
		case c.application != nil:
			g.tell(c, c.route, append(g.message[:0], admit.MsgPong))
		case c.token == nil:
			g.hello(c, message)
		case c.welcome != nil:
			g.tell(c, c.route, c.welcome)
		}
	case admit.MsgPasswordRequest:
		if c.token == nil && c.application == nil {
			g.passwordRequest(c, message)
		}
	case admit.MsgPing:
		g.tell(c, c.route, append(g.message[:0], admit.MsgPong))
	case admit.MsgEnd:
		g.leave(c, message)
	}
}

// leave handles a client's end message. It may say why it left, but does not choose the server's reason.
func (g *Gate) leave(c *Conn, message []byte) {
	defer g.forget(c)
	if c.exchange != nil {
		g.failExchange(c)
		return
	}
	e, ok := admit.ParseEnd(message)
	if ok && e.Reason != admit.Left {
		e.Detail = e.String()
	}
	g.finish(c, admit.Ending{Reason: admit.Left, Detail: e.Detail})
}

// tell sends a control message when the gate is next unlocked.
func (g *Gate) tell(c *Conn, to route, message []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seal(&g.out, to, secure.Control, message)
}

func (g *Gate) lock(now time.Time) {
	g.mu.Lock()
	if g.clock.start.IsZero() {
		g.clock.start = now
	}
	if now.After(g.clock.now) {
		g.clock.now = now
	}
}

func (g *Gate) unlock(now time.Time) {
	defer g.mu.Unlock()
	g.out.Flush(now)
}

// Wake returns when Poll is next due, or the zero time if only a datagram can make it so.
// Timeouts are not included: Conn.Ended finds them.
func (g *Gate) Wake() (next time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return next
	}
	if g.backlog || slices.ContainsFunc(g.inquiries, func(q *inquiry) bool { return q.done.Load() }) {
		return g.clock.now
	}
	for _, q := range g.timers {
		if len(q) > 0 {
			next = admit.Sooner(next, q[0].due)
		}
	}
	for _, endpoint := range g.config.Endpoints {
		if w, ok := endpoint.(transport.Waker); ok {
			next = admit.Sooner(next, w.Wake())
		}
	}
	return next
}

// Close ends every connection, and sends at once the repeats that later Polls
// would have. It leaves the endpoints open.
func (g *Gate) Close(now time.Time) {
	g.lock(now)
	defer g.unlock(now)
	for _, id := range slices.Sorted(maps.Keys(g.conns)) {
		c := g.conns[id]
		if c.token != nil || c.application != nil {
			g.end(c, admit.Ending{Reason: cmp.Or(g.config.Closing, admit.Shutdown)})
		}
		for c.farewell.left > 0 {
			g.sayFarewell(c)
		}
		g.forget(c)
	}
	for _, q := range g.inquiries {
		q.cancel()
	}
	g.inquiries = nil
	g.closed = true
	g.replies = nil
	g.timers = [timerKinds]timerQueue{}
	for _, token := range g.tokens.byKey {
		g.release(token.conn)
	}
}
