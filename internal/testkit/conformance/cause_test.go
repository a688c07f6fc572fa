package conformance

import (
	"fmt"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type (
	token struct {
		Pos    geom.Vec3
		N      int
		Holder hindcast.PlayerID
	}
	scout struct {
		Steps  int
		Speed  float64
		SeenAt int64 `net:"server"`
	}
)

func TestAMispredictionIsBlamedOnItsCause(t *testing.T) {
	const outside, rules = hindcast.CauseOutside, hindcast.CauseRules
	faulty := func(t *hindcast.Tick) bool { return !onServer(t) && t.Now()%60 == 0 }
	newToken := func(d *duel, options ...hindcast.KindOption) *hindcast.Kind[token] {
		k := hindcast.NewKind[token](d.game, append(options, hindcast.Shared)...)
		d.game.OnStart(func(t *hindcast.Tick) { k.Spawn(t, token{Holder: 1}) })
		return k
	}
	newScout := func(d *duel) *hindcast.Kind[scout] {
		k := hindcast.NewKind[scout](d.game)
		d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { k.Spawn(t, scout{}, hindcast.OwnedBy(j.Who)) })
		return k
	}
	race := func(options ...hindcast.KindOption) func(*duel) {
		return func(d *duel) {
			k := newToken(d, options...)
			d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
				for id := range k.All(t) {
					if t.Remove(id) {
						b.Count++
					}
				}
			})
		}
	}
	for _, c := range []struct {
		name   string
		want   hindcast.Cause
		define func(*duel)
	}{
		{"a lost race for a pickup", outside, race()},
		{"a lost race for a pickup within a radius", outside, race(hindcast.Within(10))},
		{"a Shared entity that the server steps", outside, func(d *duel) {
			newToken(d).ServerStep(func(_ *hindcast.Tick, v *token) { v.N++ })
		}},
		{"a Shared entity that follows another's input", outside, func(d *duel) {
			newToken(d).Step(func(t *hindcast.Tick, v *token) { v.N += int(d.input.For(t, v.Holder).Move.X) })
		}},
		{"another's Shared entity", outside, func(d *duel) {
			k := hindcast.NewKind[token](d.game, hindcast.Shared)
			d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { k.Spawn(t, token{}, hindcast.OwnedBy(j.Who)) })
			k.Step(func(t *hindcast.Tick, v *token) { v.N += int(d.input.Of(t).Move.X) })
		}},
		{"a faulty Shared step", rules, func(d *duel) {
			newToken(d).Step(func(t *hindcast.Tick, v *token) {
				if faulty(t) {
					v.N++
				}
			})
		}},
		{"a faulty step beside a change to a hidden Shared entity", rules, func(d *duel) {
			k := newToken(d)
			k.Filter(func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, token) bool { return false })
			k.ServerStep(func(_ *hindcast.Tick, v *token) { v.N++ })
			d.bodies.Step(func(t *hindcast.Tick, b *Body) {
				if faulty(t) {
					b.Count++
				}
			})
		}},
		{"a faulty step beside a server field", rules, func(d *duel) {
			k := newScout(d)
			k.Step(func(t *hindcast.Tick, s *scout) {
				if s.Steps++; faulty(t) {
					s.Steps++
				}
			})
			k.ServerStep(func(_ *hindcast.Tick, s *scout) { s.SeenAt = 0 })
			d.game.ServerStep(func(t *hindcast.Tick) { k.Each(t, func(_ hindcast.ID, s *scout) { s.SeenAt = t.Now() }) })
		}},
		{"a step that keeps a count of its own, and reads what moves", rules, func(d *duel) {
			movers, k, calls := hindcast.NewKind[token](d.game), newScout(d), 0
			d.game.OnStart(func(t *hindcast.Tick) { movers.Spawn(t, token{}) })
			movers.Step(func(_ *hindcast.Tick, v *token) { v.N++ })
			k.Step(func(t *hindcast.Tick, s *scout) {
				calls++
				s.Steps = calls + count(movers, t)
			})
		}},
		{"a kind's server step", outside, func(d *duel) {
			newScout(d).ServerStep(func(t *hindcast.Tick, s *scout) {
				if s.SeenAt = t.Now(); t.Now()%60 == 0 {
					s.Speed++
				}
			})
		}},
	} {
		d := newDuel(t)
		c.define(d)
		d.start("rtt=100ms")
		players := []*lab.Player{d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})}
		d.wrong = nil
		for _, p := range players {
			d.tap(p)
			d.move(p, 1, 0)
		}
		d.Run(3 * second)
		causes := map[hindcast.Cause]bool{}
		for _, m := range d.wrong {
			causes[m.Cause] = true
		}
		equal(t, "the causes of "+c.name, fmt.Sprint(causes), fmt.Sprint(map[hindcast.Cause]bool{c.want: true}))
	}
}

func TestAChangeThatWaitedForRoomIsNotBlamedOnTheRules(t *testing.T) {
	g := hindcast.NewGame("crowded")
	tokens := hindcast.NewKind[token](g, hindcast.Shared)
	g.OnStart(func(t *hindcast.Tick) {
		for i := range 400 {
			tokens.Spawn(t, token{N: i})
		}
	})
	tokens.ServerStep(func(t *hindcast.Tick, v *token) {
		if t.Now()%240 == 0 {
			v.N = int(t.Rand().Uint32())
		}
	})
	m, err := lab.New(g, lab.Config{Link: "rtt=40ms", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: 4000}})
	if err != nil {
		t.Fatal(err)
	}
	causes := map[hindcast.Cause]int{}
	note := func(m hindcast.Misprediction) { causes[m.Cause]++ }
	if _, err := m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{OnMisprediction: note}}); err != nil {
		t.Fatal(err)
	}
	m.Run(20 * second)
	equal(t, "mispredictions blamed on the rules", causes[hindcast.CauseRules], 0)
	between(t, "those blamed on the server's changes", causes[hindcast.CauseOutside], 800, 2400)
}
