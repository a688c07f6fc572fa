package conformance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
)

// A liveHost runs rooms and clients on goroutines of their own, as a real server does.
type liveHost struct {
	*testing.T
	game    *hindcast.Game
	memory  *transport.Memory
	rooms   *hindcast.Rooms
	logs    lockedText
	running sync.WaitGroup
}

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *lockedText) count(words string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), words)
}

func runLive(t *testing.T, game *hindcast.Game, config hindcast.ServerConfig) *liveHost {
	h := &liveHost{T: t, game: game, memory: transport.NewMemory()}
	config.Endpoints, config.Logger = []transport.Endpoint{h.memory}, slog.New(slog.NewTextHandler(&h.logs, nil))
	h.rooms = must(hindcast.NewRooms(game, config, hindcast.RoomsConfig{}))
	h.running.Go(func() { _ = h.rooms.Run(t.Context()) })
	t.Cleanup(h.running.Wait)
	return h
}

func (h *liveHost) join(config hindcast.ClientConfig) *hindcast.Client {
	config.Endpoint, config.Key = h.memory.Dial(), h.rooms.PublicKey()
	c := must(hindcast.NewClient(h.game, config))
	h.running.Go(func() { _ = c.Run(h.Context()) })
	return c
}

func TestSlowHungAndPanickingAdmissionsDisturbNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		h := runLive(t, hindcast.NewGame("slow"), hindcast.ServerConfig{MaxPlayers: 256, TickRate: 10,
			Admit: func(ctx context.Context, a hindcast.Applicant) (none hindcast.Values, err error) {
				asked.Add(1)
				switch a.Name {
				case "first":
				case "hangs":
					<-t.Context().Done()
				case "waits":
					<-ctx.Done()
					return none, fmt.Errorf("query the database at 10.0.0.5: %w", ctx.Err())
				case "panics":
					panic("the backend broke")
				case "exits":
					runtime.Goexit()
				default:
					time.Sleep(2 * time.Second)
				}
				return none, nil
			}})
		good := []*hindcast.Client{h.join(hindcast.ClientConfig{Name: "first"})}
		time.Sleep(1050 * ms) // between two ticks
		before := h.rooms.Vitals().Ticks
		var bad []*hindcast.Client
		for _, name := range []string{"hangs", "waits", "panics", "exits"} {
			bad = append(bad, h.join(hindcast.ClientConfig{Name: name, Timeout: time.Second}))
		}
		for range 200 {
			good = append(good, h.join(hindcast.ClientConfig{Timeout: time.Second})) // which is less than the wait
		}
		time.Sleep(7 * time.Second)
		for i, c := range good {
			if c.State() != hindcast.StatePlaying {
				t.Fatalf("client %d is %v: %v", i, c.State(), c.Err())
			}
		}
		for i, c := range bad {
			if !errors.Is(c.Err(), hindcast.ReasonUnavailable) || strings.Contains(c.Err().Error(), "10.0.0.5") {
				t.Errorf("bad applicant %d was told %v", i, c.Err())
			}
		}
		v := h.rooms.Vitals()
		equal(t, "ticks in 7 s", v.Ticks-before, 70)
		equal(t, "ticks slipped or overrun", v.SlippedTicks+v.Overruns, 0)
		equal(t, "calls", asked.Load(), 205)
		equal(t, "panics logged", h.logs.count("the backend broke"), 1)
	})
}

type slowTickets struct{}

func (slowTickets) Redeem(_ context.Context, token string, _ time.Time) (hindcast.Applicant, error) {
	if token == "poison" {
		panic("the check broke")
	}
	time.Sleep(time.Second)
	return hindcast.Applicant{Identity: token}, nil
}

