package conformance

import (
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Rune uint8

type Loot struct {
	Name   string `net:"max=24"`
	Worth  int    `net:"owner"`
	Charms []Rune `net:"max=3"`
}

type Looter struct {
	Pos geom.Vec3
	Aim geom.Angles `net:"aim"`
	Bag []Loot      `net:"max=400"`
}

type Truck struct {
	Pos     geom.Vec3
	Heading geom.Angle `net:"facing"`
}

// docs/state.md quotes this file.
func TestTheStatePageShowsCodeThatRuns(t *testing.T) {
	type (
		Wall struct{ Strength int }
		Door struct {
			Name string `net:"max=9"`
		}
		Drop struct {
			Slot int `net:"min=0"`
		}
		Dig      struct{ X, Y int }
		Boarding struct{ Truck hindcast.ID }
	)
	d := newDuel(t)
	game := d.game
	looters, trucks := hindcast.NewKind[Looter](game, hindcast.Attachable), hindcast.NewKind[Truck](game)
	doors := hindcast.NewKind[Door](game)
	drops, digs := hindcast.NewAction[Drop](game), hindcast.NewAction[Dig](game)
	boardings := hindcast.NewAction[Boarding](game)

	looters.Step(func(t *hindcast.Tick, l *Looter) {
		for d := range drops.All(t) {
			if d.Slot < len(l.Bag) {
				l.Bag = slices.Delete(l.Bag, d.Slot, d.Slot+1)
			}
		}
	})
	walls := hindcast.NewGrid[Wall](game, 1024, 1024, hindcast.Within(60))
	looters.Step(func(t *hindcast.Tick, _ *Looter) {
		for d := range digs.All(t) {
			if w := walls.Get(t, d.X, d.Y); w.Strength > 0 {
				walls.Set(t, d.X, d.Y, Wall{Strength: w.Strength - 1})
			}
		}
	})
	byName := hindcast.NewIndex(doors, func(d Door) string { return d.Name })
	looters.Step(func(t *hindcast.Tick, l *Looter) {
		for b := range boardings.All(t) {
			if b.Truck == 0 {
				t.Detach(t.Self())
			} else if t.Attach(t.Self(), b.Truck) {
				l.Pos = geom.Vec3{X: -1, Z: 1.5}
				l.Aim = geom.Angles{}
			}
		}
	})

	var truck, vault hindcast.ID
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		looters.Spawn(t, Looter{Bag: []Loot{{Name: "cup"}, {"orb", 9, []Rune{1, 2}}}}, hindcast.OwnedBy(j.Who))
		truck = trucks.Spawn(t, Truck{geom.Vec3{X: 10}, 90})
		doors.Spawn(t, Door{"gate"})
		vault = doors.Spawn(t, Door{"vault"})
		walls.Set(t, 3, 4, Wall{2})
	})
	d.start("rtt=150ms")
	built, rebuilt := map[[3]int]uint64{}, 0
	rebuild := func(hindcast.Region) { rebuilt++ }
	freed := 0
	free := func([3]int) { freed++ }
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, view *hindcast.View) {
		listed := map[[3]int]bool{}
		for r := range walls.Regions(view) {
			listed[r.From] = true
			if built[r.From] != r.Version {
				built[r.From] = r.Version
				rebuild(r)
			}
		}
		for from := range built {
			if !listed[from] {
				delete(built, from)
				free(from)
			}
		}
	}})
	must(0, drops.Do(p.Client, p.Now(), Drop{0}))
	must(0, digs.Do(p.Client, p.Now(), Dig{3, 4}))
	must(0, boardings.Do(p.Client, p.Now(), Boarding{truck}))
	d.nextFrame(p)
	_, me := looters.OwnedBy(p.View(), p.View().Me())
	equal(t, "the bag", len(me.Bag) == 1 && me.Bag[0].Name == "orb", true)
	equal(t, "the wall", walls.Get(p.View(), 3, 4), Wall{1})
	d.Run(2 * second)
	_, me = looters.OwnedBy(p.View(), p.View().Me())
	between(t, "the distance from the seat", me.Pos.Sub(geom.Vec3{X: 10, Y: -1, Z: 1.5}).Len(), 0, 0.001)
	equal(t, "the meshes built", rebuilt, 2)
	found, _ := byName.Get(p.View(), "vault")
	equal(t, "the door found", found, vault)
	must(0, digs.Do(p.Client, p.Now(), Dig{3, 4}))
	d.Run(second)
	equal(t, "the meshes freed, once the last wall is dug out", freed, 1)
	d.wantCorrections(0)
}
