package sim

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

type square struct {
	x, y int64
	// adrift is for what rides on something that has gone or has yet to arrive. No change can be followed
	// down to it, so every search looks at it.
	adrift bool
}

// farthest keeps the numbers of squares within an int64.
const farthest = 1 << 40

func squareOf(x, y float64, exponent int) square {
	count := func(v float64) int64 {
		return int64(math.Floor(math.Ldexp(min(max(v, -4*farthest), 4*farthest), -exponent)))
	}
	return square{x: count(x), y: count(y)}
}

// squares index a kind by where its entities are in the world. One that is attached moves without changing,
// so they also watch each kind that has carried one.
type squares struct {
	sim *Sim
	scale
	index    *Index[square]
	carriers []*carriers
	carried  []*state.Entity
}

// carriers are the entities of a kind that is ridden on.
type carriers struct {
	kind  *schema.Kind
	watch *state.Watch
	ids   []state.ID // by Entity.Index, as an entity that has gone may have been reused
}

func newSquares(s *Sim, of scale) *squares {
	q := &squares{sim: s, scale: of}
	q.index = NewIndex(s, of.kind, func(e *state.Entity) (square, bool) {
		at := s.Mounts.Place(e)
		if !q.watchAbove(e) {
			return square{adrift: true}, true
		}
		return squareOf(at[0], at[1], of.exponent), true
	})
	return q
}

// watchAbove watches the kinds of all that an entity is attached to, and reports whether they are all there.
func (q *squares) watchAbove(e *state.Entity) bool {
	w := q.sim.World
	for n := 0; e != nil && e.Alive() && n <= state.MaxParents; n++ {
		k := state.ParentIn(e.Kind.Layout, e.Row).Kind(w.Game)
		if k == nil {
			return true
		}
		if !slices.ContainsFunc(q.carriers, func(c *carriers) bool { return c.kind == k }) {
			q.carriers = append(q.carriers, &carriers{kind: k, watch: q.sim.writer.WatchKind(k)})
		}
		e = w.Parent(e)
	}
	return false
}

// current returns the index, with each rider where its carriers now have it.
func (q *squares) current() *Index[square] {
	q.index.catchUp()
	for i := 0; i < len(q.carriers); i++ { //nolint:intrange // placing a rider may add to them
		c := q.carriers[i]
		for e, _ := c.watch.Next(); e != nil; e, _ = c.watch.Next() {
			if missing := int(e.Index) + 1 - len(c.ids); missing > 0 {
				c.ids = append(c.ids, make([]state.ID, missing)...)
			}
			if was := c.ids[e.Index]; was != 0 && was != e.ID {
				q.placeRiders(was)
			}
			c.ids[e.Index] = e.ID
			q.placeRiders(e.ID)
		}
	}
	return q.index
}

// placeRiders places again all that an entity carries, at any depth.
func (q *squares) placeRiders(carrier state.ID) {
	mounts := &q.sim.Mounts
	q.carried = mounts.appendChildren(q.carried[:0], carrier)
	for i := 0; i < len(q.carried); i++ { //nolint:intrange // the list grows
		e := q.carried[i]
		if e.ID == carrier { // a client's predictions and copies can make a cycle between them
			continue
		}
		if e.Kind == q.kind {
			q.index.update(e, true)
		}
		q.carried = mounts.appendChildren(q.carried, e.ID)
	}
}
