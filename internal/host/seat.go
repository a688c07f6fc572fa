package host

import (
	"cmp"
	"log/slog"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/match"
)

// A seatState is where a player is in their life in a match. Only the methods of seat change it:
//
//	          lost                 grace over, kicked
//	playing ────────► waiting ────────────────────────► leaving ──► gone, in the next tick
//	  │  ▲   resumed     │                                 ▲
//	  │  └───────────────┘                                 │
//	  └──────────── left, kicked, expelled ────────────────┘
type seatState uint8

const (
	playing seatState = iota
	waiting
	leaving
)

// A seat is one player, across their connections.
type seat struct {
	state    seatState
	player   *match.Player
	local    bool         // a client of the server's own process
	from     netip.Addr   // whose share it counts toward
	restored bool         // from a save, and its player has yet to come back
	lostAt   time.Time    // when the connection was lost; zero once it is regained
	why      admit.Ending // they are leaving
}

// follow moves the seat on by what has become of its connection, and by the time. This is where a
// seat times out.
func (st *seat) follow(all *seats, now time.Time) {
	ending, grace := st.player.Ending(), all.grace
	if st.restored {
		grace = max(grace, leastRestoredGrace)
	}
	switch {
	case st.state == leaving, ending.Reason == admit.None:
	case grace == 0 || st.player.Overrun || !gate.Resumable(ending.Reason):
		st.leave(all, ending, now)
	case st.state == playing:
		st.state = waiting
		st.lostAt = now
		all.match.Drop(st.player)
		logWhy(st.logger(all.log), ending).Info("player dropped")
	case st.lostAt.IsZero(): // it was restored waiting
		st.lostAt = now
	case now.Sub(st.lostAt) >= grace:
		st.leave(all, admit.Ending{Reason: admit.Timeout}, now)
	}
}

func (st *seat) resume(all *seats, c *gate.Conn, now time.Time) {
	st.state = playing
	st.lostAt = time.Time{}
	st.restored = false
	st.from = cmp.Or(st.from, addressOf(c))
	st.player.Conn().Release() // which does nothing unless the seat was inherited
	all.match.Resume(st.player, c, now)
	st.logger(all.log).Info("player resumed")
}

// leave gives the seat up for good. The first reason stands.
func (st *seat) leave(all *seats, why admit.Ending, now time.Time) {
	if st.state == leaving {
		return
	}
	st.state = leaving
	st.why = why
	st.player.Disconnect(why, now)
	st.player.Conn().Release()
	all.match.Leave(st.player, why)
}

func (st *seat) logger(log *slog.Logger) *slog.Logger {
	conn := st.player.Conn()
	who := conn.Applicant()
	log = log.With("player", uint64(st.player.ID), "name", who.Name, "addr", logAddr(conn.Addr()))
	if who.Identity != "" {
		return log.With("identity", who.Identity)
	}
	return log
}
