package conformance

import (
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Bee struct {
	Pos    geom.Vec2
	Colour int
}

func idsOf[T any](all iter.Seq2[hindcast.ID, T], keep func(hindcast.ID, T) bool) (ids []hindcast.ID) {
	for id, v := range all {
		if keep == nil || keep(id, v) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Bees are spawned, moved, attached, given away and removed on both sides, under corrections.
func TestLookupsFindWhatAPassWould(t *testing.T) {
	d := newDuel(t)
	bees := hindcast.NewKind[Bee](d.game, hindcast.Attachable)
	byColour := hindcast.NewIndex(bees, func(m Bee) int { return m.Colour })
	found := 0
	check := func(s hindcast.Source, n int) {
		who, at, radius := hindcast.PlayerID(n%3), geom.Vec2{X: float64(n%17 - 8), Y: float64(n%5 - 2)}, float64(n%40)/3
		for name, pair := range map[string][2][]hindcast.ID{
			"key": {idsOf(byColour.All(s, n%4), nil), idsOf(bees.All(s), func(_ hindcast.ID, m Bee) bool { return m.Colour == n%4 })},
			"owner": {idsOf(bees.AllOwnedBy(s, who), nil),
				idsOf(bees.All(s), func(id hindcast.ID, _ Bee) bool { return who != 0 && bees.Owner(s, id) == who })},
			"place": {idsOf(bees.Near(s, geom.Vec3{X: at.X, Y: at.Y, Z: 9}, radius), nil),
				idsOf(bees.All(s), func(_ hindcast.ID, m Bee) bool { return m.Pos.Sub(at).Dot(m.Pos.Sub(at)) <= radius*radius })},
		} {
			found += len(pair[0])
			if !slices.Equal(pair[0], pair[1]) {
				t.Fatalf("by %s it finds %v, and a pass %v", name, pair[0], pair[1])
			}
		}
		equal(t, "Len", bees.Len(s), count(bees, s))
	}
	d.game.OnStart(func(t *hindcast.Tick) {
		for i := range 300 {
			bees.Spawn(t, Bee{Colour: i % 4})
		}
	})
	d.bodies.Step(func(t *hindcast.Tick, _ *Body) { bees.Spawn(t, Bee{Colour: t.Rand().IntN(4)}) })
	bees.Step(func(t *hindcast.Tick, m *Bee) {
		m.Pos.X += float64(t.Rand().IntN(3) - 1)
		switch t.Secret().IntN(60) {
		case 0, 1:
			t.Remove(t.Self())
		case 2:
			m.Colour = t.Secret().IntN(4)
		case 3:
			t.Give(t.Self(), 0)
		case 4:
			body, _ := d.bodies.OwnedBy(t, t.Who())
			t.Attach(t.Self(), body)
		}
	})
	d.game.Step(func(t *hindcast.Tick) { check(t, int(t.Now())) })
	d.quiet = true
	d.start("rtt=100ms,loss=10%")
	for range 2 {
		d.move(d.join(lab.PlayerConfig{FrameRate: 20, Frame: func(_ *lab.Player, v *hindcast.View) { check(v, int(v.Now())) }}), 0.25, 0)
	}
	d.Run(2 * second)
	between(t, "the entities found", found, 10000, 1<<30)
}

// Hives leap about, ride on each other and are removed, between one search and the next within a tick.
func TestNearFindsRidersWhereverTheyAreCarried(t *testing.T) {
	type Hive struct {
		Pos     geom.Vec2
		Heading geom.Angle `net:"facing"`
	}
	d := newDuel(t)
	hives := hindcast.NewKind[Hive](d.game, hindcast.Attachable, hindcast.Within(25))
	bees := hindcast.NewKind[Bee](d.game, hindcast.Attachable)
	riders := 0
	check := func(now *hindcast.Tick) {
		at, radius := geom.Vec2{X: float64(now.Rand().IntN(60) - 30)}, float64(2+now.Rand().IntN(8))
		near := idsOf(bees.Near(now, at.WithZ(0), radius), nil)
		if all := idsOf(bees.All(now), func(_ hindcast.ID, b Bee) bool { return b.Pos.Sub(at).Dot(b.Pos.Sub(at)) <= radius*radius }); !slices.Equal(near, all) {
			t.Fatalf("Near finds %v, and a pass %v", near, all)
		}
		for _, id := range near {
			if hives.Parent(now, bees.Parent(now, id)) != 0 {
				riders++
			}
		}
	}
	d.game.ServerStep(func(now *hindcast.Tick) {
		if hives.Len(now) > 12 {
			return
		}
		owner := func() hindcast.SpawnOption {
			return hindcast.OwnedBy(hindcast.PlayerID(now.Rand().IntN(1 + d.bodies.Len(now))))
		}
		var parent hindcast.ID
		for range 3 {
			hive := hives.Spawn(now, Hive{}, owner())
			now.Attach(hive, parent)
			parent = hive
			for i := range 3 {
				now.Attach(bees.Spawn(now, Bee{Pos: geom.Vec2{X: float64(i)}}, owner()), hive)
			}
		}
	})
	hives.Step(func(now *hindcast.Tick, h *Hive) {
		check(now)
		switch now.Secret().IntN(40) {
		case 0:
			now.Remove(now.Self())
		case 1, 2, 3, 4, 5, 6:
			h.Pos.X = float64(now.Rand().IntN(30) - 15)
		case 7, 8, 9:
			h.Heading += 180
		}
	})
	bees.ServerStep(func(now *hindcast.Tick, _ *Bee) {
		if bees.Parent(now, now.Self()) == 0 {
			now.Remove(now.Self())
		}
	})
	d.game.Step(check)
	d.quiet = true
	d.start("rtt=100ms,loss=10%")
	for range 2 {
		d.arrive(lab.PlayerConfig{FrameRate: 20})
	}
	d.Run(4 * second)
	between(t, "the riders found on riders", riders, 5000, 1<<30)
}

// Half of the bees ride on another.
func BenchmarkLookups(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			d := newDuel(b)
			bees := hindcast.NewKind[Bee](d.game, hindcast.NeverSent, hindcast.Attachable)
			byColour := hindcast.NewIndex(bees, func(m Bee) int { return m.Colour })
			d.game.OnStart(func(t *hindcast.Tick) {
				var last hindcast.ID
				for i := range n {
					id := bees.Spawn(t, Bee{geom.Vec2{X: float64(i % 100), Y: float64(i / 100)}, i})
					if i%2 == 1 {
						t.Attach(id, last)
					}
					last = id
				}
			})
			bees.Step(func(t *hindcast.Tick, m *Bee) {
				m.Pos.X += 0.01
				byColour.Get(t, m.Colour+1)
				bees.OwnedBy(t, 1)
				bees.Len(t)
				me, _ := bees.Get(t, t.Self())
				for range bees.Near(t, me.Pos.WithZ(0), 1.5) {
				}
			})
			d.start("")
			b.ReportAllocs()
			for b.Loop() {
				d.Run(tick)
			}
		})
	}
}
