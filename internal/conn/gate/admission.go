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
	// ClientData and TicketData are the join data that it first came with.
	ClientData, TicketData string
	// Addr is where the client was when it applied.
	Addr transport.Addr
	// Seat counts admitted players from 1, and is kept when one resumes.
	Seat uint64
	// Resumed is set if the client has the seat's secret, or a ticket for the identity that holds it.
	Resumed bool
}

// hello admits or refuses a half-open connection.
func (g *Gate) hello(c *Conn, message []byte) {
	h, ok := admit.ParseHello(message)
	if !ok {
		g.end(c, admit.Ending{Reason: admit.Violation, Detail: "malformed hello"})
		return
	}
	key := sha256.Sum256(h.Secret[:])
	a, token, refusal := g.judge(c, &h, key)
	a.Addr = c.route.addr
	if refusal.Reason == admit.None && g.config.Admit != nil {
		refusal = g.config.Admit(a)
	}
	if refusal.Reason != admit.None {
		g.end(c, refusal)
		return
	}
	if token == nil {
		token = g.tokens.issue(key, a)
		g.count.seats.Add(1)
	} else {
		g.takeOver(token, key)
	}
	token.attempt, token.conn = h.Attempt, c
	c.token = token
	c.applicant = a
	g.arrivals = append(g.arrivals, c)
}

// judge makes the checks in the order that docs/protocol.md lists. It returns the token of the seat
// that the client resumes, or nil for a newcomer.
func (g *Gate) judge(c *Conn, h *admit.Hello, key tokenKey) (a Applicant, token *resumeToken, refusal admit.Ending) {
	unproved := g.checkProof(c, h.Proof) // first, so that a right password is never left as a guess
	if h.Game != g.digest {
		return a, nil, admit.Ending{Reason: admit.WrongGame, Detail: g.config.Game.Difference(h.Game)}
	}
	if unproved != admit.None {
		return a, nil, admit.Ending{Reason: unproved}
	}
	if why, ended := g.tokens.endings[key]; ended {
		return a, nil, why
	}
	token = g.tokens.byKey[key]
	if token == nil {
		return g.judgeStranger(h)
	}
	if h.Attempt <= token.attempt {
		return a, nil, admit.Ending{Reason: admit.Replaced}
	}
	return resuming(token), token, admit.Ending{}
}

// judgeStranger judges a client whose secret names no seat. Its ticket may still name one.
func (g *Gate) judgeStranger(h *admit.Hello) (a Applicant, token *resumeToken, refusal admit.Ending) {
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
	claims, refusal := g.checkTicket(h.Ticket)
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

func (g *Gate) checkTicket(token string) (Claims, admit.Ending) {
	if g.config.Ticket == nil {
		return Claims{}, admit.Ending{}
	}
	if token == "" {
		return Claims{}, admit.Ending{Reason: admit.NeedTicket}
	}
	claims, refusal := g.config.Ticket(token, g.clock.now)
	if refusal.Reason != admit.None {
		return Claims{}, refusal
	}
	if err := admit.CheckText("identity", claims.Identity, admit.MaxIdentity); err != nil {
		return Claims{}, admit.Ending{Reason: admit.BadTicket, Detail: err.Error()}
	}
	if bad := admit.CheckNames(claims.Name, claims.Room); bad.Reason != admit.None {
		return Claims{}, admit.Ending{Reason: admit.BadTicket, Detail: bad.Detail}
	}
	return claims, admit.Ending{}
}
