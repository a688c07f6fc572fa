package dial

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

const (
	// pingAfter is how long either direction may be quiet before the client pings.
	pingAfter = 500 * time.Millisecond
	// believeAfter is how long the server must have been silent for a client to believe that it was restarted.
	believeAfter = time.Second
	// thawGrace is the least time that a caller back from a freeze waits for the server.
	thawGrace = time.Second
)

// read drains the endpoint, and returns false if it stopped at its bound.
func (c *Client) read(now time.Time) bool {
	for range datagramsPerRead {
		if c.state == Closed || !c.readOne(now) {
			return true
		}
	}
	return c.state == Closed
}

func (c *Client) readOne(now time.Time) bool {
	d, ok := c.config.Endpoint.Receive(now)
	if !ok {
		return false
	}
	c.bytesIn += int64(len(d.Data))
	switch {
	case len(d.Data) > transport.MaxDatagram:
	case c.state == Connected && c.session.IsUnknown(d.Data):
		// Anyone on the path could say so. They cannot end a connection on which the server is heard.
		if c.config.Reconnect > 0 && now.Sub(c.last.heard) >= believeAfter {
			c.fail(now, admit.Ending{Reason: admit.Timeout})
		}
	case c.session != nil:
		c.open(now, d)
	case c.join.handshake != nil:
		c.answered(now, d.Data)
	}
	return true
}

func (c *Client) open(now time.Time, d transport.Datagram) {
	p, ok := c.session.Open(d.Data)
	if !ok {
		return
	}
	at := admit.Arrival(d.At, now)
	if c.state == Connected && at.After(c.last.heard) {
		c.last.heard = at
	}
	if p.Lane == secure.Control {
		c.control(now, p.Payload)
	} else if c.state == Connected && len(p.Payload) <= admit.MaxPayload {
		c.inbox.Push(admit.Packet{Seq: p.Counter, Data: p.Payload, At: at})
	}
}

func (c *Client) control(now time.Time, message []byte) {
	if len(message) == 0 {
		return
	}
	switch body := message[1:]; message[0] {
	case admit.MsgPasswordResponse:
		if c.join.prover != nil {
			c.checkPassword(now, body)
		}
	case admit.MsgWelcome:
		if c.join.prover != nil {
			c.Abort(now, admit.Ending{Reason: admit.WrongPassword, Detail: "the server did not prove that it has the password"})
		} else if c.state != Connected && len(body) <= admit.MaxWelcome {
			c.state = Connected
			c.ending = admit.Ending{}
			c.last.heard = now
			c.join = join{}
			c.ticket = ticketState{}
			c.inbox = admit.Inbox{}
			c.welcome = slices.Clone(body)
			c.admissions++
		}
	case admit.MsgPong:
		if c.joining() && c.join.prover == nil { // the server is asking its backend
			c.last.heard = now
		}
	case admit.MsgEnd:
		if e, ok := admit.ParseEnd(message); ok {
			c.fail(now, e)
		}
	case admit.MsgChallenge:
		if len(body) == admit.TokenSize {
			c.tell(now, append(append(c.scratch.message[:0], admit.MsgResponse), body...))
		}
	}
}

// thaw keeps a caller's own freeze from counting as the server's silence: a full queue may have
// dropped the newest packets, so the server is asked before it is judged.
func (c *Client) thaw(now time.Time) {
	timeout := c.config.Timeout
	if !c.last.updated.IsZero() && now.Sub(c.last.updated) > timeout/2 && c.last.updated.Sub(c.last.heard) < timeout/2 {
		if floor := now.Add(min(thawGrace, timeout/2) - timeout); floor.After(c.last.heard) {
			c.last.heard = floor
		}
	}
	c.last.updated = now
}

// keepAlive pings a quiet connection and ends a silent one.
func (c *Client) keepAlive(now time.Time) (next time.Time) {
	deadline := c.last.heard.Add(c.config.Timeout)
	if !now.Before(deadline) {
		c.fail(now, admit.Ending{Reason: admit.Timeout})
		return now
	}
	every := min(pingAfter, c.config.Timeout/4)
	quietSince := admit.Sooner(c.last.heard, c.last.sent)
	if c.last.pinged.After(quietSince) {
		quietSince = c.last.pinged
	}
	if now.Sub(quietSince) >= every {
		// The padding pays for a challenge, should the address have changed.
		c.scratch.message = [len(c.scratch.message)]byte{admit.MsgPing}
		c.tell(now, c.scratch.message[:])
		c.last.pinged, quietSince = now, now
	}
	return admit.Sooner(deadline, quietSince.Add(every))
}
