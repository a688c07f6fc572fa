package match

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
)

// Limits on one player's requests. Those beyond the rate wait their turn.
const (
	RequestsPerSecond = 60
	requestBurst      = 16
	// A client is told how far its requests have been run once so many have, or so many bytes.
	tellEvery, tellEveryBytes = 32, 1 << 14
)

// MaxPostedBytes bounds the requests that the server's own process may post for one tick.
const MaxPostedBytes = 16 << 20

// A requestQueue holds requests as they were sent, so that its memory follows their real size. It lasts
// as long as the seat.
type requestQueue struct {
	bytes    []byte
	requests []request
	spent    int64 // requests served, times the tick rate, less what time has restored
	// served is the offset up to which they have been run, and untold how many since the client heard.
	served     int64
	untold     int
	overflowed bool
}

type request struct {
	size int
	end  int64 // its offset
}

// push allows for twice what a client may have waiting, since one that is restarted does not know of the last's.
func (q *requestQueue) push(value []byte, end int64) {
	q.overflowed = q.overflowed || len(q.requests) == 2*wire.MaxRequests || len(q.bytes)+len(value) > 2*wire.MaxRequestBytes
	if !q.overflowed {
		q.bytes = append(q.bytes, value...)
		q.requests = append(q.requests, request{len(value), end})
	}
}

func (q *requestQueue) pop() {
	q.served = q.requests[0].end
	q.untold++
	q.bytes = slices.Delete(q.bytes, 0, q.requests[0].size)
	q.requests = slices.Delete(q.requests, 0, 1)
}

// serveRequests passes on those whose turn has come, or if this is the player's last tick all of them.
func (m *Match) serveRequests(p *Player, last bool, now time.Time) {
	w, q := m.World, &p.requests
	q.spent = max(q.spent-RequestsPerSecond, 0)
	for len(q.requests) > 0 && (q.spent < requestBurst*int64(w.Rate) || last && !q.overflowed) {
		v, ok := m.buffers.ReadRequest(w.Game, q.bytes[:q.requests[0].size])
		if !ok {
			*q = requestQueue{}
			p.expel(input.Malformed, "a request was malformed")
			p.enforce(now)
			return
		}
		if v.Clamped {
			p.fault |= input.OutOfRange
		}
		m.happen(sim.Happening{What: sim.Requested, Who: p.ID, Request: v.Type, Row: v.Row})
		q.pop()
		q.spent += int64(w.Rate)
	}
	if p.online() && (q.untold >= tellEvery || q.served-p.toldServed >= tellEveryBytes) {
		p.peer.SendServed(q.served)
		p.toldServed = q.served
		q.untold = 0
	}
}

// Post gives the rules a request from no player, at the next tick. It reports false if too many wait.
func (m *Match) Post(request int, row []int64) bool {
	const happeningBytes = 160
	if m.posted >= MaxPostedBytes {
		return false
	}
	m.posted += happeningBytes + 8*len(row)
	m.happen(sim.Happening{What: sim.Requested, Request: request, Row: row})
	return true
}
