package conformance

import (
	"math"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Gear struct {
	Charge float64 `net:"min=0,max=100,step=1/4"`
	Turn   geom.Quat
}

// geared gives each player a Gear, which a press of Fire drains, and calls drawn with it in each frame.
func geared(t *testing.T, first Gear, drawn func(Gear)) (*duel, *lab.Player, func(func(*Gear))) {
	d := newDuel(t)
	gears := hindcast.NewKind[Gear](d.game)
	gears.Step(func(tick *hindcast.Tick, g *Gear) {
		for range d.input.Of(tick).Fire.Presses() {
			g.Charge = 0
		}
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for _, g := range gears.All(v) {
			drawn(g)
		}
	}})
	var id hindcast.ID
	d.order(func(tick *hindcast.Tick) { id = gears.Spawn(tick, first, hindcast.OwnedBy(p.View().Me())) })
	d.Run(second)
	return d, p, func(f func(*Gear)) { d.order(func(tick *hindcast.Tick) { gears.Edit(tick, id, f) }) }
}

func TestASmoothedCorrectionStaysInItsRange(t *testing.T) {
	var least, most float64
	d, p, edit := geared(t, Gear{}, func(g Gear) { least, most = min(least, g.Charge), max(most, g.Charge) })
	edit(func(g *Gear) { g.Charge = 100 })
	d.Run(80 * ms)
	d.tap(p)
	d.Run(second)
	equal(t, "the least charge drawn", least, 0)
	between(t, "the most", most, 1, 100)
}

func TestASmoothedRotationGoesTheShortWay(t *testing.T) {
	about := func(degrees float64) geom.Quat {
		return geom.Quat{Z: math.Sin(degrees * math.Pi / 360), W: math.Cos(degrees * math.Pi / 360)}
	}
	var furthest float64
	d, _, edit := geared(t, Gear{Turn: about(358)}, func(g Gear) { furthest = max(furthest, math.Abs(g.Turn.Z)) })
	edit(func(g *Gear) { g.Turn = about(2) })
	d.Run(second)
	between(t, "the furthest that it was drawn from north", furthest, about(1.5).Z, about(2.5).Z)
}

func TestATeleportInPlaceOfAPredictedOneIsNotSmoothed(t *testing.T) {
	d := newDuel(t)
	d.onFire(func(tick *hindcast.Tick, b *Body, _ hindcast.Moment) {
		if b.Count == 0 {
			b.Pos.X = 8
			tick.Teleport(tick.Self())
		}
	})
	d.start("rtt=150ms")
	places := map[float64]bool{}
	p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) { places[d.drawn(p).Pos.X] = true }})
	d.order(func(tick *hindcast.Tick) {
		d.bodies.Edit(tick, d.id(p), func(b *Body) { b.Pos.X, b.Count = -64, 1 })
		tick.Teleport(d.id(p))
	})
	d.tap(p)
	d.Run(second)
	equal(t, "places drawn", len(places), 3)
}

