package stage_test

import (
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/sound"
	"github.com/hindcast/hindcast/internal/arena/stage"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

// audience notes the tracers still showing and the sounds heard.
type audience struct {
	tracers []uint64
	heard   []sound.Effect
}

func (a *audience) Trigger(e render.Effect) {
	if e.Kind == render.Tracer {
		a.tracers = append(a.tracers, e.Key)
	}
}

func (a *audience) Cancel(key uint64) {
	a.tracers = slices.DeleteFunc(a.tracers, func(k uint64) bool { return k == key })
}
func (a *audience) ClearEffects()                      { a.tracers = nil }
func (a *audience) Listen(geom.Vec3, geom.Angles)      {}
func (a *audience) Play(e sound.Effect)                { a.heard = append(a.heard, e) }
func (a *audience) PlayAt(e sound.Effect, _ geom.Vec3) { a.Play(e) }

func TestShotShowsAtOnceAndIsTakenBackIfTheShooterWasDead(t *testing.T) {
	arena, line, dead := rules.New(rules.Options{}), transport.NewMemory(), false
	arena.Players.ServerStep(func(tick *hindcast.Tick, p *rules.Player) {
		if dead && p.Alive() {
			p.DiedAt = tick.Now()
		}
	})
	server, err := hindcast.NewServer(arena.Game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{line}})
	if err != nil {
		t.Fatal(err)
	}
	slow, err := degrade.Wrap(line.Dial(), "rtt=200ms")
	if err != nil {
		t.Fatal(err)
	}
	client, err := hindcast.NewClient(arena.Game, hindcast.ClientConfig{Endpoint: slow})
	if err != nil {
		t.Fatal(err)
	}
	var seen audience
	s, now := stage.New(arena, &seen, &seen), time.Unix(1000, 0)
	run := func(frames int) {
		for range frames {
			now = now.Add(10 * time.Millisecond)
			server.Update(now)
			v := client.Frame(now)
			s.Compose(v, float64(now.UnixMilli())/1000, stage.Viewpoint{Follow: v.Me()})
		}
	}
	fire := func() {
		for _, down := range []bool{true, false} {
			arena.Input.Report(client, now, func(in *rules.Input) { in.Fire.Set(down) })
		}
		run(4)
	}
	expect := func(when string, tracers, bangs int, hands bool) {
		t.Helper()
		heard := len(slices.DeleteFunc(slices.Clone(seen.heard), func(e sound.Effect) bool { return e != sound.Rifle }))
		if len(seen.tracers) != tracers || heard != bangs || s.Scene.Hands.Shown != hands || (len(s.Scene.Players) == 0) != hands {
			t.Errorf("%s: %d tracers, %d bangs, hands %v, %d figures", when, len(seen.tracers), heard, s.Scene.Hands.Shown, len(s.Scene.Players))
		}
	}
	run(200)
	fire()
	expect("at the click", 1, 1, true)
	run(60)
	expect("once confirmed", 1, 1, true)
	dead = true
	fire()
	expect("at a click that the server will refuse", 2, 2, true)
	run(60)
	expect("once retracted", 1, 2, false)
}
