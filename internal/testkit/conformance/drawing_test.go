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
