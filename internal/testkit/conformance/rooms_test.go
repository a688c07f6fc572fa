package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport"
)

// A hotel is a Rooms, or a lone Server, and its clients in virtual time.
type hotel struct {
	*testing.T
	game   *hindcast.Game
	orders *hindcast.Request[hotelOrder]
	heard  []string // the orders that the rules have run
	left   []hindcast.Reason
	memory *transport.Memory
	logs   bytes.Buffer
	rooms  *hindcast.Rooms
	update func(time.Time) time.Time
	now    time.Time
	due    time.Time // zero once the host has stopped
	guests []*hindcast.Client
}

type hotelOrder struct {
	Text string `net:"max=16"`
}

func newHotel(t *testing.T) *hotel {
	h := &hotel{T: t, game: hindcast.NewGame("hotel"), memory: transport.NewMemory(), now: time.Unix(1e9, 0)}
	h.due = h.now
	h.orders = hindcast.NewRequest(h.game, func(t *hindcast.Tick, _ hindcast.PlayerID, o hotelOrder) {
		switch h.heard = append(h.heard, o.Text); o.Text {
		case "panic":
			panic("the rules broke")
		case "end":
			t.End("game over")
		}
	})
	return h
}

func (h *hotel) config(c hindcast.ServerConfig) hindcast.ServerConfig {
	c.Endpoints, c.Rand, c.Logger = []transport.Endpoint{h.memory}, rand.NewChaCha8([32]byte{}), slog.New(slog.NewTextHandler(&h.logs, nil))
	return c
}

func (h *hotel) open(server hindcast.ServerConfig, config hindcast.RoomsConfig) *hotel {
	h.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { h.left = append(h.left, l.Why.Reason) })
	h.rooms = must(hindcast.NewRooms(h.game, h.config(server), config))
	h.update = h.rooms.Update
	return h
}

func (h *hotel) pass(d time.Duration) {
	for end := h.now.Add(d); h.now.Before(end); h.now = h.now.Add(ms) {
		for _, c := range h.guests {
			c.Update(h.now)
		}
		if !h.due.IsZero() && !h.now.Before(h.due) {
			h.due = h.update(h.now)
		}
	}
}

func (h *hotel) dial(room string) *hindcast.Client {
	return must(hindcast.NewClient(h.game, hindcast.ClientConfig{Endpoint: h.memory.Dial(), Room: room, Name: `a "b" level=ERROR`}))
}

func (h *hotel) enter(room string) *hindcast.Client {
	c := h.dial(room)
	h.guests = append(h.guests, c)
	h.pass(400 * ms)
	return c
}

// freeze stops updating a client, as if its computer slept.
func (h *hotel) freeze(c *hindcast.Client) {
	h.guests = slices.DeleteFunc(h.guests, func(g *hindcast.Client) bool { return g == c })
}

func (h *hotel) playing(clients ...*hindcast.Client) {
	h.Helper()
	for i, c := range clients {
		if c.State() != hindcast.StatePlaying {
			h.Errorf("client %d is %v: %v", i, c.State(), c.Err())
		}
	}
}

func (h *hotel) told(c *hindcast.Client, why hindcast.Reason) {
	h.Helper()
	if !errors.Is(c.Err(), why) {
		h.Errorf("the client is %v and was told %v, want %v", c.State(), c.Err(), why)
	}
}

func (h *hotel) logged(texts ...string) {
	h.Helper()
	for _, text := range texts {
		if !strings.Contains(h.logs.String(), text) {
			h.Errorf("the log lacks %q:\n%s", text, &h.logs)
		}
	}
}

