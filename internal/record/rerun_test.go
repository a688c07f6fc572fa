package record_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func TestAMatchRerunsToTheSameState(t *testing.T) {
	for name, config := range map[string]lab.Config{
		"perfect":    {},
		"rough":      {Link: rough, Seed: 2},
		"clamped":    {Link: "rtt=400ms,loss=20%", Server: hindcast.ServerConfig{MaxRewind: 100 * time.Millisecond}},
		"unclamped":  {Link: "rtt=400ms", Server: hindcast.ServerConfig{MaxRewind: 100 * time.Millisecond, NoClamp: true}},
		"no rewind":  {Link: rough, Server: hindcast.ServerConfig{NoRewind: true}},
		"old, fast":  {Link: rough, Server: hindcast.ServerConfig{StartTick: 1 << 40, TickRate: 256}},
		"slow ticks": {Link: rough, Server: hindcast.ServerConfig{TickRate: 10}},
	} {
		t.Run(name, func(t *testing.T) {
			r := must(newGame().open(newGame().play(t, config, 10*time.Second)))
			info := r.Info()
			if !info.Complete || info.Start != config.Server.StartTick {
				t.Errorf("the info is %+v", info)
			}
			wantSame(t, r, int64(10*info.TickRate))
		})
	}
}

func TestComingsAndGoingsRerun(t *testing.T) {
	g := newGame()
	g.OnDrop(func(t *hindcast.Tick, l hindcast.Leave) { g.bangs.Emit(t, Bang{l.Who, int(l.Why.Reason)}) })
	g.OnResume(func(t *hindcast.Tick, j hindcast.Join) { g.bangs.Emit(t, Bang{j.Who, -1}) })
	g.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) { g.bangs.Emit(t, Bang{l.Who, -2}) })
	g.ServerStep(func(t *hindcast.Tick) { g.bangs.Emit(t, Bang{0, int(t.Role())}) })
	var file bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{Link: rough, Server: hindcast.ServerConfig{Timeout: time.Second}}))
	must(m.Server.Record(&file))
	lost := g.join(m, "lost", nil)
	g.join(m, "kicked", nil)
	m.Run(3 * time.Second)
	must(m.Server.Connect(hindcast.ClientConfig{})) // which makes the server a host
	m.Server.SetRewind(false)
	lost.Intercept(func(bool) int { return 0 })
	m.Run(2 * time.Second)
	lost.Intercept(nil)
	m.Server.SetRewind(true)
	m.Server.Kick(2, "go away")
	m.Stall(time.Second / 2)
	g.join(m, "late", nil)
	m.Run(15 * time.Second)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	wantSame(t, must(g.open(file.Bytes())), 1100)
}

func TestAChangedStepMismatches(t *testing.T) {
	g := newGame()
	g.speed *= 1.01
	v := must(must(g.open(newGame().play(t, lab.Config{Link: rough}, 4*time.Second))).Verify(t.Context()))
	if v.Mismatches == 0 || v.First.Kind != "Runner" || v.First.Field != "Pos.X" || v.First.Recorded == v.First.Rerun {
		t.Errorf("%d mismatches, the first %v", v.Mismatches, v.First)
	}
}

func TestVerifyNamesWhatDiffers(t *testing.T) {
	for want, fault := range map[string]func(*game, *hindcast.Tick){
		"Ball of entity 2 was absent, and present": func(g *game, t *hindcast.Tick) { g.balls.Spawn(t, Ball{}) },
		"Bang was absent, and present":             func(g *game, t *hindcast.Tick) { g.bangs.Emit(t, Bang{}) },
		"Words was absent, and present":            func(g *game, t *hindcast.Tick) { _ = g.chat.Send(t, hindcast.Everyone, Words{}) },
		"Field.Size of entity 1 was 3, and 4":      func(g *game, t *hindcast.Tick) { g.field.Change(t, Field{4}) },
		"the hash of":                              func(_ *game, t *hindcast.Tick) { t.End("") },
		"panicked: planted":                        func(*game, *hindcast.Tick) { panic("planted") },
	} {
		g, planted := newGame(), false
		g.ServerStep(func(t *hindcast.Tick) {
			if planted && t.Now() == 2 {
				fault(g, t)
			}
		})
		file := g.play(t, lab.Config{Link: rough}, time.Second)
		planted = true
		v, err := must(g.open(file)).Verify(t.Context())
		if err == nil && v.First != nil {
			err = v.First
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "tick 2") {
			t.Errorf("got %v, want %q at tick 2", err, want)
		}
	}
}

func TestVerifyStopsWithItsContext(t *testing.T) {
	g := newGame()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := must(g.open(g.play(t, lab.Config{}, time.Second))).Verify(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestOtherRulesCanBeWatchedButNotRerun(t *testing.T) {
	g := newGame()
	file := g.play(t, lab.Config{Link: rough}, 4*time.Second)
	_, want := g.runners.OwnedBy(must(must(g.open(file)).View(200.5, 0)), 1)

	longer := newGame()
	longer.Step(func(*hindcast.Tick) {})
	for cause, other := range map[string]*game{`version ""`: newGame(hindcast.Version("2")), "the order of steps": longer} {
		r := must(other.open(file))
		if _, err := r.Verify(t.Context()); !errors.Is(err, hindcast.ErrOtherRules) || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want ErrOtherRules and %q", err, cause)
		}
		if _, got := other.runners.OwnedBy(must(r.View(200.5, 0)), 1); got != want {
			t.Errorf("the runner is %+v, want %+v", got, want)
		}
	}

	type Runner struct {
		Added int
		Name  string    `net:"max=2"`
		Pos   geom.Vec3 `net:"step=1/16"`
		Ammo  float64
	}
	type Newcomer struct{ N int }
	changed := hindcast.NewGame("tag")
	newcomers, runners := hindcast.NewKind[Newcomer](changed), hindcast.NewKind[Runner](changed)
	r := must(hindcast.OpenReplay(changed, bytes.NewReader(file)))
	if _, err := r.Verify(t.Context()); !errors.Is(err, hindcast.ErrOtherRules) {
		t.Errorf("the error is %v", err)
	}
	must(r.View(150, 0))
	v := must(r.View(200.5, 0))
	if _, got := runners.OwnedBy(v, 1); got.Added != 0 || got.Name != want.Name[:2] || got.Ammo != float64(want.Ammo) || got.Pos.Sub(want.Pos).Len() > 1.0/16 {
		t.Errorf("the runner is %+v, and was %+v", got, want)
	}
	for range newcomers.All(v) {
		t.Error("a kind that was not recorded has an entity")
	}

	if _, err := hindcast.OpenReplay(hindcast.NewGame("chess"), bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), `"tag"`) {
		t.Errorf("for another game the error is %v", err)
	}
}
