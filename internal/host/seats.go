package host

import (
	"log/slog"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/state"
)

// seats is who is in a match.
type seats struct {
	match *match.Match
	log   *slog.Logger
	limit int
	share Share
	grace time.Duration

	taken     []*seat // in order of joining
	joins     int64   // but for local ones
	dismissed []*match.Player
}

// A headcount leaves out the clients of the server's own process.
type headcount struct{ playing, waiting int }

// count counts a player who is leaving as they were, so that a match lasts until its rules have heard.
func (all *seats) count() (n headcount) {
	for _, st := range all.taken {
		switch {
		case st.local:
		case st.lostAt.IsZero():
			n.playing++
		default:
			n.waiting++
		}
	}
	return n
}

func (all *seats) players(yield func(*match.Player) bool) {
	for _, st := range all.taken {
		if !yield(st.player) {
			return
		}
	}
}

// admit gives a client the seat that it had, or a new one if there is room.
func (all *seats) admit(c *gate.Conn, local bool, now time.Time) {
	for _, st := range all.taken {
		if st.player.Conn().Applicant().Seat != c.Applicant().Seat && !st.inherits(c, local) {
			continue
		}
		if st.state == playing {
			st.follow(all, now) // the rules hear of a loss before they hear of the return
		}
		if st.state != leaving {
			st.resume(all, c, now)
			return
		}
	}
	why, ended := c.Ended(now)
	switch {
	case ended && c.Applicant().Resumed && !gate.Resumable(why.Reason):
		// The seat was ended while its player was on the way back to it, and the gate has told them.
	case len(all.taken) >= all.limit: // a waiting seat is kept for its whole grace
		c.End(now, admit.Ending{Reason: admit.Full})
	case all.hasItsShare(addressOf(c)):
		c.End(now, tooManySeats)
	default:
		st := &seat{player: all.match.Join(c, now), local: local, from: addressOf(c)}
		all.taken = append(all.taken, st)
		if !local {
			all.joins++
		}
		st.logger(all.log).Info("player joined")
	}
}

func (all *seats) beforeTick(now time.Time) {
	for _, st := range all.taken {
		st.follow(all, now)
	}
}

// afterTick frees the seats that the tick saw off, and acts on the rules' kicks. Whoever the rules
// have kicked is first sent the tick in which they did.
func (all *seats) afterTick(now time.Time) {
	all.free()
	w := all.match.World
	all.dismissed = all.dismissed[:0]
	for _, st := range all.taken {
		if w.Seat(st.player.ID).Kicked {
			all.dismissed = append(all.dismissed, st.player)
		}
	}
	if len(all.dismissed) > 0 {
		all.match.SendLast(all.dismissed, now)
	}
	for _, p := range all.dismissed {
		if s := w.Seat(p.ID); s.Kicked {
			all.kick(p.ID, s.KickReason, now)
		}
	}
}

func (all *seats) free() {
	all.taken = slices.DeleteFunc(all.taken, func(st *seat) bool {
		if st.state == leaving {
			logWhy(st.logger(all.log), st.why).Info("player left")
		}
		return st.state == leaving
	})
}

func (all *seats) kick(who state.Player, reason string, now time.Time) {
	why := admit.Ending{Reason: admit.Kicked, Detail: reason}
	all.match.KickBot(who, why)
	for _, st := range all.taken {
		if st.player.ID == who {
			st.leave(all, why, now)
		}
	}
}

// close gives up every seat, at the end of the match.
func (all *seats) close(why admit.Ending, now time.Time) {
	for _, st := range all.taken {
		st.leave(all, why, now)
	}
	all.free()
}
