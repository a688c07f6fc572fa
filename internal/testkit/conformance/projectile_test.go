package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Rocket struct {
	Pos, Vel geom.Vec3
	Age      int
}

type Blast struct{ At geom.Vec3 }

// A range is a duel with rockets. Fire launches one along launch; it bursts on a body, the floor or a
// wall at X = 40, and the blast pushes everyone away.
type rocketRange struct {
	*duel
	rockets *hindcast.Kind[Rocket]
	bursts  *hindcast.Event[Blast]
	push    *hindcast.Effect[Blast]
	launch  geom.Vec3
	floor   func(tick int64) float64
	hits    int
	pushes  int
}

func newRocketRange(t *testing.T, options ...hindcast.SpawnOption) *rocketRange {
	r := &rocketRange{duel: newDuel(t), launch: geom.Vec3{X: 0.5}, floor: func(int64) float64 { return 0 }}
	r.rockets = hindcast.NewKind[Rocket](r.game, hindcast.Projectile, hindcast.Rewound)
	r.bursts = hindcast.NewEvent[Blast](r.game)
	r.push = hindcast.NewEffect(r.bodies, func(t *hindcast.Tick, b *Body, blast Blast) {
		if away := b.Pos.Sub(blast.At); away.Len() < 6 {
			b.Vel.Z, b.Count = b.Vel.Z+(6-away.Len())/16, b.Count+1
			t.Server(func() { r.pushes++ })
		}
	})
	r.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if b.Vel.Z -= 1.0 / 64; b.Pos.Z <= r.floor(t.Now())+0.05 && b.Vel.Z < 0 {
			b.Pos.Z, b.Vel.Z = r.floor(t.Now()), 0
		}
	})
	r.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		me, _ := r.bodies.Get(t.Seen(click), t.Self())
		r.rockets.Spawn(t, Rocket{Pos: me.Pos.Add(geom.Vec3{Z: 1}), Vel: r.launch}, options...)
	})
	r.rockets.Step(func(t *hindcast.Tick, k *Rocket) {
		k.Pos, k.Age = k.Pos.Add(k.Vel), k.Age+1
		burst := k.Pos.Z <= r.floor(t.Now()) || k.Pos.X >= 40
		for id, b := range r.bodies.All(t) {
			if r.bodies.Owner(t, id) != t.Who() && b.Pos.XY().Dist(k.Pos.XY()) < 0.3 {
				burst = true
				t.Server(func() { r.hits++ })
			}
		}
		if burst {
			for id := range r.bodies.All(t) {
				r.push.Send(t, id, Blast{k.Pos})
			}
			r.bursts.Emit(t, Blast{k.Pos})
			t.Remove(t.Self())
		}
	})
	return r
}

func TestARocketSeenToHitDoesHit(t *testing.T) {
	for _, distance := range []float64{3, 20} { // inside the catch-up, and long after it
		for want, options := range [][]hindcast.SpawnOption{{hindcast.NoCatchUp}, nil} {
			r := newRocketRange(t, options...)
			r.start("rtt=200ms")
			target := r.join(lab.PlayerConfig{})
			r.edit(target, func(b *Body) { b.Pos, b.Vel = geom.Vec3{X: distance, Y: -30}, geom.Vec3{Y: 0.125} })
			fired, nearest := false, 100.0
			r.watch(target, lab.PlayerConfig{}, func(p *lab.Player, v *hindcast.View, b Body) {
				if !fired && b.Pos.Y+0.125*distance/0.5 >= 0 { // lead the target as it is drawn
					fired = true
					r.tap(p)
				}
				for _, k := range r.rockets.All(v) {
					nearest = min(nearest, k.Pos.XY().Dist(b.Pos.XY()))
				}
			})
			r.Run(4 * second)
			equal(t, "hits on the server", r.hits, want)
			between(t, "how near the rocket was drawn to the target", nearest, 0, 0.35)
		}
	}
}

