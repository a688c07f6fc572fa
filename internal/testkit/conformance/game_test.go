package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
)

func TestAMistakeInADefinitionNamesItsField(t *testing.T) {
	type (
		Typo struct {
			Pos geom.Vec3 `net:"stpe=1"`
		}
		Inner struct{ List []int }
		Deep  struct{ Parts [2]Inner }
		Shy   struct{ Shown, hidden int }
		Text  struct{ Name string }
		Range struct {
			N uint8 `net:"max=300"`
		}
		Keys struct{ Fire hindcast.Button }
		Huge struct{ Cells [200]float64 }
	)
	_ = Shy{}.hidden
	for want, define := range map[string]func(*hindcast.Game){
		`kind Typo.Pos: unknown tag "stpe"`:             func(g *hindcast.Game) { hindcast.NewKind[Typo](g) },
		"kind Deep.Parts[0].List: a slice needs":        func(g *hindcast.Game) { hindcast.NewKind[Deep](g) },
		"event Shy.hidden: an unexported field":         func(g *hindcast.Game) { hindcast.NewEvent[Shy](g) },
		"message Text.Name: a string needs":             func(g *hindcast.Game) { hindcast.NewMessage[Text](g) },
		"input Range.N: 300 is outside":                 func(g *hindcast.Game) { hindcast.NewInput[Range](g) },
		"Keys.Fire: a hindcast.Button belongs":          func(g *hindcast.Game) { hindcast.NewKind[Keys](g) },
		"kind Huge may take":                            func(g *hindcast.Game) { hindcast.NewKind[Huge](g) },
		"kind int must be a struct":                     func(g *hindcast.Game) { hindcast.NewKind[int](g) },
		"Body has a field tagged aim, but the input":    func(g *hindcast.Game) { hindcast.NewKind[Body](g) },
		"kind Bang needs a geom.Vec2":                   func(g *hindcast.Game) { hindcast.NewKind[Bang](g, hindcast.Projectile) },
		"Within needs a positive radius":                func(g *hindcast.Game) { hindcast.NewKind[Mark](g, hindcast.Within(0)) },
		"input Keys: the game already has input Bang; ": func(g *hindcast.Game) { hindcast.NewInput[Bang](g); hindcast.NewInput[Keys](g) },
	} {
		g := hindcast.NewGame("mistaken")
		define(g)
		if _, err := hindcast.NewServer(g, hindcast.ServerConfig{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestADurationWithoutAUnitIsRefused(t *testing.T) {
	_, err := hindcast.NewServer(hindcast.NewGame("units"), hindcast.ServerConfig{MaxRewind: 200})
	equal(t, "the error", fmt.Sprint(err), "hindcast: MaxRewind is 200ns; give it a unit, as in 200*time.Millisecond")
}

func TestEveryTypeOfFieldIsRoundedClampedAndSent(t *testing.T) {
	type Weapon uint8
	type All struct {
		On     bool
		Small  int8 `net:"min=-3,max=3"`
		Weapon Weapon
		Big    uint64
		Tick   int64
		Other  hindcast.ID
		Half   float32 `net:"step=1/2"`
		Tenth  float64 `net:"step=0.1,max=5"`
		Lost   float64
		Spin   geom.Angle
		Look   geom.Angles
		Turn   geom.Quat
		Name   string       `net:"max=9"`
		Path   [2]geom.Vec2 `net:"step=1/4"`
		Nested struct {
			Level int16 `net:"blend"`
		}
	}
	in := All{On: true, Small: -100, Weapon: 255, Big: math.MaxUint64, Tick: math.MinInt64, Other: 1 << 47, Half: 1.3, Tenth: math.Inf(1),
		Lost: math.NaN(), Spin: -90, Look: geom.Angles{Yaw: 405, Pitch: -45}, Turn: geom.Quat{Z: -1}, Name: "ééééé", Path: [2]geom.Vec2{{X: 0.3}, {Y: -0.7}}}
	in.Nested.Level = math.MinInt16
	want := in
	want.Small, want.Half, want.Tenth, want.Lost, want.Spin, want.Look.Yaw = -3, 1.5, 5, 0, 270, 45
	want.Name, want.Path = "éééé", [2]geom.Vec2{{X: 0.25}, {Y: -0.75}}

	d := newDuel(t)
	kind, event := hindcast.NewKind[All](d.game), hindcast.NewEvent[struct{ Look geom.Angles }](d.game)
	mistakes := d.startNotingMistakes()
	var h hearing[struct{ Look geom.Angles }]
	p := d.join(lab.PlayerConfig{Frame: h.frame(event)})
	var id hindcast.ID
	d.order(func(tk *hindcast.Tick) {
		id = kind.Spawn(tk, in)
		event.Emit(tk, struct{ Look geom.Angles }{in.Look})
		got, _ := kind.Get(tk, id)
		equal(t, "the state on the server", got, want)
	})
	d.Run(second)
	_ = mistakes.take(t, "All.Lost is out of range: it is NaN")
	got, _ := kind.Get(p.View(), id)
	equal(t, "the state drawn", got, want)
	equal(t, "the event", h.events[0].Value.Look, want.Look)
}

func TestStepsRunInTheOrderAddedAndEntitiesByID(t *testing.T) {
	g := hindcast.NewGame("order")
	marks := hindcast.NewKind[Mark](g)
	var order []string
	g.OnStart(func(t *hindcast.Tick) { marks.Spawn(t, Mark{Label: "a"}); marks.Spawn(t, Mark{Label: "b"}) })
	g.Step(func(t *hindcast.Tick) { order = append(order, "world"); marks.Spawn(t, Mark{Label: "new"}) })
	marks.Step(func(t *hindcast.Tick, m *Mark) {
		marks.Edit(t, t.Self(), func(m *Mark) { m.Label += "!" }) // reaches the value being stepped
		order = append(order, m.Label)
	})
	g.ServerStep(func(*hindcast.Tick) { order = append(order, "server") })
	must(hindcast.NewServer(g, hindcast.ServerConfig{})).Update(time.Unix(1, 0))
	equal(t, "the order", fmt.Sprint(order), "[world a! b! server]")
}

func TestOneFrameLoopDrivesAnOfflineOrHostedMatch(t *testing.T) {
	for want, endpoints := range map[hindcast.Role][]transport.Endpoint{hindcast.RoleOffline: nil, hindcast.RoleHost: {transport.NewMemory()}} {
		d := newDuel(t)
		roles := map[hindcast.Role]bool{}
		d.bodies.Step(func(t *hindcast.Tick, _ *Body) { roles[t.Role()] = true })
		var left hindcast.Leave
		d.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { left = l })
		server := must(hindcast.NewServer(d.game, hindcast.ServerConfig{Endpoints: endpoints}))
		client := must(server.Connect(hindcast.ClientConfig{Name: "host"}))
		now := time.Unix(1, 0)
		d.input.Report(client, now, func(in *Controls) { in.Move.X = 1 })
		var me Body
		for range 300 {
			now = now.Add(10 * ms)
			v := client.Frame(now)
			_, me = d.bodies.OwnedBy(v, v.Me())
		}
		between(t, "the distance walked in 3 s", me.Pos.X, 20, 22.5)
		equal(t, "the roles", fmt.Sprint(roles), fmt.Sprint(map[hindcast.Role]bool{hindcast.RoleClient: true, want: true}))
		equal(t, "the error of closing", client.Close(), nil)
		server.Update(now.Add(100 * ms))
		equal(t, "why the player left", errors.Is(left.Why, hindcast.ReasonLeft), true)
		server.Inspect(func(v *hindcast.View) { equal(t, "bodies left", d.bodies.Len(v), 0) })
	}
}

func TestStatsMeasureTheLink(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=120ms,jitter=6ms,loss=10%")
	p := d.join(lab.PlayerConfig{})
	d.Run(20 * second)
	c, s, truth := p.Client.Stats(), d.Server.Stats().Players[0], d.Report()
	for _, rtt := range []time.Duration{c.RoundTrip, s.RoundTrip} {
		between(t, "the round trip", rtt, 116*ms, 124*ms)
	}
	for _, loss := range []float64{c.LossDown, c.LossUp, s.LossDown, s.LossUp} {
		between(t, "loss", loss, 0.04, 0.17)
	}
	between(t, "jitter", c.Jitter, 2*ms, 9*ms)
	between(t, "bytes up against the truth", c.UpRate/truth.UpBytesPerS, 0.9, 1.1)
	between(t, "bytes down against the truth", c.DownRate/truth.DownBytesPerS, 0.7, 1.1)
	between(t, "commands in a bundle", float64(private.Of(c).Bundled)/float64(private.Of(c).Packets), 7, 10)
}

func TestConcurrentRunningDrawingAndReporting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDuel(t)
		level := hindcast.NewSetup(d.game, Bang{3}, func(b Bang) int { return b.N })
		countPresses(d)
		server := must(hindcast.NewServer(d.game, hindcast.ServerConfig{}))
		client := must(server.Connect(hindcast.ClientConfig{}))
		ctx, stop := context.WithTimeout(t.Context(), 3*second)
		defer stop()
		var running sync.WaitGroup
		running.Go(func() { _ = server.Run(ctx) })
		running.Go(func() { _ = client.Run(ctx) })
		running.Go(func() {
			time.Sleep(second)
			for range 100 {
				d.input.Report(client, time.Now(), func(in *Controls) { in.Fire.Tap() })
				server.Stats()
				time.Sleep(10 * ms)
			}
		})
		var me Body
		for range 250 {
			time.Sleep(10 * ms)
			v := client.Frame(time.Now())
			_, me = d.bodies.OwnedBy(v, v.Me())
			equal(t, "the setup", level.Built(v), 3)
		}
		running.Wait()
		equal(t, "presses", me.Count, 100)
	})
}

func TestABoundBetweenStepsMovesInward(t *testing.T) {
	type Ranged struct {
		Mass  float64 `net:"min=0.1,max=0.7,step=0.25"`
		Tenth float64 `net:"min=0.3,max=0.7,step=0.1"`
	}
	d := newDuel(t)
	kind := hindcast.NewKind[Ranged](d.game)
	d.start("")
	for from, want := range map[float64]Ranged{-5: {0.25, 0.3}, 5: {0.5, 0.7}} {
		d.order(func(tick *hindcast.Tick) {
			got, _ := kind.Get(tick, kind.Spawn(tick, Ranged{from, from}))
			equal(t, "the clamped value", got, want)
		})
	}
	g := hindcast.NewGame("narrow")
	hindcast.NewKind[struct {
		Mass float64 `net:"min=0.1,max=0.2,step=1"`
	}](g)
	if _, err := hindcast.NewServer(g, hindcast.ServerConfig{}); err == nil || !strings.Contains(err.Error(), "Mass") {
		t.Errorf("a range with no step in it gave %v", err)
	}
}
