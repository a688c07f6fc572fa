package gate

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// Bounds on the applicants who wait for a hook. A call that has outlived its deadline counts until it returns,
// so a backend that hangs costs no more goroutines than this.
const (
	MaxInquiries       = 1024
	maxSourceInquiries = MaxInquiries / 4
)

// A lobby holds those who are on their way in.
type lobby struct {
	inquiries []*inquiry // oldest first
	arrivals  []*Conn    // admitted, and not yet handed over
}

// An application is a hello that is being judged, with what the hooks have said of it so far.
type application struct {
	hello    admit.Hello
	key      tokenKey
	deadline time.Time
	ticket   *ticketAnswer
	admit    *admitAnswer
}

type ticketAnswer struct {
	claims  Claims
	refusal admit.Ending
}

type admitAnswer struct {
	resumed bool // it was asked about a player who has a seat
	data    string
	refusal admit.Ending
}

// An inquiry is one call of a hook. The gate reads what the call wrote only once it is done.
type inquiry struct {
	conn   *Conn
	source int
	cancel context.CancelFunc
	done   atomic.Bool
}

// ask has a hook called for c, which is considered again once it returns.
func (c *Conn) ask(call func(context.Context)) {
	g := c.gate
	source := g.source(c.opening.from)
	fromSource := 0
	for _, q := range g.inquiries {
		if q.source == source {
			fromSource++
		}
	}
	if len(g.inquiries) >= MaxInquiries || fromSource >= maxSourceInquiries {
		g.end(c, admit.Ending{Reason: admit.Unavailable, Detail: "too many are waiting"})
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	if g.config.Start == nil {
		call(ctx)
		cancel()
		c.consider()
		return
	}
	q := &inquiry{conn: c, source: source, cancel: cancel}
	g.inquiries = append(g.inquiries, q)
	g.config.Start(ctx, c.application.deadline.Sub(g.clock.now), func(ctx context.Context) {
		defer q.done.Store(true)
		call(ctx)
	})
}

// followInquiries takes up the answers that have come, and gives up on those that are late or no longer wanted.
func (g *Gate) followInquiries() {
	var answered []*Conn
	g.inquiries = slices.DeleteFunc(g.inquiries, func(q *inquiry) bool {
		c, done := q.conn, q.done.Load()
		if !done && c.application != nil && !g.clock.now.Before(c.application.deadline) {
			g.end(c, admit.Ending{Reason: admit.Unavailable, Detail: "it took too long"})
		}
		if done || c.application == nil {
			q.cancel()
		}
		if done && c.application != nil {
			answered = append(answered, c)
		}
		return done
	})
	for _, c := range answered {
		c.consider()
	}
}

// unanswered stands for the answer of a hook that never returned.
var unanswered = admit.Ending{Reason: admit.Unavailable}

func (c *Conn) askTicket() {
	g := c.gate
	answer := &ticketAnswer{refusal: unanswered}
	token, now := c.application.hello.Ticket, g.clock.now
	c.application.ticket = answer
	c.ask(func(ctx context.Context) {
		answer.claims, answer.refusal = checkClaims(g.config.Ticket(ctx, token, now))
	})
}

func (c *Conn) askAdmit(a Applicant) {
	g := c.gate
	answer := &admitAnswer{resumed: a.Resumed, refusal: unanswered}
	c.application.admit = answer
	c.ask(func(ctx context.Context) { answer.data, answer.refusal = g.config.Admit(ctx, a) })
}

func checkClaims(claims Claims, refusal admit.Ending) (Claims, admit.Ending) {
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