func TestFaceTurnsABodyThatAPressSpawned(t *testing.T) {
	d := newDuel(t)
	d.onFire(func(tick *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		tick.Remove(tick.Self())
		d.bodies.Spawn(tick, Body{Count: 1})
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.tap(p)
	d.Run(second)
	d.report(p, func(in *Controls) { in.Look.Face(geom.Angles{Yaw: 90}) })
	d.Run(second)
	equal(t, "the new body", d.real(p), Body{Count: 1, Aim: geom.Angles{Yaw: 90}})
}

func TestWhatOnlyAClientHasEndsWithItsMap(t *testing.T) {
	d := newDuel(t)
	level, marks := hindcast.NewSetup(d.game, Bang{1}, func(b Bang) int { return b.N }), hindcast.NewKind[Mark](d.game)
	d.onFire(func(tick *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		marks.Spawn(tick, Mark{Label: "local"}, hindcast.Local)
		marks.Spawn(tick, Mark{Label: "cleared"}, hindcast.NotToOwner)
		marks.Spawn(tick, Mark{Label: "kept"}, hindcast.NotToOwner)
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.tap(p)
	d.Run(second)
	equal(t, "marks before", marks.Len(p.View()), 3)
	d.order(func(tick *hindcast.Tick) {
		level.Change(tick, Bang{2})
		marks.Each(tick, func(id hindcast.ID, m *Mark) {
			if m.Label == "cleared" {
				tick.Remove(id)
			}
		})
	})
	d.Run(second)
	_, left := marks.OwnedBy(p.View(), p.View().Me())
	equal(t, "marks after", marks.Len(p.View()), 1)
	equal(t, "the one left", left.Label, "kept")
}

func TestAClampedViewHasNothingFromInsideTheFog(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game, hindcast.Rewound)
	marks.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, m Mark) bool { return m.Label != "hiding" })
	var id hindcast.ID
	d.game.OnStart(func(tick *hindcast.Tick) { id = marks.Spawn(tick, Mark{Label: "hiding"}) })
	found := -1
	d.onFire(func(tick *hindcast.Tick, _ *Body, click hindcast.Moment) {
		if onServer(tick) {
			found = marks.Len(tick.Seen(click))
		}
	})
	d.startWith(lab.Config{Link: "rtt=300ms", Server: hindcast.ServerConfig{MaxRewind: 200 * ms}})
	d.tap(d.join(lab.PlayerConfig{}))
	d.Run(100 * ms)
	d.order(func(tick *hindcast.Tick) { marks.Edit(tick, id, func(m *Mark) { m.Label = "out" }) })
	d.Run(second)
	equal(t, "marks in the view", found, 0)
}

func TestAProjectileFromTheFogDoesNotShowItsMuzzle(t *testing.T) {
	const edge = 8
	for name, c := range map[string]struct {
		options               []hindcast.KindOption
		hideShooter, hideNear bool
		nearest               float64
	}{
		"in the open":      {nearest: 0},
		"a hidden shooter": {hideShooter: true, nearest: 4},
		"a filter":         {hideNear: true, nearest: edge},
		"a radius":         {options: []hindcast.KindOption{hindcast.Within(20)}, nearest: edge},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			darts := hindcast.NewKind[Spark](d.game, append(c.options, hindcast.Projectile)...)
			d.bodies.Filter(func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, Body) bool { return !c.hideShooter })
			darts.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, s Spark) bool {
				return !c.hideNear || s.Pos.X >= edge
			})
			d.onFire(func(tk *hindcast.Tick, b *Body, _ hindcast.Moment) { darts.Spawn(tk, Spark{Pos: b.Pos}) })
			darts.Step(func(tk *hindcast.Tick, s *Spark) { s.Pos.X += 40 * tk.Dt() })
			d.start("rtt=200ms")
			nearest := 1000.0
			shooter := d.join(lab.PlayerConfig{})
			enemy := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
				for _, s := range darts.All(v) {
					nearest = min(nearest, s.Pos.X)
				}
			}})
			d.edit(enemy, func(b *Body) { b.Pos.X = edge + 20 })
			d.Run(second / 2)
			d.tap(shooter)
			d.Run(second)
			between(t, "how near the muzzle the enemy drew it", nearest, c.nearest, 2*c.nearest+4)
		})
	}
}

func TestAnEventOrAMessageShowsNoSoonerThanTheStateOfItsTick(t *testing.T) {
	type Notice Bang
	for _, rate := range []int{60, 20, 10} {
		d := newDuel(t)
		bangs, notices := hindcast.NewEvent[Bang](d.game), hindcast.NewMessage[Notice](d.game)
		d.start("rtt=80ms")
		victim := d.join(lab.PlayerConfig{FrameRate: 20})
		shown := 0
		d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{SnapshotRate: rate}},
			Frame: func(_ *lab.Player, v *hindcast.View) {
				body, _ := d.bodies.Get(v, d.id(victim))
				for e := range bangs.All(v) {
					shown++
					equal(t, "the count in its event's frame", body.Count, e.Value.N)
				}
				for n := range notices.All(v) {
					shown++
					equal(t, "the count in its message's frame", body.Count, n.N)
				}
			}})
		for n := 1; n <= 6; n++ { // at each phase of the snapshots
			d.order(func(tk *hindcast.Tick) {
				d.bodies.Edit(tk, d.id(victim), func(b *Body) { b.Count = n })
				bangs.Emit(tk, Bang{n})
				must(0, notices.Send(tk, hindcast.Everyone, Notice{n}))
			})
			d.Run(36 * tick)
		}
		equal(t, "events and messages shown", shown, 12)
	}
}
