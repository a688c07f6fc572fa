package record_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// The game of these tests has one of everything that a recording must carry. The sample in testdata
// was made with it, so it must stay as it is.

type Controls struct {
	Move        geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look        hindcast.Look
	Fire, Throw hindcast.Button
}

type Runner struct {
	Pos    geom.Vec3
	Aim    geom.Angles `net:"aim"`
	Name   string      `net:"max=12"`
	Sum    float64     // of where the others were seen
	Ammo   int         `net:"owner"`
	Secret int         `net:"server"`
}

type Ball struct {
	Pos geom.Vec3
	Age int
}

type Bang struct {
	Who   hindcast.PlayerID
	Round int
}

type Words struct {
	Text string `net:"max=32"`
}

type Field struct{ Size int }

type Push struct{ Up float64 }

type game struct {
	*hindcast.Game
	input   *hindcast.Input[Controls]
	runners *hindcast.Kind[Runner]
	balls   *hindcast.Kind[Ball]
	field   *hindcast.Setup[Field, int]
	bangs   *hindcast.Event[Bang]
	say     *hindcast.Request[Words]
	chat    *hindcast.Message[Words]
	speed   float64
}

func newGame(options ...hindcast.GameOption) *game {
	g := &game{Game: hindcast.NewGame("tag", options...), speed: 0.125}
	g.input = hindcast.NewInput[Controls](g.Game)
	g.runners = hindcast.NewKind[Runner](g.Game, hindcast.Rewound)
	g.balls = hindcast.NewKind[Ball](g.Game, hindcast.Projectile)
	g.field = hindcast.NewSetup(g.Game, Field{3}, func(f Field) int { return f.Size * f.Size })
	g.bangs = hindcast.NewEvent[Bang](g.Game)
	g.chat = hindcast.NewMessage[Words](g.Game)
	push := hindcast.NewEffect(g.runners, func(_ *hindcast.Tick, r *Runner, p Push) { r.Pos.Z += p.Up })
	g.say = hindcast.NewRequest(g.Game, func(t *hindcast.Tick, from hindcast.PlayerID, w Words) {
		if _ = g.chat.Send(t, hindcast.Everyone, w); from == 0 {
			g.field.Change(t, Field{len(w.Text)})
		}
	})
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		g.runners.Spawn(t, Runner{Name: j.Name, Ammo: 1000, Secret: 1 + t.Secret().IntN(1000)}, hindcast.OwnedBy(j.Who))
	})
	g.runners.Step(func(t *hindcast.Tick, r *Runner) {
		in := g.input.Of(t)
		r.Pos = r.Pos.AddScaled(in.Move.WithZ(0), g.speed)
		look := func(m hindcast.Moment) {
			for _, other := range g.runners.All(t.Seen(m)) {
				r.Sum += other.Pos.X
			}
		}
		for click := range in.Fire.Presses() {
			look(click)
			r.Ammo -= 1 + t.Rand().IntN(2)
			g.bangs.Emit(t, Bang{t.Who(), r.Ammo})
		}
		if in.Throw.Held() {
			look(t.Moment())
		}
		for range in.Throw.Presses() {
			g.balls.Spawn(t, Ball{Pos: r.Pos})
		}
	})
	g.balls.Step(func(t *hindcast.Tick, b *Ball) {
		b.Pos.Y += 0.5
		if b.Age++; b.Age == 30 {
			id, _ := g.runners.OwnedBy(t, t.Who())
			push.Send(t, id, Push{1})
			t.Remove(t.Self())
		}
	})
	return g
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// join adds a player who runs to and fro, fires and throws. Frame, if not nil, is given each view.
func (g *game) join(m *lab.Match, name string, frame func(*hindcast.View)) *lab.Player {
	n := 0
	return must(m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Name: name}, Frame: func(p *lab.Player, v *hindcast.View) {
		if frame != nil {
			frame(v)
		}
		n++
		g.input.Report(p.Client, p.Now(), func(in *Controls) {
			in.Move.X = math.Copysign(1, float64(n%200-100))
			in.Look.Turn(0.3, 0)
			in.Fire.Set(n%50 == 0)
			in.Throw.Set(n%170 > 160)
		})
	}}))
}

// play records a short match of two players, in which one speaks and the field changes.
func (g *game) play(t testing.TB, config lab.Config, span time.Duration) []byte {
	t.Helper()
	var file bytes.Buffer
	m := must(lab.New(g.Game, config))
	must(m.Server.Record(&file))
	first := g.join(m, "red", nil)
	g.join(m, "blue", nil)
	m.Run(span / 2)
	_ = g.say.Send(first.Client, Words{"hello"}) // a short match may have nobody connected
	m.Run(span / 4)
	if err := g.say.Post(m.Server, Words{"large"}); err != nil {
		t.Fatal(err)
	}
	m.Run(span / 4)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func (g *game) open(file []byte) (*hindcast.Replay, error) {
	return hindcast.OpenReplay(g.Game, bytes.NewReader(file))
}

const rough = "rtt=150ms,jitter=20ms,loss=5%,dup=1%,reorder=2%"

func wantSame(t *testing.T, r *hindcast.Replay, leastTicks int64) {
	t.Helper()
	if v, err := r.Verify(t.Context()); err != nil || v.Mismatches != 0 || v.Ticks < leastTicks {
		t.Errorf("%d mismatches in %d ticks, the first %v, and error %v; want none in %d", v.Mismatches, v.Ticks, v.First, err, leastTicks)
	}
}
