package ice

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/nat"
	"github.com/hindcast/hindcast/internal/tools/rendezvous"
	"github.com/hindcast/hindcast/transport"
)

// These tests run the real service, hosts and guests on a simulated internet, in virtual time.

const servicePort = 7780

type machine struct{ *nat.Machine }

func (m machine) ListenUDP(netip.Addr) (socket, error) { return m.Bind(0), nil }

type world struct {
	*testing.T
	*nat.Internet
	config  rendezvous.Config
	machine *nat.Machine // the service's
	service *rendezvous.Service
	kill    func()
}

// inWorld runs a test in a world whose service has started. Each change is made to its config first.
func inWorld(t *testing.T, roundTrip time.Duration, test func(w *world), changes ...func(*rendezvous.Config)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Internet: nat.New(roundTrip), config: rendezvous.Config{Limits: rendezvous.DefaultLimits}}
		t.Cleanup(func() {
			w.kill()
			time.Sleep(time.Minute) // a goroutine that outlasts this fails the test
			w.Close()
		})
		for _, change := range changes {
			change(&w.config)
		}
		w.machine = w.Add(nat.Open)
		w.start()
		test(w)
	})
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) start() {
	w.config.UDP = w.machine.Bind(servicePort)
	service, err := rendezvous.New(w.config)
	w.check(err)
	server := &http.Server{Handler: service}
	go server.Serve(w.machine.Listen(servicePort)) //nolint:errcheck // it ends when it is closed
	w.service = service
	w.kill = sync.OnceFunc(func() {
		_ = service.Close()
		_ = server.Close()
	})
}

func (w *world) addr() netip.AddrPort { return netip.AddrPortFrom(w.machine.Public(), servicePort) }
func (w *world) url() string          { return "http://" + w.addr().String() }

func (w *world) metric(name string) float64 {
	response := httptest.NewRecorder()
	w.service.Monitor().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	_, rest, found := strings.Cut(response.Body.String(), "\nhindcast_rendezvous_"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if !found || err != nil {
		w.Fatalf("no metric %s", name)
	}
	return value
}

// await returns how long a condition took to come true.
func (w *world) await(what string, limit time.Duration, done func() bool) time.Duration {
	w.Helper()
	began := time.Now()
	for !done() {
		if time.Since(began) > limit {
			w.Fatalf("waited %v for %s", limit, what)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return time.Since(began)
}

func (w *world) listen(m *nat.Machine, key hindcast.ServerKey, c HostConfig) (*Host, error) {
	c.network = machine{m}
	c.Logger = slog.New(slog.DiscardHandler)
	h, err := Listen(w.Context(), w.url(), key, c)
	if err == nil {
		w.Cleanup(func() { _ = h.Close() })
	}
	return h, err
}

func (w *world) newKey() hindcast.ServerKey {
	key, err := hindcast.NewServerKey()
	w.check(err)
	return key
}

// A gallery is a match in which players throw darts at a duck that is too small to hit by luck.
type gallery struct {
	*hindcast.Game
	input  *hindcast.Input[controls]
	ducks  *hindcast.Kind[duck]
	invite hindcast.Invite
	host   *Host

	mu     sync.Mutex
	addrs  []netip.AddrPort
	judged map[string][]geom.Vec2 // by name: where the server saw the duck, at each throw
}

type controls struct{ Throw hindcast.Button }

type duck struct {
	Pos geom.Vec2
	Age float64
}

type thrower struct {
	Name string `net:"max=16"`
}

func newGallery() *gallery {
	game := hindcast.NewGame("gallery")
	g := &gallery{Game: game, input: hindcast.NewInput[controls](game), ducks: hindcast.NewKind[duck](game), judged: map[string][]geom.Vec2{}}
	throwers := hindcast.NewKind[thrower](game)
	game.OnStart(func(t *hindcast.Tick) { g.ducks.Spawn(t, duck{}) })
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { throwers.Spawn(t, thrower{j.Name}, hindcast.OwnedBy(j.Who)) })
	g.ducks.ServerStep(func(t *hindcast.Tick, d *duck) {
		d.Age += t.Dt()
		d.Pos = geom.Vec2{X: 10 * math.Sin(d.Age), Y: 3 * math.Sin(2.7*d.Age)}
	})
	throwers.ServerStep(func(t *hindcast.Tick, p *thrower) {
		for throw := range g.input.Of(t).Throw.Presses() {
			for _, d := range g.ducks.All(t.Seen(throw)) {
				g.mu.Lock()
				g.judged[p.Name] = append(g.judged[p.Name], d.Pos)
				g.mu.Unlock()
			}
		}
	})
	return g
}

// run keeps something going until the test ends.
func (w *world) run(f func(context.Context) error) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = f(w.Context())
	}()
	w.Cleanup(func() { <-ended })
}

