package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// closeWait is how long Close waits for rooms that are in the middle of a tick.
const closeWait = 5 * time.Second

// Loop calls update at each deadline that it returns, until that is zero or the context ends.
func Loop(ctx context.Context, update func(time.Time) time.Time) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		next := update(time.Now())
		if next.IsZero() {
			return
		}
		timer.Reset(time.Until(next))
	}
}

// Run calls Update on time until the context ends or the match is over, and closes the server.
// It does so before a panic goes on up, too.
func (s *Server) Run(ctx context.Context) error {
	defer s.closeAsFailed() // which does nothing after Close
	Loop(ctx, func(now time.Time) time.Time {
		next := s.Update(now)
		if !s.Place.InRoom {
			s.tally.timed(now, time.Now())
		}
		return next
	})
	return s.Close()
}

func (s *Server) closeAsFailed() {
	if err := s.close(admit.Ending{Reason: admit.MatchFailed}); err != nil {
		s.Place.Log.Error("match did not close cleanly", "error", err.Error())
	}
}

// Run runs the rooms until the context ends or they have drained, and closes them. Each room has a
// goroutine that wakes once a tick, and their ticks are staggered.
func (r *Rooms[R]) Run(ctx context.Context) error {
	if err := r.start(); err != nil {
		return err
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return r.Close()
		case <-r.nudge:
		case <-timer.C:
		}
		now := time.Now()
		r.poll(now)
		next := r.plan(now)
		if next.IsZero() {
			return r.Close()
		}
		timer.Reset(time.Until(next))
	}
}

func (r *Rooms[R]) start() error {
	r.stepping.Lock()
	defer r.stepping.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running || !r.origin.IsZero() {
		return errors.New("hindcast: Rooms.Run was called after Run or Update")
	}
	r.running = true
	return nil
}

func (r *Rooms[R]) wake() {
	select {
	case r.nudge <- struct{}{}:
	default:
	}
}

func (m *room[R]) run() {
	r := m.rooms
	timer := time.NewTimer(time.Until(m.due))
	defer timer.Stop()
	for {
		select {
		case <-r.stop:
			m.close(time.Now(), r.door.stopping())
			return
		case <-timer.C:
		}
		now := time.Now()
		r.poll(now)
		m.update(now)
		if m.due.IsZero() {
			return
		}
		m.server.tally.timed(now, time.Now())
		// What cannot wait for a tick, such as a backlog of handshakes, is left to Run.
		if wake := r.door.gate.Wake(); !wake.IsZero() && wake.Before(m.due) {
			r.wake()
		}
		timer.Reset(time.Until(m.due))
	}
}

// Close ends every match as shut down, and closes the endpoints. It gives up on a room whose
// tick has not returned within five seconds, and names it in the error.
func (r *Rooms[R]) Close() (err error) {
	r.stepping.Lock()
	defer r.stepping.Unlock()
	r.mu.Lock()
	closed, running := r.closed, r.running
	now := r.now
	r.closed = true
	r.restored = nil // their saves stay as they are
	r.mu.Unlock()
	if closed {
		return nil
	}
	close(r.stop)
	r.wake()
	if running {
		err = r.await()
		now = time.Now()
	} else {
		for m := range r.each {
			m.close(now, r.door.stopping())
		}
	}
	return errors.Join(err, r.door.close(now), r.door.keeper.close())
}

// await waits for the rooms' goroutines to close them.
func (r *Rooms[R]) await() (err error) {
	patience, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	for m := range r.each {
		select {
		case <-m.done:
		case <-patience.Done():
			err = errors.Join(err, fmt.Errorf("hindcast: room %q is stuck and was not closed", m.name))
		}
	}
	return err
}
