package hindcast

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// Drain refuses new players with [ReasonDraining], and gives the match a limited time to end, from
// the next Update. It is over sooner if nobody is connected. Those who are left are then told
// [ReasonShutdown], and their clients try to rejoin. To warn the rules, use [Request.Post]. Only the
// first call counts.
func (s *Server) Drain(limit time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.drain.begin(limit) {
		return
	}
	if s.room == nil {
		s.door.Drain()
		s.log.Info("draining", "limit", limit.String())
	}
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	s.tally.vitals.Draining = true
}

type drain struct {
	begun    bool
	limit    time.Duration
	deadline time.Time // set by the first update after it began
}

func (d *drain) begin(limit time.Duration) bool {
	if d.begun {
		return false
	}
	d.begun, d.limit = true, max(limit, 0)
	return true
}

// over reports whether a drain has finished, given how many are still playing.
func (d *drain) over(now time.Time, playing int) (admit.Ending, bool) {
	if !d.begun {
		return admit.Ending{}, false
	}
	if d.deadline.IsZero() {
		d.deadline = now.Add(d.limit)
	}
	return admit.Ending{Reason: admit.Shutdown, Detail: "it was drained"}, playing == 0 || !now.Before(d.deadline)
}
