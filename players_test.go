package hindcast_test

import (
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func TestWitnessesAreThoseWhoAreSentTheEntity(t *testing.T) {
	for from, want := range map[float64]int{9: 1, 20: 0} {
		d := newDuel(t)
		marks, pings := hindcast.NewKind[Mark](d.game, hindcast.Within(10)), hindcast.NewEvent[Mark](d.game)
		d.start("rtt=100ms")
		heard := 0
		p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
			for range pings.All(v) {
				heard++
			}
		}})
		var id hindcast.ID
		d.order(func(t *hindcast.Tick) { id = marks.Spawn(t, Mark{Pos: geom.Vec2{X: from}}) })
		d.order(func(t *hindcast.Tick) { marks.Edit(t, id, func(m *Mark) { m.Pos.X = 10.5 }) })
		d.order(func(t *hindcast.Tick) { pings.EmitTo(t, hindcast.Witnesses(id), Mark{}) })
		d.Run(second)
		equal(t, "marks drawn", count(marks, p.View()), want)
		equal(t, "events heard", heard, want)
	}
}

func TestEveryFilterHoldsAndNoneComesLate(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	for refused := range 2 {
		marks.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, m Mark) bool { return m.Value != refused })
	}
	d.start("")
	p := d.join(lab.PlayerConfig{})
	for value := range 3 {
		d.order(func(t *hindcast.Tick) { marks.Spawn(t, Mark{Value: value}) })
	}
	d.Run(second)
	equal(t, "marks drawn", count(marks, p.View()), 1)
	for _, late := range []func(){func() { marks.Filter(nil) }, func() { marks.Distance(nil) }} {
		func() {
			defer func() { equal(t, "a late addition panics", recover() != nil, true) }()
			late()
		}()
	}
}

func TestNoGroupAndNoPositionGiveNothingAway(t *testing.T) {
	d := newDuel(t)
	marks, cards := hindcast.NewKind[Mark](d.game, hindcast.Within(10)), hindcast.NewKind[struct{ Suit int }](d.game)
	d.start("")
	p := d.join(lab.PlayerConfig{})
	d.edit(p, func(b *Body) { b.Pos.X = 100 })
	d.order(func(tick *hindcast.Tick) {
		marks.Spawn(tick, Mark{})
		tick.Watch(p.View().Me(), cards.Spawn(tick, struct{ Suit int }{}))
		tick.SetGroups(p.View().Me(), 0)
		equal(t, "in group zero", tick.InGroup(p.View().Me(), 0), false)
	})
	d.Run(second)
	equal(t, "marks drawn at the origin", count(marks, p.View()), 0)
}

func TestAResumedOwnerIsSentWhatTheyHadOnlyPredicted(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { marks.Spawn(t, Mark{}, hindcast.NotToOwner) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 30})
	d.tap(p)
	d.Run(second)
	p.Outage(13 * second)
	d.Run(20 * second)
	equal(t, "connections lost", p.Client.Stats().Disconnects, 1)
	equal(t, "marks drawn", count(marks, p.View()), 1)
}
