package gate

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// recallFor is how long a gate with restored seats answers the packets of a killed process's connections, so that
// their clients come back without waiting for a timeout.
const recallFor = 2 * time.Minute

// SeatKey returns what recognises the secret of the client's seat. It admits nobody, and so may be saved.
func (c *Conn) SeatKey() [32]byte {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	return c.token.key
}

// Restore makes a seat that an earlier process gave out, for its client to resume. It returns what stands for their
// last connection, which ended with Restarting.
func (g *Gate) Restore(seatKey [32]byte, a Applicant) *Conn {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tokens.restored = true
	a.Seat = g.tokens.lastSeat + 1
	c := &Conn{gate: g, applicant: a, welcome: []byte{admit.MsgWelcome}, ending: admit.Ending{Reason: admit.Restarting}}
	if g.tokens.knows(seatKey) || g.tokens.byHolder[g.tokens.holderOf(a)] != nil { // a save was copied to a second room
		g.tokens.lastSeat = a.Seat
		c.token = &resumeToken{key: seatKey}
		return c
	}
	c.token = g.tokens.issue(seatKey, a)
	c.token.conn = c
	g.count.seats.Add(1)
	return c
}