func TestTicketsMayBeSlowOnBothSides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := runLive(t, hindcast.NewGame("slow"), hindcast.ServerConfig{Tickets: slowTickets{}})
		fetch := func(token string) hindcast.ClientConfig {
			return hindcast.ClientConfig{Ticket: func(context.Context) (string, error) {
				time.Sleep(time.Second)
				if token == "" {
					panic("the sign-in broke")
				}
				return token, nil
			}}
		}
		var abandoned atomic.Bool
		leaver := h.join(hindcast.ClientConfig{Ticket: func(ctx context.Context) (string, error) {
			<-ctx.Done()
			abandoned.Store(true)
			return "", ctx.Err()
		}})
		twins := []*hindcast.Client{h.join(fetch("ann")), h.join(fetch("ann"))}
		poison, broken := h.join(fetch("poison")), h.join(fetch(""))
		time.Sleep(500 * time.Millisecond)
		began := time.Now()
		twins[0].Frame(began)
		equal(t, "the time that a frame waits", time.Since(began), 0)
		must(0, leaver.Close())
		time.Sleep(3 * time.Second)
		equal(t, "seats of one identity that applied twice at once", h.rooms.Vitals().Players, 1)
		equal(t, "replaced", slices.ContainsFunc(twins, func(c *hindcast.Client) bool { return errors.Is(c.Err(), hindcast.ReasonReplaced) }), true)
		equal(t, "a panic in Redeem refuses", errors.Is(poison.Err(), hindcast.ReasonUnavailable), true)
		equal(t, "a panic in Ticket is told", strings.Contains(fmt.Sprint(broken.Err()), "the sign-in broke"), true)
		equal(t, "closing ends the context", abandoned.Load(), true)
	})
}

type kit struct {
	Items []uint32 `net:"max=400"`
}

func TestAdmitGivesTrustedDataOnceAndTheLabRepeats(t *testing.T) {
	play := func() (story []string) {
		g := hindcast.NewGame("kit")
		kits := hindcast.NewJoinData[kit](g, hindcast.TicketOnly)
		tell := func(t *hindcast.Tick, j hindcast.Join) {
			k, giver := kits.Of(t, j.Who)
			story = append(story, fmt.Sprint(t.Now(), j.Name, len(k.Items), giver == hindcast.FromTicket))
		}
		g.OnJoin(tell)
		g.OnResume(tell)
		size := 300
		m := must(lab.New(g, lab.Config{Link: "rtt=80ms,jitter=20ms", Server: hindcast.ServerConfig{Timeout: time.Second,
			Admit: func(_ context.Context, a hindcast.Applicant) (hindcast.Values, error) {
				story = append(story, fmt.Sprint("asked ", a.Name, a.Resumed))
				size += 60
				return kits.With(kit{make([]uint32, size)}), nil
			}}}))
		ann := must(m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Name: "ann"}}))
		m.Run(time.Second)
		bob := must(m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Name: "bob"}}))
		m.Run(time.Second)
		equal(t, "too long a kit refuses", errors.Is(bob.Client.Err(), hindcast.ReasonInternal), true)
		size = 0
		ann.Freeze(2 * time.Second)
		m.Run(4 * time.Second)
		return story
	}
	story := play()
	if len(story) != 5 || !strings.HasSuffix(story[1], "ann360 true") || story[3] != "asked anntrue" || !strings.HasSuffix(story[4], "ann360 true") {
		t.Errorf("the story is %q", story)
	}
	if again := play(); !slices.Equal(story, again) {
		t.Errorf("the second time it is %q", again)
	}
}

// An internet gives the clients of a memory endpoint addresses.
type internet struct {
	*transport.Memory
	next  netip.Addr // of clients that have yet to be seen
	hosts map[transport.Addr]netip.Addr
}

func (n *internet) Receive(now time.Time) (transport.Datagram, bool) {
	d, ok := n.Memory.Receive(now)
	if _, seen := n.hosts[d.Addr]; ok && !seen {
		n.hosts[d.Addr] = n.next
	}
	d.Addr.IP = netip.AddrPortFrom(n.hosts[d.Addr], 1)
	return d, ok
}

func (n *internet) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		d.Addr.IP = netip.AddrPort{}
		n.Memory.Send(now, []transport.Datagram{d})
	}
}

