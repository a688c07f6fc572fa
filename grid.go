package hindcast

import (
	"iter"
	"math"
	"reflect"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Grid is a map of tiles, each a T, which starts with all of them zero. It is kept and sent in regions of
// 32 by 32, the nearest to a player first. Every client predicts what its own rules set.
//
// Tile (x, y) covers the square from that point to (x+1, y+1) on the X and Y axes, or as [CellSize] says.
type Grid[T any] struct{ volume *Volume[T] }

// NewGrid adds a grid to a game. T is a number, or anything else that a field may be but a slice, and its ranges must
// include zero. Of the options it takes [Within], [CellSize], [Priority], [Rewound] and [NeverSent].
func NewGrid[T any](g *Game, width, height int, options ...KindOption) *Grid[T] {
	return &Grid[T]{NewVolume[T](g, width, height, 1, options...)}
}

// Get returns a tile. It is zero outside the grid, and on a client where the player is not sent it.
func (g *Grid[T]) Get(s Source, x, y int) T { return g.volume.Get(s, x, y, 0) }

// Set changes a tile, and reports whether it did. Outside the grid it does not, nor on a client in a
// [Projectile]'s step.
func (g *Grid[T]) Set(t *Tick, x, y int, v T) bool { return g.volume.Set(t, x, y, 0, v) }

// Clear makes every tile zero, on the server, as for a new map.
func (g *Grid[T]) Clear(t *Tick) { g.volume.Clear(t) }

// Regions ranges over the regions that the source has. A client lacks those that are out of reach, and those
// whose tiles are all zero, so free what was built from a region once it is no longer listed.
func (g *Grid[T]) Regions(s Source) iter.Seq[Region] { return g.volume.Regions(s) }

// A Region is a block of a [Grid] or a [Volume], such as a game would build one mesh from.
type Region struct {
	// From is its first cell, and To the one beyond its last, along X, Y and Z.
	From, To [3]int
	// Version stands for its contents, so it changes when they do.
	Version uint64
}

// A Volume is a [Grid] of voxels, in regions of 16 by 16 by 4.
type Volume[T any] struct {
	chunks *Kind[chunk[T]]
	cell   *part
}

type chunk[T any] struct {
	Centre geom.Vec3 `net:"step=1/16,snap"`
	Cells  []T       `net:"max=1024"`
}

// NewVolume adds a volume to a game. It is like [NewGrid], with a number of layers along Z.
func NewVolume[T any](g *Game, width, height, layers int, options ...KindOption) *Volume[T] {
	o := gridOptions(g, [3]int{width, height, layers}, options)
	name := "Grid[" + reflect.TypeFor[T]().Name() + "]"
	p := g.parsePart(reflect.TypeFor[chunk[T]](), name, schema.State, false)
	k := g.addKind(p, "grid", o)
	return &Volume[T]{&Kind[chunk[T]]{p, k}, g.cellPart(k, name)}
}

func gridOptions(g *Game, size [3]int, options []KindOption) schema.KindOptions {
	o := schema.KindOptions{Priority: 1, Grid: schema.Grid{Size: size, CellSize: 1}}
	for _, option := range options {
		option.apply(g, &o)
		if set := option.set; set.Shared || set.Projectile || option.attachable || option.timed || set.Audience == schema.Owner || set.Audience == schema.Group {
			g.fail("a grid takes only the options Within, CellSize, Priority, Rewound and NeverSent")
		}
	}
	count, chunk := o.Grid.Chunks(), o.Grid.ChunkSize()
	if min(size[0], size[1], size[2]) < 1 || max(size[0], size[1], size[2]) > schema.MaxChunks ||
		float64(count[0])*float64(count[1])*float64(count[2]) > schema.MaxChunks {
		g.fail("a grid of %d by %d by %d must have a cell, and at most %d regions", size[0], size[1], size[2], schema.MaxChunks)
		o.Grid.Size = [3]int{1, 1, 1}
	}
	if o.Radius > 0 { // it is measured to a region's middle, and must reach each of its cells
		o.Radius += float64(o.Grid.CellSize * math.Sqrt(float64(chunk[0]*chunk[0]+chunk[1]*chunk[1]+chunk[2]*chunk[2])) / 2)
	}
	o.Latest = true
	return o
}

func (g *Game) cellPart(k *schema.Kind, name string) *part {
	p := &part{game: g, layout: k.Layout}
	if len(k.Layout.Lists) > 0 { // or the game has already failed
		p.layout = k.MakeChunks(name)
	}
	if len(p.layout.Lists) > 0 || !p.layout.Clamp(make([]int64, p.layout.Width()), schema.Server) {
		g.fail("%s: a cell can hold no slice, and its ranges must include zero", name)
	}
	p.slot = add(g, &g.parts, p)
	return p
}

// Get returns a voxel. It is zero outside the volume, and on a client where the player is not sent it.
func (v *Volume[T]) Get(s Source, x, y, z int) T {
	src, k := s.source(), v.chunks.kind
	p := poolOf[T](src.pools, v.cell)
	chunk, offset, inside := k.Grid.Locate([3]int{x, y, z})
	clear(p.row)
	switch {
	case !inside:
	case src.picture == nil:
		src.tick.sim.Grids.Get(p.row, k, chunk, offset)
	default:
		table := src.picture.Table(k)
		if item := table.Find(state.ChunkID(k, chunk)); item != nil {
			k.Layout.Cell(p.row, src.pools.pages, table.Row(item), offset)
		}
	}
	return *p.read(p.row)
}

// Set changes a voxel and reports whether it did, as [Grid.Set] does.
func (v *Volume[T]) Set(t *Tick, x, y, z int, cell T) bool {
	s, k := t.writable("Set"), v.chunks.kind
	chunk, offset, inside := k.Grid.Locate([3]int{x, y, z})
	if !inside {
		return false
	}
	row, fault := poolOf[T](t.pools, v.cell).write(&cell)
	t.checkState(v.cell.layout, fault)
	return s.Grids.Set(k, chunk, offset, row)
}

// Clear makes every voxel zero, on the server.
func (v *Volume[T]) Clear(t *Tick) { t.writable("Clear").Grids.Clear(v.chunks.kind) }

// Regions ranges over the regions that the source has, as [Grid.Regions] does.
func (v *Volume[T]) Regions(s Source) iter.Seq[Region] {
	return func(yield func(Region) bool) {
		k := v.chunks.kind
		if src := s.source(); src.picture == nil {
			src.tick.sim.Grids.Settle()
		}
		for c := v.chunks.cursor(s); c.next(); {
			r := Region{Version: k.ChunkVersion(c.row())}
			r.From, r.To = k.Grid.Bounds(state.ChunkOf(state.ID(c.id)))
			if !yield(r) {
				return
			}
		}
	}
}
