package sim

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Lookups are the indexes that every kind may have. Each is made when it is first asked for.
type Lookups struct {
	sim     *Sim
	owners  map[*schema.Kind]*Index[state.Player]
	squares map[scale]*squares
}

// A scale is a kind, and the power of two that is the side of its squares.
type scale struct {
	kind     *schema.Kind
	exponent int
}

// OwnedBy returns a player's entities of a kind in order of id, until the next call.
func (l *Lookups) OwnedBy(k *schema.Kind, who state.Player) []*state.Entity {
	l.sim.Read(k)
	if l.owners[k] == nil {
		if l.owners == nil {
			l.owners = map[*schema.Kind]*Index[state.Player]{}
		}
		l.owners[k] = NewIndex(l.sim, k, func(e *state.Entity) (state.Player, bool) { return e.Owner, e.Owner != 0 })
	}
	return l.owners[k].Of(who)
}

// Near appends in order the ids of a kind's entities that are within a radius of a point.
func (l *Lookups) Near(ids []state.ID, k *schema.Kind, centre [3]float64, radius float64) []state.ID {
	s, first := l.sim, len(ids)
	s.Read(k)
	look := func(list []*state.Entity) {
		for _, e := range list {
			if e.Alive() && Within(k, s.Mounts.Place(e), centre, radius) {
				ids = append(ids, e.ID)
			}
		}
	}
	if !(radius < farthest && math.Abs(centre[0])+math.Abs(centre[1]) < farthest) {
		look(s.World.Of(k))
		return ids
	}
	_, exponent := math.Frexp(radius)
	exponent = max(exponent+exponent&1, -16) // every other power, so that a game has few indexes
	index := l.squaresOf(scale{k, exponent}).current()
	low, high := squareOf(centre[0]-radius, centre[1]-radius, exponent), squareOf(centre[0]+radius, centre[1]+radius, exponent)
	for x := low.x; x <= high.x; x++ {
		for y := low.y; y <= high.y; y++ {
			look(index.Of(square{x: x, y: y}))
		}
	}
	look(index.Of(square{adrift: true}))
	slices.Sort(ids[first:])
	return ids
}

func (l *Lookups) squaresOf(s scale) *squares {
	if l.squares[s] == nil {
		if l.squares == nil {
			l.squares = map[scale]*squares{}
		}
		l.squares[s] = newSquares(l.sim, s)
	}
	return l.squares[s]
}

// Within reports whether an entity's place is within a radius of a point, along the axes that its kind has.
func Within(k *schema.Kind, at, centre [3]float64, radius float64) bool {
	var sum float64
	for axis := range k.Layout.Dims {
		sum += float64((at[axis] - centre[axis]) * (at[axis] - centre[axis]))
	}
	return radius >= 0 && sum <= float64(radius*radius)
}
