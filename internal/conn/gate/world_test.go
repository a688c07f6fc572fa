package gate_test

import (
	"context"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// The tests here drive a gate and its dial clients together, in virtual time.

const step = 10 * time.Millisecond

var epoch = time.Unix(1_800_000_000, 0)

func address(s string) transport.Addr { return transport.Addr{IP: netip.MustParseAddrPort(s)} }

// A port is an endpoint whose datagrams the test routes.
type port struct {
	queue    []transport.Datagram
	send     func(transport.Datagram)
	verified bool
}

func (p *port) Receive(now time.Time) (d transport.Datagram, ok bool) {
	if len(p.queue) == 0 || p.queue[0].At.After(now) {
		return d, false
	}
	d, p.queue = p.queue[0], p.queue[1:]
	return d, true
}

func (p *port) Send(_ time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		p.send(transport.Datagram{Addr: d.Addr, Data: slices.Clone(d.Data)})
	}
}

func (p *port) Close() error   { return nil }
func (p *port) Verified() bool { return p.verified }

type player struct {
	*dial.Client
	port
	addr   transport.Addr
	frozen bool
	got    []int64
}

type world struct {
	testing.TB
	now     time.Time
	seed    *rand.ChaCha8
	chance  *rand.Rand
	audit   secure.Audit
	config  gate.Config
	gate    *gate.Gate // nil while the server is down
	server  port
	players []*player
	conns   []*gate.Conn
	batch   gate.Batch

	loss     float64
	delay    time.Duration
	drop     func(up bool, d transport.Datagram) bool
	late     map[time.Time][]func()
	arrive   func(*gate.Conn)
	playing  bool // both sides send a match packet each step
	up, down []transport.Datagram
}

func newWorld(t testing.TB, seed byte, config gate.Config) *world {
	w := &world{TB: t, now: epoch, seed: rand.NewChaCha8([32]byte{seed}), config: config, delay: 2 * step}
	w.late = map[time.Time][]func(){}
	w.chance = rand.New(w.seed)
	w.arrive = func(c *gate.Conn) { c.Accept(w.now, []byte("hi")) }
	w.server.send = func(d transport.Datagram) {
		w.down = append(w.down, d)
		for _, p := range w.players {
			if p.addr == d.Addr {
				w.carry(false, &p.port, d)
			}
		}
	}
	w.restart()
	t.Cleanup(func() {
		if err := w.audit.Err(); err != nil {
			t.Error(err)
		}
	})
	return w
}

func (w *world) restart() {
	config := w.config
	config.Endpoints, config.Rand, config.Audit = []transport.Endpoint{&port{}, &w.server}, w.seed, &w.audit
	g, err := gate.New(config)
	if err != nil {
		w.Fatal(err)
	}
	w.gate, w.conns, w.batch, w.server.queue = g, nil, gate.Batch{}, nil
}

func (w *world) carry(up bool, to *port, d transport.Datagram) {
	if w.chance.Float64() >= w.loss && (w.drop == nil || !w.drop(up, d)) {
		to.queue = append(to.queue, transport.Datagram{Addr: d.Addr, Data: slices.Clone(d.Data), At: w.now.Add(w.delay)})
	}
}

// later delivers a copy of a player's datagram in 300 ms, behind any that are sent until then.
func (w *world) later(up bool, p *player, d transport.Datagram) {
	to := &p.port
	if up {
		to = &w.server
	}
	d.Data = slices.Clone(d.Data)
	due := w.now.Add(300 * time.Millisecond)
	w.late[due] = append(w.late[due], func() { to.queue = append(to.queue, d) })
}

// inject hands the gate a datagram at once.
func (w *world) inject(from transport.Addr, data []byte) {
	w.server.queue = slices.Insert(w.server.queue, 0, transport.Datagram{Addr: from, Data: slices.Clone(data), At: w.now})
	w.poll()
}

