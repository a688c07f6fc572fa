package host

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

var drained = admit.Ending{Reason: admit.Shutdown, Detail: "it was drained"}

// Drain refuses new players, and gives the match a limited time to end. Only the first call counts.
func (s *Server) Drain(limit time.Duration) { s.locked(func() { s.beginDrain(limit) }) }

// drainWithin is Drain for a room whose process is to stop, which also shortens a drain that has begun.
func (s *Server) drainWithin(limit time.Duration) {
	s.locked(func() {
		s.beginDrain(limit)
		s.drain.limit = min(s.drain.limit, limit)
		if by := s.now.Add(limit); s.drain.deadline.After(by) {
			s.drain.deadline = by
		}
	})
}

func (s *Server) beginDrain(limit time.Duration) {
	if s.drain.begun {
		return
	}
	s.drain = drain{begun: true, limit: max(limit, 0)}
	if !s.Place.InRoom {
		s.Place.Door.gate.Drain()
		s.Place.Log.Info("draining", "limit", limit.String())
	}
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	s.tally.vitals.Draining = true
}

type drain struct {
	begun bool
	limit time.Duration
	// settledBy is set once the drain is over, in a match that will be saved.
	settledBy time.Time
	deadline  time.Time // set by the first update after it began
}

// overdue is how long ago a drain that has begun should have finished.
func (d *drain) overdue(now time.Time) time.Duration {
	if d.deadline.IsZero() {
		d.deadline = now.Add(d.limit)
	}
	return now.Sub(d.deadline)
}

// over reports whether a drain has finished, given who still has a seat.
func (d *drain) over(now time.Time, heads headcount) bool {
	return d.begun && (d.overdue(now) >= 0 || heads == headcount{})
}
