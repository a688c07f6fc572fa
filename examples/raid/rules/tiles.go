package rules

import (
	"iter"
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// The map's size, in tiles of a metre.
const (
	Width  = 128
	Height = 64
)

// DigReach is how far a raider can be from the middle of a tile that they dig, and DigTime the least
// time between two blows.
const (
	DigReach = 2.2
	DigTime  = 150 * time.Millisecond
)

// A Tile is one square of the map.
type Tile uint8

// The tiles. Those from Cracked on are walls.
const (
	Sand Tile = iota
	Road
	Floor
	Rubble
	Cracked
	Earth
	Brick
	Bedrock
)

// Wall reports whether the tile stops raiders and bullets.
func (t Tile) Wall() bool { return t >= Cracked }

// Diggable reports whether the tile is a wall that can be dug away.
func (t Tile) Diggable() bool { return t.Wall() && t != Bedrock }

// A Cell is the place of a tile.
type Cell struct {
	X int `net:"min=0,max=127"`
	Y int `net:"min=0,max=63"`
}

// CellAt returns the cell of the map that is nearest to a point.
func CellAt(p geom.Vec2) Cell {
	return Cell{X: int(geom.Clamp(p.X, 0, Width-1)), Y: int(geom.Clamp(p.Y, 0, Height-1))}
}

// Middle is the point in the middle of the cell.
func (c Cell) Middle() geom.Vec2 { return geom.Vec2{X: float64(c.X) + 0.5, Y: float64(c.Y) + 0.5} }

// Tile returns what is in the cell.
func (c Cell) Tile(s hindcast.Source) Tile { return Tiles.Get(s, c.X, c.Y) }

// A Dig is one blow at a wall. The first cracks it, and the second clears it.
type Dig struct{ At Cell }

// A Chip is a wall giving way.
type Chip struct{ At Cell }

func dig(t *hindcast.Tick, r *Raider, d Dig) {
	// Blows that a bad link has bunched together still count, as each keeps its own tick.
	at := t.Moment().Tick()
	if r.Seat != OnFoot || at < r.DigsAt || d.At.Middle().Dist(r.Pos) > DigReach || !d.At.Tile(t).Diggable() {
		return
	}
	r.DigsAt = at + t.Ticks(DigTime)
	chip(t, d.At)
}

func chip(t *hindcast.Tick, c Cell) {
	left := Cracked
	if c.Tile(t) == Cracked {
		left = Rubble
	}
	Tiles.Set(t, c.X, c.Y, left)
	Chips.Emit(t, Chip{At: c})
}

// cellsIn ranges over the cells that a box touches.
func cellsIn(middle, half geom.Vec2) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		first, last := CellAt(middle.Sub(half)), CellAt(middle.Add(half))
		for y := first.Y; y <= last.Y; y++ {
			for x := first.X; x <= last.X; x++ {
				if !yield(Cell{X: x, Y: y}) {
					return
				}
			}
		}
	}
}

func touchesWall(s hindcast.Source, middle, half geom.Vec2) bool {
	for c := range cellsIn(middle, half) {
		if c.Tile(s).Wall() {
			return true
		}
	}
	return false
}

// slide moves a square body, along any wall that it meets. Only its leading edges are tested, so one
// that starts partly in a wall can get out.
func slide(s hindcast.Source, p, by geom.Vec2, half float64) geom.Vec2 {
	side := half - 0.05
	if !touchesWall(s, geom.Vec2{X: p.X + by.X + math.Copysign(half, by.X), Y: p.Y}, geom.Vec2{Y: side}) {
		p.X += by.X
	}
	if !touchesWall(s, geom.Vec2{X: p.X, Y: p.Y + by.Y + math.Copysign(half, by.Y)}, geom.Vec2{X: side}) {
		p.Y += by.Y
	}
	return p
}

// Clearance is how far a bullet flies before it meets a wall, up to a limit.
func Clearance(s hindcast.Source, from, direction geom.Vec2, limit float64) float64 {
	const stride = 0.25
	for d := stride; d < limit; d += stride {
		if CellAt(from.AddScaled(direction, d)).Tile(s).Wall() {
			return d
		}
	}
	return limit
}

func inSight(s hindcast.Source, from, to geom.Vec2) bool {
	d := from.Dist(to)
	return Clearance(s, from, to.Sub(from).Unit(), d) == d
}

// Heading is the direction of a vector, in degrees.
func Heading(v geom.Vec2) float64 { return geom.Toward(v.WithZ(0)).Yaw }

// Along is the vector of length 1 in a direction.
func Along(degrees float64) geom.Vec2 { return geom.Vec2{X: 1}.Rotate(degrees) }
