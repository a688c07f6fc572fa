package rules

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A Site is what every player is told of a map. The rest is tiles and entities, which they are sent as
// they come near.
type Site struct {
	Number int
	Bend   int `net:"min=0,max=359"`
}

// A Route is the road through a site, from west to east.
type Route struct {
	Landing, Exit geom.Vec2
	bend          float64
}

func survey(s Site) Route {
	r := Route{bend: float64(s.Bend)}
	r.Landing = r.At(10)
	r.Exit = r.At(Width - 10)
	return r
}

// At is the middle of the road, so far east.
func (r Route) At(x float64) geom.Vec2 {
	return geom.Vec2{X: x, Y: Height/2 + geom.Mul(9, geom.Sin(r.bend+geom.Mul(x, 3.5)))}
}

// buildCanyon fills an empty map. A buried vault and then a camp lie on each side of the road in turn.
func buildCanyon(t *hindcast.Tick) {
	route := Sites.Built(t)
	for c := range cellsIn(geom.Vec2{}, geom.Vec2{X: Width, Y: Height}) {
		Tiles.Set(t, c.X, c.Y, terrain(route, c))
	}
	side := 1.0
	for x := 14.0; x < Width-30; x += 20 {
		buryVault(t, CellAt(route.At(x).AddScaled(geom.Vec2{Y: 11}, side)))
		pitchCamp(t, CellAt(route.At(x+18).AddScaled(geom.Vec2{Y: 9}, side)))
		side = -side
	}
	for _, x := range [...]float64{50, 90, 110} {
		postGuards(t, route.At(x))
	}
}

func terrain(route Route, c Cell) Tile {
	p := c.Middle()
	offRoad := math.Abs(p.Y - route.At(p.X).Y)
	ripple := geom.Sin(geom.Mul(p.X, 23)+route.bend) + geom.Sin(geom.Mul(p.X, 41)+geom.Mul(p.Y, 29))
	switch {
	case min(c.X, c.Y, Width-1-c.X, Height-1-c.Y) < 2:
		return Bedrock
	case offRoad > 7+ripple:
		return Earth
	case c.X == 42 || c.X == 82:
		return Cracked // a barricade
	case offRoad < 2:
		return Road
	}
	return Sand
}

func buryVault(t *hindcast.Tick, at Cell) {
	for c := range cellsIn(at.Middle(), geom.Vec2{X: 2, Y: 2}) {
		Tiles.Set(t, c.X, c.Y, Earth)
	}
	for c := range cellsIn(at.Middle(), geom.Vec2{X: 1, Y: 1}) {
		Tiles.Set(t, c.X, c.Y, Floor)
	}
	stockChest(t, at.Middle(), Gold, Gem, Gold, Scrap)
}

func pitchCamp(t *hindcast.Tick, at Cell) {
	middle := at.Middle()
	for c := range cellsIn(middle, geom.Vec2{X: 6, Y: 5}) {
		out := c.Middle().Sub(middle)
		ring := max(math.Abs(out.X)-1, math.Abs(out.Y))
		gate := math.Abs(out.X) < 2 || out.Y == 0
		switch {
		case ring == 3 && !gate:
			Tiles.Set(t, c.X, c.Y, Brick)
		case ring <= 3:
			Tiles.Set(t, c.X, c.Y, Floor)
		case c.Tile(t) == Earth:
			Tiles.Set(t, c.X, c.Y, Sand)
		}
	}
	stockChest(t, middle, Medkit, Scrap, Scrap, Gold, Gem)
	postGuards(t, middle)
}

func postGuards(t *hindcast.Tick, middle geom.Vec2) {
	for i := range min(2+Sites.Get(t).Number, 6) {
		post := middle.AddScaled(Along(float64(137*i)), 2)
		Guards.Spawn(t, Guard{Pos: post, Post: post, Health: GuardHealth, Reserves: 1})
	}
}
