package replicate

import (
	"math"
	"math/bits"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// linger widens the radius for an entity that is already being sent, so that one on the edge does
// not come and go every tick.
const linger = 1.1

// A spot has all that is needed to keep an entity in a player's interest, so that the search reads
// the entity itself only when it comes into range.
type spot struct {
	at     [3]float32
	index  int32
	id     state.ID
	owner  state.Player
	place  int32 // in the kind's list
	bucket uint32
	plain  bool // no group, audience or filter has a say
}

// A grid sorts one kind's entities into square cells on the X and Y axes. Cells are hashed into
// buckets, so the world needs no bounds.
type grid struct {
	radius, perCell float64
	entities        []*state.Entity
	unsorted, spots []spot
	starts          []int32 // of each bucket in spots, and then the end
	shift           uint
}

func (g *grid) cell(v float64) int64 {
	const far = 1 << 30
	v = float64(v * g.perCell)
	if v > -far && v < far {
		return int64(v+far) - far
	}
	return int64(math.Copysign(far, v))
}

func (g *grid) bucket(x, y int64) uint32 {
	return uint32((uint64(x)*0x9e3779b97f4a7c15 + uint64(y)*0xc2b2ae3d27d4eb4f) >> g.shift)
}

func (g *grid) fill(k *schema.Kind, entities []*state.Entity) {
	size := bits.Len(uint(len(entities))) + 1
	g.radius = k.Radius
	g.perCell = 1 / float64(k.Radius*linger)
	g.entities = entities
	g.shift = uint(64 - size)
	open := k.Audience == schema.Everyone && !k.Filtered
	g.starts = reuse.Zeros(g.starts, 1<<size+1)
	g.unsorted = g.unsorted[:0]
	for i, e := range entities {
		at := k.Layout.Place(e.Row)
		bucket := g.bucket(g.cell(at[0]), g.cell(at[1]))
		g.starts[bucket]++
		g.unsorted = append(g.unsorted, spot{narrow(at), e.Index, e.ID, e.Owner, int32(i), bucket, open && e.Group == 0})
	}
	for i := 1; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	if cap(g.spots) < len(entities) {
		g.spots = make([]spot, cap(g.unsorted))
	}
	g.spots = g.spots[:len(entities)]
	for i := len(g.unsorted) - 1; i >= 0; i-- {
		s := &g.unsorted[i]
		g.starts[s.bucket]--
		g.spots[g.starts[s.bucket]] = *s
	}
}

func (g *grid) near(focus [3]float64, x *Interest, seat *state.Seat, to *Table) {
	inner, outer := float32(g.radius*g.radius), float32(g.radius*g.radius*linger*linger)
	cx, cy := g.cell(focus[0]), g.cell(focus[1])
	at := narrow(focus)
	for i := range int64(9) {
		bucket := g.bucket(cx+i%3-1, cy+i/3-1)
		spots := g.spots[g.starts[bucket]:g.starts[bucket+1]]
		for j := range spots {
			s := &spots[j]
			d := squared(&s.at, &at)
			if d <= outer && (!s.plain || !to.keep(s.index, s.id, s.owner)) && (d <= inner || to.has(s.index)) {
				x.offer(g.entities[s.place], seat, to)
			}
		}
	}
}

func narrow(p [3]float64) [3]float32 { return [3]float32{float32(p[0]), float32(p[1]), float32(p[2])} }

func squared(a, b *[3]float32) float32 {
	dx := a[0] - b[0]
	dy := a[1] - b[1]
	dz := a[2] - b[2]
	return float32(dx*dx) + float32(dy*dy) + float32(dz*dz)
}