func TestARocketsPathHasNoJump(t *testing.T) {
	for _, link := range []string{"", "rtt=200ms", "rtt=200ms,jitter=20ms,loss=10%"} {
		r := newRocketRange(t)
		r.start(link)
		var paths [2][]geom.Vec2 // render time and X
		follow := func(i int) lab.PlayerConfig {
			return lab.PlayerConfig{FrameRate: 500, Frame: func(_ *lab.Player, v *hindcast.View) {
				for _, k := range r.rockets.All(v) {
					paths[i] = append(paths[i], geom.Vec2{X: v.RenderTime(), Y: k.Pos.X})
				}
			}}
		}
		r.edit(r.join(follow(1)), func(b *Body) { b.Pos.Y = 20 })
		shooter := r.join(follow(0))
		r.tap(shooter)
		r.nextFrame(shooter)
		equal(t, "rockets in the frame of the click", len(paths[0]), 1)
		r.Run(3 * second)
		for i, path := range paths {
			between(t, link+": where the rocket is first drawn", path[0].Y, 0, 0.6)
			between(t, link+": where it is last drawn", path[len(path)-1].Y, 39.4, 40)
			for j := 1; j < len(path); j++ {
				step := path[j].Sub(path[j-1])
				between(t, link+": the time between frames that show it", step.X, 0, 0.14)
				between(t, link+": its step less that at its own speed", step.Y-0.5*step.X, -0.001, 0.001+float64(i)*1.3*step.X)
			}
		}
	}
}

func TestOthersSeeAnExplosionWhenRenderTimeReachesIt(t *testing.T) {
	r := newRocketRange(t)
	r.start("rtt=100ms")
	var h hearing[Blast]
	hear, story := h.frame(r.bursts), []string{}
	r.edit(r.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{Delay: 100 * ms}}, Frame: func(p *lab.Player, v *hindcast.View) {
		hear(p, v)
		gone := 0
		for range r.rockets.Departures(v) {
			gone++
		}
		story = append(story, fmt.Sprint(count(r.rockets, v), len(h.events), gone))
	}}), func(b *Body) { b.Pos.Y = 20 })
	r.tap(r.join(lab.PlayerConfig{}))
	r.Run(3 * second)
	equal(t, "rockets, explosions and departures", strings.Join(slices.Compact(story), ", "), "0 0 0, 1 0 0, 0 1 1, 0 1 0")
	between(t, "the explosion's tick", float64(h.events[0].Tick), h.at[1]+0.001, h.at[0])
}

func TestRocketJumpsAreExactEvenOffALift(t *testing.T) {
	for _, link := range []string{"", "rtt=40ms", "rtt=200ms", "rtt=400ms"} {
		for _, fall := range []float64{1, 0.2, 0.07, 0.04} { // bursting from the first tick to well after the hand-over
			r := newRocketRange(t)
			r.floor = func(tick int64) float64 { return math.Abs(float64(tick%240-120)) / 64 }
			r.launch = geom.Vec3{Z: -fall}
			r.start(link)
			var h hearing[Blast]
			p := r.join(lab.PlayerConfig{Frame: h.frame(r.bursts)})
			for i := range 6 {
				r.move(p, float64(i%3-1)/2, 0)
				r.Run(100 * ms)
				r.tap(p)
				r.Run(2311 * ms)
			}
			equal(t, "rocket jumps", r.pushes, 6)
			equal(t, "as predicted", r.drawn(p).Count, 6)
			equal(t, "explosions and retractions", [2]int{len(h.events), h.verdicts[hindcast.StatusRetracted]}, [2]int{6, 0})
			r.wantCorrections(0)
		}
	}
}

func TestAnAnnouncedPushIsPredictedAndASuddenOneIsNot(t *testing.T) {
	r := newRocketRange(t)
	r.start("rtt=200ms")
	p := r.join(lab.PlayerConfig{})
	r.order(func(tk *hindcast.Tick) {
		between(t, "ticks of notice", r.push.Announce(tk, r.id(p), Blast{})-tk.Now(), 13, 20)
	})
	r.Run(2 * second)
	r.wantCorrections(0)
	r.order(func(t *hindcast.Tick) { r.push.Send(t, r.id(p), Blast{}) })
	r.Run(2 * second)
	r.wantCorrections(1)
	equal(t, "pushes", r.drawn(p).Count, 2)
}

func TestAProjectileShotDownDiesWhereItWasSeen(t *testing.T) {
	r := newRocketRange(t)
	var drawn, died []geom.Vec3
	r.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		for click := range r.input.Of(t).Alt.Presses() {
			seen := t.Seen(click)
			for id := range r.rockets.All(seen) {
				r.rockets.Recall(t, seen, id, func(k *Rocket) { died = append(died, k.Pos); t.Remove(id) })
			}
		}
	})
	r.start("rtt=150ms")
	shooter, other := r.join(lab.PlayerConfig{}), r.join(lab.PlayerConfig{})
	r.edit(other, func(b *Body) { b.Pos.Y = 20 })
	for _, p := range []*lab.Player{other, shooter} {
		for _, wait := range []time.Duration{30 * ms, 110 * ms, 500 * ms} {
			r.Run(second)
			r.tap(shooter)
			r.RunUntil(second, func() bool { return count(r.rockets, p.View()) == 1 })
			r.Run(wait)
			_, k := r.rockets.OwnedBy(p.View(), shooter.View().Me())
			drawn = append(drawn, k.Pos)
			r.report(p, func(in *Controls) { in.Alt.Set(true); in.Alt.Set(false) })
		}
	}
	r.Run(second)
	equal(t, "rockets shot down", len(died), len(drawn))
	for i := range died {
		between(t, "the gap between where it was drawn and where it died", died[i].Dist(drawn[i]), 0, 0.001)
	}
}

