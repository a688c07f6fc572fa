package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/state"
)

// A cell is entities that are looked at together: those of one kind in a square of the world, or in a
// group, or anywhere; or all that one player owns. It keeps those that have lately changed at the front,
// and a ghost of each that has lately left, so that a table can be brought up to date without the rest.
type cell struct {
	key    key
	spots  []spot
	hot    int // of spots
	ghosts []ghost
	// altered is the tick at which an entity last came or went.
	altered int64
	// restated is the latest at which one of its spots was altered.
	restated int64
	warm     bool // it is among those to be cooled
	// The corners of a box around every spot that is not hot.
	low, high [3]float64
}

// A key names a cell. For a kind with a radius, x and y count squares.
type key struct {
	kind, x, y int32
}

// around returns one of the nine squares of which a square is the middle.
func (k key) around(i int32) key { return key{k.kind, k.x + i%3 - 1, k.y + i/3 - 1} }

func (k key) touches(o key) bool { return uint32(k.x-o.x+1) <= 2 && uint32(k.y-o.y+1) <= 2 }

// ownedKind stands for all kinds, in the key of a player's own cell.
const ownedKind = -1

// A spot has all that is needed to keep an entity in a player's interest, so that the entity itself is
// read only when it comes or goes.
type spot struct {
	at      [3]float64
	entity  *state.Entity
	touched int64 // the last tick in which it changed
	altered int64 // and in which it came here, or its owner, group or parent changed
	index   int32
}

type ghost struct {
	entity *state.Entity
	tick   int64
}

type leaving struct {
	cell *cell
	tick int64
}

// A place is where an entity's spot is.
type place struct {
	cell *cell
	spot int32
	// These are here so that a spot, which is seldom in the cache, is only written.
	owner  state.Player
	group  state.Group
	parent state.Parent
}

// cells keeps each entity in at most one cell.
type cells struct {
	byKey  map[key]*cell
	places []place   // by Index
	left   []leaving // one for each ghost, oldest first
	free   []*cell
	warm   []*cell // those that may have hot spots
}

// put moves an entity that has changed to a cell, and returns its spot for the caller to place.
func (cs *cells) put(e *state.Entity, k key, now int64) *spot {
	if grow := int(e.Index) + 1 - len(cs.places); grow > 0 {
		cs.places = append(cs.places, make([]place, grow)...)
	}
	p := &cs.places[e.Index]
	if p.cell == nil || p.cell.key != k {
		if p.cell != nil {
			cs.remove(e, now)
		}
		c := cs.open(k)
		*p = place{cell: c, spot: int32(len(c.spots))}
		c.spots = append(reuse.Room(c.spots, 1), spot{entity: e, index: e.Index, altered: now})
		c.altered = now
		c.restated = now
	}
	c := p.cell
	if int(p.spot) >= c.hot {
		cs.swap(c, int(p.spot), c.hot)
		c.hot++
		if !c.warm {
			c.warm = true
			cs.warm = append(cs.warm, c)
		}
	}
	s := &c.spots[p.spot]
	parent := state.ParentIn(e.Kind.Layout, e.Row)
	if p.owner != e.Owner || p.group != e.Group || p.parent != parent {
		s.altered = now
		c.restated = now
	}
	s.touched = now
	p.owner = e.Owner
	p.group = e.Group
	p.parent = parent
	return s
}

// shift is put for an entity with no parent that has done no more than move within its square, as it did lately.
// For any other it returns nil.
func (cs *cells) shift(e *state.Entity, square key, now int64) *spot {
	if int(e.Index) >= len(cs.places) {
		return nil
	}
	p := &cs.places[e.Index]
	c := p.cell
	if c == nil || c.key != square || int(p.spot) >= c.hot || p.owner != e.Owner || p.group != e.Group {
		return nil
	}
	s := &c.spots[p.spot]
	s.touched = now
	return s
}

