// Package dial is the client's side of the connection layer: it joins, stays connected and
// reconnects. It has no clock, socket or goroutine of its own.
package dial

import (
	"errors"
	"io"
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

const (
	defaultTimeout   = 10 * time.Second
	datagramsPerRead = 4096
	// A closing client gets no later chance, so it sends its copies together.
	farewells = 4
)

// ErrNotYet is a ticket source's answer while it is still fetching.
var ErrNotYet = errors.New("the ticket is not ready yet")

// Config configures a Client. Only Endpoint is required.
type Config struct {
	// Endpoint stays the caller's to close.
	Endpoint transport.Endpoint
	// Rand is the source of all randomness, crypto/rand if nil. No two clients may read the same stream.
	Rand io.Reader
	Game admit.Game
	// Pin is the key that the server must prove. If it is nil any key will do, each time.
	Pin        *[32]byte
	Name, Room string
	// Data is the game's join data, of at most admit.MaxJoinData bytes.
	Data string
	// Password, if set, must be proved by the server before it is told anything else, each time.
	Password string
	// Ticket is asked for a ticket before the first join, and again only if the server has
	// forgotten the seat. It must not block: it returns ErrNotYet, or "" and nil, to be asked
	// again soon.
	Ticket func() (string, error)
	// Timeout is how long the server may be silent, in play or at any step of joining. It is
	// 10 s if not positive.
	Timeout time.Duration
	// Reconnect is how long to keep trying after a timeout or a shutdown. Zero means never.
	Reconnect time.Duration
	// Audit, if set, sees every key and nonce.
	Audit *secure.Audit
}

// State is how far a client is connected.
type State uint8

// A client goes from Connecting to Connected, between that and Reconnecting, and from any to Closed.
const (
	Connecting State = iota
	Connected
	Reconnecting
	Closed
)

func (s State) String() string {
	return [...]string{"connecting", "connected", "reconnecting", "closed"}[s]
}

// A Client is one player's connection to a server. It is not safe for concurrent use.
type Client struct {
	config Config
	state  State
	ending admit.Ending
	seed   [32]byte // of the seat's secret
	jitter *rand.Rand

	join     join
	attempts uint32
	ticket   ticketState
	giveUp   time.Time // of reconnecting

	session    *secure.Session
	admissions int
	welcome    []byte
	inbox      admit.Inbox

	last              lastTimes
	bytesIn, bytesOut int64
	scratch           scratch
}

// lastTimes says when each thing last happened, for timeouts and pings.
type lastTimes struct {
	updated, heard, sent, pinged time.Time
}

// scratch is what sending needs, kept so that it does not allocate.
type scratch struct {
	out     [1]transport.Datagram
	buffer  [transport.MaxDatagram]byte
	message [1 + admit.TokenSize]byte
}

// New makes a client, which starts to join at its first Update. If the configuration cannot
// work, the client is Closed and its Ending says why.
func New(config Config) *Client {
	if config.Timeout <= 0 {
		config.Timeout = defaultTimeout
	}
	config.Rand = secure.Random(config.Rand)
	c := &Client{config: config, ticket: ticketState{wanted: config.Ticket != nil}}
	var seeds [64]byte
	if _, err := io.ReadFull(config.Rand, seeds[:]); err != nil {
		c.close(admit.Ending{Reason: admit.Internal, Detail: "no randomness: " + err.Error()})
	} else if config.Endpoint == nil {
		c.close(admit.Ending{Reason: admit.Internal, Detail: "the client has no endpoint"})
	} else if e := admit.CheckNames(config.Name, config.Room); e.Reason != admit.None {
		c.close(e)
	}
	c.seed = [32]byte(seeds[:32])
	c.jitter = rand.New(rand.NewChaCha8([32]byte(seeds[32:])))
	return c
}

// State returns how far the client is connected.
func (c *Client) State() State { return c.state }

// Ending returns why the client is Closed or Reconnecting, and is zero otherwise.
func (c *Client) Ending() admit.Ending { return c.ending }

// Session counts admissions. When it rises, packet numbers start again from 1 both ways.
// It changes only in Update.
func (c *Client) Session() int { return c.admissions }

// Welcome returns the bytes that came with the latest admission.
func (c *Client) Welcome() []byte { return c.welcome }

// Bytes returns the size of all datagrams received and sent, encryption included.
func (c *Client) Bytes() (in, out int64) { return c.bytesIn, c.bytesOut }

// Update reads the endpoint and sends what is due. It returns when it must next be called if no
// datagram comes sooner, or the zero time once the client is Closed.
func (c *Client) Update(now time.Time) (next time.Time) {
	if c.state == Closed {
		return next
	}
	c.thaw(now)
	if !c.read(now) {
		return now // judge no timeout while there is more to read
	}
	if c.state == Connected {
		next = c.keepAlive(now)
	}
	if c.joining() {
		next = c.advance(now)
	}
	if c.state == Closed {
		return time.Time{}
	}
	if w, ok := c.config.Endpoint.(transport.Waker); ok {
		next = admit.Sooner(next, w.Wake())
	}
	return next
}

func (c *Client) joining() bool { return c.state == Connecting || c.state == Reconnecting }

// Receive returns the next match packet of the present session, valid until the next call.
// Packets come in order of arrival and never twice. Those that arrived before an ending can
// still be read after it.
func (c *Client) Receive(now time.Time) (admit.Packet, bool) {
	if c.inbox.Len() == 0 {
		// Read all that waits, so that a backlog loses its oldest packets here too.
		for range datagramsPerRead {
			if c.state != Connected || !c.readOne(now) {
				break
			}
		}
	}
	return c.inbox.Pop()
}

// NextSeq returns the number that the next match packet will have.
func (c *Client) NextSeq() int64 {
	if c.state != Connected {
		return 1
	}
	return c.session.Next(secure.Match)
}

// Send sends a match packet and returns its size on the wire. It sends nothing, uses no number
// and returns 0 unless the client is Connected and payload is within admit.MaxPayload.
func (c *Client) Send(now time.Time, payload []byte) (wireBytes int) {
	if c.state != Connected || len(payload) > admit.MaxPayload {
		return 0
	}
	return c.send(now, c.session.Seal(c.scratch.buffer[:0], secure.Match, payload))
}

// Close tells the server that the player has left.
func (c *Client) Close(now time.Time) { c.Abort(now, admit.Ending{Reason: admit.Left}) }

// Abort closes the client for good with the given ending. The server sees the player as having
// Left, with the ending as the detail.
func (c *Client) Abort(now time.Time, e admit.Ending) {
	if c.state == Closed {
		return
	}
	if e.Reason == admit.None {
		e.Reason = admit.Left
	}
	if c.session != nil {
		message := admit.AppendEnd(nil, e)
		for range farewells {
			c.tell(now, message)
		}
	}
	c.close(e)
}

func (c *Client) close(e admit.Ending) {
	e.Detail = admit.Clean(e.Detail, admit.MaxDetail)
	c.state = Closed
	c.ending = e
	c.session = nil
	c.join = join{}
}

func (c *Client) tell(now time.Time, message []byte) {
	c.send(now, c.session.Seal(c.scratch.buffer[:0], secure.Control, message))
}

func (c *Client) send(now time.Time, datagram []byte) int {
	c.scratch.out[0] = transport.Datagram{Data: datagram}
	c.config.Endpoint.Send(now, c.scratch.out[:])
	c.last.sent = now
	c.bytesOut += int64(len(datagram))
	return len(datagram)
}
