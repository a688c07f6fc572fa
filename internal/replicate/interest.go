package replicate

import (
	"maps"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Filter runs the filter of an entity's kind, for one player.
type Filter interface {
	Visible(e *state.Entity, to *state.Seat) bool
}

// Interest decides which entities each player is sent. It sorts the entities once a tick, by owner,
// group and cell, so that a player's cost depends on what is near them and not on the size of the world.
type Interest struct {
	world   *state.World
	filter  Filter
	grids   []grid // by kind
	owned   lists[state.Player]
	grouped lists[state.Group]
	centres map[state.Player]*centre
}

// NewInterest returns the interest of a world's players.
func NewInterest(w *state.World, filter Filter) *Interest {
	return &Interest{world: w, filter: filter, grids: make([]grid, len(w.Game.Kinds)), owned: lists[state.Player]{}, grouped: lists[state.Group]{},
		centres: map[state.Player]*centre{}}
}

// lists keeps its slices from tick to tick, and drops those that stay empty.
type lists[K comparable] map[K][]*state.Entity

func (l lists[K]) reset() {
	for key, list := range l {
		if len(list) == 0 {
			delete(l, key)
		} else {
			l[key] = list[:0]
		}
	}
}

// Sort reads the world after a tick.
func (x *Interest) Sort() {
	x.owned.reset()
	x.grouped.reset()
	for _, k := range x.world.Game.Kinds {
		for _, e := range x.world.Owned(k) {
			x.owned[e.Owner] = append(x.owned[e.Owner], e)
		}
		switch {
		case k.Radius > 0 && k.Audience < schema.Owner:
			x.grids[k.Index].fill(k, x.world.Of(k))
		case k.Audience == schema.Group:
			for _, e := range x.world.Of(k) {
				x.grouped[e.Group] = append(x.grouped[e.Group], e)
			}
		}
	}
	for _, s := range x.world.Seats {
		if x.centres[s.ID] == nil {
			x.centres[s.ID] = new(centre)
		}
		x.centres[s.ID].follow(x.world, x.owned[s.ID])
	}
	if len(x.centres) > len(x.world.Seats) {
		maps.DeleteFunc(x.centres, func(who state.Player, _ *centre) bool { return x.world.Seat(who) == nil })
	}
}

// Select begins a table, and gives it the entities that a player is sent: always their own, and others that
// are in their audience, within reach and through the filter.
func (x *Interest) Select(s *state.Seat, to *Table) {
	to.Begin(s)
	focus, placed := x.focus(s)
	for _, e := range x.owned[s.ID] {
		if e.Kind.Audience != schema.Server {
			to.Want(e)
		}
	}
	for _, g := range s.Groups {
		for _, e := range x.grouped[g] {
			x.offer(e, s, to)
		}
	}
	for _, k := range x.world.Game.Kinds {
		switch {
		case k.Radius > 0 && k.Audience < schema.Owner && placed:
			x.grids[k.Index].near(focus, x, s, to)
		case k.Radius == 0 && k.Audience == schema.Everyone:
			for _, e := range x.world.Of(k) {
				x.offer(e, s, to)
			}
		}
	}
}

// focus is where the entity that a player watches is, or else their body.
func (x *Interest) focus(s *state.Seat) (at [3]float64, placed bool) {
	if e := x.world.Get(s.Watch); e != nil && e.Kind.Layout.Dims > 0 {
		return e.Kind.Layout.Place(e.Row), true
	}
	c := x.centres[s.ID]
	return c.at, c.placed
}

func (x *Interest) allowed(e *state.Entity, s *state.Seat) bool {
	k := e.Kind
	return (k.Audience == schema.Everyone || e.AudienceOf(s) >= k.Audience) &&
		(!k.Filtered || e.Owner == s.ID || x.filter.Visible(e, s))
}

func (x *Interest) offer(e *state.Entity, s *state.Seat, to *Table) {
	if x.allowed(e, s) {
		to.Want(e)
	}
}

// Reaches reports whether a player is sent an event or a message.
func (x *Interest) Reaches(e *state.Event, s *state.Seat, to *Table) bool {
	if e.To.Reach != state.ToWitnesses {
		return e.Reaches(s) && x.SeesThrough(e.Veil, s, to)
	}
	source := x.world.Find(e.To.Source)
	return e.Cause == s.ID || source != nil && x.sees(s, to, source)
}

// SeesThrough reports whether a player has all of a veil's entities in their interest.
func (x *Interest) SeesThrough(veil state.Veil, s *state.Seat, to *Table) bool {
	for _, id := range veil {
		if id == 0 {
			continue
		}
		if e := x.world.Find(id); e == nil || !x.sees(s, to, e) {
			return false
		}
	}
	return true
}

// sees reports whether one entity, which may just have been removed, is in a player's interest.
func (x *Interest) sees(s *state.Seat, to *Table, e *state.Entity) bool {
	if k := e.Kind; k.Radius > 0 && e.Owner != s.ID {
		focus, placed := x.focus(s)
		if !placed {
			return false
		}
		a, b := narrow(k.Layout.Place(e.Row)), narrow(focus)
		if d := squared(&a, &b); d > float32(k.Radius*k.Radius*linger*linger) || d > float32(k.Radius*k.Radius) && !to.sends(e.ID) {
			return false
		}
	}
	return x.allowed(e, s)
}
