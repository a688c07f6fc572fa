package drawn

import (
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/saves"
	"github.com/hindcast/hindcast/transport"
)

// A hotel is several matches behind one door. Its rooms open, fill, empty, end, fail and are closed while guests
// come and go, and its process may be drained or closed, and another started. The lab has no rooms, so it keeps its own time.
type hotel struct {
	findings
	lobby
	town    town
	house   *house
	dice    dice
	network *netsim.Network
	now     time.Time
	story   func(string) // or nil

	config   hindcast.ServerConfig
	maxRooms int
	rooms    *hindcast.Rooms // nil between two processes
	due      time.Time
	stopping time.Time // when the process was told to stop, or zero
	stopBy   time.Time
	resting  bool // the rules and the guests send no more

	suites []*suite // by their number, less one
	guests []*guest
}

const (
	hotelTimeout = 2 * time.Second
	roomDrain    = 400 * ms // the longest that one room is given
	hotelStorm   = 12 * time.Second
)

var hotelChecks = []string{"apart", "in order", "arrives", "last words", "told", "once", "bills", "seats", "steady", "closes", "door", "limits",
	"drains", "restores", "vitals", "shares"}

func newHotel(seed uint64, flaw string) *hotel {
	d := newDice(seed, "hotel")
	h := &hotel{findings: newFindings(flaw), dice: d, network: netsim.NewNetwork(seed), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		maxRooms: pick(d, 1, 2, 3, 64, 64), town: newTown(newDice(seed, "town"))}
	h.house = h.declareHouse("1")
	h.config = hindcast.ServerConfig{TickRate: pick(d, 10, 20, 20, 50), MaxPlayers: pick(d, 1, 2, 3, 64), Timeout: hotelTimeout,
		Grace: pick(d, -1, time.Second, 3*time.Second, time.Minute, time.Minute), StartTick: pick[int64](d, 0, 1<<16-100, 1<<32-100),
		Key: hindcast.ServerKeyFrom(h.secret()), Admit: h.admit, Deliveries: []hindcast.Delivery{h.house.bills.To(h.pay)},
		Logger: slog.New(slog.DiscardHandler), OnMistake: func(err error) { h.check("mistakes", false, err.Error) }}
	if d.oneIn(3) {
		h.config.Saves = new(saves.Memory)
	}
	h.drawLobby()
	return h
}

func (h *hotel) secret() (secret [32]byte) {
	binary.LittleEndian.PutUint64(secret[:], h.dice.Uint64())
	return secret
}

func (h *hotel) entropy() io.Reader { return rand.NewChaCha8(h.secret()) }

func (h *hotel) note(what ...any) {
	if h.story != nil {
		h.story(h.now.Format("04:05.000 ") + fmt.Sprintln(what...))
	}
}

func (h *hotel) interval() time.Duration { return time.Second / time.Duration(h.config.TickRate) }

func (h *hotel) saves() bool { return h.config.Saves != nil }

// start starts a process, which takes up any saves of the last.
func (h *hotel) start() {
	h.note("a process starts")
	config := h.config
	config.Endpoints = []transport.Endpoint{h.town.behindRouters(h.network.Restart())}
	config.MaxPlayersPerAddress = h.town.mostSeats
	config.Rand = h.entropy()
	config.Tickets = h.newChecker()
	if h.flaw == "limits" {
		config.MaxPlayers++
	}
	if h.flaw == "shares" {
		config.MaxPlayersPerAddress = -1
	}
	if h.flaw == "seats" {
		config.Grace = 100 * ms
	}
	if h.flaw == "restores" && h.saves() {
		config.Saves = new(saves.Memory)
	}
	h.stopping = time.Time{}
	h.rooms = must(hindcast.NewRooms(h.house.game, config, hindcast.RoomsConfig{MaxRooms: h.maxRooms, MaxRoomsPerAddress: h.town.mostRooms,
		Start: h.startRoom, OnOpen: h.opened, OnDrain: h.draining, OnClose: h.closed}))
	h.due = h.now
	h.run(2 * h.interval())
	for _, s := range h.suites {
		h.check("restores", !s.saved, func() string { return fmt.Sprint(s, " was saved, and has not come back") })
	}
}

// stop drains the process or closes it.
func (h *hotel) stop() {
	limit := pick(h.dice, -1, 0, 500*ms, 3*time.Second)
	h.note("the process is to stop within", limit)
	h.stopping = h.now
	if limit < 0 {
		h.exit()
		return
	}
	h.stopBy = h.now.Add(limit + 4*h.interval())
	if h.saves() {
		h.stopBy = h.stopBy.Add(2 * time.Second)
	}
	if h.flaw == "drains" {
		limit += 3 * time.Second
	}
	h.rooms.Drain(limit)
	h.due = h.now
}

func (h *hotel) exit() {
	h.note("the process exits")
	must(0, h.rooms.Close())
	h.rooms = nil
	for _, s := range h.suites {
		h.check("once", !s.open, func() string { return fmt.Sprint(s, " outlasts its process") })
	}
	for _, g := range h.guests {
		g.loseServer()
	}
}

