package match_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

type (
	herder struct {
		Pos    geom.Vec2
		Aim    geom.Angles `net:"aim"`
		Flock  []int16     `net:"max=2000"`
		Secret int         `net:"owner"`
	}
	sheep struct {
		Pos  geom.Vec2 `net:"step=1/64"`
		Wool [6]uint32
	}
	crook struct {
		Look hindcast.Look
		Call hindcast.Button
	}
)

// A tap hashes all that a server sends, in order.
type tap struct {
	transport.Endpoint
	sum hash.Hash
}

func (t tap) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		t.sum.Write(d.Data)
	}
	t.Endpoint.Send(now, batch)
}

// pasture plays a match that has something of all that a snapshot carries, and returns the hash of what was sent.
func pasture(t *testing.T, workers int, fog bool) (sum string, corrections int64) {
	g := hindcast.NewGame("pasture")
	pad, herders := hindcast.NewInput[crook](g), hindcast.NewKind[herder](g, hindcast.Within(25))
	flock, bolts := hindcast.NewKind[sheep](g, hindcast.Within(15), hindcast.Rewound), hindcast.NewKind[struct{ Pos geom.Vec2 }](g, hindcast.Projectile, hindcast.Within(20))
	calls, notes := hindcast.NewEvent[number](g), hindcast.NewMessage[number](g)
	nudges := hindcast.NewEffect(herders, func(_ *hindcast.Tick, h *herder, n number) { h.Secret += n.N })
	if fog {
		flock.Filter(func(t *hindcast.Tick, to hindcast.PlayerID, _ hindcast.ID, s sheep) bool {
			return (int64(s.Pos.X)+int64(to)+t.Now()/20)%3 != 0
		})
	}
	g.OnStart(func(t *hindcast.Tick) {
		for range 300 {
			flock.Spawn(t, sheep{Pos: geom.Vec2{X: 80 * t.Rand().Float64(), Y: 80 * t.Rand().Float64()}})
		}
	})
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		h := herder{Pos: geom.Vec2{X: 80 * t.Rand().Float64(), Y: 40}}
		for range 400 * int(j.Who%8/7) {
			h.Flock = append(h.Flock, int16(t.Rand().IntN(30000)))
		}
		herders.Spawn(t, h, hindcast.OwnedBy(j.Who))
	})
	flock.Step(func(t *hindcast.Tick, s *sheep) {
		if id := int64(t.Self()); (id+t.Now()/30)%3 != 0 {
			s.Pos.X += 0.1 * float64(id%5-2)
			s.Wool[id%6] = t.Rand().Uint32() >> (id % 32)
			s.Wool[(id+1)%6] = t.Rand().Uint32() >> (id % 32)
		}
	})
	bolts.Step(func(t *hindcast.Tick, b *struct{ Pos geom.Vec2 }) {
		if b.Pos.Y += 2; b.Pos.Y > 70 {
			t.Remove(t.Self())
		}
	})
	herders.Step(func(t *hindcast.Tick, h *herder) {
		h.Pos.X += 0.1 * geom.Cos(h.Aim.Yaw)
		if t.Now() == 110 && t.Who()%10 == 0 {
			t.Kick(t.Who(), "late")
		}
		for range pad.Of(t).Call.Presses() {
			calls.Emit(t, number{1})
			bolts.Spawn(t, struct{ Pos geom.Vec2 }{h.Pos})
			nudges.Announce(t, t.Self(), number{1})
			_ = notes.Send(t, hindcast.Everyone, number{2})
		}
	})

	seed, network := rand.NewChaCha8([32]byte{}), transport.NewMemory()
	sent := tap{network, sha256.New()}
	server, err := hindcast.NewServer(g, hindcast.ServerConfig{Endpoints: []transport.Endpoint{sent}, Rand: seed, Workers: workers, TickRate: 30,
		MaxBytesPerSecond: 9000})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	clients := make([]*hindcast.Client, 34)
	for i := range clients {
		link, err := degrade.Wrap(network.Dial(), fmt.Sprintf("rtt=%dms,jitter=10ms,loss=%d%%", 20+5*i, i%3*5), degrade.Seed(uint64(i)))
		if err != nil {
			t.Fatal(err)
		}
		clients[i], err = hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: link, Rand: seed})
		if err != nil {
			t.Fatal(err)
		}
	}
	for frame := range 120 {
		now := time.Unix(1e9, 0).Add(time.Duration(frame) * time.Second / 30)
		server.Update(now)
		for i, c := range clients {
			pad.Report(c, now, func(in *crook) {
				in.Look.Turn(float64(i%7), 0)
				in.Call.Set((frame+i)%25 == 0)
			})
			c.Update(now)
		}
	}
	for _, c := range clients {
		if s := c.Stats(); s.Snapshots < 40 || s.Disconnects > 0 && !errors.Is(c.Err(), hindcast.ReasonKicked) {
			t.Fatalf("a client has %+v", s)
		}
		corrections += c.Stats().Corrections
	}
	return fmt.Sprintf("%x", sent.sum.Sum(nil)), corrections
}

func TestAnyNumberOfWorkersSendsTheSameBytes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	for _, fog := range []bool{false, true} {
		want, wantCorrections := pasture(t, 1, fog)
		for _, workers := range []int{2, 5} {
			if got, corrections := pasture(t, workers, fog); got != want || corrections != wantCorrections {
				t.Errorf("with fog %v, %d workers sent %.8s and one sent %.8s", fog, workers, got, want)
			}
		}
	}
}

// With so many players, an event's witnesses are looked up by place.
func TestInACrowdAnEventReachesThoseWhoSeeItsSource(t *testing.T) {
	type body struct{ Pos geom.Vec2 }
	const players, apart = 40, 7
	g := hindcast.NewGame("row")
	bodies, shouts := hindcast.NewKind[body](g, hindcast.Within(2.5*apart)), hindcast.NewEvent[number](g, hindcast.Reliable)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		bodies.Spawn(t, body{geom.Vec2{X: apart * (float64(j.Who) - 20)}}, hindcast.OwnedBy(j.Who))
	})
	bodies.ServerStep(func(t *hindcast.Tick, _ *body) {
		if t.Now() == 20 && t.Who() == 1 {
			t.ViewAs(1, 30)
		}
		if t.Now() == 30 {
			shouts.Emit(t, number{int(t.Who())})
		}
	})
	m, err := lab.New(g, lab.Config{Server: hindcast.ServerConfig{TickRate: 20}})
	if err != nil {
		t.Fatal(err)
	}
	heard := map[int][]int{}
	for range players {
		_, err := m.Join(lab.PlayerConfig{FrameRate: 20, Frame: func(_ *lab.Player, v *hindcast.View) {
			for e := range shouts.All(v) {
				heard[int(v.Me())] = append(heard[int(v.Me())], e.Value.N)
			}
		}})
		if err != nil {
			t.Fatal(err)
		}
	}
	m.Run(2500 * time.Millisecond)
	for who, want := range map[int]string{1: "[1 28 29 30 31 32]", 2: "[1 2 3 4]", 20: "[18 19 20 21 22]", 40: "[38 39 40]"} {
		if slices.Sort(heard[who]); fmt.Sprint(heard[who]) != want {
			t.Errorf("player %d heard %v, want %s", who, heard[who], want)
		}
	}
}