func TestRoomsOpenOnDemandUpToTheLimitAndCloseWhenEmpty(t *testing.T) {
	var hooks []string
	h := newHotel(t).open(hindcast.ServerConfig{MaxPlayers: 2}, hindcast.RoomsConfig{MaxRooms: 2,
		OnOpen:  func(r hindcast.Room) error { hooks = append(hooks, "+"+r.Name); return nil },
		OnClose: func(r hindcast.Room, _ hindcast.Disconnect) { hooks = append(hooks, "-"+r.Name) }})
	a, b, c := h.enter(""), h.enter(""), h.enter("red")
	h.told(h.enter(""), hindcast.ReasonFull)
	h.told(h.enter("blue"), hindcast.ReasonNoRoom)
	h.playing(a, b, c)
	all := h.rooms.All()
	equal(t, "players by room", fmt.Sprint(len(all[0].Server.Stats().Players), all[1].Server.Vitals().Players), "2 1")

	equal(t, "closing", c.Close(), nil)
	h.pass(100 * ms)
	h.playing(h.enter("blue"))
	v := h.rooms.Vitals()
	equal(t, "rooms, players and joins", fmt.Sprint(v.Rooms, v.Players, v.Joins), "2 3 4")
	equal(t, "refusals", fmt.Sprint(len(v.Refusals), v.Refusals[hindcast.ReasonFull], v.Refusals[hindcast.ReasonNoRoom]), "2 1 1")
	equal(t, "closing", h.rooms.Close(), nil)
	equal(t, "hooks", strings.Join(hooks, " "), "+ +red -red +blue - -blue")
	h.pass(10 * ms)
	h.told(a, hindcast.ReasonShutdown)
	h.logged(`msg="player joined" room=red player=1 name="a \"b\" level=ERROR"`, "addr=local reason=left", `msg="client refused" reason=no_room`)
}

type roomTickets struct{}

func (roomTickets) Redeem(_ context.Context, token string, _ time.Time) (hindcast.Applicant, error) {
	return hindcast.Applicant{Identity: "id", Room: token}, nil
}

func TestATicketChoosesTheRoom(t *testing.T) {
	h := newHotel(t).open(hindcast.ServerConfig{Tickets: roomTickets{}}, hindcast.RoomsConfig{})
	h.guests = append(h.guests, must(hindcast.NewClient(h.game, hindcast.ClientConfig{Endpoint: h.memory.Dial(), Room: "wanted",
		Key: h.rooms.PublicKey(), Ticket: func(context.Context) (string, error) { return "given", nil }})))
	h.pass(400 * ms)
	equal(t, "the room", h.rooms.All()[0].Name, "given")
}

func TestRoomsTicksAreStaggered(t *testing.T) {
	h := newHotel(t)
	var at []time.Time
	h.game.ServerStep(func(*hindcast.Tick) { at = append(at, h.now) })
	h.open(hindcast.ServerConfig{TickRate: 25}, hindcast.RoomsConfig{})
	for i := range 8 {
		h.guests = append(h.guests, h.dial(strconv.Itoa(i)))
	}
	h.pass(second)
	at = nil
	h.pass(second)
	equal(t, "ticks in a second", len(at), 8*25)
	for i := 1; i < len(at); i++ {
		equal(t, "the gap between ticks", at[i].Sub(at[i-1]), 5*ms)
	}
}

func TestAPanicEndsOneMatchAlone(t *testing.T) {
	var closed []hindcast.Reason
	h := newHotel(t).open(hindcast.ServerConfig{}, hindcast.RoomsConfig{
		OnOpen: func(r hindcast.Room) error {
			if r.Name == "cursed" {
				panic("the hook broke")
			}
			return map[string]error{"secret": errors.New("no such room")}[r.Name]
		},
		OnClose: func(_ hindcast.Room, why hindcast.Disconnect) { closed = append(closed, why.Reason) }})
	a, b, bystander := h.enter("a"), h.enter("a"), h.enter("b")
	broken := h.rooms.All()[0].Server
	equal(t, "sending", h.orders.Send(a, hotelOrder{"panic"}), nil)
	h.pass(200 * ms)
	h.told(a, hindcast.ReasonMatchFailed)
	h.told(b, hindcast.ReasonMatchFailed)
	h.told(h.enter("cursed"), hindcast.ReasonMatchFailed)
	h.told(h.enter("secret"), hindcast.ReasonNoRoom)
	h.playing(bystander, h.enter("a"))
	h.logged(`level=ERROR msg="match panicked" room=a panic="the rules broke"`, "rooms_test.go")
	equal(t, "failed rooms", h.rooms.Vitals().FailedRooms, 2)
	equal(t, "one room closed as failed", slices.Equal(closed, []hindcast.Reason{hindcast.ReasonMatchFailed}), true)
	equal(t, "the broken server's next update", broken.Update(h.now).IsZero(), true)
}

