package host

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/state"
)

const (
	// maxSettle is how long a drained match that will be saved waits for its last messages to arrive.
	maxSettle = 2 * time.Second
	// leastRestoredGrace outlasts the timeout by which a client learns that its server was killed.
	leastRestoredGrace = time.Minute
)

var restarting = admit.Ending{Reason: admit.Restarting}

// Restored reports whether the match came from a save.
func (s *Server) Restored() bool { return s.books != nil && s.books.restored }

// restoreSeats has every saved player's connection lost, so that they resume as after any outage.
func (s *Server) restoreSeats(saved *record.SavedMatch) {
	all := &s.seats
	match.RestoreRequests(s.match, saved.Requests)
	guests := saved.Guests
	for i := range saved.World.Seats {
		was := &saved.World.Seats[i]
		if was.Presence == state.Bot {
			continue
		}
		guest := &guests[0]
		guests = guests[1:]
		conn := s.Place.Door.gate.Restore(guest.Key, gate.Applicant{Identity: was.Identity, Name: was.Name, Room: s.Place.Room})
		st := &seat{player: match.RestorePlayer(s.match, was, guest, conn), local: guest.Local, restored: true}
		if was.Presence == state.Dropped { // the rules have heard
			st.state = waiting
		}
		if guest.Leaving.Reason != admit.None {
			st.leave(all, guest.Leaving, time.Time{})
		}
		all.taken = append(all.taken, st)
	}
	s.Place.Log.Info("match restored", "tick", saved.World.Now, "seats", len(saved.Guests))
}

// inherits reports whether a new client of this process takes a restored seat. The last had no way to keep its secret.
func (st *seat) inherits(c *gate.Conn, local bool) bool {
	return local && st.local && st.restored && !c.Applicant().Resumed && st.player.Conn().Applicant().Name == c.Applicant().Name
}

func (all *seats) isLocal(p *match.Player) bool {
	for _, st := range all.taken {
		if st.player == p {
			return st.local
		}
	}
	return false
}

// settle runs no tick, and sends the last until its reliable data has arrived. Then it stops the match.
func (s *Server) settle() (next time.Time) {
	if s.drain.settledBy.IsZero() {
		s.drain.settledBy = s.now.Add(maxSettle)
	}
	s.match.Receive(s.now)
	if s.now.Before(s.repeatAt) {
		return s.repeatAt
	}
	s.repeatAt = s.now.Add(s.tally.interval)
	if !match.SendOwed(s.match, s.now) || !s.now.Before(s.drain.settledBy) {
		s.end(drained)
	}
	return s.repeatAt
}

// willBeRestored reports whether a match that stops for a reason goes on in the next process.
func (s *Server) willBeRestored(why admit.Reason) bool {
	w := s.match.World
	alone := s.Place.InRoom && !s.Place.Door.gate.Draining() // the process goes on, and would not restore it
	return (why == admit.Shutdown && !alone || why == admit.Restarting) && s.books.saves() && s.endedAt.IsZero() && w.Now > w.First
}

// suspend saves the match and disconnects its players. The rules hear nothing, as nobody has left.
func (s *Server) suspend() {
	s.ending = restarting
	s.save(true)
	for _, st := range s.seats.taken {
		st.player.Disconnect(restarting, s.now)
	}
	s.seats.taken = nil
	s.publish(time.Time{})
}
