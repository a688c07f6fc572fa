package gate

import (
	"crypto/subtle"
	"encoding/binary"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
)

const (
	challengeEvery = 40 * time.Millisecond
	challengeSize  = secure.ControlOverheadDown + 1 + admit.TokenSize
)

// A probe is the check of an address that a connection may have moved to.
type probe struct {
	route  route
	credit int // bytes received from it, less bytes sent to it
	next   time.Time
	moves  uint64 // in every token, so that a move voids the earlier ones
}

// follow handles a lane's newest packet. If it came from a new address, that address is
// challenged, and the connection moves once the token comes back from there. Tokens are computed
// and not stored, so packets from a third address cannot upset a check that is under way.
func (g *Gate) follow(c *Conn, from route, p secure.Opened, size int) {
	if from == c.route {
		return
	}
	var id [32]byte
	binary.BigEndian.PutUint32(id[:], c.id)
	sum := g.signer.sign(signPath, from, c.probe.moves, id)
	token := sum[:admit.TokenSize]
	if p.Lane == secure.Control && len(p.Payload) > 0 && p.Payload[0] == admit.MsgResponse &&
		subtle.ConstantTimeCompare(p.Payload[1:], token) == 1 {
		c.probe = probe{moves: c.probe.moves + 1}
		g.count.moves.Add(1)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.route = from
		return
	}
	if c.probe.route != from {
		c.probe.route, c.probe.credit = from, 0
	}
	c.probe.credit = min(c.probe.credit+size, 2*challengeSize)
	if c.probe.credit >= challengeSize && !g.clock.now.Before(c.probe.next) {
		c.probe.credit -= challengeSize
		c.probe.next = g.clock.now.Add(challengeEvery)
		g.tell(c, from, append(append(g.message[:0], admit.MsgChallenge), token...))
	}
}