func TestOneAddressCannotTakeEverySeatOrRoom(t *testing.T) {
	const public, neighbour = "2001:db8::%s", "2001:db8:0:1::1"
	for name, c := range map[string]struct {
		server            hindcast.ServerConfig
		rooms             hindcast.RoomsConfig
		from, room        string // with the applicant's number put in
		bots, admittedOf8 int
	}{
		"the default room":     {from: public, admittedOf8: 3},
		"beside bots":          {from: public, bots: 2, admittedOf8: 1},
		"the only room":        {rooms: hindcast.RoomsConfig{MaxRooms: 1}, from: public, room: "party%.0s", admittedOf8: 3},
		"a room of their own":  {from: public, room: "party%.0s", admittedOf8: 4},
		"a room each":          {rooms: hindcast.RoomsConfig{MaxRooms: 8}, from: public, room: "r%s", admittedOf8: 2},
		"behind a password":    {server: hindcast.ServerConfig{Password: "pw"}, from: public, admittedOf8: 4},
		"on the LAN":           {from: "fd00::%s", admittedOf8: 4},
		"bots on the LAN":      {from: "192.168.0.9%.0s", admittedOf8: 4},
		"behind a relay":       {from: "fd12::1%.0s", admittedOf8: 3},
		"with no limit":        {server: hindcast.ServerConfig{MaxPlayersPerAddress: -1}, from: public, admittedOf8: 4},
		"a limit on the LAN":   {server: hindcast.ServerConfig{MaxPlayersPerAddress: 2}, from: "192.168.0.9%.0s", admittedOf8: 2},
		"a limit on its rooms": {rooms: hindcast.RoomsConfig{MaxRoomsPerAddress: 3}, from: "192.168.0.9%.0s", room: "r%s", admittedOf8: 3},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHotel(t)
			net := &internet{Memory: h.memory, hosts: map[transport.Addr]netip.Addr{}}
			config := h.config(c.server)
			config.Endpoints, config.MaxPlayers = []transport.Endpoint{net}, 4
			h.rooms = must(hindcast.NewRooms(h.game, config, c.rooms))
			h.update = h.rooms.Update
			enter := func(from string, i int) *hindcast.Client {
				net.next = netip.MustParseAddr(from)
				room := ""
				if c.room != "" {
					room = fmt.Sprintf(c.room, fmt.Sprint(i))
				}
				guest := must(hindcast.NewClient(h.game, hindcast.ClientConfig{Endpoint: h.memory.Dial(), Room: room, Password: config.Password}))
				h.guests = append(h.guests, guest)
				h.pass(200 * ms)
				return guest
			}
			for i := range 8 {
				enter(fmt.Sprintf(c.from, fmt.Sprint(i+1)), i)
				for ; c.bots > 0; c.bots-- {
					h.guests = append(h.guests, must(h.rooms.All()[0].Server.Connect(hindcast.ClientConfig{})))
					h.pass(200 * ms)
				}
			}
			equal(t, "admitted", h.rooms.Vitals().Players, c.admittedOf8)
			if c.admittedOf8 < 4 {
				h.playing(enter(neighbour, 9))
			}
		})
	}
}

func TestARefusedClientLearnsTheServersVersion(t *testing.T) {
	version := strings.Repeat("0123456789", 4)
	m := must(lab.New(hindcast.NewGame("g", hindcast.Version(version)), lab.Config{}))
	p := must(m.Join(lab.PlayerConfig{Game: hindcast.NewGame("g", hindcast.Version("old"))}))
	m.Run(time.Second)
	why, _ := errors.AsType[hindcast.Disconnect](p.Client.Err())
	equal(t, "reason", why.Reason, hindcast.ReasonWrongGame)
	equal(t, "version", why.ServerVersion, version)
}

func TestConnectOnAClosedServerIsAnError(t *testing.T) {
	s := must(hindcast.NewServer(hindcast.NewGame("g"), hindcast.ServerConfig{}))
	must(0, s.Close())
	if _, err := s.Connect(hindcast.ClientConfig{}); !errors.Is(err, hindcast.ReasonShutdown) {
		t.Errorf("the error is %v", err)
	}
}
