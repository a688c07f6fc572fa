package gate

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/transport"
)

// Claims are what a ticket says of its bearer. A name or room overrides the client's own choice.
type Claims struct {
	Identity, Name, Room string
}

// An Applicant is a client that asks to play. Its strings are bounded, valid UTF-8 without
// control characters.
type Applicant struct {
	// Identity comes from a ticket, and is empty without one.
	Identity, Name, Room string
	// Addr is where the client was when it applied.
	Addr transport.Addr
	// Seat counts admitted players from 1, and is kept when one resumes.
	Seat    uint64
	Resumed bool
}

// A resumeToken lets whoever knows its secret return to a seat. It outlives its connections until
// it is released. The seat itself, and how long it waits, are the host's business.
type resumeToken struct {
	// key is the hash of the secret. Looking it up takes no time that depends on a part of the secret.
	key     [sha256.Size]byte
	attempt uint32
	conn    *Conn // the latest
}

// A tokenTable holds the tokens that have not been released.
type tokenTable struct {
	byKey    map[[sha256.Size]byte]*resumeToken
	lastSeat uint64
}

// hello admits or refuses a half-open connection.
func (g *Gate) hello(c *Conn, message []byte) {
	h, ok := admit.ParseHello(message)
	if !ok {
		g.end(c, admit.Ending{Reason: admit.Violation, Detail: "malformed hello"})
		return
	}
	key := sha256.Sum256(h.Secret[:])
	token := g.tokens.byKey[key]
	a, refusal := g.judge(c, &h, token)
	if refusal.Reason == admit.None && g.config.Admit != nil {
		refusal = g.config.Admit(a)
	}
	if refusal.Reason != admit.None {
		g.end(c, refusal)
		return
	}
	if token == nil {
		token = &resumeToken{key: key}
		g.tokens.byKey[key] = token
		g.tokens.lastSeat = a.Seat
		g.count.seats.Add(1)
	} else {
		g.end(token.conn, admit.Ending{Reason: admit.Replaced})
	}
	token.attempt, token.conn = h.Attempt, c
	c.token = token
	c.applicant = a
	g.arrivals = append(g.arrivals, c)
}

// judge makes the checks in the order that docs/protocol.md lists. The ticket is last because
// checking it spends it.
func (g *Gate) judge(c *Conn, h *admit.Hello, token *resumeToken) (a Applicant, refusal admit.Ending) {
	if h.Game != g.digest {
		return a, admit.Ending{Reason: admit.WrongGame, Detail: g.config.Game.Difference(h.Game)}
	}
	if token != nil {
		if h.Attempt <= token.attempt {
			return a, admit.Ending{Reason: admit.Replaced}
		}
		a = token.conn.applicant
		a.Addr = c.route.addr
		a.Resumed = true
		return a, admit.Ending{}
	}
	refusal = admit.CheckNames(h.Name, h.Room)
	if refusal.Reason != admit.None {
		return a, refusal
	}
	if g.draining.Load() {
		return a, admit.Ending{Reason: admit.Draining}
	}
	if len(g.tokens.byKey) >= g.config.MaxSeats {
		return a, admit.Ending{Reason: admit.Full}
	}
	if reason := g.checkPassword(c, h.Password); reason != admit.None {
		return a, admit.Ending{Reason: reason}
	}
	claims, refusal := g.checkTicket(h.Ticket)
	return Applicant{
		Identity: claims.Identity,
		Name:     cmp.Or(claims.Name, h.Name),
		Room:     cmp.Or(claims.Room, h.Room),
		Addr:     c.route.addr,
		Seat:     g.tokens.lastSeat + 1,
	}, refusal
}

func (g *Gate) checkPassword(c *Conn, given [32]byte) admit.Reason {
	if g.config.Password == "" {
		return admit.None
	}
	if given == admit.HashPassword("") {
		return admit.NeedPassword
	}
	// Past the limit the right password is refused too, or the refusal would tell them apart.
	guesses, age := &g.limits.guesses[g.source(c.opening.from)], g.clock.age()
	if guesses.used(sourceGuesses, age) >= sourceGuesses.burst {
		return admit.TooManyGuesses
	}
	if subtle.ConstantTimeCompare(given[:], g.password[:]) != 1 {
		guesses.spend(sourceGuesses, age)
		return admit.WrongPassword
	}
	return admit.None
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

// release forgets c's token, unless a newer connection holds it.
func (g *Gate) release(c *Conn) {
	if token := c.token; token != nil && token.conn == c {
		delete(g.tokens.byKey, token.key)
		token.conn = nil
		g.count.seats.Add(-1)
	}
}
