package replicate

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An outlook is what a table's last choice of entities depended on, besides the entities.
type outlook struct {
	interest *Interest
	whole    bool // there has been one, and it left nothing out
	eye      state.Player
	private  bool
	// foci are the points that the player sees from, and earlier those of the choice before.
	foci, earlier [][3]float64
	groups        []state.Group
	vehicles      []*state.Entity
	filtered      []int64 // by kind: when its entities at rest were last filtered
	// reviewed has, by Index, what this choice has decided. Several foci would each come to it again.
	reviewed set
	launch   state.Entity // scratch: a projectile as it was when it started
}

// A search brings one table up to date.
type search struct {
	*Interest
	table     *Table
	seat      *state.Seat
	at, was   [3]float64 // the focus being searched around
	thorough  bool       // what has not changed must be looked at too
	filtering bool       // and so must what is in reach, for the kind being searched
}

// update takes a player's outlook now, and reports whether the last choice can be built on.
func (o *outlook) update(x *Interest, seat *state.Seat) (holds bool) {
	eye, private := seat.Eye()
	holds = o.whole && o.eye == eye.ID && o.private == private && slices.Equal(o.groups, eye.Groups)
	o.interest = x
	o.whole = true
	o.eye = eye.ID
	o.private = private
	o.groups = append(o.groups[:0], eye.Groups...)
	o.foci, o.earlier = o.earlier, o.foci
	o.foci = x.appendFoci(o.foci[:0], eye)
	if o.filtered == nil {
		o.filtered = make([]int64, len(x.world.Game.Kinds))
	}
	o.reviewed = o.reviewed[:0]
	if len(o.foci) > 1 {
		o.reviewed = reuse.Zeros(o.reviewed, x.world.Indexes()/64+1)
	}
	return holds
}

// Parallel reports whether several tables may Select at once. They may not if that calls the rules, or has an order.
func (x *Interest) Parallel() bool {
	return x.witness == nil && !slices.ContainsFunc(x.world.Game.Kinds, func(k *schema.Kind) bool {
		return k.Filtered || k.PredictFiltered || k.Layout.Mount.Attachable
	})
}

// Select begins a snapshot, by giving a table the entities that its player is sent.
func (x *Interest) Select(seat *state.Seat, to *Table) {
	if x.witness != nil {
		x.witness.Selected(seat.ID)
	}
	to.begin(seat)
	o := &to.outlook
	holds := o.update(x, seat)
	s := search{Interest: x, table: to, seat: seat, thorough: !holds || to.previous < x.oldest}
	if s.thorough {
		for _, k := range x.world.Game.Kinds {
			s.reviewSent(k)
		}
	}
	s.scan(&x.owned, ownedKey(seat.ID), nil, s.thorough)
	if o.eye != seat.ID {
		s.scan(&x.owned, ownedKey(o.eye), nil, s.thorough)
	}
	s.reviewVehicles()
	for _, k := range x.world.Game.Kinds {
		s.filtering = k.Filtered && to.now-o.filtered[k.Index] >= x.world.Rate.Ticks(k.FilterEvery)
		if s.filtering {
			o.filtered[k.Index] = to.now
		}
		if k.Switches() {
			s.reviewSent(k)
		}
		switch {
		case k.Audience >= schema.Owner:
		case k.Radius > 0:
			s.scanAround(k)
		case k.Audience == schema.Group:
			for _, g := range o.groups {
				s.scan(&x.placed, groupKey(k, g), k, s.thorough)
			}
		default:
			s.scan(&x.placed, groupKey(k, 0), k, s.thorough)
		}
	}
}

// review sends an entity, or stops sending it.
func (s *search) review(e *state.Entity) {
	if reviewed := s.table.outlook.reviewed; len(reviewed) > 0 {
		if reviewed.has(int(e.Index)) {
			return
		}
		reviewed.add(int(e.Index))
	}
	if e.ID != 0 && e.Alive() && s.sees(s.seat, s.table, e) {
		s.table.want(e)
	} else {
		s.table.end(e.Index)
	}
	if s.riders.all != nil {
		s.reviewChildren(e)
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

// scanAround searches around each focus. They are paired with the last ones by their order alone, since
// a focus that takes another's place in the list is no different from one that has jumped there.
func (s *search) scanAround(k *schema.Kind) {
	foci, earlier := s.table.outlook.foci, s.table.outlook.earlier
	if len(foci) < len(earlier) && !s.thorough {
		s.reviewSent(k)
	}
	for n, at := range foci {
		added := n >= len(earlier)
		s.at, s.was = at, at
		if !added {
			s.was = earlier[n]
		}
		middle, last := s.squareOf(k, &s.at), s.squareOf(k, &s.was)
		for i := range int32(9) {
			s.scan(&s.placed, middle.around(i), k, s.thorough || added)
			if left := last.around(i); !left.touches(middle) {
				s.scan(&s.placed, left, k, false)
			}
		}
	}
}

// scan goes through what has changed in a cell, or if asked all of it. For a player's own, k is nil.
func (s *search) scan(in *cells, name key, k *schema.Kind, all bool) {
	c, t := in.byKey[name], s.table
	if c == nil {
		return
	}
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
	quick := sieve{lookup: &t.byIndex, at: s.at, reach: [2]float64{inner, outer}, previous: t.previous,
		placesOnly: c.restated <= t.previous && t.byIndex.sleepers == 0}
	for i := 0; i < len(spots); i++ {
		if !all && !filtered {
			i += quick.pass(spots[i:])
			if i == len(spots) {
				return
			}
		}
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

// A sieve passes over the spots that are sent and should be, or neither, which is nearly all of them.
type sieve struct {
	*lookup
	at       [3]float64
	reach    [2]float64 // for one that is not sent, and one that is
	previous int64
	// placesOnly says that no spot has been altered, and none can need waking.
	placesOnly bool
}

// pass returns how many spots in a row need nothing done. It has no branch that depends on which are sent, as
// no processor could foresee it.
func (s *sieve) pass(spots []spot) int {
	sent, reach := s.sent, &s.reach
	x, y := s.at[0], s.at[1]
	z := s.at[2]
	placesOnly := s.placesOnly
	for i := range spots {
		spot := &spots[i]
		dx := spot.at[0] - x
		dy := spot.at[1] - y
		dz := spot.at[2] - z
		isSent := sent.bit(int(uint32(spot.index)))
		var inReach uint
		if float64(dx*dx)+float64(dy*dy)+float64(dz*dz) <= reach[isSent] {
			inReach = 1
		}
		if inReach != isSent || !placesOnly && s.stirred(spot) {
			return i
		}
	}
	return len(spots)
}

// stirred reports whether a spot that is sent has been altered, or one that is asleep has changed.
func (s *sieve) stirred(spot *spot) bool {
	return spot.altered > s.previous && s.sent.has(int(spot.index)) || spot.touched > s.previous && s.sleeping(spot.index)
}

// sweeps reports whether the move of the focus may have taken a spot at rest in or out of reach.
func (s *search) sweeps(c *cell, inner, outer float64) bool {
	least, most := c.span(&s.at)
	leastBefore, mostBefore := c.span(&s.was)
	return max(most, mostBefore) > inner && min(least, leastBefore) <= outer
}
