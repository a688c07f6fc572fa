package gate

import (
	"sync/atomic"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// Stats are a gate's totals since it was made, and its present size.
type Stats struct {
	// Refusals counts, by reason, the clients that asked to join and were never accepted.
	// WrongProtocol counts datagrams, since nothing is kept about their senders.
	Refusals [admit.Reasons]int64
	// Junk counts datagrams dropped as malformed, forged, repeated or of no known connection.
	Junk int64
	// Cookies counts addresses asked for proof.
	Cookies int64
	// Handshakes counts key exchanges, Exchanges counts password exchanges, and Limited counts
	// either that a rate limit put off.
	Handshakes, Exchanges, Limited int64
	// Moves counts changes of address.
	Moves int64
	// Overflows counts match packets dropped from full inboxes.
	Overflows int64
	// BytesIn and BytesOut count the bytes of all datagrams.
	BytesIn, BytesOut int64
	// Conns is how many connections are held now, half-open and lately ended ones included.
	Conns int64
	// Seats is how many seats have not been released.
	Seats int64
}

type counters struct {
	refusals                                             [admit.Reasons]atomic.Int64
	junk, cookies, handshakes, limited, moves, overflows atomic.Int64
	exchanges, bytesIn, bytesOut, conns, seats           atomic.Int64
}

// keyWork returns all the key work done so far, in handshakes.
func (c *counters) keyWork() int64 { return c.handshakes.Load() + exchangeWork*c.exchanges.Load() }

// Stats returns the gate's counters. It takes no lock.
func (g *Gate) Stats() Stats {
	c := &g.count
	s := Stats{
		Junk: c.junk.Load(), Cookies: c.cookies.Load(), Handshakes: c.handshakes.Load(), Exchanges: c.exchanges.Load(),
		Limited: c.limited.Load(), Moves: c.moves.Load(), Overflows: c.overflows.Load(),
		BytesIn: c.bytesIn.Load(), BytesOut: c.bytesOut.Load(), Conns: c.conns.Load(), Seats: c.seats.Load(),
	}
	for r := range s.Refusals {
		s.Refusals[r] = c.refusals[r].Load()
	}
	return s
}
