package gate

import (
	"cmp"
	"crypto/sha256"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/transport"
)

// Claims are what a ticket says of its bearer. A name or room overrides the client's own choice.
type Claims struct {
	Identity, Name, Room string
	// Data is join data, in the form of a hello's.
	Data string
}

// An Applicant is a client that asks to play. Its identity, name and room are bounded, valid UTF-8 without
// control characters.
type Applicant struct {
	// Identity comes from a ticket, and is empty without one.
	Identity, Name, Room string
	// ClientData and TicketData are the join data that it first came with. The second includes what Admit gave.
	ClientData, TicketData string
	// Addr is where the client was when it applied.
	Addr transport.Addr
	// Seat counts admitted players from 1, and is kept when one resumes.
	Seat uint64
	// Resumed is set if the client has the seat's secret, or a ticket for the identity that holds it.
	Resumed bool
}

// hello begins to judge a half-open connection, by the checks that docs/protocol.md lists, in that order.
func (g *Gate) hello(c *Conn, message []byte) {
	h, ok := admit.ParseHello(message)
	if !ok {
		g.end(c, admit.Ending{Reason: admit.Violation, Detail: "malformed hello"})
		return
	}
	unproved := g.checkProof(c, h.Proof) // first, so that a right password is never left as a guess
	switch game := g.config.Game; {
	case h.Game != g.digest:
		g.end(c, admit.Ending{Reason: admit.WrongGame, Detail: game.Difference(h.Game), Version: game.Version})
	case unproved != admit.None:
		g.end(c, admit.Ending{Reason: unproved})
	default:
		c.application = &application{hello: h, key: keyOf(sha256.Sum256(h.Secret[:])), deadline: g.clock.now.Add(g.config.AdmitTimeout)}
		c.consider()
	}
}

// consider admits or refuses c, or asks a hook. Seats come and go while a hook runs, so each time it judges
// from the start, with the answers so far.
func (c *Conn) consider() {
	g, applied := c.gate, c.application
	a, token, refusal := g.judge(applied)
	a.Addr = c.route.addr
	if refusal == ticketUnchecked {
		c.askTicket()
		return
	}
	if refusal.Reason == admit.None && g.config.Admit != nil {
		answer := applied.admit
		if answer == nil || answer.resumed && !a.Resumed {
			c.askAdmit(a)
			return
		}
		refusal = answer.refusal
		if !a.Resumed {
			a.TicketData = answer.data
		}
	}
	if refusal.Reason != admit.None {
		g.end(c, refusal)
		return
	}
	if token == nil {
		token = g.tokens.issue(applied.key, a)
		g.count.seats.Add(1)
	} else {
		g.takeOver(token, applied.key)
	}
	token.attempt, token.conn = applied.hello.Attempt, c
	c.application = nil
	c.token = token
	c.applicant = a
	g.arrivals = append(g.arrivals, c)
}

// ticketUnchecked is what judge returns when it can go no further without the ticket's claims.
var ticketUnchecked = admit.Ending{Detail: "the ticket is unchecked"}

// judge returns the token of the seat that the client resumes, or nil for a newcomer.
func (g *Gate) judge(applied *application) (a Applicant, token *resumeToken, refusal admit.Ending) {
	if why, ended := g.tokens.endings[applied.key]; ended {
		return a, nil, why
	}
	token = g.tokens.byKey[applied.key]
	if token == nil {
		return g.judgeStranger(applied)
	}
	if applied.hello.Attempt <= token.attempt {
		return a, nil, admit.Ending{Reason: admit.Replaced}
	}
	return resuming(token), token, admit.Ending{}
}

// judgeStranger judges a client whose secret names no seat. Its ticket may still name one.
func (g *Gate) judgeStranger(applied *application) (a Applicant, token *resumeToken, refusal admit.Ending) {
	h := &applied.hello
	refusal = admit.CheckNames(h.Name, h.Room)
	if refusal.Reason != admit.None {
		return a, nil, refusal
	}
	if g.config.CheckData != nil {
		if err := g.config.CheckData(h.Data); err != nil {
			return a, nil, admit.Ending{Reason: admit.Violation, Detail: err.Error()}
		}
	}
	// Checking a ticket spends it, so a closed gate does that only if a seat could be the bearer's.
	closed := g.closedToNewcomers()
	if closed.Reason != admit.None && len(g.tokens.byHolder) == 0 {
		return a, nil, closed
	}
	var claims Claims
	switch {
	case g.config.Ticket == nil:
	case h.Ticket == "":
		refusal = admit.Ending{Reason: admit.NeedTicket}
	case applied.ticket == nil:
		return a, nil, ticketUnchecked
	default:
		claims, refusal = applied.ticket.claims, applied.ticket.refusal
	}
	a = Applicant{
		Identity:   claims.Identity,
		Name:       cmp.Or(claims.Name, h.Name),
		Room:       cmp.Or(claims.Room, h.Room),
		ClientData: h.Data,
		TicketData: claims.Data,
		Seat:       g.tokens.lastSeat + 1,
	}
	token = g.tokens.byHolder[g.tokens.holderOf(a)] // a refused ticket gives no identity, and so no token
	if token != nil {
		return resuming(token), token, admit.Ending{}
	}
	return a, nil, cmp.Or(closed, refusal)
}

func (g *Gate) closedToNewcomers() admit.Ending {
	if g.draining.Load() {
		return admit.Ending{Reason: admit.Draining}
	}
	if len(g.tokens.byKey) >= g.config.MaxSeats {
		return admit.Ending{Reason: admit.Full}
	}
	return admit.Ending{}
}

func resuming(token *resumeToken) Applicant {
	a := token.conn.applicant
	a.Resumed = true
	return a
}
