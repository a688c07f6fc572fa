package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A client draws a grid's chunks as the newest snapshot has them, so that those at rest cost nothing. When
// its own rules set a cell it takes that one chunk over, and predicts it until the server has spoken.

// Grids reads and sets the cells of grids.
type Grids struct {
	sim *Sim
	// foreseen is what the server has lately set in code that a client runs too, oldest first. That client
	// drew it before any snapshot had it.
	foreseen []setting
	draft    schema.Draft
	patched  []state.ID
}

type setting struct {
	tick   int64
	who    state.Player // or 0, for everyone
	kind   *schema.Kind
	chunk  state.ID
	offset int
	cell   []int64
}

// Get fills the row of a cell.
func (g *Grids) Get(out []int64, k *schema.Kind, chunk, offset int) {
	s := g.sim
	e := s.Get(k, state.ChunkID(k, chunk))
	if e == nil {
		clear(out)
	} else if d := s.writer.Drafted(e); d != nil {
		d.Get(out, offset)
	} else {
		k.Layout.Cell(out, s.World.Pages, e.Row, offset)
	}
}

// Set changes a cell, and reports whether this side may.
func (g *Grids) Set(k *schema.Kind, chunk, offset int, cell []int64) bool {
	s, id := g.sim, state.ChunkID(k, chunk)
	c := &s.Scope.cause
	if s.authority == nil && (c.flight != nil || k.Audience == schema.Server) {
		return false
	}
	s.side.fetch(k)
	s.noteRead(k)
	e := s.World.Get(id)
	if e == nil && s.World.Full() {
		s.Mistake(errFull)
		return false
	}
	if e == nil || !e.Simulated() || e.Kind != k {
		e = g.takeOver(k, chunk, e)
	}
	s.writer.Draft(e).Set(offset, cell)
	if s.authority != nil && !c.server && c.flight == nil && k.Audience != schema.Server {
		g.foresee(setting{s.World.Now, s.Scope.Who(), k, id, offset, cell})
	}
	return true
}

// takeOver makes a chunk that this side simulates, from a client's copy or from nothing.
func (g *Grids) takeOver(k *schema.Kind, chunk int, copied *state.Entity) *state.Entity {
	s := g.sim
	birth := state.Birth{ID: state.ChunkID(k, chunk), Kind: k, Born: s.World.Now, Spawned: s.World.Now}
	if copied != nil && copied.Kind == k {
		birth.Row = slices.Clone(copied.Row)
	}
	if s.authority == nil { // no rollback undoes it, and no snapshot is expected to have it
		birth.Born = s.World.First
		birth.Origin = state.Local
	}
	e := s.writer.Add(&birth)
	k.PlaceChunk(e.Row, chunk)
	if s.authority == nil {
		s.writer.Record(e, birth.Born, e.Row)
	}
	return e
}

func (g *Grids) foresee(set setting) {
	if g.sim.Scope.cause.everyone {
		set.who = 0
	}
	if oldest := set.tick - g.sim.World.Horizon.Long; len(g.foreseen) > 0 && g.foreseen[len(g.foreseen)/2].tick < oldest {
		reuse.Keep(&g.foreseen, func(old *setting) bool { return old.tick >= oldest })
	}
	slot := reuse.Next(&g.foreseen)
	set.cell = append(slot.cell[:0], set.cell...)
	*slot = set
}

// Clear makes every cell of a grid zero, on the server.
func (g *Grids) Clear(k *schema.Kind) {
	s := g.sim
	if s.authority == nil {
		return
	}
	s.writer.CloseDrafts()
	for _, e := range s.World.Of(k) {
		for _, column := range k.Layout.Lists {
			e.Row[column] = 0
		}
		s.writer.Changed(e)
	}
}

// Settle puts the cells that have been set so far in their chunks' rows.
func (g *Grids) Settle() { g.sim.writer.CloseDrafts() }

// patch adds to a player's screen the cells that they had predicted. picks are what it was painted from.
func (g *Grids) patch(p *view.Picture, k *schema.Kind, screen *view.Screen, picks []view.Pick) {
	w := g.sim.World
	shown := func(set *setting) bool {
		return set.kind == k && (set.who == 0 || set.who == screen.Seat.ID) && set.tick > w.MapTick && set.tick <= view.OwnTick(screen.At.Own)
	}
	g.patched = g.patched[:0]
	for first := range g.foreseen {
		id := g.foreseen[first].chunk
		if !shown(&g.foreseen[first]) || slices.Contains(g.patched, id) {
			continue
		}
		g.patched = append(g.patched, id)
		var sampled int64 = -1
		if i := slices.IndexFunc(picks, func(pick view.Pick) bool { return pick.ID == id }); i >= 0 {
			sampled = picks[i].Tick(screen)
		}
		var row []int64
		for i := first; i < len(g.foreseen); i++ {
			set := &g.foreseen[i]
			if set.chunk != id || set.tick <= sampled || !shown(set) {
				continue
			}
			if row == nil {
				row = p.Table(k).Amend(id)
				k.PlaceChunk(row, state.ChunkOf(id))
				g.draft.Open(k.Layout, w.Pages, row)
			}
			g.draft.Set(set.offset, set.cell)
		}
		if row != nil {
			g.draft.Close(w.Pages, row)
			view.Mask(row, k.Layout, schema.Everyone)
		}
	}
}
