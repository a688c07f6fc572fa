package conformance

import (
	"bytes"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
)

type Mite struct {
	Pos geom.Vec2 `net:"step=1/64"`
	Key int
	Age int
}

type Hive struct {
	Pos   geom.Vec2
	Cells []int32 `net:"max=20000"`
}

// A colony is a match in which a call of the API is made n times in each tick.
type colony struct {
	n     int
	game  *hindcast.Game
	mites *hindcast.Kind[Mite]
	hives *hindcast.Kind[Hive] // one for the player
	ids   []hindcast.ID        // of n mites
	frame func(*lab.Player, *hindcast.View)
	ready func(*lab.Match)
}

// each has the server call f for each of n mites.
func (s *colony) each(f func(t *hindcast.Tick, i int, id hindcast.ID)) {
	s.game.ServerStep(func(t *hindcast.Tick) {
		for i, id := range s.ids {
			f(t, i, id)
		}
	})
}

func (s *colony) move() {
	s.mites.Step(func(t *hindcast.Tick, m *Mite) { m.Pos.Y = float64(t.Now() % 8) })
}

func (s *colony) shortLived() *hindcast.Kind[Mite] {
	sparks := hindcast.NewKind[Mite](s.game, hindcast.Within(1))
	sparks.Step(func(t *hindcast.Tick, m *Mite) {
		m.Age++
		if m.Age > 10 {
			t.Remove(t.Self())
		}
	})
	return sparks
}

const player = hindcast.PlayerID(1)

