package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func TestAChangeOfMapIsOneCut(t *testing.T) {
	type (
		Level struct{ Number int }
		Crate struct{ Pos geom.Vec2 }
		Creak struct{ Level int }
	)
	for _, link := range []string{"rtt=100ms", "rtt=150ms,jitter=30ms,loss=20%", "rtt=100ms,rate=300kbit,loss=3%"} {
		t.Run(link, func(t *testing.T) {
			d := newDuel(t)
			crates, balls := hindcast.NewKind[Crate](d.game), hindcast.NewKind[Crate](d.game, hindcast.Shared)
			level := hindcast.NewSetup(d.game, Level{1}, func(l Level) int { return l.Number })
			creaks, knells := hindcast.NewEvent[Creak](d.game), hindcast.NewEvent[Creak](d.game, hindcast.Reliable)
			place := func(t *hindcast.Tick) geom.Vec2 {
				return geom.Vec2{X: 1000*float64(level.Built(t)) + 100*t.Rand().Float64(), Y: 100 * t.Rand().Float64()}
			}
			d.game.OnStart(func(t *hindcast.Tick) {
				for i := range 1500 {
					[]*hindcast.Kind[Crate]{crates, balls}[i/1450].Spawn(t, Crate{place(t)})
				}
			})
			emitted, heard := 0, 0
			d.game.ServerStep(func(t *hindcast.Tick) {
				creaks.Emit(t, Creak{level.Built(t)})
				if t.Now()%5 == 0 && t.Now() > 400 && t.Now() < 1200 {
					knells.Emit(t, Creak{level.Built(t)})
					emitted++
				}
			})
			mixed := func(what string, v *hindcast.View) {
				for _, kind := range []*hindcast.Kind[Crate]{crates, balls} {
					for _, c := range kind.All(v) {
						if int(c.Pos.X/1000) != level.Built(v) {
							t.Fatalf("%s of map %d has a crate at %v", what, level.Built(v), c.Pos)
						}
					}
				}
			}
			d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) { mixed("a rewound view", t.Seen(click)) })
			d.quiet = true
			d.start(link)
			late := 0
			p := d.arrive(lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
				mixed("a frame", v)
				for e := range creaks.All(v) {
					equal(t, "the map of an event", e.Value.Level, level.Built(v))
				}
				for e := range knells.All(v) {
					heard++
					if e.Value.Level != level.Built(v) {
						late++
					}
				}
				if int(v.Now())%7 == 0 {
					d.tap(p)
				}
			}})
			for n, wait := range []time.Duration{7 * second, 4 * second, 200 * ms, 3 * second} {
				d.Run(wait)
				d.order(func(t *hindcast.Tick) {
					level.Change(t, Level{n + 2})
					for _, kind := range []*hindcast.Kind[Crate]{crates, balls} {
						kind.Each(t, func(_ hindcast.ID, c *Crate) { c.Pos = place(t) })
					}
				})
			}
			d.Run(8 * second)
			equal(t, "the last map", level.Built(p.View()), 5)
			equal(t, "its entities", crates.Len(p.View())+balls.Len(p.View()), 1500)
			equal(t, "the reliable events heard", heard, emitted)
			between(t, "those on another map, as one was never shown", late, 0, 3)
		})
	}
}

func TestChildProjectilesNeitherFlickerNorOutliveTheirMap(t *testing.T) {
	type (
		Level struct{ Number int }
		Shell struct {
			Pos             geom.Vec2
			Level, Age, Gen int
		}
	)
	d := newDuel(t)
	shells := hindcast.NewKind[Shell](d.game, hindcast.Projectile)
	level := hindcast.NewSetup(d.game, Level{1}, func(l Level) int { return l.Number })
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { shells.Spawn(t, Shell{Level: level.Built(t)}) })
	shells.Step(func(t *hindcast.Tick, s *Shell) {
		s.Pos.X++
		if s.Age++; s.Age == 6 && s.Gen < 2 {
			shells.Spawn(t, Shell{s.Pos, s.Level, 0, s.Gen + 1})
			shells.Spawn(t, Shell{s.Pos, s.Level, 1, s.Gen + 1}, hindcast.Local)
		}
		if s.Age > 20 {
			t.Remove(t.Self())
		}
	})
	d.quiet = true
	d.start("rtt=150ms,jitter=20ms,loss=5%")
	for range 2 {
		frames, last := 0, map[hindcast.ID]int{}
		d.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
			frames++
			for id, s := range shells.All(v) {
				if s.Level != level.Built(v) || last[id] != 0 && last[id] != frames-1 {
					t.Fatalf("map %d has %+v, last drawn %d frames ago", level.Built(v), s, frames-last[id])
				}
				last[id] = frames
			}
			if frames%11 == 0 {
				d.tap(p)
			}
		}})
	}
	for n := range 40 {
		d.Run(time.Duration(700+7*n) * ms)
		d.order(func(t *hindcast.Tick) {
			level.Change(t, Level{n + 2})
			shells.Each(t, func(id hindcast.ID, _ *Shell) { t.Remove(id) })
		})
	}
}

func TestOnlyWhatMovesIsRunOn(t *testing.T) {
	type Drone struct {
		Pos     geom.Vec2
		Health  float64
		Compass float64 `net:"extrapolate"`
	}
	d := newDuel(t)
	drones := hindcast.NewKind[Drone](d.game)
	drones.Step(func(_ *hindcast.Tick, v *Drone) { *v = Drone{v.Pos.Add(geom.Vec2{X: 1}), v.Health - 1, v.Compass + 1} })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	var id hindcast.ID
	d.order(func(t *hindcast.Tick) { id = drones.Spawn(t, Drone{}) })
	d.Run(second)
	p.Outage(second)
	d.Run(500 * ms)
	drawn, sent := first(drones.Get(p.View(), id)), first(drones.Get(p.Client.Newest(), id))
	between(t, "how far the position has run on", drawn.Pos.X-sent.Pos.X, 1, 30)
	equal(t, "how far a field that asks to has", drawn.Compass-sent.Compass, drawn.Pos.X-sent.Pos.X)
	equal(t, "the health", drawn.Health, sent.Health)
}

func TestAShotAtTheLastLifeSparesTheNext(t *testing.T) {
	d := newDuel(t)
	var victim hindcast.ID
	var alive []bool
	d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		t.Server(func() {
			seen := t.Seen(click)
			same := d.bodies.SameLife(t, seen, victim)
			alive = append(alive, same)
			equal(d, "what Recall reports", d.bodies.Recall(t, seen, victim, func(b *Body) { b.Count++ }), same)
		})
	})
	d.start("rtt=150ms")
	shooter, target := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
	victim = d.id(target)
	d.tap(shooter)
	d.tap(shooter) // the first recall is no new life
	d.Run(second)
	d.order(func(t *hindcast.Tick) {
		d.bodies.Edit(t, victim, func(b *Body) { b.Pos.X = 100 })
		t.Teleport(victim)
	})
	d.tap(shooter)
	d.Run(second)
	equal(t, "the shots that met the same life", [3]bool(alive), [3]bool{true, true, false})
	equal(t, "the victim", [2]float64{d.real(target).Pos.X, float64(d.real(target).Count)}, [2]float64{100, 2})
}
