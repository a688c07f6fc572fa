package gate

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// farewells is how many times an ending is sent unasked.
const farewells = 4

// A timerKind is something that happens to a connection after a fixed delay. Because the delay is
// fixed, each kind's timers fall due in the order that they were set.
type timerKind int

const (
	halfOpen     timerKind = iota // drop the cached reply, and the connection if it sent no hello
	farewell                      // repeat the ending
	linger                        // forget an ended connection
	lingerAsleep                  // forget a timed-out one, whose peer may wake and need telling
	timerKinds
)

var timerDelay = [timerKinds]time.Duration{
	halfOpen:     20 * time.Second,
	farewell:     100 * time.Millisecond,
	linger:       15 * time.Second,
	lingerAsleep: 5 * time.Minute,
}

// maxTimers bounds each kind's queue. Past it the oldest timer fires early.
const maxTimers = 4096

type timer struct {
	due  time.Time
	conn *Conn
}

type timerQueue []timer

func (g *Gate) schedule(kind timerKind, c *Conn) {
	if len(g.timers[kind]) == maxTimers {
		g.fire(kind, true)
	}
	g.timers[kind] = append(g.timers[kind], timer{g.now.Add(timerDelay[kind]), c})
}

func (g *Gate) runTimers() {
	for kind := range timerKinds {
		for len(g.timers[kind]) > 0 && !g.timers[kind][0].due.After(g.now) {
			g.fire(kind, false)
		}
	}
}

func (g *Gate) fire(kind timerKind, early bool) {
	q := g.timers[kind]
	c := q[0].conn
	q[0] = timer{}
	if g.timers[kind] = q[1:]; len(q) == 1 {
		g.timers[kind] = nil
	}
	switch kind {
	case halfOpen:
		delete(g.replies, c.opening)
		if c.seat == nil && c.ending.Reason == admit.None {
			g.forget(c)
		}
	case farewell:
		if g.sayFarewell(c); c.farewells > 0 && !early {
			g.schedule(farewell, c)
		}
	default:
		g.forget(c)
	}
}

// finish records why c ended. Only a connection that was lost leaves its seat to be resumed:
// one that was thrown out must not come back without a password or ticket.
func (g *Gate) finish(c *Conn, e admit.Ending) {
	e.Detail = admit.Clean(e.Detail, admit.MaxDetail)
	c.mu.Lock()
	c.ending = e
	c.mu.Unlock()
	if !Resumable(e.Reason) {
		g.release(c)
	}
}

// Resumable reports whether a connection that ends for a reason leaves its seat to be resumed.
func Resumable(r admit.Reason) bool {
	return r == admit.Timeout || r == admit.Replaced || r == admit.TooSlow
}

// end ends c, if it has not ended, and tells its peer.
func (g *Gate) end(c *Conn, e admit.Ending) {
	if c.ending.Reason != admit.None {
		return
	}
	g.finish(c, e)
	if c.welcome == nil && e.Reason < admit.Reasons {
		g.count.refusals[e.Reason].Add(1)
		if g.config.Refused != nil {
			g.config.Refused(g.now, c.route.addr, c.ending)
		}
	}
	c.farewells = farewells
	g.sayFarewell(c)
	g.schedule(farewell, c)
	if e.Reason == admit.Timeout {
		g.schedule(lingerAsleep, c)
	} else {
		g.schedule(linger, c)
	}
}

func (g *Gate) sayFarewell(c *Conn) {
	c.farewells = max(c.farewells-1, 0)
	c.told, c.toldAt = c.route, g.now
	g.tell(c, c.route, admit.AppendEnd(g.message[:0], c.ending))
}

// remind repeats the ending to a peer that is still sending.
func (g *Gate) remind(c *Conn) {
	if c.told != c.route || g.now.Sub(c.toldAt) >= timerDelay[farewell] {
		g.sayFarewell(c)
	}
}

// forget makes c's packets junk.
func (g *Gate) forget(c *Conn) {
	if g.conns[c.id] == c {
		delete(g.conns, c.id)
		g.count.conns.Add(-1)
	}
}
