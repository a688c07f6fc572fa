package conformance

import (
	"fmt"
	"maps"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func TestAPointerStaysItsEntitysUntilTheRuleReturns(t *testing.T) {
	d := newDuel(t)
	scores := hindcast.NewKind[Bang](d.game)
	all := func(s hindcast.Source) string {
		var list []int
		for _, b := range scores.All(s) {
			list = append(list, b.N)
		}
		return fmt.Sprint(list)
	}
	d.start("")
	p := d.join(lab.PlayerConfig{})
	var ids []hindcast.ID
	d.order(func(tk *hindcast.Tick) {
		for _, n := range []int{3, 9, 5, 1} {
			ids = append(ids, scores.Spawn(tk, Bang{n}))
		}
	})
	d.order(func(tk *hindcast.Tick) {
		var best, first *Bang
		scores.Each(tk, func(_ hindcast.ID, b *Bang) {
			if best == nil || b.N > best.N {
				best = b
			}
		})
		equal(t, "the best", best.N, 9)
		scores.Edit(tk, ids[0], func(b *Bang) { first = b })
		scores.Edit(tk, ids[1], func(b *Bang) { b.N++ })
		equal(t, "the best after an edit", best.N, 10)
		best.N, first.N = first.N, best.N
		tk.Remove(ids[3])
		scores.Spawn(tk, Bang{7})
		equal(t, "the scores in the rule", all(tk), "[10 3 5 7]")
	})
	d.Run(second)
	equal(t, "the scores drawn", all(p.View()), "[10 3 5 7]")
}

func TestInterestStaysOnTheBody(t *testing.T) {
	type (
		Mine   struct{ Pos geom.Vec2 }
		Walker struct{ Pos geom.Vec2 }
		Tree   struct{ Pos geom.Vec2 }
	)
	g := hindcast.NewGame("wood")
	mines, walkers, trees := hindcast.NewKind[Mine](g), hindcast.NewKind[Walker](g), hindcast.NewKind[Tree](g, hindcast.Within(10))
	d := &duel{TB: t, game: g}
	g.ServerStep(func(t *hindcast.Tick) {
		for _, order := range d.orders {
			order(t)
		}
		d.orders = nil
	})
	d.start("")
	p := d.join(lab.PlayerConfig{})
	after := func(what string, want float64, change func(*hindcast.Tick)) {
		t.Helper()
		d.order(change)
		d.Run(second)
		equal(t, "trees after "+what, trees.Len(p.View()), 1)
		for _, tree := range trees.All(p.View()) {
			equal(t, "the tree after "+what, tree.Pos.X, want)
		}
	}
	var body hindcast.ID
	mine := hindcast.OwnedBy(1)
	after("spawning", 0, func(t *hindcast.Tick) {
		for i := range 4 {
			trees.Spawn(t, Tree{geom.Vec2{X: float64(100 * i)}})
		}
		body = walkers.Spawn(t, Walker{}, mine)
	})
	after("laying a mine", 0, func(t *hindcast.Tick) { mines.Spawn(t, Mine{geom.Vec2{X: 300}}, mine) })
	after("walking", 100, func(t *hindcast.Tick) { walkers.Edit(t, body, func(w *Walker) { w.Pos.X = 100 }) })
	after("dying", 100, func(t *hindcast.Tick) { t.Remove(body) })
	after("respawning", 200, func(t *hindcast.Tick) { walkers.Spawn(t, Walker{geom.Vec2{X: 200}}, mine) })
	after("a decoy", 200, func(t *hindcast.Tick) { walkers.Spawn(t, Walker{}, mine) })
}

func TestSeenShowsEveryKindAsItWasDrawn(t *testing.T) {
	type Bird struct {
		Pos   geom.Vec3
		Spin  geom.Angle
		Flaps int
	}
	for name, c := range map[string]struct {
		owner   hindcast.PlayerID
		options []hindcast.KindOption
	}{
		"plain":         {},
		"rewound":       {options: []hindcast.KindOption{hindcast.Rewound}},
		"latest":        {options: []hindcast.KindOption{hindcast.Latest}},
		"within":        {options: []hindcast.KindOption{hindcast.Within(3)}},
		"shared":        {options: []hindcast.KindOption{hindcast.Shared}},
		"the shooter's": {owner: 1},
		"another's":     {owner: 2},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			birds := hindcast.NewKind[Bird](d.game, c.options...)
			birds.Step(func(t *hindcast.Tick, b *Bird) {
				b.Spin += 1.7
				b.Pos = geom.Vec3{X: 5 * geom.Sin(float64(b.Spin)), Y: 0.1, Z: b.Pos.Z + 0.0001}
				b.Flaps++
			})
			var drawn, judged []map[hindcast.ID]Bird
			d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
				t.Server(func() { judged = append(judged, maps.Collect(birds.All(t.Seen(click)))) })
			})
			d.start("rtt=150ms,jitter=10ms,loss=5%")
			firing := false
			d.join(lab.PlayerConfig{FrameRate: 23, Frame: func(p *lab.Player, v *hindcast.View) {
				if firing {
					drawn = append(drawn, maps.Collect(birds.All(v)))
					d.tap(p)
				}
			}})
			d.join(lab.PlayerConfig{FrameRate: 10})
			d.order(func(t *hindcast.Tick) {
				birds.Spawn(t, Bird{}, hindcast.OwnedBy(c.owner))
				birds.Spawn(t, Bird{Spin: 90}, hindcast.OwnedBy(c.owner))
			})
			d.Run(2 * second)
			firing = true
			d.Run(5 * second)
			between(t, "shots", len(judged), 100, 120)
			for i := range judged {
				if !maps.Equal(judged[i], drawn[i]) {
					t.Fatalf("shot %d was drawn as\n%v\nand judged as\n%v", i, drawn[i], judged[i])
				}
			}
		})
	}
}

