package hindcast

import (
	"log/slog"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/server"
)

// seats is who is in a match, as the last tick left it.
type seats struct {
	limit int
	taken []seat
	// held are newcomers who get a yielded seat after the next tick, so there are at most limit.
	held []*gate.Conn
	// These leave out the clients of Server.Connect.
	playing, waiting int
	joins            int64
}

type seat struct {
	player  *server.Player
	conn    *gate.Conn
	local   bool
	dropped time.Time // zero while connected
	yielded bool
}

var seatYielded = admit.Ending{Reason: admit.Full, Detail: "the seat went to a newcomer"}

// admit seats or refuses a client that the gate has let in.
func (s *Server) admit(c *gate.Conn) {
	newcomer := !c.Applicant().Resumed
	switch {
	case s.ending.Reason != admit.None:
		c.End(s.now, s.ending)
	case newcomer && s.drain.begun:
		c.End(s.now, admit.Ending{Reason: admit.Draining})
	case newcomer && len(s.match.Players) >= s.seats.limit && s.yieldSeat():
		s.seats.held = append(s.seats.held, c)
	default:
		s.seat(c)
	}
}

func (s *Server) seat(c *gate.Conn) {
	before := len(s.match.Players)
	if s.match.Admit(s.now, c); len(s.match.Players) == before {
		return
	}
	st := seat{player: s.match.Players[before], conn: c, local: s.door.isLocal(c)}
	s.seats.taken = append(s.seats.taken, st)
	if !st.local {
		s.seats.playing, s.seats.joins = s.seats.playing+1, s.seats.joins+1
	}
	st.logger(s.log).Info("player joined")
}

// yieldSeat has the seat that has waited longest leave at the next tick, if any is waiting.
func (s *Server) yieldSeat() bool {
	var longest *seat
	for i := range s.seats.taken {
		st := &s.seats.taken[i]
		if !st.dropped.IsZero() && !st.yielded && !st.player.Online() && (longest == nil || st.dropped.Before(longest.dropped)) {
			longest = st
		}
	}
	if longest == nil {
		return false
	}
	longest.yielded = true
	s.match.Disconnect(longest.player, seatYielded, s.now)
	return true
}

// followSeats logs and counts what a tick did to the players, and seats those who were held.
func (s *Server) followSeats() {
	all := &s.seats
	kept := all.taken[:0]
	all.playing, all.waiting = 0, 0
	for _, st := range all.taken {
		if !s.follow(&st) {
			continue
		}
		if kept = append(kept, st); st.local {
			continue
		}
		if st.dropped.IsZero() {
			all.playing++
		} else {
			all.waiting++
		}
	}
	clear(all.taken[len(kept):])
	held := all.held
	all.taken, all.held = kept, nil
	for _, c := range held {
		s.admit(c)
	}
}

// follow brings one seat up to date, and reports whether it is still taken.
func (s *Server) follow(st *seat) bool {
	if conn := st.player.Conn(); conn != st.conn {
		st.conn, st.dropped = conn, time.Time{}
		st.logger(s.log).Info("player resumed")
	}
	if st.player.Online() {
		return true
	}
	why, _ := st.conn.Ended(s.now)
	if s.match.Player(st.player.ID) == nil {
		if st.yielded {
			why = seatYielded
		}
		logWhy(st.logger(s.log), why).Info("player left")
		return false
	}
	// Any other ending is followed by a leave at the next tick.
	if st.dropped.IsZero() && gate.Resumable(why.Reason) {
		st.dropped = s.now
		logWhy(st.logger(s.log), why).Info("player dropped")
	}
	return true
}

func (st *seat) logger(log *slog.Logger) *slog.Logger {
	who := st.conn.Applicant()
	if log = log.With("player", uint64(st.player.ID), "name", who.Name, "addr", logAddr(st.conn.Addr())); who.Identity != "" {
		return log.With("identity", who.Identity)
	}
	return log
}