func (w *world) poll() {
	w.gate.Poll(w.now, func(c *gate.Conn) {
		w.conns = append(w.conns, c)
		w.arrive(c)
	})
}

func (w *world) dial(config dial.Config) *player {
	p := &player{addr: transport.Addr{IP: netip.AddrPortFrom(netip.MustParseAddr("192.0.2.1"), uint16(1000+len(w.players)))}}
	p.send = func(d transport.Datagram) {
		d.Addr = p.addr
		w.up = append(w.up, d)
		w.carry(true, &w.server, d)
	}
	config.Endpoint, config.Rand, config.Audit = &p.port, w.seed, &w.audit
	p.Client = dial.New(config)
	w.players = append(w.players, p)
	return p
}

func (w *world) join(config dial.Config) *player {
	w.Helper()
	p := w.dial(config)
	w.await(p, dial.Connected, time.Second)
	return p
}

func (w *world) step() {
	w.now = w.now.Add(step)
	for _, deliver := range w.late[w.now] {
		deliver()
	}
	if w.gate != nil {
		w.poll()
		for _, c := range w.conns {
			if _, ended := c.Ended(w.now); !ended && w.playing {
				c.Send(&w.batch, []byte("snapshot"))
			}
		}
		w.batch.Flush(w.now)
	}
	for _, p := range w.players {
		if p.frozen {
			continue
		}
		if next := p.Update(w.now); p.State() != dial.Closed && next.Before(w.now) {
			w.Fatalf("a %v client asks to be woken in the past, at %v", p.State(), next)
		}
		for packet, ok := p.Client.Receive(w.now); ok; packet, ok = p.Client.Receive(w.now) {
			p.got = append(p.got, packet.Seq)
		}
		if w.playing {
			p.Client.Send(w.now, []byte("command"))
		}
	}
}

func (w *world) run(d time.Duration) {
	for range d / step {
		w.step()
	}
}

func (w *world) until(limit time.Duration, what string, done func() bool) time.Duration {
	w.Helper()
	start := w.now
	for !done() {
		if w.now.Sub(start) >= limit {
			last := w.players[len(w.players)-1]
			w.Fatalf("not %s within %v; the last client is %v (%v)", what, limit, last.State(), last.Ending())
		}
		w.step()
	}
	return w.now.Sub(start)
}

func (w *world) await(p *player, state dial.State, limit time.Duration) time.Duration {
	w.Helper()
	return w.until(limit, state.String(), func() bool { return p.State() == state })
}

func (w *world) refused(p *player, want admit.Reason) {
	w.Helper()
	w.await(p, dial.Closed, 70*time.Second)
	equal(w, "ending", p.Ending().Reason, want)
}

func (w *world) pin() *[32]byte { return new(w.gate.PublicKey()) }

func (w *world) sentTo(addr transport.Addr) (bytes int) {
	for _, d := range w.down {
		if d.Addr == addr {
			bytes += len(d.Data)
		}
	}
	return bytes
}

func (w *world) ending(conn int) admit.Ending {
	e, _ := w.conns[conn].Ended(w.now)
	return e
}

// tickets is a checker whose tokens work once, but for a few with fixed answers.
type tickets map[string]bool

func (used tickets) check(_ context.Context, token string, _ time.Time) (gate.Claims, admit.Ending) {
	switch {
	case token == "bad":
		return gate.Claims{}, admit.Ending{Reason: admit.BadTicket}
	case token == "old":
		return gate.Claims{}, admit.Ending{Reason: admit.ExpiredTicket}
	case token == "bell":
		return gate.Claims{Identity: "\a"}, admit.Ending{}
	case used[token]:
		return gate.Claims{}, admit.Ending{Reason: admit.UsedTicket}
	}
	used[token] = true
	return gate.Claims{Identity: "id-" + token, Name: "Ticketed", Room: "final"}, admit.Ending{}
}

func fixed(token string) func() (string, error) {
	return func() (string, error) { return token, nil }
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}
