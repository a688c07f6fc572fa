package schema

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
)

// A grid is a kind whose entities are chunks: a position, and one slice of ChunkCells cells. A chunk is made
// when a cell of it is first set, and until then its cells are zero.

// ChunkCells is the number of cells in a chunk.
const ChunkCells = 1024

// MaxChunks bounds a grid.
const MaxChunks = 1 << 24

// A Grid is the extent of a kind of chunks. The zero Grid is that of any other kind.
type Grid struct {
	// Size counts cells.
	Size     [3]int
	CellSize float64
}

// IsGrid reports whether the kind's entities are the chunks of a grid.
func (o *KindOptions) IsGrid() bool { return o.Grid.Size[0] > 0 }

// ChunkSize is the cells of a chunk along each axis.
func (g *Grid) ChunkSize() [3]int {
	if g.Size[2] == 1 {
		return [3]int{32, 32, 1}
	}
	return [3]int{16, 16, 4}
}

// Chunks is the number of chunks along each axis.
func (g *Grid) Chunks() (count [3]int) {
	for axis, size := range g.ChunkSize() {
		count[axis] = (g.Size[axis] + size - 1) / size
	}
	return count
}

// Locate returns the number of a cell's chunk and its place there, and whether the grid has such a cell.
func (g *Grid) Locate(cell [3]int) (chunk, offset int, inside bool) {
	size, count := g.ChunkSize(), g.Chunks()
	for axis, v := range slices.Backward(cell[:]) {
		if v < 0 || v >= g.Size[axis] {
			return 0, 0, false
		}
		chunk = chunk*count[axis] + v/size[axis]
		offset = offset*size[axis] + v%size[axis]
	}
	return chunk, offset, true
}

// Bounds returns a chunk's first cell, and the one beyond its last.
func (g *Grid) Bounds(chunk int) (from, to [3]int) {
	size := g.ChunkSize()
	for axis, count := range g.Chunks() {
		from[axis] = chunk % count * size[axis]
		to[axis] = min(from[axis]+size[axis], g.Size[axis])
		chunk /= count
	}
	return from, to
}

// PlaceChunk gives a chunk's row its position: its middle, which for a flat grid is at a height of zero.
func (k *Kind) PlaceChunk(row []int64, chunk int) {
	from, _ := k.Grid.Bounds(chunk)
	for axis, size := range k.Grid.ChunkSize() {
		k.Layout.SetValue(row, k.Layout.Position+axis, float64(float64(from[axis]+size/2)*k.Grid.CellSize))
	}
}

// cells is the slice of a chunk's layout, and its first column.
func (l *Layout) cells() (*sliceField, int) {
	f := &l.leaves[len(l.leaves)-1]
	return f.slice, f.column
}

// MakeChunks readies the layout of a grid's kind, and returns that of a cell.
func (k *Kind) MakeChunks(name string) (cell *Layout) {
	f, _ := k.Layout.cells()
	k.Layout.Name = name
	f.element.Name = name
	k.Layout.Former.startPathsAt(".Cells[]")
	size := k.Grid.ChunkSize()
	for _, list := range f.lists {
		list.Strides = []int{size[0], size[0] * size[1]}
	}
	return f.element
}

// Cell fills a cell's row from a chunk's, which may be nil.
func (l *Layout) Cell(out []int64, store *Pages, chunk []int64, offset int) {
	f, column := l.cells()
	var found sheaf
	if chunk != nil {
		found = f.find(store, chunk[column:])
	}
	f.gather(out, &found.pages, offset)
}

// CellsAgree reports whether a chunk has every cell that was changed from before to after as it is after.
func (l *Layout) CellsAgree(store *Pages, before, after, chunk []int64) bool {
	var rows [3][]int64
	f, _ := l.cells()
	for i := range rows {
		rows[i] = make([]int64, f.element.Width())
	}
	for offset := range ChunkCells {
		for i, from := range [...][]int64{before, after, chunk} {
			l.Cell(rows[i], store, from, offset)
		}
		for i, c := range f.element.Columns {
			if rows[0][i] != rows[1][i] && rows[1][i] != rows[2][i] && c.Audience == Everyone {
				return false
			}
		}
	}
	return true
}

// A Draft is a chunk that is being changed. However many of its cells are set, it makes one page.
type Draft struct {
	field  *sliceField
	column int
	values [Server + 1][]int64
}

// Open starts the draft as a copy of a chunk.
func (d *Draft) Open(l *Layout, store *Pages, chunk []int64) {
	d.field, d.column = l.cells()
	for n, list := range d.field.lists {
		d.values[n] = reuse.Zeros(d.values[n], ChunkCells*list.Width())
		if page := store.Find(chunk[d.column+n]); page != nil {
			copy(d.values[n], page.Values)
		}
	}
}

// Get fills a cell's row.
func (d *Draft) Get(out []int64, offset int) {
	for n, from := range d.field.from {
		for j, column := range from {
			out[column] = d.values[n][offset*len(from)+j]
		}
	}
}

// Set changes a cell.
func (d *Draft) Set(offset int, cell []int64) {
	for n, from := range d.field.from {
		for j, column := range from {
			d.values[n][offset*len(from)+j] = cell[column]
		}
	}
}

// Close puts the draft in a chunk's row. Cells that are all zero need no page.
func (d *Draft) Close(store *Pages, chunk []int64) {
	for n, list := range d.field.lists {
		chunk[d.column+n] = 0
		if slices.ContainsFunc(d.values[n], func(v int64) bool { return v != 0 }) {
			chunk[d.column+n] = store.Add(list, ChunkCells, d.values[n])
		}
	}
}
