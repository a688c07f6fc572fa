package drawn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
)

// A suite is the books of one match.
type suite struct {
	number  int
	room    string
	server  *hindcast.Server
	process *hindcast.Rooms
	stays   []*stay
	opener  int               // the street of the guest who opened it, or zero
	sated   map[int]time.Time // when each street last had its share of the seats

	open, saved, warned bool
	restores, commands  int
	tick                int64
	ticked              time.Time // zero until its first tick in this process
	used                time.Time // when it last had a seat that keeps it open
	full                time.Time // when it last had no seat free

	ended         time.Time // by the rules
	shut, drained time.Time // by the host
	failed        bool
}

func (s *suite) String() string { return fmt.Sprintf("match %d in %q", s.number, s.room) }

func (s *suite) seated() []*stay {
	return slices.DeleteFunc(slices.Clone(s.stays), func(st *stay) bool { return st.left })
}

// stayOf returns nil for a player whom the match has never had.
func (s *suite) stayOf(who hindcast.PlayerID) *stay {
	if i := slices.IndexFunc(s.stays, func(st *stay) bool { return st.who == who }); i >= 0 {
		return s.stays[i]
	}
	return nil
}

func (h *hotel) openSuites() []*suite {
	return slices.DeleteFunc(slices.Clone(h.suites), func(s *suite) bool { return !s.open })
}

func (h *hotel) startRoom(first hindcast.Applicant) (hindcast.Values, error) {
	if first.Room == unstartable {
		return hindcast.Values{}, errors.New("no such map")
	}
	h.suites = append(h.suites, &suite{number: len(h.suites) + 1, room: first.Room, opener: h.guestNamed(first.Name).street, sated: map[int]time.Time{}})
	return h.house.plate.With(Plate{len(h.suites)}), nil
}

func (h *hotel) suiteIn(room hindcast.Room) (s *suite) {
	room.Server.Inspect(func(v *hindcast.View) { s = h.suites[h.house.plate.Get(v).Number-1] })
	return s
}

func (h *hotel) opened(room hindcast.Room) error {
	if room.Name == unopenable {
		return errors.New("no such room")
	}
	s, others := h.suiteIn(room), h.openSuites()
	h.note(s, "opens")
	h.check("apart", s.room == room.Name && !slices.ContainsFunc(others, func(o *suite) bool { return o.room == s.room }), func() string {
		return fmt.Sprint(s, " opens in ", room.Name, " beside ", others)
	})
	h.check("limits", len(others) < h.maxRooms, func() string { return fmt.Sprint(s, " opens beside ", others) })
	h.check("restores", room.Server.Restored() == s.saved, func() string { return fmt.Sprint(s, " was saved: ", s.saved) })
	h.checkRoomShare(s)
	s.server, s.process, s.used = room.Server, h.rooms, h.now
	s.ticked, s.drained = time.Time{}, time.Time{}
	s.open, s.saved, s.warned = true, false, false
	return nil
}

func (h *hotel) draining(room hindcast.Room, _ time.Duration) {
	s := h.suiteIn(room)
	h.check("drains", !h.stopping.IsZero() && !s.warned, func() string { return fmt.Sprint(s, " is warned of a drain") })
	s.warned = true
}

func (h *hotel) closed(room hindcast.Room, why hindcast.Disconnect) {
	s := h.suites[slices.IndexFunc(h.suites, func(s *suite) bool { return s.server == room.Server })]
	h.note(s, "closes:", why)
	h.check("once", s.open, func() string { return fmt.Sprint(s, " closes again") })
	s.open = false
	s.saved = why.Reason == hindcast.ReasonRestarting
	h.check("closes", h.mayEnd(s, why), func() string { return fmt.Sprint(s, " closes with ", why) })
	for _, st := range s.seated() {
		h.check("once", s.saved, func() string { return fmt.Sprint("OnLeave has not run for ", st) })
		if !st.kicked {
			st.guest.owe(why)
		}
		st.sent[memoLane], st.sent[chimeLane], st.sent[downloadLane] = 0, 0, 0 // a save lacks what had not arrived
		st.restored = true
		st.street = 0 // a save holds no addresses
	}
	s.opener = 0
}