func TestARoomsServerActsOnThatRoomAlone(t *testing.T) {
	h := newHotel(t).open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
	a, b, c, d := h.enter("a"), h.enter("b"), h.enter("c"), h.enter("d")
	all := h.rooms.All()
	equal(t, "the key", all[0].Server.PublicKey(), h.rooms.PublicKey())
	equal(t, "closing", all[0].Server.Close(), nil)
	equal(t, "posting", h.orders.Post(all[1].Server, hotelOrder{"end"}), nil)
	all[2].Server.Drain(time.Minute)
	local := must(all[3].Server.Connect(hindcast.ClientConfig{}))
	h.guests = append(h.guests, local)
	h.told(h.enter("c"), hindcast.ReasonDraining)
	h.told(a, hindcast.ReasonMatchEnded)
	h.told(b, hindcast.ReasonMatchEnded)
	h.playing(c, d, local, h.enter("e"))
	equal(t, "seats in the local client's room", len(all[3].Server.Stats().Players), 2)

	equal(t, "closing", d.Close(), nil)
	h.pass(100 * ms)
	h.told(local, hindcast.ReasonMatchEnded)
	equal(t, "rooms", h.rooms.Vitals().Rooms, 2)
}

func TestAWaitingSeatAndItsRoomAreKeptForTheWholeGrace(t *testing.T) {
	h := newHotel(t).open(hindcast.ServerConfig{MaxPlayers: 2, Timeout: second, Grace: 10 * second}, hindcast.RoomsConfig{MaxRooms: 1})
	early, late := h.enter(""), h.enter("")
	h.freeze(early)
	h.pass(500 * ms)
	h.freeze(late)
	h.pass(3 * second)
	equal(t, "waiting seats", h.rooms.Vitals().Waiting, 2)

	h.told(h.enter(""), hindcast.ReasonFull)
	h.told(h.enter("other"), hindcast.ReasonNoRoom)
	equal(t, "players who left for a newcomer", len(h.left), 0)
	h.guests = append(h.guests, late)
	h.pass(3 * second)
	h.playing(late)
	equal(t, "the resumed player", late.Frame(h.now).Me(), 2)
	h.logged(`msg="player dropped"`, `msg="player resumed"`)
	h.pass(4 * second)
	h.playing(h.enter(""))

	h.guests = nil
	h.pass(10 * second)
	h.told(h.enter("other"), hindcast.ReasonNoRoom)
	h.pass(second)
	h.playing(h.enter("other"))
	equal(t, "rooms", h.rooms.Vitals().Rooms, 1)
}

// drainable is what a Server and a Rooms have in common.
type drainable interface {
	Drain(time.Duration)
	Vitals() hindcast.Vitals
}

func TestDraining(t *testing.T) {
	config := hindcast.ServerConfig{Timeout: second, Grace: 3 * second}
	for name, open := range map[string]func(*hotel) drainable{
		"rooms": func(h *hotel) drainable { return h.open(config, hindcast.RoomsConfig{}).rooms },
		"server": func(h *hotel) drainable {
			s := must(hindcast.NewServer(h.game, h.config(config)))
			h.update = s.Update
			return s
		},
	} {
		for story, play := range map[string]func(*hotel, drainable){
			"ends at once with nobody": func(_ *hotel, host drainable) { host.Drain(time.Minute) },
			"waits out a lost player's grace": func(h *hotel, host drainable) {
				h.freeze(h.enter(""))
				h.pass(2 * second)
				equal(h, "waiting seats", host.Vitals().Waiting, 1)
				host.Drain(time.Minute)
				h.pass(1900 * ms)
				equal(h, "stopped early", h.due.IsZero(), false)
				h.pass(200 * ms)
			},
			"ends with the last player": func(h *hotel, host drainable) {
				c := h.enter("")
				host.Drain(time.Minute)
				h.pass(second)
				h.playing(c)
				equal(h, "closing", c.Close(), nil)
			},
			"ends at the limit": func(h *hotel, host drainable) {
				c := h.enter("")
				host.Drain(2 * second)
				host.Drain(0)
				h.told(h.enter(""), hindcast.ReasonDraining)
				h.pass(1550 * ms)
				h.playing(c)
				equal(h, "draining", host.Vitals().Draining, true)
				h.pass(100 * ms)
				h.told(c, hindcast.ReasonShutdown)
			},
		} {
			t.Run(name+" "+story, func(t *testing.T) {
				h := newHotel(t)
				play(h, open(h))
				h.pass(60 * ms)
				equal(t, "stopped", h.due.IsZero(), true)
			})
		}
	}
}

