package drawn

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/saves"
)

// An heir is a later build of an estate. It has renamed, reordered, narrowed, added and dropped types and fields.
type heir struct {
	game     *hindcast.Game
	wagons   *hindcast.Kind[Wagon]
	ramblers *hindcast.Kind[Rambler]
	turf     *hindcast.Grid[Turf]
	till     *hindcast.Singleton[Till]
	season   *hindcast.Singleton[Season]
	receipts *hindcast.Outbox[Receipt]
}

type (
	Goods struct {
		Origin int `net:"server"`
		Fresh  bool
		Cost   int     `net:"owner,was=Price"`
		Marks  []uint8 `net:"max=2"`
		Sort   uint16  `net:"max=500"`
	}
	Wagon struct {
		Load    []Goods `net:"max=100,was=Wares"`
		Dents   int
		Version int
		Place   geom.Vec2  `net:"was=Pos"`
		Heading geom.Angle `net:"facing"`
	}
	Rambler struct {
		Orders int       `net:"server"`
		Purse  []int     `net:"max=5,owner"`
		Pos    geom.Vec2 `net:"step=1/64"`
	}
	Turf struct {
		Gold   bool `net:"server"`
		Wet    bool
		Height uint8 `net:"max=7"`
	}
	Season struct{ Number int }
)

var firstSeason = Season{3}

func newHeir() *heir {
	game := hindcast.NewGame("estate", hindcast.Version("2"))
	return &heir{game: game, season: hindcast.NewSingleton(game, firstSeason), till: hindcast.NewSingleton(game, Till{}),
		turf:     hindcast.Named("Turf", hindcast.NewGrid[Turf](game, fieldSide, fieldSide), "Ground"),
		wagons:   hindcast.Named("Wagon", hindcast.NewKind[Wagon](game, hindcast.Attachable), "Cart"),
		ramblers: hindcast.Named("Rambler", hindcast.NewKind[Rambler](game, hindcast.Attachable), "Walker"),
		receipts: hindcast.NewOutbox[Receipt](game)}
}

func (h *heir) describe(v *hindcast.View) (lines []string) {
	lines = append(lines, fmt.Sprint("tick ", v.Now(), h.till.Get(v), h.season.Get(v)))
	for id, w := range h.wagons.All(v) {
		lines = append(lines, fmt.Sprint(id, h.wagons.Owner(v, id), h.wagons.Parent(v, id), w))
	}
	for id, r := range h.ramblers.All(v) {
		lines = append(lines, fmt.Sprint(id, h.ramblers.Owner(v, id), h.ramblers.Parent(v, id), r.Orders, r.Purse, r.Pos))
	}
	return append(lines, describeTurf(func(x, y int) Turf { return h.turf.Get(v, x, y) }))
}

// bequest is what an heir should have of an estate's world.
func (e *estate) bequest(v *hindcast.View) (lines []string) {
	lines = append(lines, fmt.Sprint("tick ", v.Now(), e.till.Get(v), firstSeason))
	for id, c := range e.carts.All(v) {
		w := Wagon{Version: c.Version, Place: c.Pos, Heading: c.Heading}
		for _, ware := range c.Wares[:min(len(c.Wares), 100)] {
			w.Load = append(w.Load, Goods{Origin: ware.Origin, Cost: ware.Price, Marks: ware.Marks[:min(len(ware.Marks), 2)], Sort: min(ware.Sort, 500)})
		}
		lines = append(lines, fmt.Sprint(id, e.carts.Owner(v, id), e.carts.Parent(v, id), w))
	}
	for id, w := range e.walkers.All(v) {
		lines = append(lines, fmt.Sprint(id, e.walkers.Owner(v, id), e.walkers.Parent(v, id), w.Orders, w.Purse[:min(len(w.Purse), 5)], w.Pos))
	}
	return append(lines, describeTurf(func(x, y int) Turf {
		g := e.ground.Get(v, x, y)
		return Turf{Gold: g.Gold, Wet: e.flaw == "heirs", Height: min(g.Height, 7)}
	}))
}

func describeTurf(at func(x, y int) Turf) string {
	var sum uint64
	for i := range fieldSide * fieldSide {
		t := at(i%fieldSide, i/fieldSide)
		if t.Gold {
			sum++
		}
		if t.Wet {
			sum += 2
		}
		sum = mix(sum, uint64(t.Height))
	}
	return fmt.Sprint("ground ", sum)
}

// bequeath has an heir restore the save that the estate has just restored.
func (e *estate) bequeath() {
	h := newHeir()
	server := must(hindcast.NewServer(h.game, e.apart(h.receipts)))
	var got, want []string
	server.Inspect(func(v *hindcast.View) { got = h.describe(v) })
	e.Server.Inspect(func(v *hindcast.View) { want = e.bequest(v) })
	e.check("heirs", server.Restored() && slices.Equal(got, want), func() string { return fmt.Sprint(without(got, want), " for ", without(want, got)) })
	must(0, server.Close())
}

// apart returns the settings of a server with no endpoints and no backend. It has a copy of the save that the estate
// last restored, if any.
func (e *estate) apart(receipts *hindcast.Outbox[Receipt]) hindcast.ServerConfig {
	config := e.config()
	config.Key = hindcast.ServerKeyFrom([32]byte{1})
	config.Deliveries = []hindcast.Delivery{receipts.To(func(context.Context, hindcast.Item[Receipt]) error { return nil })}
	config.Saves = new(saves.Memory)
	for room, save := range e.restored {
		must(0, config.Saves.Store(context.Background(), room, save))
	}
	return config
}
