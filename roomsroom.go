package hindcast

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

// A room is one match's life in a Rooms. One goroutine at a time updates it.
type room struct {
	rooms *Rooms
	name  string
	slot  int
	log   *slog.Logger
	done  chan struct{} // closed once it has left its slot

	// Under the lock of rooms. Only the room's own updates write server and due.
	server   *Server
	due      time.Time // zero once it is closed
	arrivals []*gate.Conn
	deserted bool // every seat is waiting to be resumed

	opened, warned bool
}

var (
	roomEmpty  = admit.Ending{Reason: admit.MatchEnded, Detail: "the room is empty"}
	roomFailed = admit.Ending{Reason: admit.MatchFailed}
)

// update opens the room, runs its ticks and closes it, as each falls due.
func (m *room) update(now time.Time) {
	why := roomFailed
	m.guard(func() { why = m.play(now) })
	if why.Reason != admit.None {
		m.close(now, why)
	}
}

// guard runs the game's code, and turns a panic into a log entry.
func (m *room) guard(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			m.log.Error("match panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
		}
	}()
	f()
}

// play returns why the room must close, or the zero Ending.
func (m *room) play(now time.Time) admit.Ending {
	r := m.rooms
	if m.server == nil {
		if why := m.open(); why.Reason != admit.None {
			return why
		}
		now = m.due // the first tick sets the phase of all the rest
	}
	r.mu.Lock()
	arrivals, drain, evicted := m.arrivals, r.drain, r.named[m.name] != m
	m.arrivals = nil
	r.mu.Unlock()
	if evicted {
		return roomEmpty
	}
	next, playing, waiting, why := m.step(now, arrivals)
	if why.Reason != admit.None {
		return why
	}
	if drain.begun && !m.warned {
		m.warned = true
		if m.server.Drain(drain.limit); r.config.OnDrain != nil {
			r.config.OnDrain(Room{m.name, m.server}, drain.limit)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	m.due, m.deserted = next, playing == 0 && len(m.arrivals) == 0
	if m.deserted && waiting == 0 {
		m.unlist()
		return roomEmpty
	}
	return admit.Ending{}
}

func (m *room) open() admit.Ending {
	r := m.rooms
	s, err := newMatch(r.game, &r.server)
	if err != nil {
		m.log.Error("room not opened", "error", err.Error())
		return roomFailed
	}
	s.door, s.room, s.log, s.now = r.door, m, m.log, m.due
	r.mu.Lock()
	m.server = s
	r.mu.Unlock()
	if r.config.OnOpen != nil {
		if err := r.config.OnOpen(Room{m.name, s}); err != nil {
			return refusal(err, ReasonNoRoom)
		}
	}
	m.opened = true
	m.log.Info("room opened")
	return admit.Ending{}
}

func (m *room) step(now time.Time, arrivals []*gate.Conn) (next time.Time, playing, waiting int, why admit.Ending) {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.advance(now)
	for _, c := range arrivals {
		s.admit(c)
	}
	next = s.step()
	return next, s.seats.playing + len(s.seats.held), s.seats.waiting, s.ending
}

// unlist frees the room's name. It needs the lock of rooms.
func (m *room) unlist() {
	if r := m.rooms; r.named[m.name] == m {
		delete(r.named, m.name)
	}
}

// close tells the room's clients why it is over, and lets go of everything that it holds.
func (m *room) close(now time.Time, why admit.Ending) {
	r, s := m.rooms, m.server
	r.mu.Lock()
	m.unlist()
	arrivals := m.arrivals
	r.mu.Unlock()
	for _, c := range arrivals {
		c.End(now, why)
	}
	if s != nil {
		m.guard(func() {
			if err := s.close(why); err != nil {
				m.log.Error("room did not close cleanly", "error", err.Error())
			}
		})
	}
	if m.opened {
		logWhy(m.log, why).Info("room closed")
		if r.config.OnClose != nil {
			m.guard(func() { r.config.OnClose(Room{m.name, s}, disconnect(why)) })
		}
	}
	r.mu.Lock()
	if s != nil {
		s.tally.addTo(&r.retired)
	}
	if why.Reason == admit.MatchFailed {
		r.retired.FailedRooms++
	}
	r.slots[m.slot], m.due, m.arrivals = nil, time.Time{}, nil
	r.mu.Unlock()
	close(m.done)
	r.wake()
}