func (w *world) serve(key hindcast.ServerKey, endpoint transport.Endpoint) *gallery {
	g := newGallery()
	server, err := hindcast.NewServer(g.Game, hindcast.ServerConfig{Key: key, Endpoints: []transport.Endpoint{endpoint},
		MaxRewind: time.Second, Logger: slog.New(slog.NewTextHandler(logBook{g}, nil))})
	w.check(err)
	w.run(server.Run)
	return g
}

// logBook keeps what a server says of its players.
type logBook struct{ g *gallery }

func (b logBook) Write(line []byte) (int, error) {
	b.g.mu.Lock()
	defer b.g.mu.Unlock()
	if strings.Contains(string(line), "player joined") {
		_, rest, _ := strings.Cut(string(line), "addr=")
		addr, _ := netip.ParseAddrPort(strings.Fields(rest)[0])
		b.g.addrs = append(b.g.addrs, addr)
	}
	return io.Discard.Write(line)
}

// joined returns the address of each player who was given a seat.
func (g *gallery) joined() []netip.AddrPort {
	g.mu.Lock()
	defer g.mu.Unlock()
	return append([]netip.AddrPort{}, g.addrs...)
}

func (w *world) host(m *nat.Machine, c HostConfig) *gallery {
	key := w.newKey()
	h, err := w.listen(m, key, c)
	w.check(err)
	g := w.serve(key, h)
	g.host = h
	g.invite, err = hindcast.ParseInvite(h.Invite().String())
	w.check(err)
	return g
}

// A player keeps books of their own.
type player struct {
	*hindcast.Client
	name     string
	endpoint transport.Endpoint

	mu       sync.Mutex
	throwing bool
	drawn    []geom.Vec2 // where the duck was on the screen, at each throw
	movedAt  time.Time
	freeze   time.Duration // the longest that the duck has stood still
}

func (w *world) dial(m *nat.Machine, invite hindcast.Invite, c Config) *player {
	c.network = machine{m}
	endpoint, err := Dial(invite, c)
	w.check(err)
	return w.play(endpoint, invite.Key, fmt.Sprint(m.Public()))
}

func (w *world) play(endpoint transport.Endpoint, key hindcast.PublicKey, name string) *player {
	g := newGallery()
	client, err := hindcast.NewClient(g.Game, hindcast.ClientConfig{Endpoint: endpoint, Key: key, Name: name})
	w.check(err)
	p := &player{Client: client, name: name, endpoint: endpoint}
	w.run(func(ctx context.Context) error {
		var last geom.Vec2
		for frame := 0; sleep(ctx, 16*time.Millisecond); frame++ {
			for _, d := range g.ducks.All(client.Frame(time.Now())) {
				g.input.Report(client, time.Now(), func(in *controls) { in.Throw.Set(p.look(d.Pos, d.Pos != last, frame%10 == 0)) })
				last = d.Pos
			}
		}
		return client.Close()
	})
	return p
}

func (p *player) look(duck geom.Vec2, moved, mayThrow bool) (throws bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.movedAt.IsZero() {
		p.freeze = max(p.freeze, time.Since(p.movedAt))
	}
	if moved {
		p.movedAt = time.Now()
	}
	if p.throwing && mayThrow {
		p.drawn = append(p.drawn, duck)
	}
	return p.throwing && mayThrow
}

func (p *player) playing() bool { return p.State() == hindcast.StatePlaying }

// fresh reports whether the duck is moving on the player's screen.
func (p *player) fresh() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Since(p.movedAt) < 50*time.Millisecond
}

func (p *player) longestFreeze() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.freeze
}

func (p *player) setThrowing(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.throwing = on
}

func (w *world) join(m *nat.Machine, g *gallery, c Config, want transport.Path) *player {
	w.Helper()
	p := w.dial(m, g.invite, c)
	w.await("the guest to play", 5*time.Second, p.playing)
	if got := p.Stats().Path; got != want {
		w.Errorf("the path is %q, want %q", got, want)
	}
	return p
}
