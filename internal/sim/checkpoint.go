package sim

import (
	"maps"
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

const maxListed = stored.MaxCost / stored.ItemCost

// Checkpoint writes the whole match as it is between two ticks. With a coder that reads, it takes the place of
// Start, in a simulation of the same game and settings, which then runs on just as the other did. The coder
// fails if the match is too large, or the data is damaged.
//
// Anything that a tick leaves for a later one must be coded here, or in state.Checkpoint. See [Saved] too.
func (a *Authority) Checkpoint(coder *stored.Coder) {
	s := a.Sim
	c := state.NewCheckpoint(s.writer, coder)
	if c.Failed() {
		return
	}
	c.Flags(&a.Ended)
	c.Text(&a.EndReason)
	stored.Number(coder, &a.lastID)
	stored.Number(coder, &s.Output.Transfers.lastID)
	a.roster.checkpoint(coder, s.World)
	s.checkpointFlights(coder)
	s.Effects.checkpoint(c)
	s.Grids.checkpoint(c)
	stored.List(coder, &s.Mounts.shifts, maxListed, func(shift *shift) {
		stored.Number(coder, &shift.tick)
		stored.Number(coder, &shift.id)
		stored.Number(coder, &shift.who)
		s.World.Game.CodeKind(coder, &shift.kind)
	})
}

func (r *roster) checkpoint(c *stored.Coder, w *state.World) {
	stored.Number(c, &r.last)
	stored.Number(c, &r.drivenAt)
	stored.UpTo(c, &r.bots, MaxBots)
	stored.List(c, &r.departures, maxListed, func(d *departure) {
		stored.Number(c, &d.who)
		stored.Number(c, &d.tick)
	})
	aimers := slices.Sorted(maps.Keys(r.aimed))
	stored.List(c, &aimers, len(w.Seats), func(who *state.Player) {
		id := r.aimed[*who]
		stored.Number(c, who)
		stored.Number(c, &id)
		r.aimed[*who] = id
	})
}

func (s *Sim) checkpointFlights(c *stored.Coder) {
	if c.Reading() {
		s.flights.byIndex = make([]*Flight, s.World.Indexes())
	}
	lists := [][]*state.Entity{s.World.Dead()}
	for _, k := range s.World.Game.Kinds {
		lists = append(lists, s.World.Of(k))
	}
	for _, e := range slices.Concat(lists...) {
		if !e.Flies() {
			continue
		}
		if c.Reading() {
			s.flights.byIndex[e.Index] = &Flight{Entity: e}
		}
		f := s.FlightOf(e)
		stored.Near(c, &f.Flown, s.World.Now)
		stored.Near(c, &f.Fired, e.Spawned)
		stored.Near(c, &f.Root, e.ID)
		stored.Number(c, &f.Shift)
		c.Flags(&f.pastImpact, &f.impacted)
	}
}

func (x *Effects) checkpoint(c *state.Checkpoint) {
	effects := x.sim.World.Game.Effects
	stored.List(c.Coder, &x.Pending, MaxPending, func(p *state.Pending) {
		stored.Number(c.Coder, &p.Key)
		for _, id := range [...]*state.ID{&p.Target, &p.Veil[0], &p.Veil[1], &p.Root} {
			stored.Number(c.Coder, id)
		}
		stored.Number(c.Coder, &p.Due)
		stored.Number(c.Coder, &p.Found)
		stored.UpTo(c.Coder, &p.Type, len(effects)-1)
		if !c.Failed() {
			c.Row(&p.Row, effects[p.Type].Layout)
		}
	})
}

func (g *Grids) checkpoint(c *state.Checkpoint) {
	stored.List(c.Coder, &g.foreseen, maxListed, func(set *setting) {
		stored.Number(c.Coder, &set.tick)
		stored.Number(c.Coder, &set.who)
		stored.Number(c.Coder, &set.chunk)
		stored.UpTo(c.Coder, &set.offset, schema.ChunkCells-1)
		g.sim.World.Game.CodeKind(c.Coder, &set.kind)
		if c.Require(set.kind != nil && set.kind.IsGrid()) {
			c.Row(&set.cell, set.kind.CellLayout())
		}
	})
}