var growthCases = []struct {
	name   string
	define func(s *colony)
}{
	{"Step", (*colony).move},
	{"Get, Edit", func(s *colony) {
		s.each(func(t *hindcast.Tick, _ int, id hindcast.ID) {
			was, _ := s.mites.Get(t, id)
			s.mites.Edit(t, id, func(m *Mite) { m.Age = was.Age + 1 })
		})
	}},
	{"Len, OwnedBy", func(s *colony) {
		s.each(func(t *hindcast.Tick, _ int, _ hindcast.ID) { s.mites.Len(t); s.mites.OwnedBy(t, player) })
	}},
	{"Near, Index", func(s *colony) {
		byKey := hindcast.NewIndex(s.mites, func(m Mite) int { return m.Key })
		s.move()
		s.each(func(t *hindcast.Tick, i int, _ hindcast.ID) {
			byKey.Get(t, i)
			for range s.mites.Near(t, geom.Vec3{X: float64(i)}, 8) {
			}
		})
	}},
	{"Spawn in a step, Remove", func(s *colony) {
		sparks := s.shortLived()
		s.mites.ServerStep(func(t *hindcast.Tick, m *Mite) { sparks.Spawn(t, Mite{Pos: m.Pos}) })
	}},
	{"Local sparks, corrected", func(s *colony) {
		sparks := s.shortLived()
		s.hives.Step(func(t *hindcast.Tick, h *Hive) {
			for range s.n / 5 {
				sparks.Spawn(t, Mite{}, hindcast.Local)
			}
			t.Server(func() { h.Pos.Y = float64(t.Now() % 2) })
		})
	}},
	{"Send", func(s *colony) {
		sting := hindcast.NewEffect(s.mites, func(_ *hindcast.Tick, m *Mite, _ struct{}) { m.Age++ }, hindcast.AfterSteps)
		s.each(func(t *hindcast.Tick, _ int, id hindcast.ID) { sting.Send(t, id, struct{}{}) })
	}},
	{"Announce", func(s *colony) {
		sting := hindcast.NewEffect(s.mites, func(_ *hindcast.Tick, m *Mite, _ struct{}) { m.Age++ })
		s.each(func(t *hindcast.Tick, _ int, id hindcast.ID) { sting.Announce(t, id, struct{}{}) })
	}},
	{"Emit", func(s *colony) {
		buzz := hindcast.NewEvent[struct{ N uint8 }](s.game)
		s.mites.ServerStep(func(t *hindcast.Tick, _ *Mite) { buzz.Emit(t, struct{ N uint8 }{1}) })
	}},
	{"Emit, predicted", func(s *colony) {
		buzz := hindcast.NewEvent[struct{ N uint16 }](s.game)
		s.hives.Step(func(t *hindcast.Tick, _ *Hive) {
			for i := range s.n / 20 {
				buzz.Emit(t, struct{ N uint16 }{uint16(i)})
			}
		})
	}},
	{"Message", func(s *colony) {
		notes := hindcast.NewMessage[struct{ N uint8 }](s.game)
		s.each(func(t *hindcast.Tick, i int, _ hindcast.ID) {
			if i%10 == 0 {
				_ = notes.Send(t, hindcast.Everyone, struct{ N uint8 }{1})
			}
		})
	}},
	{"Seen, Past, SameLife", func(s *colony) {
		s.move()
		s.each(func(t *hindcast.Tick, _ int, id hindcast.ID) {
			past := t.Past(100 * time.Millisecond)
			s.mites.Get(past, id)
			s.mites.Get(t.Seen(t.MomentOf(player)), id)
			s.mites.SameLife(t, past, id)
		})
	}},
	{"Sees, Filter", func(s *colony) {
		s.mites.Filter(func(t *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, m Mite) bool {
			return (int64(m.Key)+t.Now()/8)%2 == 0
		})
		s.each(func(t *hindcast.Tick, _ int, id hindcast.ID) { t.Sees(player, id) })
	}},
	{"Teleport, Regroup", func(s *colony) {
		s.each(func(t *hindcast.Tick, _ int, id hindcast.ID) {
			t.Teleport(id)
			t.Regroup(id, hindcast.Group(t.Now()%3))
		})
	}},
	{"Give", func(s *colony) {
		s.each(func(t *hindcast.Tick, i int, id hindcast.ID) {
			if _, hive := s.hives.OwnedBy(t, player); (int64(i)+t.Now())%8 == 0 && hive.Pos.X > 0 {
				t.Give(id, hindcast.PlayerID(t.Now()/8%2))
			}
		})
	}},
	{"Attach, Detach", func(s *colony) {
		s.each(func(t *hindcast.Tick, i int, id hindcast.ID) {
			if i%2 == 1 && t.Now()%2 == 0 {
				t.Attach(id, s.ids[i-1])
			} else {
				t.Detach(id)
			}
		})
	}},
	{"a list", func(s *colony) {
		s.hives.Step(func(t *hindcast.Tick, h *Hive) {
			h.Cells = append(h.Cells, make([]int32, 5*s.n-len(h.Cells))...)
			h.Cells[t.Now()%int64(s.n)]++
		})
	}},
	{"Grid.Set, Grid.Get", func(s *colony) {
		grid := hindcast.NewGrid[uint8](s.game, 4096, 64)
		s.each(func(t *hindcast.Tick, i int, _ hindcast.ID) { grid.Set(t, i, 0, grid.Get(t, i, 0)+1) })
	}},
	{"AddBot, Drive", func(s *colony) {
		pad := hindcast.NewInput[struct{ Move int8 }](s.game)
		s.game.OnStart(func(t *hindcast.Tick) {
			for range s.n / 4 {
				t.AddBot("bot")
			}
		})
		s.game.ServerStep(func(t *hindcast.Tick) {
			for who := range t.Players() {
				pad.Drive(t, who, func(in *struct{ Move int8 }) { in.Move++ })
			}
		})
	}},
	{"a frame's Get and All", func(s *colony) {
		s.move()
		s.frame = func(_ *lab.Player, v *hindcast.View) {
			for id := range s.mites.All(v) {
				s.mites.Get(v, id)
				s.mites.Len(v)
			}
		}
	}},
	{"Record", func(s *colony) {
		s.move()
		s.ready = func(m *lab.Match) { _, _ = m.Server.Record(new(bytes.Buffer)) }
	}},
}

func startColony(tb testing.TB, n int, define func(*colony)) *lab.Match {
	g := hindcast.NewGame("colony")
	s := &colony{n: n, game: g, mites: hindcast.NewKind[Mite](g, hindcast.Rewound, hindcast.Attachable), hives: hindcast.NewKind[Hive](g)}
	g.OnStart(func(t *hindcast.Tick) {
		for i := range n {
			s.ids = append(s.ids, s.mites.Spawn(t, Mite{Pos: geom.Vec2{X: float64(i)}, Key: i}))
		}
	})
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		s.hives.Spawn(t, Hive{Pos: geom.Vec2{X: 1}}, hindcast.OwnedBy(j.Who))
	})
	define(s)
	m, err := lab.New(g, lab.Config{Link: "rtt=80ms", Server: hindcast.ServerConfig{MaxBytesPerSecond: 1000 * n}})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = m.Server.Close() })
	if s.ready != nil {
		s.ready(m)
	}
	if _, err := m.Join(lab.PlayerConfig{FrameRate: 60, Frame: s.frame}); err != nil {
		tb.Fatal(err)
	}
	return m
}

