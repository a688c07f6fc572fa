package dial

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

const (
	// A message is repeated after between half of the wait and all of it. The wait doubles only
	// while reconnecting to a server that says nothing, or refuses.
	firstWait = 250 * time.Millisecond
	maxWait   = 2 * time.Second

	ticketPoll     = 10 * time.Millisecond
	ticketPatience = time.Minute // for the first ticket; later ones have until Config.Reconnect

	// maxForgeries bounds the key work that false replies can cause in one attempt.
	maxForgeries = 64
)

// A join is one attempt to be admitted. With no handshake yet it is waiting to start.
type join struct {
	handshake *secure.Initiator
	answered  bool   // the server has sent a cookie
	message   []byte // the control message to repeat, once the handshake is done
	// prover is set until the server has proved the password. The hello, with the seat's secret and
	// the ticket, is held back that long.
	prover    *secure.Prover
	hello     admit.Hello
	forgeries int
	due       time.Time // of the start or the next repeat
	wait      time.Duration
}

type ticketState struct {
	wanted bool
	since  time.Time
	token  string // kept until a server welcomes or refuses it
	tried  bool   // an attempt with it has failed, and may have spent it
}

// advance takes the joining client's next step, and returns when the one after is due.
func (c *Client) advance(now time.Time) (next time.Time) {
	j := &c.join
	if j.handshake != nil && now.Sub(c.last.heard) >= c.config.Timeout {
		c.fail(now, admit.Ending{Reason: admit.NoAnswer})
	}
	// An attempt that the server is answering may run past the end of the reconnection time.
	if c.state == Reconnecting && !j.answered {
		next = c.giveUp
		if !now.Before(next) {
			c.close(c.ending)
		}
	}
	if c.state != Closed && !now.Before(j.due) && (j.handshake != nil || c.start(now)) {
		c.repeat(now)
	}
	if j.handshake != nil {
		next = admit.Sooner(next, c.last.heard.Add(c.config.Timeout))
	}
	return admit.Sooner(next, j.due)
}

// start begins a handshake, if the ticket that it needs is at hand.
func (c *Client) start(now time.Time) bool {
	if c.ticket.wanted && !c.fetchTicket(now) {
		return false
	}
	handshake, err := secure.NewInitiator(c.config.Rand)
	if err != nil {
		c.close(admit.Ending{Reason: admit.Internal, Detail: err.Error()})
		return false
	}
	c.join.handshake = handshake
	c.last.heard = now
	c.attempts++
	return true
}

func (c *Client) fetchTicket(now time.Time) bool {
	if c.ticket.since.IsZero() {
		c.ticket.since = now
	}
	token, err := c.config.Ticket()
	switch limit := admit.MaxTicket - len(c.config.Data); {
	case err != nil && !errors.Is(err, ErrNotYet):
		c.fail(now, admit.Ending{Reason: admit.NeedTicket, Detail: admit.Clean(err.Error(), admit.MaxDetail)})
	case len(token) > limit:
		detail := fmt.Sprintf("it is %d bytes long and the limit is %d", len(token), limit)
		if c.config.Data != "" {
			detail += ", as the join data takes the rest"
		}
		c.close(admit.Ending{Reason: admit.BadTicket, Detail: detail})
	case err == nil && token != "":
		c.ticket = ticketState{token: token}
		return true
	case c.state == Connecting && now.Sub(c.ticket.since) >= ticketPatience:
		c.close(admit.Ending{Reason: admit.NeedTicket, Detail: "the game gave none within a minute"})
	default:
		c.join.due = now.Add(ticketPoll)
	}
	return false
}

// repeat sends the attempt's present message.
func (c *Client) repeat(now time.Time) {
	j := &c.join
	if j.message != nil {
		c.tell(now, j.message)
	} else {
		c.send(now, j.handshake.Append(c.scratch.buffer[:0]))
	}
	if c.state == Reconnecting && !j.answered {
		c.backOff(now)
	} else {
		j.due = now.Add(c.jittered(min(firstWait, c.config.Timeout/8)))
	}
}

func (c *Client) backOff(now time.Time) {
	j := &c.join
	j.wait = min(max(2*j.wait, firstWait), maxWait)
	j.due = now.Add(c.jittered(j.wait))
}

func (c *Client) jittered(wait time.Duration) time.Duration {
	return wait/2 + 1 + time.Duration(c.jitter.Int64N(int64(wait/2)+1))
}

// answered handles a datagram that came during the handshake. Each step forward restarts the
// timeout, so a join of several long round trips succeeds wherever play would.
func (c *Client) answered(now time.Time, data []byte) {
	j := &c.join
	typ, body, ok := j.handshake.ParseAnswer(data)
	if !ok {
		return
	}
	switch typ {
	case secure.TypeVersion:
		c.close(admit.Ending{Reason: admit.WrongProtocol, Detail: fmt.Sprintf("the server speaks %d and the client %d", body[0], secure.Version)})
	case secure.TypeCookie:
		j.handshake.SetCookie(body)
		if !j.answered {
			j.answered = true
			c.last.heard = now
			c.repeat(now)
		}
	case secure.TypeReply:
		if j.forgeries == maxForgeries {
			return
		}
		if session, server, ok := j.handshake.Finish(body, c.config.Audit); ok {
			c.greet(now, session, server)
		} else {
			j.forgeries++
		}
	}
}