// run plays for a while, in order of time.
func (h *hotel) run(span time.Duration) {
	for end := h.now.Add(span); h.now.Before(end); {
		next := end
		if h.rooms != nil && !h.now.Before(h.due) {
			h.update()
		}
		for _, g := range h.guests {
			if !g.closed && !h.now.Before(g.due) {
				g.update()
			}
			if !g.closed && g.due.Before(next) {
				next = g.due
			}
		}
		if h.rooms != nil && h.due.Before(next) {
			next = h.due
		}
		h.now = latest(next, h.now.Add(time.Microsecond))
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func (h *hotel) update() {
	h.due = h.rooms.Update(h.now)
	if !h.stopping.IsZero() {
		h.check("drains", !h.now.After(h.stopBy), func() string { return fmt.Sprint("the drain is ", h.now.Sub(h.stopBy), " overdue") })
	}
	for _, s := range h.openSuites() {
		h.watch(s)
	}
	if h.due.IsZero() {
		h.check("drains", !h.stopping.IsZero(), func() string { return "the process stopped unasked" })
		h.exit()
	}
}

// storm brings guests, mishaps and the ends of rooms. In half the seeds the process stops, and another starts.
func (h *hotel) storm() {
	d := h.dice
	stops := pick(d, 0, 0, 1, 2)
	for end := h.now.Add(hotelStorm); h.now.Before(end) && h.failures[h.flaw] == ""; {
		switch n, open := d.IntN(20), h.openSuites(); {
		case n < 7 || len(h.guests) < 4:
			h.arrive()
		case n < 13:
			pick(d, h.guests...).mishap()
		case h.rooms == nil:
			h.start()
		case n < 18 && len(open) > 0:
			h.meddle(pick(d, open...))
		case n >= 18 && stops > 0 && h.stopping.IsZero():
			stops--
			h.stop()
		}
		h.run(d.upTo(pick(d, 20*ms, 300*ms, 1500*ms)))
	}
}

// settle clears the links and waits until nothing is owed. Then it ends every match.
func (h *hotel) settle() {
	for !h.stopping.IsZero() && h.rooms != nil && h.failures["drains"] == "" {
		h.run(100 * ms)
	}
	if h.rooms == nil {
		h.start()
	}
	h.resting = true
	for _, g := range h.guests {
		g.setLink(link{rtt: 50 * ms})
	}
	h.await()
	h.checkVitals()
	for _, s := range h.openSuites() {
		h.post(s, Command{End: true})
	}
	h.run(3*time.Second + 3*h.interval())
	h.await()
	h.stopping = h.now
	h.exit()
	for _, s := range h.suites {
		for _, st := range s.stays {
			h.check("once", st.left, func() string { return fmt.Sprint("OnLeave never ran for ", st) })
			h.check("bills", len(st.bills) == 1, func() string { return fmt.Sprint(st, " has the bills ", st.bills) })
		}
	}
}

func (h *hotel) await() {
	for range 40 {
		h.run(500 * ms)
		if !slices.ContainsFunc(h.guests, func(g *guest) bool { return g.waits() || g.lacks() != "" }) {
			break
		}
	}
	for _, g := range h.guests {
		h.check("told", !g.waits(), func() string {
			return fmt.Sprint(g.name, " is ", g.client.State(), " with ", g.client.Err(), ", and is owed ", g.owed)
		})
		h.check("arrives", g.lacks() == "", g.lacks)
	}
}

func (h *hotel) checkVitals() {
	var want hindcast.Vitals
	for _, s := range h.openSuites() {
		want.Rooms++
		for _, st := range s.seated() {
			if !st.guest.local {
				want.Players++
			}
		}
	}
	for _, s := range h.suites {
		if s.process == h.rooms && (s.failed && s.shut.IsZero() || h.flaw == "vitals") {
			want.FailedRooms++
		}
	}
	got := h.rooms.Vitals()
	same := got.Rooms == want.Rooms && len(h.rooms.All()) == want.Rooms && got.Players+got.Waiting == want.Players && got.FailedRooms == want.FailedRooms
	h.check("vitals", same && got.Ticking(h.now) && !got.Draining, func() string {
		return fmt.Sprint(got.Rooms, got.Players, got.Waiting, got.FailedRooms, " for ", want.Rooms, want.Players, want.FailedRooms)
	})
}

func playHotel(_ *testing.T, seed uint64, flaw string) (found *findings) {
	h := newHotel(seed, flaw)
	found = &h.findings
	defer h.notePanic()
	if *seeds == 1 && testing.Verbose() {
		h.story = func(line string) { fmt.Print(line) }
	}
	h.note(h.config.TickRate, "Hz,", h.maxRooms, "rooms of", h.config.MaxPlayers, "grace", h.config.Grace, "saves", h.saves(), "tickets", h.issuer != nil)
	h.note(h.town.streets, "streets, each with", h.town.mostSeats, "seats and", h.town.mostRooms, "rooms")
	h.start()
	h.storm()
	if h.failures[flaw] == "" {
		h.settle()
	}
	return found
}

func TestRooms(t *testing.T) { trial(playHotel).playSeeds(t, hotelChecks) }

// In the first a guest's ticket is spent on a room that drains. In the second a guest is lost before their first picture.
// In the third one changes address while the last words of their server are on the way.
func TestRareCasesOfRooms(t *testing.T) { trial(playHotel).playEach(t, 10235, 13285, 14181) }

func TestEachCheckOfRoomsCanFail(t *testing.T) {
	long.Only(t)
	trial(playHotel).playFlaws(t, hotelChecks)
}
