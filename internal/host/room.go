package host

import (
	"log/slog"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

// A room is one match's life in a Rooms. One goroutine at a time updates it.
type room[R any] struct {
	rooms  *Rooms[R]
	name   string
	opener netip.Addr
	slot   int
	log    *slog.Logger
	done   chan struct{} // closed once it has left its slot

	// Under the lock of rooms. Only the room's own updates write server and due.
	server   *Server
	handle   R
	due      time.Time // zero once it is closed
	arrivals []*gate.Conn

	opened, warned bool
}

var (
	roomEmpty  = admit.Ending{Reason: admit.MatchEnded, Detail: "the room is empty"}
	roomFailed = admit.Ending{Reason: admit.MatchFailed}
)

// update opens the room, runs its ticks and closes it, as each falls due.
func (m *room[R]) update(now time.Time) {
	why := roomFailed
	m.guard(func() { why = m.play(now) })
	if why.Reason != admit.None {
		m.close(now, why)
	}
}

// guard runs the game's code, and turns a panic into a log entry.
func (m *room[R]) guard(f func()) {
	defer logPanic(m.log, "match panicked")
	f()
}

// play returns why the room must close, or the zero Ending.
func (m *room[R]) play(now time.Time) admit.Ending {
	r := m.rooms
	if !m.opened {
		if why := m.open(); why.Reason != admit.None {
			return why
		}
		now = m.due // the first tick sets the phase of all the rest
	}
	r.mu.Lock()
	arrivals, drain := m.arrivals, r.drain
	m.arrivals = nil
	r.mu.Unlock()
	next, vacant, why := m.step(now, arrivals)
	if why.Reason != admit.None {
		return why
	}
	if drain.begun && !m.warned {
		m.warned = true
		m.server.drainWithin(drain.limit)
		r.config.OnDrain(m.handle, drain.limit)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	m.due = next
	lasting := m.name == "" && r.door.keeper.saves() // or a world would be thrown away with its last player
	if vacant && len(m.arrivals) == 0 && !lasting {
		m.unlist()
		return roomEmpty
	}
	return admit.Ending{}
}

func (m *room[R]) open() admit.Ending {
	if m.server == nil {
		if why := m.start(); why.Reason != admit.None {
			return why
		}
	}
	if why := m.rooms.config.OnOpen(m.handle); why.Reason != admit.None {
		return why
	}
	m.opened = true
	m.log.Info("room opened")
	return admit.Ending{}
}

func (m *room[R]) start() admit.Ending {
	r := m.rooms
	r.mu.Lock()
	first := m.arrivals[0]
	r.mu.Unlock()
	handle, s, refusal := r.config.New(Place{Door: r.door, Log: m.log, InRoom: true, Room: m.name, First: first.Applicant(), opened: m.due})
	if refusal.Reason != admit.None {
		return refusal
	}
	r.mu.Lock()
	m.server = s
	m.handle = handle
	r.mu.Unlock()
	return admit.Ending{}
}

func (m *room[R]) step(now time.Time, arrivals []*gate.Conn) (next time.Time, vacant bool, why admit.Ending) {
	s := m.server
	s.locked(func() {
		s.advance(now)
		for _, c := range arrivals {
			s.admit(c)
		}
		next = s.step()
		vacant = s.seats.count() == headcount{} && s.endedAt.IsZero() // a match that has ended is sending its last tick
		why = s.ending
	})
	return next, vacant, why
}

// unlist frees the room's name. It needs the lock of rooms.
func (m *room[R]) unlist() {
	if r := m.rooms; r.named[m.name] == m {
		delete(r.named, m.name)
	}
}

// close tells the room's clients why it is over, and lets go of everything that it holds.
func (m *room[R]) close(now time.Time, why admit.Ending) {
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
		if why.Reason != admit.MatchFailed {
			why = s.Ending() // as it may have been over already
		}
	}
	if m.opened {
		logWhy(m.log, why).Info("room closed")
		m.guard(func() { r.config.OnClose(m.handle, why) })
	}
	r.mu.Lock()
	if s != nil {
		s.tally.addTo(&r.retired)
	}
	if why.Reason == admit.MatchFailed {
		r.retired.FailedRooms++
	}
	r.slots[m.slot] = nil
	m.due = time.Time{}
	m.arrivals = nil
	r.mu.Unlock()
	close(m.done)
	r.wake()
}
