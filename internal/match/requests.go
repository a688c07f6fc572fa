package match

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/sim"
)

// Limits on one player's requests. Those beyond the rate wait their turn.
const (
	RequestsPerSecond = 60
	requestBurst      = 16
	maxRequests       = 1024
	maxRequestBytes   = 1 << 19
)

// A requestQueue holds requests as they were sent, so that its memory follows their real size.
type requestQueue struct {
	bytes      []byte
	sizes      []int
	spent      int64 // requests served, times the tick rate, less what time has restored
	overflowed bool
}

func (q *requestQueue) push(request []byte) {
	q.overflowed = q.overflowed || len(q.sizes) == maxRequests || len(q.bytes)+len(request) > maxRequestBytes
	if !q.overflowed {
		q.bytes = append(q.bytes, request...)
		q.sizes = append(q.sizes, len(request))
	}
}

func (q *requestQueue) pop() {
	q.bytes = slices.Delete(q.bytes, 0, q.sizes[0])
	q.sizes = slices.Delete(q.sizes, 0, 1)
}

// serveRequests passes on those whose turn has come, or if this is the player's last tick all of them.
func (m *Match) serveRequests(p *Player, last bool, now time.Time) {
	w, q := m.World, &p.requests
	q.spent = max(q.spent-RequestsPerSecond, 0)
	for len(q.sizes) > 0 && (q.spent < requestBurst*int64(w.Rate) || last && !q.overflowed) {
		v, ok := m.buffers.ReadValue(q.bytes[:q.sizes[0]], w.Game.Requests, m.row)
		if !ok {
			*q = requestQueue{}
			p.expel(input.Malformed, "a request was malformed", now)
			return
		}
		if v.Clamped {
			p.fault |= input.OutOfRange
		}
		m.happen(sim.Happening{What: sim.Requested, Who: p.ID, Request: v.Type, Row: v.Row})
		m.row = v.Row
		q.pop()
		q.spent += int64(w.Rate)
	}
}
