package replicate_test

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// The world is large enough to be coded ahead, and its indexes keep passing between two kinds.
func TestALargeChangingWorldArrivesExactly(t *testing.T) {
	type Narrow struct {
		Pos  geom.Vec2
		Tick int64
	}
	type Wide struct {
		Pos   geom.Vec2
		Tick  int64
		Marks [6]int
	}
	place := func(id hindcast.ID, tick int64) geom.Vec2 {
		return geom.Vec2{X: float64(id*37%400) + float64(tick%16)/4, Y: float64(tick*int64(id%5)%7) / 2}
	}
	g := hindcast.NewGame("large")
	narrow, wide := hindcast.NewKind[Narrow](g, hindcast.Within(10)), hindcast.NewKind[Wide](g, hindcast.Within(10))
	eyes := hindcast.NewKind[struct{ Pos geom.Vec2 }](g)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		eyes.Spawn(t, struct{ Pos geom.Vec2 }{geom.Vec2{X: 100 + 3*float64(j.Who)}}, hindcast.OwnedBy(j.Who))
	})
	g.ServerStep(func(t *hindcast.Tick) {
		for n := narrow.Len(t) + wide.Len(t); n < 1200; n++ {
			if far := (geom.Vec2{X: -100}); t.Rand().IntN(2) == 0 {
				narrow.Spawn(t, Narrow{Pos: far})
			} else {
				wide.Spawn(t, Wide{Pos: far})
			}
		}
	})
	age := func(t *hindcast.Tick) (geom.Vec2, int64) {
		if t.Rand().IntN(60) == 0 {
			t.Remove(t.Self())
		}
		return place(t.Self(), t.Now()), t.Now()
	}
	narrow.ServerStep(func(t *hindcast.Tick, v *Narrow) { v.Pos, v.Tick = age(t) })
	wide.ServerStep(func(t *hindcast.Tick, v *Wide) { v.Pos, v.Tick = age(t); v.Marks[5] = int(v.Tick) })

	match, err := lab.New(g, lab.Config{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	check := func(p *lab.Player, _ *hindcast.View) {
		newest := p.Client.Newest()
		for id, v := range narrow.All(newest) {
			if checked++; v.Pos != place(id, v.Tick) {
				t.Fatalf("entity %d is %+v", id, v)
			}
		}
		for id, v := range wide.All(newest) {
			if checked++; v.Pos != place(id, v.Tick) || v.Marks[5] != int(v.Tick) {
				t.Fatalf("entity %d is %+v", id, v)
			}
		}
	}
	for i, link := range []string{"rtt=20ms", "rtt=100ms,loss=10%", "rtt=200ms,jitter=30ms", "rtt=60ms"} {
		config := lab.PlayerConfig{Link: link, Frame: check, FrameRate: 30}
		config.Client.Tuning.SnapshotRate = []int{60, 60, 30, 10}[i]
		if _, err := match.Join(config); err != nil {
			t.Fatal(err)
		}
	}
	match.Run(5 * time.Second)
	if r := match.Report(); checked < 10000 || r.Players != 4 || r.Disconnects != 0 {
		t.Errorf("%d entities were checked: %+v", checked, r)
	}
}
