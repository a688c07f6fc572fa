package record

import (
	"encoding/binary"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

const (
	maxSeats = 1 << 13
	// maxItems bounds the lists of a frame that have no smaller limit.
	maxItems = maxCost / itemCost
)

// nothing is what a keyframe is coded against.
var nothing Frame

// code codes a frame whose Tick is known, against the last.
func (f *Frame) code(c *coder, g *world.Game, last *Frame) {
	c.cost = 0
	upTo(c, &f.Role, world.Offline)
	c.require(f.Role != world.Client)
	c.flags(&f.RewindOff)
	list(c, &f.Happenings, maxItems, func(h *world.Happening) { c.happening(h, g) })
	c.turns(f, g, last.Turns)
	list(c, &f.Rewinds, maxItems, func(r *Rewind) {
		c.flags(&r.Exact)
		list(c, &r.Picks, maxItems, func(p *view.Pick) { c.pick(p, g, f.Tick) })
	})

	c.seats(&f.Seats, last.Seats)
	if c.charge(len(g.Kinds) * itemCost); c.reading {
		f.Kinds = make([][]Entity, len(g.Kinds))
	}
	for i, k := range g.Kinds {
		var old []Entity
		if last.Kinds != nil {
			old = last.Kinds[i]
		}
		c.entities(&f.Kinds[i], k.Layout, old)
	}
	list(c, &f.Trails, maxItems, func(t *Trail) { c.trail(t, g, f.Tick) })
	list(c, &f.Events, world.MaxEvents, func(e *world.Event) {
		if upTo(c, &e.Type, len(g.Events)-1); !c.failed {
			c.event(e, g.Events[e.Type].Layout, f.Tick)
		}
	})
	list(c, &f.Messages, world.MaxEvents, func(e *world.Event) {
		if upTo(c, &e.Type, len(g.Messages)-1); !c.failed {
			c.event(e, g.Messages[e.Type], f.Tick)
		}
	})
	var sum [4]byte
	binary.LittleEndian.PutUint32(sum[:], f.Hash)
	c.bytes(sum[:])
	f.Hash, f.cost = binary.LittleEndian.Uint32(sum[:]), c.cost
}

func (c *coder) happening(h *world.Happening, g *world.Game) {
	upTo(c, &h.What, world.Violated)
	number(c, &h.Who)
	switch h.What {
	case world.Joined:
		c.text(&h.Name)
		c.text(&h.Identity)
	case world.Dropped, world.Left:
		number(c, &h.Ending.Reason)
		c.text(&h.Ending.Detail)
	case world.Requested:
		if upTo(c, &h.Request, len(g.Requests)-1); !c.failed {
			c.row(&h.Row, g.Requests[h.Request], nil, nil)
		}
	case world.Violated:
		number(c, &h.Fault)
	}
}

func (c *coder) turns(f *Frame, g *world.Game, old []Turn) {
	var who world.Player
	list(c, &f.Turns, maxSeats, func(t *Turn) {
		near(c, &t.Who, who)
		c.require(t.Who > who)
		for who = t.Who; len(old) > 0 && old[0].Who < who; {
			old = old[1:]
		}
		var was Turn
		if len(old) > 0 && old[0].Who == who {
			was = old[0]
		}
		now, guess := &t.Command, was.Command.Sight
		near(c, &t.Lead, was.Lead)
		near(c, &now.Tick, f.Tick)
		c.flags(&now.Sighted)
		c.row(&now.Row, g.Input, was.Command.Row, nil)
		c.look(&now.Look, was.Command.Look)
		c.sight(&now.Sight, command.Sight{Own: guess.Own + clock.One, Render: guess.Render + clock.One, Newest: guess.Newest + 1, Look: now.Look})
		list(c, &t.Presses, command.MaxPerTick, func(p *command.Press) {
			number(c, &p.Number)
			near(c, &p.Tick, f.Tick)
			upTo(c, &p.Button, schema.MaxButtons-1)
			c.flags(&p.Release)
			c.sight(&p.Sight, now.Sight)
		})
	})
}

func (c *coder) look(l *command.Look, base command.Look) {
	yaw, pitch := l.Since(base)
	l.Yaw = base.Yaw + uint16(c.int(yaw))
	l.Pitch = base.Pitch + uint16(c.int(pitch))
}

func (c *coder) sight(s *command.Sight, guess command.Sight) {
	c.flags(&s.Doubted)
	c.look(&s.Look, guess.Look)
	near(c, &s.Own, guess.Own)
	near(c, &s.Render, guess.Render)
	near(c, &s.Newest, guess.Newest)
}

func (c *coder) pick(p *view.Pick, g *world.Game, tick int64) {
	number(c, &p.ID)
	c.kindOf(g, &p.Kind)
	c.require(p.Kind != nil)
	number(c, &p.Owner)
	upTo(c, &p.Audience, schema.Server)
	near(c, &p.Start, 0)
	if upTo(c, &p.Role, snapshot.Launched); p.Role == snapshot.Launched {
		for i := range p.Muzzle {
			near(c, &p.Muzzle[i], 0)
		}
		near(c, &p.Warp, 0)
	}
	if upTo(c, &p.Source, view.FromPresent); p.Source != view.FromSamples {
		return
	}
	for _, sample := range [3]*int64{&p.Before, &p.At, &p.After} {
		held := *sample >= 0
		if c.flags(&held); held {
			near(c, sample, tick)
		} else {
			*sample = -1
		}
	}
}

func (c *coder) seats(seats *[]Seat, old []Seat) {
	unchanged := slices.EqualFunc(*seats, old, func(a, b Seat) bool {
		return a.ID == b.ID && a.Name == b.Name && slices.Equal(a.Groups, b.Groups)
	})
	if c.flags(&unchanged); !unchanged {
		list(c, seats, maxSeats, func(s *Seat) {
			number(c, &s.ID)
			c.text(&s.Name)
			list(c, &s.Groups, world.MaxGroups, func(g *world.Group) { number(c, g) })
		})
	} else if c.reading {
		*seats = old
	}
}

// entities codes a kind. Each entity starts with its place among those left of the old ones, from 1,
// or with 0 if it is new.
func (c *coder) entities(entities *[]Entity, l *schema.Layout, old []Entity) {
	var id world.ID
	list(c, entities, world.MaxEntities, func(e *Entity) {
		place := 0
		for place < len(old) && old[place].ID < e.ID {
			place++
		}
		if place++; place > len(old) || old[place-1].ID != e.ID {
			place = 0
		}
		var was Entity
		if place = c.count(place, len(old)); place == 0 {
			near(c, &e.ID, id)
		} else {
			was, old = old[place-1], old[place:]
			e.ID = was.ID
		}
		c.require(e.ID > id)
		id, e.before = e.ID, was.Row

		handed, changed := e.Owner != was.Owner || e.Group != was.Group, place == 0 || !slices.Equal(e.Row, was.Row)
		if c.flags(&handed, &changed); handed {
			number(c, &e.Owner)
			number(c, &e.Group)
		} else {
			e.Owner, e.Group = was.Owner, was.Group
		}
		if changed {
			c.row(&e.Row, l, was.Row, was.before)
		} else if c.require(place != 0) && c.charge(8*l.Width()) && c.reading {
			e.Row = was.Row
		}
	})
}

func (c *coder) trail(t *Trail, g *world.Game, tick int64) {
	c.kindOf(g, &t.Kind)
	if !c.require(t.Kind != nil) {
		return
	}
	number(c, &t.ID)
	number(c, &t.Owner)
	near(c, &t.Born, tick)
	var last, before []int64
	list(c, &t.Rows, maxItems, func(row *[]int64) {
		c.row(row, t.Kind.Layout, last, before)
		last, before = *row, last
	})
}

// event codes what is needed to show an event or a message.
func (c *coder) event(e *world.Event, l *schema.Layout, tick int64) {
	upTo(c, &e.To.Reach, world.ToWitnesses)
	number(c, &e.To.Player)
	number(c, &e.To.Group)
	near(c, &e.Tick, tick)
	number(c, &e.Cause)
	c.flags(&e.Flown, &e.Shared)
	c.row(&e.Row, l, nil, nil)
}
