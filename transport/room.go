package transport

import (
	"math"
	"time"
)

// Unlimited is what [Room] returns for an endpoint that keeps no queue of its own, such as UDP's. Adding a header's
// size to it cannot overflow.
const Unlimited = math.MaxInt32 / 2

// A Limiter is an endpoint whose carrier has congestion control of its own, as QUIC and TCP do.
// What such a carrier cannot send at once grows old in its queue, so servers and clients ask first,
// and send less.
type Limiter interface {
	// Room returns how many bytes of datagrams the peer's carrier can take now without queueing
	// them. It is never negative. It counts what Send has been given, so a caller who gathers a
	// batch subtracts that itself. It reserves nothing, and it is advice: Send takes more, and
	// then delays or drops it. It is safe for concurrent use.
	Room(now time.Time, to Addr) (bytes int)
}

// Room returns how many bytes e can send to a peer now if e is a [Limiter], and otherwise [Unlimited].
func Room(e Endpoint, now time.Time, to Addr) (bytes int) {
	if limiter, ok := e.(Limiter); ok {
		return limiter.Room(now, to)
	}
	return Unlimited
}
