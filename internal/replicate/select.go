package replicate

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An outlook is what a table's last choice of entities depended on, besides the entities.
type outlook struct {
	interest *Interest
	whole    bool // there has been one, and it left nothing out
	focus    [3]float64
	placed   bool
	groups   []state.Group
	filtered []int64 // by kind: when its entities at rest were last filtered
}

// A search brings one table up to date.
type search struct {
	*Interest
	table     *Table
	seat      *state.Seat
	at, was   [3]float64 // the focus
	hasFocus  bool
	hadFocus  bool
	thorough  bool // what has not changed must be looked at too
	filtering bool // and so must what is in reach, for the kind being searched
}

// Select begins a snapshot, by giving a table the entities that its player is sent.
func (x *Interest) Select(seat *state.Seat, to *Table) {
	to.begin(seat)
	o := &to.outlook
	s := search{Interest: x, table: to, seat: seat, was: o.focus, hadFocus: o.placed,
		thorough: !o.whole || to.previous < x.oldest || !slices.Equal(o.groups, seat.Groups)}
	s.at, s.hasFocus = x.focus(seat)
	if o.filtered == nil {
		o.filtered = make([]int64, len(x.world.Game.Kinds))
	}
	*o = outlook{x, true, s.at, s.hasFocus, append(o.groups[:0], seat.Groups...), o.filtered}

	if s.thorough {
		for _, k := range x.world.Game.Kinds {
			s.reviewSent(k)
		}
	}
	s.scan(&x.owned, ownedKey(seat.ID), nil, s.thorough)
	for _, k := range x.world.Game.Kinds {
		s.filtering = k.Filtered && to.now-o.filtered[k.Index] >= x.world.Rate.Ticks(k.FilterEvery)
		if s.filtering {
			o.filtered[k.Index] = to.now
		}
		switch {
		case k.Audience >= schema.Owner:
		case k.Radius > 0:
			s.scanAround(k)
		case k.Audience == schema.Group:
			for _, g := range seat.Groups {
				s.scan(&x.placed, groupKey(k, g), k, s.thorough)
			}
		default:
			s.scan(&x.placed, groupKey(k, 0), k, s.thorough)
		}
	}
}

// review sends an entity, or stops sending it.
func (s *search) review(e *state.Entity) {
	if e.ID != 0 && e.Alive() && s.sees(s.seat, s.table, e) {
		s.table.want(e)
	} else {
		s.table.end(e.Index)
	}
}

// reviewSent reviews all of a kind that the client is being sent.
func (s *search) reviewSent(k *schema.Kind) {
	for footing := range wire.Footings {
		c := s.table.sections[wire.SectionOf(s.world.Game, footing, k)]
		for i := 0; c != nil && i < len(c.slots); i++ {
			if slot := &c.slots[i]; slot.entity != nil && slot.phase != ended {
				s.review(slot.entity)
			}
		}
	}
}

func (s *search) scanAround(k *schema.Kind) {
	middle, last := squareKey(k, &s.at), squareKey(k, &s.was)
	if s.hasFocus != s.hadFocus && !s.thorough {
		s.reviewSent(k)
	}
	for i := int32(0); i < 9 && s.hasFocus; i++ {
		s.scan(&s.placed, middle.around(i), k, s.thorough || !s.hadFocus)
		if left := last.around(i); !left.touches(middle) {
			s.scan(&s.placed, left, k, false)
		}
	}
}

// scan goes through what has changed in a cell, or if asked all of it. For a player's own, k is nil.
func (s *search) scan(in *cells, name key, k *schema.Kind, all bool) {
	c, t := in.byKey[name], s.table
	if c == nil {
		return
	}
	in.cool(c, s.oldest)
	for i := len(c.ghosts) - 1; i >= 0 && c.ghosts[i].tick > t.previous; i-- {
		s.review(c.ghosts[i].entity)
	}
	inner, outer := math.Inf(1), math.Inf(1)
	filtered, moved := false, false
	if k != nil {
		inner, outer = reach(k)
		filtered = k.Filtered
		moved = k.Radius > 0 && s.at != s.was
		all = all || s.filtering
	}
	spots := c.spots[:c.hot]
	if all || moved && c.hot < len(c.spots) && s.sweeps(c, inner, outer) {
		spots = c.spots
	}
	for i := range spots {
		spot := &spots[i]
		touched := spot.touched > t.previous
		if !touched && !moved && !all {
			continue
		}
		switch d := squared(&spot.at, &s.at); {
		case !t.byIndex.sent.has(int(spot.index)):
			if d <= inner && (touched || all || squared(&spot.at, &s.was) > inner) {
				s.review(spot.entity)
			}
		case d > outer, spot.altered > t.previous, filtered && (touched || s.filtering):
			s.review(spot.entity)
		case touched:
			t.wake(spot.index)
		}
	}
}

// sweeps reports whether the move of the focus may have taken a spot at rest in or out of reach.
func (s *search) sweeps(c *cell, inner, outer float64) bool {
	least, most := c.span(&s.at)
	leastBefore, mostBefore := c.span(&s.was)
	return max(most, mostBefore) > inner && min(least, leastBefore) <= outer
}