// BenchmarkGrowth gives the time and the memory of a server and a client with ten times the calls, as
// multiples. The two take turns, and each keeps its fastest.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range growthCases {
		b.Run(c.name, func(b *testing.B) {
			var matches [2]*lab.Match
			var held [2]float64
			for i, n := range [...]int{200, 2000} {
				before := float64(liveBytes())
				matches[i] = startColony(b, n, c.define)
				matches[i].Run(5 * time.Second)
				held[i] = float64(liveBytes()) - before
			}
			least := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, m := range matches {
					m.Run(time.Second / 60) // which brings it back into the cache
					start := time.Now()
					m.Run(time.Second / 60)
					least[i] = min(least[i], time.Since(start))
				}
			}
			b.ReportMetric(float64(least[1])/float64(least[0]), "x-time")
			b.ReportMetric(held[1]/held[0], "x-memory")
		})
	}
}

func heldBy(run func() *lab.Match) (megabytes float64) {
	before := float64(liveBytes())
	m := run()
	defer runtime.KeepAlive(m)
	return (float64(liveBytes()) - before) / 1e6
}

func TestMemoryFollowsWhatIsAliveAtOnce(t *testing.T) {
	waves := func(used int) float64 {
		return heldBy(func() *lab.Match {
			m := startColony(t, 3, func(s *colony) {
				var kinds []*hindcast.Kind[Mite]
				for range 12 {
					kinds = append(kinds, s.shortLived())
				}
				s.game.ServerStep(func(t *hindcast.Tick) {
					for i := 0; i < 2000 && t.Now()%400 == 1; i++ {
						kinds[int(t.Now()/400)%used].Spawn(t, Mite{Pos: geom.Vec2{Y: 99}})
					}
				})
			})
			m.Run(79 * time.Second)
			return m
		})
	}
	between(t, "the memory of waves of twelve kinds against one", waves(12)/waves(1), 0.5, 1.5)
}

func TestShortLivesKeepShortHistories(t *testing.T) {
	between(t, "the megabytes of 440 sparks", heldBy(func() *lab.Match {
		m := startColony(t, 200, growthCases[5].define)
		m.Run(5 * time.Second)
		return m
	}), 0, 30)
}

func TestUnusedKindsTakeLittleMemory(t *testing.T) {
	held := func(kinds int) float64 {
		return heldBy(func() *lab.Match {
			g := hindcast.NewGame("unused")
			for range kinds {
				hindcast.NewKind[Mite](g)
			}
			m, err := lab.New(g, lab.Config{})
			if err != nil {
				t.Fatal(err)
			}
			m.Run(time.Second)
			return m
		})
	}
	held(1) // the codec's tables are made once
	between(t, "the megabytes of 30 unused kinds", held(30)-held(0), -0.1, 0.4)
}

// openRooms returns a host of so many rooms, each with one player of a game that has 30 unused kinds, and a
// function that runs the host alone for a while.
func openRooms(tb testing.TB, n int) (run func(time.Duration)) {
	g := hindcast.NewGame("rooms")
	for range 30 {
		hindcast.NewKind[Mite](g)
	}
	network := transport.NewMemory()
	rooms, err := hindcast.NewRooms(g, hindcast.ServerConfig{Endpoints: []transport.Endpoint{network}, Timeout: 2 * time.Minute},
		hindcast.RoomsConfig{MaxRooms: n})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = rooms.Close() })
	now := time.Unix(1e9, 0)
	run = func(d time.Duration) {
		for end := now.Add(d); now.Before(end); {
			now = rooms.Update(now)
		}
	}
	for i := range n {
		client, err := hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: network.Dial(), Room: strconv.Itoa(i)})
		for err == nil && client.State() != hindcast.StatePlaying {
			client.Update(now)
			run(5 * time.Millisecond)
			err = client.Err()
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return run
}

func BenchmarkRooms(b *testing.B) {
	few := openRooms(b, 20)
	before := liveBytes()
	many := openRooms(b, 200)
	megabytes := float64(liveBytes()-before) / 1e6
	least := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, run := range [...]func(time.Duration){few, many} {
			start := time.Now()
			run(time.Second / 10)
			least[i] = min(least[i], time.Since(start))
		}
	}
	b.ReportMetric(float64(least[1])/float64(least[0]), "x-time")
	b.ReportMetric(megabytes, "MB-for-200")
}
