package record

import (
	"encoding/binary"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

const (
	maxSeats = 1 << 13
	// maxItems bounds the lists of a frame that have no smaller limit.
	maxItems = stored.MaxCost / stored.ItemCost
)

// nothing is what a keyframe is coded against.
var nothing Frame

// code codes a frame whose Tick is known, against the last.
func (f *Frame) code(c coder, g *schema.Game, last *Frame) {
	c.TakeCost()
	c.shelf = new(shelf)
	stored.UpTo(c.Coder, &f.Role, sim.Offline)
	c.Require(f.Role != sim.Client)
	c.Flags(&f.RewindOff)
	stored.List(c.Coder, &f.Happenings, maxItems, func(h *sim.Happening) { c.happening(h, g) })
	c.intents(f, g, last.Intents)
	stored.List(c.Coder, &f.Rewinds, maxItems, func(r *Rewind) {
		if c.version > 1 {
			stored.Number(c.Coder, &r.Part.Screen)
			stored.Number(c.Coder, &r.Part.Kind)
		}
		c.Flags(&r.Exact)
		stored.List(c.Coder, &r.Picks, maxItems, func(p *view.Pick) { c.pick(p, g, f.Tick) })
	})
	c.answers(&f.Answers)

	if c.version > 2 {
		stored.Near(c.Coder, &f.MapTick, last.MapTick)
	}
	c.seats(&f.Seats, last.Seats)
	c.Charge(len(g.Kinds) * stored.ItemCost)
	shared := c.kinds(f, g, last)
	stored.List(c.Coder, &f.Trails, maxItems, func(t *Trail) { c.trail(t, g, f.Tick) })
	stored.List(c.Coder, &f.Events, sim.MaxEvents, func(e *state.Event) {
		stored.UpTo(c.Coder, &e.Type, len(g.Events)-1)
		if !c.Failed() {
			c.event(e, f.Tick)
			c.row(&e.Row, g.Events[e.Type].Layout, nil, nil)
		}
	})
	stored.List(c.Coder, &f.Messages, sim.MaxEvents, func(e *state.Event) {
		stored.UpTo(c.Coder, &e.Type, len(g.Messages)-1)
		if !c.Failed() {
			c.event(e, f.Tick)
			c.packedRow(&e.Row, g.Messages[e.Type])
		}
	})
	if c.version > 2 {
		c.hearings(f)
		stored.List(c.Coder, &f.Digs, maxItems, func(d *sim.Dig) { c.dig(d, g) })
		stored.List(c.Coder, &f.Hidden, state.MaxEntities, func(id *state.ID) { stored.Number(c.Coder, id) })
	}
	var sum [4]byte
	binary.LittleEndian.PutUint32(sum[:], f.Hash)
	c.Bytes(sum[:])
	f.Hash = binary.LittleEndian.Uint32(sum[:])
	f.cost = c.TakeCost() - shared
}

// kinds codes the entities, and returns how much of the memory that it charged is the last frame's too.
func (c coder) kinds(f *Frame, g *schema.Game, last *Frame) (shared int) {
	kinds := g.Kinds
	if c.clip {
		kinds = g.SentKinds()
	}
	if !c.Reading() {
		for i, k := range kinds {
			c.ledger[i].write(c, k.Layout, f.Tick, last == &nothing)
		}
		return 0
	}
	f.Kinds = make([][]Entity, len(g.Kinds))
	for i, k := range kinds {
		h := &c.holdings[i]
		if last == &nothing {
			*h = holding{}
		}
		if c.version < 3 {
			c.oldEntities(&f.Kinds[i], k.Layout, h.entities)
			h.entities = f.Kinds[i]
		} else {
			shared += c.applyChanges(h, k.Layout, f.Tick)
			f.Kinds[i] = h.entities
		}
	}
	return shared
}

func (c coder) dig(d *sim.Dig, g *schema.Game) {
	stored.Number(c.Coder, &d.Who)
	g.CodeKind(c.Coder, &d.Kind)
	if c.Require(d.Kind != nil) {
		stored.Near(c.Coder, &d.Chunk, state.ChunkID(d.Kind, 0))
		stored.UpTo(c.Coder, &d.Offset, schema.ChunkCells-1)
	}
}

func (c coder) pick(p *view.Pick, g *schema.Game, tick int64) {
	stored.Number(c.Coder, &p.ID)
	g.CodeKind(c.Coder, &p.Kind)
	c.Require(p.Kind != nil)
	stored.Number(c.Coder, &p.Owner)
	stored.UpTo(c.Coder, &p.Audience, schema.Server)
	stored.Near(c.Coder, &p.Start, 0)
	stored.UpTo(c.Coder, &p.Role, view.Launched)
	if p.Role == view.Launched {
		for i := range p.Muzzle {
			stored.Near(c.Coder, &p.Muzzle[i], 0)
		}
		stored.Near(c.Coder, &p.Warp, 0)
	}
	stored.UpTo(c.Coder, &p.Source, view.FromForecast)
	if p.Source == view.FromForecast && c.Require(c.version > 2) {
		codeTarget(c, &p.Row, p.Kind.Layout)
	}
	if p.Source != view.FromSamples {
		return
	}
	for _, sample := range [3]*int64{&p.Before, &p.At, &p.After} {
		held := *sample >= 0
		c.Flags(&held)
		if held {
			stored.Near(c.Coder, sample, tick)
		} else {
			*sample = -1
		}
	}
}

// codeTarget codes the fine row that a client drew, so that a re-run need not predict it again.
func codeTarget(c coder, p *[]int64, l *schema.Layout) {
	if !c.Charge(8 * l.Width()) {
		return
	}
	if c.Reading() {
		*p = make([]int64, l.Width())
	}
	for i := range l.Columns {
		v, column := &(*p)[i], &l.Columns[i]
		stored.Near(c.Coder, v, 0)
		switch {
		case column.List != nil:
			c.Require(*v == 0)
		case column.Text > 0:
			c.Require(*v >= 0 && *v <= column.Max)
		}
	}
}

func (c coder) trail(t *Trail, g *schema.Game, tick int64) {
	g.CodeKind(c.Coder, &t.Kind)
	if !c.Require(t.Kind != nil) {
		return
	}
	stored.Number(c.Coder, &t.ID)
	stored.Number(c.Coder, &t.Owner)
	stored.Near(c.Coder, &t.Born, tick)
	var last, before []int64
	stored.List(c.Coder, &t.Rows, maxItems, func(row *[]int64) {
		c.row(row, t.Kind.Layout, last, before)
		last, before = *row, last
	})
}

// A coder codes the structures of a frame.
type coder struct {
	*stored.Coder
	version int
	// clip leaves out what only the server has, as the reader's game may differ in that.
	clip  bool
	shelf *shelf
	// The entities are written from a ledger, and read into holdings, by kind.
	ledger   ledger
	holdings []holding
}

// row codes a row as what a guess misses: for each seven columns, which were missed, and then by how
// much. The guess is the last row, moving on as it did from the one before; either may be nil.
func (c coder) row(p *[]int64, l *schema.Layout, last, before []int64) {
	if !c.Charge(8 * l.Width()) {
		return
	}
	if c.Reading() {
		*p = make([]int64, l.Width())
	}
	if c.clip {
		c.sentColumns(*p, l, last, before)
	} else {
		c.columns(*p, l, last, before)
	}
}

// sentColumns is columns for those that a client may be sent.
func (c coder) sentColumns(row []int64, l *schema.Layout, last, before []int64) {
	var group [7]schema.Column
	var at [7]int
	var values [3][7]int64
	for next := 0; next < len(row); {
		n := 0
		for ; next < len(row) && n < len(at); next++ {
			if l.Columns[next].Audience < schema.Server {
				group[n], at[n] = l.Columns[next], next
				n++
			}
		}
		var rows [3][]int64
		for i, whole := range [...][]int64{row, last, before} {
			for j := 0; j < n && whole != nil; j++ {
				rows[i] = values[i][:n]
				rows[i][j] = whole[at[j]]
			}
		}
		c.columns(rows[0], &schema.Layout{Columns: group[:n]}, rows[1], rows[2])
		for j := 0; j < n && c.Reading(); j++ {
			row[at[j]] = rows[0][j]
		}
	}
}

func (c coder) columns(row []int64, l *schema.Layout, last, before []int64) {
	for from := 0; from < len(row); from += 7 {
		columns := l.Columns[from:min(from+7, len(row))]
		var guess, miss [7]int64
		var missed uint64
		for i := range columns {
			if last != nil {
				guess[i] = last[from+i]
			}
			if before != nil && columns[i].Blend {
				guess[i] += last[from+i] - before[from+i]
			}
			miss[i] = columns[i].Diff(guess[i], row[from+i])
			if miss[i] != 0 {
				missed |= 1 << i
			}
		}
		missed = c.Uint(missed)
		for i := range columns {
			if missed>>i&1 != 0 {
				guess[i] += c.Int(miss[i])
			}
			if wrap := columns[i].Wrap; wrap != 0 {
				guess[i] &= 1<<wrap - 1
			}
		}
		if c.Reading() {
			copy(row[from:], guess[:len(columns)])
		}
	}
}
