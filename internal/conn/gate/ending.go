package gate

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// farewells is how many times an ending is sent unasked.
const farewells = 4

// A farewellState is how far a peer has been told of its ending.
type farewellState struct {
	left int   // copies still to send unasked
	to   route // where the last one went
	at   time.Time
}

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
	g.timers[kind] = append(g.timers[kind], timer{g.clock.now.Add(timerDelay[kind]), c})
}

func (g *Gate) runTimers() {
	for kind := range timerKinds {
		for len(g.timers[kind]) > 0 && !g.timers[kind][0].due.After(g.clock.now) {
			g.fire(kind, false)
		}
	}
}

func (g *Gate) fire(kind timerKind, early bool) {
	q := g.timers[kind]
	c := q[0].conn
	q[0] = timer{}
	g.timers[kind] = q[1:]
	if len(q) == 1 {
		g.timers[kind] = nil
	}
	switch kind {
	case halfOpen:
		delete(g.replies, c.opening)
		if c.exchange != nil {
			g.failExchange(c)
			g.forget(c)
		}
		if c.token == nil && c.application == nil && c.ending.Reason == admit.None {
			g.forget(c)
		}
	case farewell:
		g.sayFarewell(c)
		if c.farewell.left > 0 && !early {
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
	c.application = nil
	g.closeExchange(c, false)
	if !Resumable(e.Reason) {
		g.revoke(c, e)
	}
}

// endSeat ends the seat of a connection that was lost earlier.
func (g *Gate) endSeat(c *Conn, e admit.Ending) {
	if c.token == nil || c.token.conn == nil {
		return
	}
	e.Detail = admit.Clean(e.Detail, admit.MaxDetail)
	// The client may be back on a connection that the host has yet to see. It must not slip in.
	if latest := c.token.conn; latest == c || latest.welcome == nil {
		g.end(latest, e)
		g.revoke(latest, e)
	}
}

func (g *Gate) countRefusal(c *Conn) {
	g.count.refusals[c.ending.Reason].Add(1)
	if g.config.Refused != nil {
		g.config.Refused(g.clock.now, c.route.addr, c.ending)
	}
}

// Resumable reports whether a connection that ends for a reason leaves its seat to be resumed.
func Resumable(r admit.Reason) bool {
	return r == admit.Timeout || r == admit.Replaced || r == admit.TooSlow || r == admit.Restarting
}

// end ends c, if it has not ended, and tells its peer.
func (g *Gate) end(c *Conn, e admit.Ending) {
	if c.ending.Reason != admit.None {
		return
	}
	g.finish(c, e)
	if c.welcome == nil && e.Reason < admit.Reasons {
		g.countRefusal(c)
	}
	c.farewell.left = farewells
	g.sayFarewell(c)
	g.schedule(farewell, c)
	if e.Reason == admit.Timeout {
		g.schedule(lingerAsleep, c)
	} else {
		g.schedule(linger, c)
	}
}

func (g *Gate) sayFarewell(c *Conn) {
	c.farewell.left = max(c.farewell.left-1, 0)
	c.farewell.to, c.farewell.at = c.route, g.clock.now
	g.tell(c, c.route, admit.AppendEnd(g.message[:0], c.ending))
}

// remind repeats the ending to a peer that is still sending.
func (g *Gate) remind(c *Conn) {
	if c.farewell.to != c.route || g.clock.now.Sub(c.farewell.at) >= timerDelay[farewell] {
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