// greet sends the hello, if the server may be trusted with it, or first asks for proof of the password.
func (c *Client) greet(now time.Time, session *secure.Session, server [32]byte) {
	pin := c.config.Pin
	if pin != nil && *pin != server {
		c.close(admit.Ending{Reason: admit.WrongKey, Detail: "it has " + admit.FormatKey(server)})
		return
	}
	verifier, ok := c.config.Endpoint.(transport.Verifier)
	if verified := ok && verifier.Verified(); c.ticket.token != "" && pin == nil && !verified {
		c.close(admit.Ending{Reason: admit.UnsafeTicket, Detail: "join by an invite that holds the server's key"})
		return
	}
	// Each server key gets its own secret, so an impostor learns none that resumes a real seat.
	mac := hmac.New(sha256.New, c.seed[:])
	mac.Write(server[:])
	c.join.hello = admit.Hello{
		Secret:  [16]byte(mac.Sum(nil)),
		Attempt: c.attempts,
		Game:    c.config.Game.Digest(),
		Name:    c.config.Name,
		Room:    c.config.Room,
		Data:    c.config.Data,
		Ticket:  c.ticket.token,
	}
	c.session = session
	c.join.answered = true
	if c.config.Password == "" {
		c.proceed(now, c.join.hello.Append(nil))
		return
	}
	prover, body, err := secure.NewProver(session, c.config.Password, c.config.Rand)
	if err != nil {
		c.close(admit.Ending{Reason: admit.Internal, Detail: err.Error()})
		return
	}
	c.join.prover = prover
	request := admit.PasswordRequest{Seat: sha256.Sum256(c.join.hello.Secret[:]), Body: body}
	c.proceed(now, request.Append(nil))
}

// checkPassword judges the server's proof, and sends the hello with the client's own. A failure is
// final even while reconnecting, since each further try would give an impostor another guess.
func (c *Client) checkPassword(now time.Time, response []byte) {
	j := &c.join
	proof, ok := j.prover.Finish(response)
	if !ok {
		c.Abort(now, admit.Ending{Reason: admit.WrongPassword})
		return
	}
	j.prover = nil
	j.hello.Proof = proof
	c.proceed(now, j.hello.Append(nil))
}

// proceed moves the attempt on to its next control message.
func (c *Client) proceed(now time.Time, message []byte) {
	c.last.heard = now
	c.join.message = message
	c.repeat(now)
}

// fail handles the end of a connection or of an attempt: it closes the client or plans another try.
func (c *Client) fail(now time.Time, e admit.Ending) {
	if e.Reason == admit.Shutdown && c.join.prover == nil {
		// The seat is gone, and its secret would only be told so again. The next try asks for a new one.
		c.seed = sha256.Sum256(c.seed[:])
	}
	stopped := e.Reason == admit.Shutdown || e.Reason == admit.Restarting
	switch {
	case c.state == Connected && c.config.Reconnect > 0 && (stopped || e.Reason == admit.Timeout || e.Reason == admit.TooSlow):
		c.state = Reconnecting
		c.ending = e
		c.giveUp = now.Add(c.config.Reconnect)
		c.session = nil
		c.join = join{due: now}
		if stopped { // everyone was told at the same moment
			c.backOff(now)
		}
	case c.state == Reconnecting && c.mayPass(e.Reason):
		if spentByUs := e.Reason == admit.UsedTicket && c.ticket.tried; e.Reason != admit.NoAnswer && !spentByUs {
			c.ending = e
		}
		c.ticket.tried = true
		wait := c.join.wait
		if aboutTicket(e.Reason) {
			if !c.ticket.wanted && c.ticket.token == "" { // the server is back, and has refused no ticket
				wait = 0
			}
			c.ticket = ticketState{wanted: true}
		}
		c.session = nil
		c.join = join{wait: wait}
		c.backOff(now)
	default:
		c.close(e)
	}
}

// mayPass reports whether a refusal met while reconnecting is worth another try.
func (c *Client) mayPass(r admit.Reason) bool {
	switch r {
	case admit.NoAnswer, admit.Timeout, admit.Shutdown, admit.Restarting, admit.Draining, admit.TooManyGuesses, admit.Unavailable:
		return true
	}
	return aboutTicket(r) && c.config.Ticket != nil
}

func aboutTicket(r admit.Reason) bool {
	return r == admit.NeedTicket || r == admit.BadTicket || r == admit.ExpiredTicket || r == admit.UsedTicket
}