func TestCatchUpStopsAtAnImpactUnlessAskedToGoOn(t *testing.T) {
	for want, options := range map[int][]hindcast.SpawnOption{3: nil, 14: {hindcast.PastImpact}} {
		d := newDuel(t)
		arrows := hindcast.NewKind[Rocket](d.game, hindcast.Projectile)
		d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { arrows.Spawn(t, Rocket{}, options...) })
		arrows.Step(func(t *hindcast.Tick, k *Rocket) {
			if k.Age++; k.Age == 3 {
				t.Impact()
			}
		})
		d.start("rtt=200ms")
		p := d.join(lab.PlayerConfig{})
		d.tap(p)
		var arrow Rocket
		d.RunUntil(second, func() bool {
			d.Server.Inspect(func(v *hindcast.View) { _, arrow = arrows.OwnedBy(v, p.View().Me()) })
			return arrow.Age > 0
		})
		between(t, "the arrow's age after its first tick", arrow.Age, want, want+want/14)
		d.Run(second)
		d.wantCorrections(0)
	}
}

func TestAProjectileMovedByAWholeWorldStepIsSentRight(t *testing.T) {
	d := newDuel(t)
	mines := hindcast.NewKind[Rocket](d.game, hindcast.Projectile)
	var id hindcast.ID
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { id = mines.Spawn(t, Rocket{}) })
	d.game.ServerStep(func(t *hindcast.Tick) { mines.Edit(t, id, func(k *Rocket) { k.Age = int(t.Now()) }) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.tap(p)
	d.Run(2 * second)
	v := p.Client.Newest()
	mine, _ := mines.Get(v, id)
	equal(t, "the tick that the mine was last given", float64(mine.Age), v.RenderTime())
}

func TestEachDoesNotRobANewProjectileOfItsCatchUp(t *testing.T) {
	r := newRocketRange(t)
	r.game.Step(func(t *hindcast.Tick) { r.rockets.Each(t, func(hindcast.ID, *Rocket) {}) })
	r.start("rtt=200ms")
	r.tap(r.join(lab.PlayerConfig{}))
	r.Run(second)
	r.wantCorrections(0)
}

func TestAProjectileReadsOneSingletonOnBothSides(t *testing.T) {
	d := newDuel(t)
	wind, darts := hindcast.NewSingleton(d.game, Mark{}), hindcast.NewKind[Mark](d.game, hindcast.Projectile)
	d.game.ServerStep(func(t *hindcast.Tick) { wind.Edit(t, func(m *Mark) { m.Value = int(t.Now()) }) })
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { darts.Spawn(t, Mark{}) })
	read := map[bool][]int{}
	darts.Step(func(t *hindcast.Tick, m *Mark) {
		read[onServer(t)] = append(read[onServer(t)], wind.Get(t).Value)
		if m.Value++; m.Value == 6 {
			t.Remove(t.Self())
		}
	})
	d.start("rtt=150ms")
	d.tap(d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{Delay: 100 * ms}}}))
	d.Run(second)
	equal(t, "steps", len(read[true]), 6)
	equal(t, "what the client read", fmt.Sprint(read[false]), fmt.Sprint(read[true]))
}

func TestWhatAProjectileLeavesIsTheServersDoing(t *testing.T) {
	for corrected, option := range map[bool]hindcast.SpawnOption{true: hindcast.NotToOwner, false: hindcast.Unpredicted} {
		d := newDuel(t)
		darts, fires := hindcast.NewKind[Mark](d.game, hindcast.Projectile), hindcast.NewKind[Mark](d.game)
		d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { darts.Spawn(t, Mark{}) })
		darts.Step(func(t *hindcast.Tick, m *Mark) {
			if m.Value++; m.Value == 25 {
				fires.Spawn(t, Mark{}, option)
				t.Remove(t.Self())
			}
		})
		d.start("rtt=150ms")
		p := d.join(lab.PlayerConfig{})
		d.tap(p)
		d.Run(second)
		equal(t, "fires drawn", count(fires, p.View()), 1)
		equal(t, "corrected", len(d.wrong) > 0, corrected)
		for _, m := range d.wrong {
			equal(t, "the cause", m.Cause, hindcast.CauseOutside)
		}
	}
}
