package record

import (
	"encoding/binary"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/input"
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

	c.seats(&f.Seats, last.Seats)
	c.Charge(len(g.Kinds) * stored.ItemCost)
	if c.Reading() {
		f.Kinds = make([][]Entity, len(g.Kinds))
	}
	for i, k := range g.Kinds {
		var old []Entity
		if last.Kinds != nil {
			old = last.Kinds[i]
		}
		c.entities(&f.Kinds[i], k.Layout, old)
	}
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
	var sum [4]byte
	binary.LittleEndian.PutUint32(sum[:], f.Hash)
	c.Bytes(sum[:])
	f.Hash = binary.LittleEndian.Uint32(sum[:])
	f.cost = c.TakeCost()
}

func (c coder) happening(h *sim.Happening, g *schema.Game) {
	stored.UpTo(c.Coder, &h.What, sim.Uploaded)
	stored.Number(c.Coder, &h.Who)
	switch h.What {
	case sim.Joined:
		c.Text(&h.Name)
		c.Text(&h.Identity)
	case sim.Dropped, sim.Left:
		stored.Number(c.Coder, &h.Ending.Reason)
		c.Text(&h.Ending.Detail)
	case sim.Requested:
		stored.UpTo(c.Coder, &h.Request, len(g.Requests)-1)
		if !c.Failed() {
			c.row(&h.Row, g.Requests[h.Request], nil, nil)
		}
	case sim.Uploaded:
		c.upload(h, g)
	case sim.Violated:
		stored.Number(c.Coder, &h.Fault)
	}
}

func (c coder) intents(f *Frame, g *schema.Game, old []Intent) {
	var who state.Player
	stored.List(c.Coder, &f.Intents, maxSeats, func(t *Intent) {
		stored.Near(c.Coder, &t.Who, who)
		c.Require(t.Who > who)
		who = t.Who
		for len(old) > 0 && old[0].Who < who {
			old = old[1:]
		}
		var was Intent
		if len(old) > 0 && old[0].Who == who {
			was = old[0]
		}
		now, guess := &t.Command, was.Command.ViewTime
		stored.Near(c.Coder, &t.Lead, was.Lead)
		for i := 0; i < len(t.Backlog) && c.version > 1; i++ {
			stored.Near(c.Coder, &t.Backlog[i], was.Backlog[i])
		}
		stored.Near(c.Coder, &now.Tick, f.Tick)
		c.Flags(&now.HasViewTime)
		c.row(&now.Row, g.Input, was.Command.Row, nil)
		c.look(&now.Look, was.Command.Look)
		c.viewTime(&now.ViewTime, input.ViewTime{Own: guess.Own + clock.One, Render: guess.Render + clock.One, Newest: guess.Newest + 1, Look: now.Look})
		stored.List(c.Coder, &t.Presses, input.MaxPerTick, func(p *input.Press) {
			stored.Number(c.Coder, &p.Number)
			stored.Near(c.Coder, &p.Tick, f.Tick)
			stored.UpTo(c.Coder, &p.Button, schema.MaxButtons-1)
			c.Flags(&p.Release)
			c.viewTime(&p.ViewTime, now.ViewTime)
		})
	})
}

func (c coder) look(l *input.Look, base input.Look) {
	yaw, pitch := l.Since(base)
	l.Yaw = base.Yaw + uint16(c.Int(yaw))
	l.Pitch = base.Pitch + uint16(c.Int(pitch))
}

func (c coder) viewTime(s *input.ViewTime, guess input.ViewTime) {
	c.Flags(&s.Doubted)
	c.look(&s.Look, guess.Look)
	stored.Near(c.Coder, &s.Own, guess.Own)
	stored.Near(c.Coder, &s.Render, guess.Render)
	stored.Near(c.Coder, &s.Newest, guess.Newest)
	if c.version > 1 {
		s.Lacking = ^c.Uint(^s.Lacking)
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
	stored.UpTo(c.Coder, &p.Source, view.FromPresent)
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

func (c coder) seats(seats *[]Seat, old []Seat) {
	unchanged := slices.EqualFunc(*seats, old, func(a, b Seat) bool {
		return a.ID == b.ID && a.Name == b.Name && slices.Equal(a.Groups, b.Groups)
	})
	c.Flags(&unchanged)
	if !unchanged {
		stored.List(c.Coder, seats, maxSeats, func(s *Seat) {
			stored.Number(c.Coder, &s.ID)
			c.Text(&s.Name)
			stored.List(c.Coder, &s.Groups, state.MaxGroups, func(g *state.Group) { stored.Number(c.Coder, g) })
		})
	} else if c.Reading() {
		*seats = old
	}
}

// entities codes a kind. Each entity starts with its place among those left of the old ones, from 1,
// or with 0 if it is new.
func (c coder) entities(entities *[]Entity, l *schema.Layout, old []Entity) {
	var id state.ID
	stored.List(c.Coder, entities, state.MaxEntities, func(e *Entity) {
		place := 0
		for place < len(old) && old[place].ID < e.ID {
			place++
		}
		place++
		if place > len(old) || old[place-1].ID != e.ID {
			place = 0
		}
		var was Entity
		place = c.Count(place, len(old))
		if place == 0 {
			stored.Near(c.Coder, &e.ID, id)
		} else {
			was, old = old[place-1], old[place:]
			e.ID = was.ID
		}
		c.Require(e.ID > id)
		id = e.ID
		e.before = was.Row

		handed, changed := e.Owner != was.Owner || e.Group != was.Group, place == 0 || !slices.Equal(e.Row, was.Row)
		c.Flags(&handed, &changed)
		if handed {
			stored.Number(c.Coder, &e.Owner)
			stored.Number(c.Coder, &e.Group)
		} else {
			e.Owner, e.Group = was.Owner, was.Group
		}
		if changed {
			c.row(&e.Row, l, was.Row, was.before)
		} else if c.Require(place != 0) && c.Charge(8*l.Width()) && c.Reading() {
			e.Row = was.Row
		}
	})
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

// event codes what is needed to show an event or a message.
func (c coder) event(e *state.Event, tick int64) {
	stored.UpTo(c.Coder, &e.To.Reach, state.ToOnlookers)
	if c.version > 1 {
		stored.Number(c.Coder, &e.To.Source)
		stored.Number(c.Coder, &e.Veil[0])
		stored.Number(c.Coder, &e.Veil[1])
	}
	stored.Number(c.Coder, &e.To.Player)
	stored.Number(c.Coder, &e.To.Group)
	stored.Near(c.Coder, &e.Tick, tick)
	stored.Number(c.Coder, &e.Cause)
	c.Flags(&e.Flown, &e.Shared)
}

// packedRow codes a row that is kept packed. Format 1 has it whole.
func (c coder) packedRow(p *[]int64, l *schema.Layout) {
	if c.version == 1 {
		c.row(p, l, nil, nil)
		if !c.Failed() {
			*p = l.Pack(nil, *p)
		}
		return
	}
	n := c.Count(len(*p), l.Width())
	if c.Charge(8*n) && c.Reading() {
		*p = make([]int64, n)
	}
	for i := range *p {
		stored.Near(c.Coder, &(*p)[i], 0)
	}
}

// A coder codes the structures of a frame.
type coder struct {
	*stored.Coder
	version int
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
	for row, from := *p, 0; from < len(row); from += 7 {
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