// mayEnd reports whether the books have a cause for a match to end so.
func (h *hotel) mayEnd(s *suite, why hindcast.Disconnect) bool {
	switch why.Reason {
	case hindcast.ReasonMatchEnded:
		return !s.ended.IsZero() && why.Detail == s.String() || !s.shut.IsZero() || !s.held() && !h.lasting(s)
	case hindcast.ReasonMatchFailed:
		return s.failed
	case hindcast.ReasonShutdown:
		return !s.drained.IsZero() || !h.stopping.IsZero() && (!h.saves() || s.tick == 0)
	case hindcast.ReasonRestarting:
		return !h.stopping.IsZero() && h.saves() && s.ended.IsZero()
	}
	return false
}

func (s *suite) held() bool {
	return slices.ContainsFunc(s.seated(), func(st *stay) bool { return !st.guest.local })
}

func (h *hotel) lasting(s *suite) bool { return s.room == "" && h.saves() }

// ticked checks that a match keeps its time, whatever becomes of the others.
func (h *hotel) ticked(s *suite, tick int64) {
	h.tick = tick
	if h.flaw == "steady" && h.dice.oneIn(20) {
		h.now = h.now.Add(10 * ms)
	}
	gap := h.now.Sub(s.ticked)
	h.check("steady", (s.tick == 0 || tick == s.tick+1) && (s.ticked.IsZero() || (gap-h.interval()).Abs() < ms), func() string {
		return fmt.Sprint(s, " has tick ", tick, ", ", gap, " after tick ", s.tick)
	})
	s.tick, s.ticked = tick, h.now
	seated := s.seated()
	for i, st := range seated {
		twice := slices.ContainsFunc(seated[:i], func(other *stay) bool { return other.guest.isOneWith(st.guest) })
		h.check("seats", !twice, func() string { return fmt.Sprint(st, " has another seat") })
	}
}

// watch checks that an open room, and each seat in it, should still be there.
func (h *hotel) watch(s *suite) {
	since := func(t time.Time) time.Duration { return h.now.Sub(t) - 2*h.interval() }
	if s.held() || h.lasting(s) {
		s.used = h.now
	}
	if len(s.seated()) >= h.config.MaxPlayers {
		s.full = h.now
	}
	h.noteShares(s)
	if !s.ended.IsZero() {
		h.check("closes", since(s.ended) < 3*time.Second, func() string { return fmt.Sprint(s, " ended ", since(s.ended), " ago") })
		return
	}
	h.check("closes", (s.shut.IsZero() && !s.failed || since(s.shut) < 0) && since(s.used) < 0, func() string { return fmt.Sprint(s, " is still open") })
	if !h.stopping.IsZero() {
		return
	}
	h.check("drains", s.drained.IsZero() || since(s.drained) < roomDrain, func() string { return fmt.Sprint(s, " outlasts its drain") })
	h.check("steady", s.ticked.IsZero() || since(s.ticked) < 0, func() string { return fmt.Sprint(s, " has stopped ticking") })
	for _, st := range s.seated() {
		h.check("seats", st.dropped.IsZero() || since(st.dropped) < st.grace(), func() string { return fmt.Sprint(st, " outlasts its grace") })
	}
}

// A stay is the books of one seat.
type stay struct {
	hotel  *hotel
	suite  *suite
	who    hindcast.PlayerID
	guest  *guest // the latest to have it
	street int    // of the first in this process

	dropped                time.Time // zero while it is connected
	kicked, left, restored bool
	shared                 bool // it has had several clients, who each saw part of its series
	sent                   [lanes]int
	taken                  map[[2]int]int // by lane and process
	bills                  map[string]bool
}

func (st *stay) String() string { return fmt.Sprint("player ", st.who, " of ", st.suite) }

func (st *stay) grace() time.Duration {
	if st.restored {
		return time.Minute
	}
	return max(st.hotel.config.Grace, 0)
}

func (h *hotel) joined(t *hindcast.Tick, j hindcast.Join) {
	s, g := h.suiteOf(t), h.guestNamed(j.Name)
	st := &stay{hotel: h, suite: s, who: j.Who, guest: g, street: g.street, taken: map[[2]int]int{}, bills: map[string]bool{}}
	h.note(g.name, "joins as", st)
	h.check("apart", g.room == s.room && s.stayOf(j.Who) == nil, func() string { return fmt.Sprint(g.name, " asked for ", g.room, " and is ", st) })
	rank, _ := h.house.rank.Of(t, j.Who)
	h.check("door", g.refusal == 0 && j.Identity == g.identity && rank == g.rank, func() string { return fmt.Sprint(j, rank, " should meet ", g.refusal) })
	h.check("drains", h.stopping.IsZero() || h.now.Sub(h.stopping) <= 2*h.interval(), func() string { return g.name + " joins in a drain" })
	h.check("limits", len(s.seated()) < h.config.MaxPlayers, func() string { return fmt.Sprint(st, " joins a full room") })
	h.checkSeatShare(g, s)
	s.stays = append(s.stays, st)
	h.noteShares(s)
	s.used = h.now
	if len(s.seated()) >= h.config.MaxPlayers { // if only until another leaves, in this tick
		s.full = h.now
	}
	g.stay = st
}