func TestAnUntaggedProjectileBurstsWhereItsShooterSawIt(t *testing.T) {
	r := newRocketRange(t)
	r.launch = geom.Vec3{X: 0.4321, Y: 0.0123, Z: -0.171}
	r.start("rtt=150ms")
	var shooter, other hearing[Blast]
	p := r.join(lab.PlayerConfig{Frame: shooter.frame(r.bursts)})
	r.edit(r.join(lab.PlayerConfig{Frame: other.frame(r.bursts)}), func(b *Body) { b.Pos.Y = -50 })
	r.speed = 0.0777
	r.move(p, 0, 1)
	r.Run(second)
	before := p.Client.Stats().Corrections
	for range 10 {
		r.tap(p)
		r.Run(330 * ms)
	}
	r.Run(2 * second)
	equal(t, "the shooter's bursts", len(shooter.events), 10)
	between(t, "those predicted and confirmed", shooter.verdicts[hindcast.StatusConfirmed], 3, 10)
	equal(t, "those retracted", shooter.verdicts[hindcast.StatusRetracted], 0)
	equal(t, "the other's", len(other.events), 10)
	for i, e := range other.events {
		equal(t, "the predicted burst", shooter.events[i].Value, e.Value)
	}
	equal(t, "corrections", p.Client.Stats().Corrections, before)
}

func TestConfirmedOnlyEventsOutlastAnOutage(t *testing.T) {
	d := newDuel(t)
	kills := hindcast.NewEvent[Bang](d.game, hindcast.ConfirmedOnly)
	d.start("rtt=100ms")
	var h hearing[Bang]
	d.join(lab.PlayerConfig{Frame: h.frame(kills)}).Outage(3 * second)
	for i := range 5 {
		d.order(func(t *hindcast.Tick) { kills.Emit(t, Bang{i}) })
		d.Run(500 * ms)
	}
	d.Run(3 * second)
	equal(t, "the events", bangs(&h), "[0 1 2 3 4]")
}
