package hub

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// shortWait is a delay too small to count as queueing.
const shortWait = 5 * time.Millisecond

// Room implements transport.Limiter. A peer that has gone has none.
func (h *Hub) Room(now time.Time, to transport.Addr) int {
	h.mu.Lock()
	p := h.peers[to]
	h.mu.Unlock()
	if p == nil {
		return 0
	}
	return p.out.room(now, p.conn.Room(now))
}

// WindowRoom returns the room of a carrier that may have window bytes in flight, and has used some.
func WindowRoom(window, used int, roundTrip time.Duration) int {
	if used >= window {
		return 0
	}
	// A window that is open at all lets a whole datagram through.
	free := int64(max(window-used, transport.MaxDatagram))
	// On a short path the window empties again and again within a tick.
	refills := int64(shortWait / max(roundTrip, 100*time.Microsecond))
	return int(min(free+refills*int64(window), transport.Unlimited))
}
