package drawn

import (
	"fmt"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type (
	// A Plate is the number of a match, which no other match of the hotel has. All that a match sends bears it.
	Plate  struct{ Number int }
	Lodger struct {
		Pos   geom.Vec2
		Plate int
	}
	// A Slip is one of a numbered series between a match and one of its players. A series starts anew in each process.
	Slip struct {
		Plate   int
		Who     hindcast.PlayerID
		Process int
		Number  int
		Last    bool // it was sent in the tick that ended the match
	}
	// A Command is posted to a room by its host.
	Command struct {
		End, Fail bool
		Kick      hindcast.PlayerID
	}
	Stroll struct{ Move geom.Vec2 }
)

// The lanes are the series that a player is sent, and then those that they send.
const (
	memoLane = iota
	chimeLane
	downloadLane
	callLane
	uploadLane
	lanes
)

// A house is the game of every room.
type house struct {
	game     *hindcast.Game
	input    *hindcast.Input[Stroll]
	plate    *hindcast.Singleton[Plate]
	lodgers  *hindcast.Kind[Lodger]
	rank     *hindcast.JoinData[Rank]
	memos    *hindcast.Message[Slip]
	chimes   *hindcast.Event[Slip]
	parcels  *hindcast.Transfer[Slip]
	calls    *hindcast.Request[Slip]
	commands *hindcast.Request[Command]
	bills    *hindcast.Outbox[Slip]
}

// contents are the bytes of the transfer that a slip heads.
func (s Slip) contents() []byte {
	seed := mix(mix(uint64(s.Plate), uint64(s.Who)), uint64(s.Number))
	return []byte(text(seed, int(seed%3000)))
}

func (h *hotel) declareHouse(version string) *house {
	game := hindcast.NewGame("hotel", hindcast.Version(version))
	r := &house{game: game, input: hindcast.NewInput[Stroll](game), plate: hindcast.NewSingleton(game, Plate{}),
		lodgers: hindcast.NewKind[Lodger](game), rank: hindcast.NewJoinData[Rank](game, hindcast.TicketOnly),
		memos: hindcast.Named("Memo", hindcast.NewMessage[Slip](game)), chimes: hindcast.Named("Chime", hindcast.NewEvent[Slip](game, hindcast.Reliable)),
		bills: hindcast.Named("Bill", hindcast.NewOutbox[Slip](game)), commands: hindcast.NewRequest(game, h.obey)}
	r.calls = hindcast.NewRequest(game, func(t *hindcast.Tick, from hindcast.PlayerID, s Slip) { h.stayOf(t, from).take(callLane, s) })
	r.parcels = hindcast.NewTransfer(game, 3000, func(t *hindcast.Tick, from hindcast.PlayerID, s Slip, data []byte) {
		h.stayOf(t, from).takeTransfer(uploadLane, s, data)
	})
	r.lodgers.Step(func(t *hindcast.Tick, l *Lodger) { l.Pos = l.Pos.AddScaled(r.input.Of(t).Move, t.Dt()) })
	game.OnStart(func(t *hindcast.Tick) {
		r.lodgers.Spawn(t, Lodger{Plate: h.suiteOf(t).number})
		if h.dice.oneIn(3) {
			t.AddBot("porter") // who must take no seat, and keep no room open
		}
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		r.lodgers.Spawn(t, Lodger{Plate: h.suiteOf(t).number}, hindcast.OwnedBy(j.Who))
		if !t.IsBot(j.Who) {
			h.joined(t, j)
		}
	})
	game.OnDrop(func(t *hindcast.Tick, l hindcast.Leave) { h.stayOf(t, l.Who).drop(l.Why) })
	game.OnResume(func(t *hindcast.Tick, j hindcast.Join) { h.stayOf(t, j.Who).resume() })
	game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		if t.IsBot(l.Who) {
			return
		}
		st := h.stayOf(t, l.Who)
		st.leave(l.Why)
		r.bills.Put(t, Slip{Plate: st.suite.number, Who: l.Who})
		switch h.flaw {
		case "once":
			st.leave(l.Why)
		case "bills":
			r.bills.Put(t, Slip{Plate: st.suite.number, Who: l.Who})
		}
	})
	game.OnRestore(func(t *hindcast.Tick) { h.suiteOf(t).restores++ })
	game.ServerStep(h.serve)
	return r
}

func (h *hotel) suiteOf(t *hindcast.Tick) *suite { return h.suites[h.house.plate.Get(t).Number-1] }

func (h *hotel) stayOf(t *hindcast.Tick, who hindcast.PlayerID) *stay {
	return h.suiteOf(t).stayOf(who)
}

// serve sends each player their series, whether or not they are connected.
func (h *hotel) serve(t *hindcast.Tick) {
	s, r := h.suiteOf(t), h.house
	h.ticked(s, t.Now())
	for _, st := range s.seated() {
		if h.resting || t.Rand().Float64() > 6*t.Dt() {
			continue
		}
		lane, to := t.Rand().IntN(callLane), hindcast.Only(st.who)
		switch slip := st.next(lane); {
		case h.flaw == "arrives" && lane == memoLane:
		case lane == memoLane:
			must(0, r.memos.Send(t, to, slip))
		case lane == chimeLane:
			r.chimes.EmitTo(t, to, slip)
		default:
			must(r.parcels.Send(t, to, slip, slip.contents()))
		}
	}
}

func (h *hotel) obey(t *hindcast.Tick, from hindcast.PlayerID, c Command) {
	s := h.suiteOf(t)
	h.check("apart", from == 0 && s.commands > 0, func() string { return fmt.Sprint(s, " has the command ", c, " from ", from) })
	s.commands--
	switch {
	case c.Fail:
		s.failed = true
		panic("the rules fail on purpose")
	case c.End && s.ended.IsZero():
		s.ended = h.now
		if h.flaw != "closes" {
			t.End(s.String())
		}
		if h.flaw != "last words" {
			must(0, h.house.memos.Send(t, hindcast.Everyone, Slip{Plate: s.number, Last: true}))
		}
	case c.Kick != 0:
		t.Kick(c.Kick, s.stayOf(c.Kick).kick())
	}
}

func (h *hotel) post(s *suite, c Command) {
	h.note(s, "is told", fmt.Sprintf("%+v", c))
	if h.house.commands.Post(s.server, c) == nil {
		s.commands++
	}
}

// meddle ends a match in one of four ways, or removes a player in one of two, or joins from the host's own process.
func (h *hotel) meddle(s *suite) {
	d, seated := h.dice, s.seated()
	switch n := d.IntN(9); {
	case n < 2:
		h.post(s, Command{End: true})
	case n < 3:
		h.post(s, Command{Fail: true})
	case n < 4:
		h.note(s, "is closed by its host")
		s.shut = h.now
		hadFailed := s.failed
		err := s.server.Close()
		h.check("closes", (err != nil) == (s.failed && !hadFailed), func() string { return fmt.Sprint(s, " is closed with the error ", err) })
	case n < 5 && s.drained.IsZero():
		h.note(s, "is drained by its host")
		s.drained = h.now
		s.server.Drain(d.upTo(roomDrain))
	case n < 6 && !h.saves():
		h.connect(s)
	case len(seated) == 0:
	case n < 8:
		h.post(s, Command{Kick: pick(d, seated...).who})
	default:
		st := pick(d, seated...)
		h.note(st, "is kicked by the host")
		s.server.Kick(st.who, st.kick())
	}
}