func (cs *cells) open(k key) *cell {
	if c := cs.byKey[k]; c != nil {
		return c
	}
	if len(cs.free) == 0 {
		cs.free = append(cs.free, &cell{ghosts: make([]ghost, 0, 8)})
	}
	c := cs.free[len(cs.free)-1]
	cs.free = cs.free[:len(cs.free)-1]
	*c = cell{key: k, spots: c.spots, ghosts: c.ghosts, warm: c.warm}
	cs.byKey[k] = c
	return c
}

func (cs *cells) swap(c *cell, i, j int) {
	c.spots[i], c.spots[j] = c.spots[j], c.spots[i]
	cs.places[c.spots[i].index].spot = int32(i)
	cs.places[c.spots[j].index].spot = int32(j)
}

func (cs *cells) has(e *state.Entity) bool {
	return int(e.Index) < len(cs.places) && cs.places[e.Index].cell != nil
}

// remove takes an entity out of its cell.
func (cs *cells) remove(e *state.Entity, now int64) {
	p := &cs.places[e.Index]
	c := p.cell
	if int(p.spot) < c.hot {
		c.hot--
		cs.swap(c, int(p.spot), c.hot)
	}
	cs.swap(c, int(p.spot), len(c.spots)-1)
	c.spots = c.spots[:len(c.spots)-1]
	c.ghosts = append(c.ghosts, ghost{e, now})
	c.altered = now
	cs.left = append(cs.left, leaving{c, now})
	p.cell = nil
}

// forget drops the ghosts from before a tick, and the cells that are then empty.
func (cs *cells) forget(before int64) {
	old := 0
	for ; old < len(cs.left) && cs.left[old].tick < before; old++ {
		c := cs.left[old].cell
		if len(c.ghosts) == 0 || c.ghosts[0].tick >= before {
			continue
		}
		c.ghosts = slices.DeleteFunc(c.ghosts, func(g ghost) bool { return g.tick < before })
		if len(c.spots)+len(c.ghosts) == 0 {
			delete(cs.byKey, c.key)
			cs.free = append(cs.free, c)
		}
	}
	cs.left = slices.Delete(cs.left, 0, old)
}

// coolSome cools the cells whose turn it is, so that each has one in every few ticks.
func (cs *cells) coolSome(before int64) {
	const coolEvery = 16
	for i := int(before & (coolEvery - 1)); i < len(cs.warm); i += coolEvery {
		c, last := cs.warm[i], len(cs.warm)-1
		cs.cool(c, before)
		if c.hot == 0 {
			c.warm = false
			cs.warm[i] = cs.warm[last]
			cs.warm = cs.warm[:last]
		}
	}
}

// cool moves the spots that have not changed since before a tick out of the hot ones.
func (cs *cells) cool(c *cell, before int64) {
	for i := c.hot - 1; i >= 0; i-- {
		s := &c.spots[i]
		if s.touched >= before {
			continue
		}
		if c.hot == len(c.spots) {
			c.low, c.high = s.at, s.at
		}
		for axis, v := range s.at {
			c.low[axis] = min(c.low[axis], v)
			c.high[axis] = max(c.high[axis], v)
		}
		c.hot--
		cs.swap(c, i, c.hot)
	}
}

// span returns the squares of the least and the greatest distance from a point to a spot that is not hot.
func (c *cell) span(from *[3]float64) (least, most float64) {
	var near, far [3]float64
	for axis, v := range from {
		near[axis] = min(max(v, c.low[axis]), c.high[axis])
		far[axis] = c.low[axis]
		if c.high[axis]-v > v-c.low[axis] {
			far[axis] = c.high[axis]
		}
	}
	return squared(&near, from), squared(&far, from)
}

func squared(a, b *[3]float64) float64 {
	dx := a[0] - b[0]
	dy := a[1] - b[1]
	dz := a[2] - b[2]
	return float64(dx*dx) + float64(dy*dy) + float64(dz*dz)
}