func TestTheRulesHearOfADrain(t *testing.T) {
	h := newHotel(t)
	h.open(hindcast.ServerConfig{}, hindcast.RoomsConfig{OnDrain: func(r hindcast.Room, limit time.Duration) {
		equal(t, "posting", h.orders.Post(r.Server, hotelOrder{r.Name + limit.String()}), nil)
	}})
	h.enter("a")
	h.enter("b")
	h.rooms.Drain(5 * second)
	h.pass(second)
	equal(t, "heard", fmt.Sprint(slices.Sorted(slices.Values(h.heard))), "[a5s b5s]")
}

func TestRefusalsCannotFillTheLog(t *testing.T) {
	h := newHotel(t).open(hindcast.ServerConfig{Password: "x"}, hindcast.RoomsConfig{})
	for range 25 {
		h.guests = append(h.guests, h.dial(""))
	}
	h.pass(11 * second)
	equal(t, "lines", strings.Count(h.logs.String(), "\n"), 10)
	h.enter("")
	h.logged("unlogged_before=15")
	equal(t, "refusals", h.rooms.Vitals().Refusals[hindcast.ReasonNeedPassword], 26)
}

func TestRoomsRefuseABadConfig(t *testing.T) {
	_, err := hindcast.NewRooms(hindcast.NewGame("g"), hindcast.ServerConfig{MaxPlayers: -1}, hindcast.RoomsConfig{MaxRooms: -1})
	for _, cause := range []string{"Endpoints", "MaxPlayers", "MaxRooms"} {
		equal(t, cause+" named", strings.Contains(fmt.Sprint(err), cause), true)
	}
}

// runHotel has a hotel's rooms Run on the clock of a synctest bubble.
func runHotel(h *hotel) (stop func() error) {
	h.rooms = must(hindcast.NewRooms(h.game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{h.memory}}, hindcast.RoomsConfig{}))
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- h.rooms.Run(ctx) }()
	return func() error {
		cancel()
		return <-stopped
	}
}

func TestAThousandMatchesLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHotel(t)
		stop := runHotel(h)
		churn := func(waves int) (goroutines int, heapBytes int64) {
			for wave := range waves {
				ctx, cancel := context.WithTimeout(context.Background(), 500*ms)
				for i := range 50 {
					go func() { equal(t, "the client's end", h.dial(fmt.Sprint(wave, "/", i)).Run(ctx), nil) }()
				}
				time.Sleep(400 * ms)
				equal(t, "open rooms", h.rooms.Vitals().Rooms, 50)
				time.Sleep(25 * second) // the gate remembers an ended connection for a while
				cancel()
			}
			var m runtime.MemStats
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&m)
			return runtime.NumGoroutine(), int64(m.HeapAlloc)
		}
		goroutines, heapBytes := churn(2)
		goroutinesAfter, heapBytesAfter := churn(20)
		equal(t, "joins", h.rooms.Vitals().Joins, 1100)
		between(t, "new goroutines", goroutinesAfter-goroutines, -100, 0)
		between(t, "bytes kept for each match", (heapBytesAfter-heapBytes)/1000, -1<<20, 100)
		equal(t, "stopping", stop(), nil)
	})
}

func TestRunMeasuresOverrunsAndAStuckRoomStopsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHotel(t)
		var stall atomic.Int64
		h.game.ServerStep(func(*hindcast.Tick) { time.Sleep(time.Duration(stall.Swap(0))) })
		stop := runHotel(h)
		ctx, cancel := context.WithCancel(context.Background())
		for _, room := range []string{"a", "b"} {
			go h.dial(room).Run(ctx) //nolint:errcheck // how the clients end is not the point
		}
		time.Sleep(second)
		equal(t, "overruns", h.rooms.Vitals().Overruns, 0)
		stall.Store(int64(55 * ms))
		time.Sleep(second)
		v := h.rooms.Vitals()
		equal(t, "overruns after a tick of 55 ms", v.Overruns, 3)
		between(t, "seconds in ticks", v.TickTime.Sum, 0.0549, 0.0551)
		equal(t, "ticking", v.Ticking(time.Now()), true)

		stall.Store(int64(time.Minute))
		time.Sleep(4 * second)
		between(t, "ticks of the other room", h.rooms.Vitals().Ticks-v.Ticks, 239, 242)
		equal(t, "ticking", h.rooms.Vitals().Ticking(time.Now()), false)
		equal(t, "the stuck room is named", strings.Count(fmt.Sprint(stop()), "is stuck"), 1)
		cancel()
		time.Sleep(time.Minute)
	})
}
