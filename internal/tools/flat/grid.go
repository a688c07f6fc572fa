package flat

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// maxCells bounds one read of a grid.
const maxCells = 1 << 22

// A gridReader reads one grid from a frame.
type gridReader struct {
	kind         *schema.Kind
	layout       *schema.Layout // of a cell
	cell, region *Type
	axes         int
}

func (d *describer) gridCalls(k *schema.Kind) {
	layout, chunk := k.CellLayout(), k.Layout.Type
	goType := chunk.Field(chunk.NumField() - 1).Type.Elem()
	r := &gridReader{kind: k, layout: layout, cell: d.game(goType, "Cell"), region: builtin[hindcast.Region](&d.catalogue), axes: 3}
	if k.Grid.Size[2] == 1 {
		r.axes = 2
	}
	var corner, extent []Field
	for axis := range r.axes {
		corner = append(corner, param[int](d, [...]string{"X", "Y", "Z"}[axis]))
		extent = append(extent, param[int](d, [...]string{"Width", "Height", "Layers"}[axis]))
	}
	add := d.part(k.Layout, "Grid")
	add(Call{Name: "Get", Doc: "Returns a cell. It is zero outside the grid, and where the player is not sent it.", Result: r.cell, run: r.get}, corner...)
	add(Call{Name: "Read", Doc: "Returns a block of cells, along x first.", Result: d.list(r.cell), run: r.read}, slices.Concat(corner, extent)...)
	add(Call{Name: "Regions", Doc: "Returns the regions in which a cell has been set, of those that the frame has.", Result: d.list(r.region), run: r.regions})
}

// vector returns the parameters from one on, with a default for the axis that a flat grid lacks.
func (r *gridReader) vector(x *Exchange, first, z int) [3]int {
	v := [3]int{2: z}
	for axis := range r.axes {
		v[axis] = int(x.word(first + axis))
	}
	return v
}

func (r *gridReader) get(x *Exchange, s *session) error {
	r.putBlock(x, s, 0, r.vector(x, 0, 0), [3]int{1, 1, 1})
	return nil
}

func (r *gridReader) read(x *Exchange, s *session) error {
	size := r.vector(x, r.axes, 1)
	if slices.Min(size[:]) < 0 || slices.Max(size[:]) > maxCells || float64(size[0])*float64(size[1])*float64(size[2]) > maxCells {
		return &Error{OutOfRange, fmt.Sprintf("a block of %v cells is out of range: one read takes from 0 to %d", size[:r.axes], maxCells)}
	}
	r.putBlock(x, s, x.putList(0, size[0]*size[1]*size[2], r.cell.Size), r.vector(x, 0, 0), size)
	return nil
}

func (r *gridReader) putBlock(x *Exchange, s *session, at int, from, size [3]int) {
	table, cell := s.frame.Picture.Table(r.kind), s.scratch(r.layout, r.cell)
	lastChunk, row := -1, []int64(nil)
	for i := range size[0] * size[1] * size[2] {
		line := i / size[0]
		chunk, offset, inside := r.kind.Grid.Locate([3]int{from[0] + i%size[0], from[1] + line%size[1], from[2] + line/size[1]})
		if inside && chunk != lastChunk {
			lastChunk, row = chunk, nil
			if item := table.Find(state.ChunkID(r.kind, chunk)); item != nil {
				row = table.Row(item)
			}
		}
		clear(cell.row)
		if inside && row != nil {
			r.kind.Layout.Cell(cell.row, s.Core.Pages(), row, offset)
		}
		x.put(r.cell, at+i*r.cell.Size, cell.fromRow(cell.row))
	}
}

func (r *gridReader) regions(x *Exchange, s *session) error {
	table := s.frame.Picture.Table(r.kind)
	at := x.putList(0, count(table), r.region.Size)
	var place view.Cursor
	for item := table.Next(&place); item != nil; item = table.Next(&place) {
		region := hindcast.Region{Version: r.kind.ChunkVersion(table.Row(item))}
		region.From, region.To = r.kind.Grid.Bounds(state.ChunkOf(item.ID))
		putValue(x, r.region, at, &region)
		at += r.region.Size
	}
	return nil
}
