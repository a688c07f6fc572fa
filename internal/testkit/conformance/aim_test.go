package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func signedYaw(aim geom.Angles) float64 { return geom.Angles{}.To(aim).Yaw }

// The player flicks about at random and clicks, now on the frame as it is and now after one more flick.
func TestALimitedAimIsDrawnAndJudgedAsLimited(t *testing.T) {
	clamp := func(b *Body) { b.Aim.Yaw = geom.Clamp(signedYaw(b.Aim), -30, 30) }
	for name, limit := range map[string]func(*duel){
		"by its step": func(d *duel) { d.bodies.Step(func(_ *hindcast.Tick, b *Body) { clamp(b) }) },
		"by the world's step": func(d *duel) {
			d.game.Step(func(t *hindcast.Tick) { d.bodies.Each(t, func(_ hindcast.ID, b *Body) { clamp(b) }) })
		},
		"with a spring": func(d *duel) {
			d.bodies.Step(func(_ *hindcast.Tick, b *Body) {
				b.Aim.Yaw = signedYaw(b.Aim) - geom.Clamp(signedYaw(b.Aim), -0.25, 0.25)
				clamp(b)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			var judged []geom.Angles
			d.onFire(func(t *hindcast.Tick, b *Body, click hindcast.Moment) {
				if me, _ := d.bodies.Get(t.Seen(click), t.Self()); onServer(t) {
					judged = append(judged, me.Aim)
				}
				b.Aim.Pitch += 0.05
			})
			limit(d)
			d.start("rtt=100ms")
			verify := d.recordMatch()
			widest := 0.0
			p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) {
				widest = max(widest, math.Abs(signedYaw(d.drawn(p).Aim)))
			}})
			dice := rand.New(rand.NewPCG(1, 2))
			flick := func() { d.turn(p, (dice.Float64()-0.5)*[]float64{4, 40, 340}[dice.IntN(3)], 0) }
			drawn := map[int]geom.Angles{}
			for n := range 300 {
				for range 1 + dice.IntN(5) {
					flick()
					d.nextFrame(p)
				}
				if n%2 == 0 {
					flick()
				} else {
					drawn[n] = d.drawn(p).Aim
				}
				d.tap(p)
			}
			d.Run(second)
			most := 30.01
			if name == "with a spring" {
				most += 0.5 // part of two ticks' pull is yet to be drawn
			}
			between(t, "the widest yaw drawn", widest, 29.99, most)
			equal(t, "shots", len(judged), 300)
			for n, aim := range judged {
				between(t, "the yaw judged", signedYaw(aim), -most, most)
				if want, ok := drawn[n]; ok {
					equal(t, "the aim judged", aim, want)
				}
			}
			d.wantCorrections(0)
			verify()
		})
	}
}

func TestRecoilIsDrawnEvenlyWhateverTheMouseDoes(t *testing.T) {
	const perFrame = 0.5 * 60 / 144
	for _, pull := range []float64{0, -perFrame / 2, -2 * perFrame, perFrame} {
		d := newDuel(t)
		d.bodies.Step(func(t *hindcast.Tick, b *Body) {
			if d.input.Of(t).Fire.Held() {
				b.Aim.Pitch += 0.5
			}
		})
		d.start("rtt=100ms")
		p := d.join(lab.PlayerConfig{})
		d.report(p, func(in *Controls) { in.Fire.Set(true) })
		d.Run(200 * ms)
		var climbs []float64
		for range 144 {
			before := d.drawn(p).Aim.Pitch
			d.turn(p, 0, pull)
			d.nextFrame(p)
			climbs = append(climbs, d.drawn(p).Aim.Pitch-before-pull)
		}
		between(t, "the least climb in a frame", slices.Min(climbs), 0.85*perFrame, perFrame)
		between(t, "the greatest", slices.Max(climbs), perFrame, 1.15*perFrame)
	}
}

// Trying a turn runs the rules once more, and must leave no trace.
func TestTryingATurnSpawnsAndEmitsNothing(t *testing.T) {
	type Dart struct{ Pos geom.Vec3 }
	d := newDuel(t)
	darts, bangs := hindcast.NewKind[Dart](d.game, hindcast.Projectile), hindcast.NewEvent[Bang](d.game)
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		b.Aim.Yaw = geom.Clamp(signedYaw(b.Aim), -30, 30)
		if d.input.Of(t).Fire.Held() {
			b.Count++
			darts.Spawn(t, Dart{b.Aim.Forward()})
			bangs.Emit(t, Bang{b.Count})
		}
	})
	darts.Step(func(t *hindcast.Tick, dart *Dart) {
		dart.Pos.Z++
		if dart.Pos.Z > 20 {
			t.Remove(t.Self())
		}
	})
	d.start("rtt=100ms")
	heard, retracted := 0, 0
	seen := map[hindcast.ID]bool{}
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for range bangs.All(v) {
			heard++
		}
		for e := range bangs.Verdicts(v) {
			if e.Status == hindcast.StatusRetracted {
				retracted++
			}
		}
		for id := range darts.All(v) {
			seen[id] = true
		}
	}})
	for n := range 400 {
		d.report(p, func(in *Controls) {
			in.Look.Turn(float64(n%40-20), 0)
			in.Fire.Set(n%50 < 30)
		})
		d.nextFrame(p)
	}
	d.Run(second)
	equal(t, "events heard", heard, d.real(p).Count)
	equal(t, "darts drawn", len(seen), d.real(p).Count)
	equal(t, "events retracted", retracted, 0)
	d.wantCorrections(0)
}

// A missile is steered by the stick, turned by the mouse and burst by a button, all while it is behind the present.
func TestAProjectileReadsItsShootersInput(t *testing.T) {
	type Missile struct {
		Pos  geom.Vec3
		Age  int
		Bent float64
	}
	for _, options := range [][]hindcast.SpawnOption{nil, {hindcast.NotToOwner}} {
		d := newDuel(t)
		missiles := hindcast.NewKind[Missile](d.game, hindcast.Projectile)
		d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { missiles.Spawn(t, Missile{}, options...) })
		paths := map[bool]map[int]Missile{false: {}, true: {}}
		missiles.Step(func(t *hindcast.Tick, m *Missile) {
			in := d.input.Of(t)
			m.Age++
			m.Pos = m.Pos.Add(geom.Vec3{X: 1, Y: in.Move.Y})
			m.Bent += in.Look.Delta().Yaw
			for range in.Alt.Presses() {
				m.Pos.Z++
			}
			paths[onServer(t)][m.Age] = *m
			if m.Age == 60 {
				t.Remove(t.Self())
			}
		})
		d.start("rtt=150ms")
		p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{SnapshotRate: 10}}})
		d.move(p, 0, 1)
		d.tap(p)
		for n := range 20 {
			d.Run(23 * ms)
			d.move(p, 0, float64(n%3-1))
			d.turn(p, 2, 0)
			d.report(p, func(in *Controls) { in.Alt.Tap() })
		}
		d.Run(2 * second)
		equal(t, "its first step", paths[true][1].Pos, geom.Vec3{X: 1, Y: 1})
		equal(t, "the presses that it met", paths[true][60].Pos.Z, 20)
		between(t, "steps that the client ran", len(paths[false]), 10, 60)
		for age, predicted := range paths[false] {
			equal(t, "the predicted missile", predicted, paths[true][age])
		}
		d.wantCorrections(0)
	}
}