func (st *stay) drop(why hindcast.Disconnect) {
	h := st.hotel
	h.note(st, "drops:", why)
	h.check("steady", st.dropped.IsZero() && !st.left && st.mayBeLost(), func() string { return fmt.Sprint(st, " drops with ", why) })
	st.dropped = h.now
}

func (st *stay) mayBeLost() bool {
	return st.restored || slices.ContainsFunc(st.hotel.guests, func(g *guest) bool {
		return g.isOneWith(st.guest) && (g.troubled() || g.closed || g != st.guest)
	})
}

// kick enters that the player is about to be removed, and returns the words for it.
func (st *stay) kick() string {
	st.kicked = true
	return st.String()
}

// resume needs no drop before it, as a client may be back before the server has missed it.
func (st *stay) resume() {
	st.hotel.note(st, "resumes")
	st.hotel.check("seats", !st.left && (!st.dropped.IsZero() || st.mayBeLost()), func() string { return fmt.Sprint(st, " resumes, and was not lost") })
	st.dropped = time.Time{}
	st.restored = false
	st.street = cmp.Or(st.street, st.hotel.lastApplicant(st.guest).street)
	st.hotel.noteShares(st.suite)
}

func (st *stay) leave(why hindcast.Disconnect) {
	h, g := st.hotel, st.guest
	h.note(st, "leaves:", why)
	h.check("once", !st.left, func() string { return fmt.Sprint("OnLeave runs again for ", st) })
	var fair bool
	switch why.Reason {
	case hindcast.ReasonLeft:
		fair = g.closed || g.hasTwin()
	case hindcast.ReasonTimeout, hindcast.ReasonReplaced:
		fair = st.grace() == 0 && st.mayBeLost() || !st.dropped.IsZero() && h.now.Sub(st.dropped) >= st.grace()
	case hindcast.ReasonKicked:
		fair = st.kicked && why.Detail == st.String()
		g.owe(why)
	default:
		fair = h.mayEnd(st.suite, why)
		g.owe(why)
	}
	h.check("seats", fair, func() string { return fmt.Sprint(st, " leaves with ", why) })
	st.left = true
}

// next returns the next slip of a series. Calls keep their series through an orderly restart.
func (st *stay) next(lane int) Slip {
	s := Slip{Plate: st.suite.number, Who: st.who, Number: st.sent[lane]}
	if lane < callLane {
		s.Process = st.suite.restores
	}
	st.sent[lane]++
	switch {
	case st.hotel.flaw == "apart":
		s.Plate = len(st.hotel.suites)
	case st.hotel.flaw == "in order" && s.Number == 3:
		s.Number--
	}
	return s
}

// take enters a slip that has arrived.
func (st *stay) take(lane int, s Slip) {
	h, series := st.hotel, [2]int{lane, s.Process}
	h.check("apart", s.Plate == st.suite.number && s.Who == st.who, func() string { return fmt.Sprint(st, " has ", s, " in lane ", lane) })
	want := st.taken[series]
	h.check("in order", s.Number == want || st.hasGaps(lane) && (s.Number > want || st.shared), func() string {
		return fmt.Sprint(st, " has ", s, " for number ", want, " in lane ", lane)
	})
	st.taken[series] = s.Number + 1
}

// hasGaps reports whether some of a series may be lost: with a client that was replaced, with a process
// that was, or in the tick in which the rules failed.
func (st *stay) hasGaps(lane int) bool {
	return st.shared || st.suite.restores > 0 && lane == uploadLane || st.suite.failed && lane >= callLane
}

func (st *stay) takeTransfer(lane int, s Slip, data []byte) {
	st.take(lane, s)
	st.hotel.check("apart", bytes.Equal(data, s.contents()), func() string { return fmt.Sprint(st, " has other bytes under ", s) })
}

// pay is the backend, which is given a bill for each player who leaves.
func (h *hotel) pay(_ context.Context, item hindcast.Item[Slip]) error {
	s := h.suites[item.Value.Plate-1]
	h.check("apart", item.Room == s.room, func() string { return fmt.Sprint(item, " is of ", s) })
	s.stayOf(item.Value.Who).bills[item.Key] = true
	return nil
}
