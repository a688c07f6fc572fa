package interest

import (
	"math"
	"math/bits"

	"github.com/hindcast/hindcast/internal/reuse"
	"github.com/hindcast/hindcast/internal/world"
)

// linger widens the radius for an entity that is already being sent, so that one on the edge does
// not come and go every tick.
const linger = 1.1

type spot struct {
	at     [3]float64
	entity *world.Entity
	index  int32
	bucket uint32
}

// A grid sorts one kind's entities into square cells on the X and Y axes. Cells are hashed into
// buckets, so the world needs no bounds.
type grid struct {
	radius          float64
	unsorted, spots []spot
	starts          []int32 // of each bucket in spots, and then the end
	shift           uint
}

func (g *grid) cell(v float64) int64 {
	return int64(min(max(math.Floor(v/float64(g.radius*linger)), -1<<40), 1<<40))
}

func (g *grid) bucket(x, y int64) uint32 {
	return uint32((uint64(x)*0x9e3779b97f4a7c15 + uint64(y)*0xc2b2ae3d27d4eb4f) >> g.shift)
}

func (g *grid) fill(k *world.Kind, entities []*world.Entity) {
	size := bits.Len(uint(len(entities))) + 1
	g.radius, g.shift = k.Radius, uint(64-size)
	g.starts, g.unsorted = reuse.Zeros(g.starts, 1<<size+1), g.unsorted[:0]
	for _, e := range entities {
		at := k.Layout.Place(e.Row)
		bucket := g.bucket(g.cell(at[0]), g.cell(at[1]))
		g.starts[bucket]++
		g.unsorted = append(g.unsorted, spot{at, e, e.Index, bucket})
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

func (g *grid) near(at [3]float64, x *Index, seat *world.Seat, to Receiver) {
	inner := float64(g.radius * g.radius)
	outer := float64(inner * (linger * linger))
	cx, cy := g.cell(at[0]), g.cell(at[1])
	for i := range int64(9) {
		bucket := g.bucket(cx+i%3-1, cy+i/3-1)
		spots := g.spots[g.starts[bucket]:g.starts[bucket+1]]
		for j := range spots {
			s := &spots[j]
			if d := squared(s.at, at); d <= outer && (d <= inner || to.Has(s.index)) {
				x.offer(s.entity, seat, to)
			}
		}
	}
}

func squared(a, b [3]float64) float64 {
	dx, dy, dz := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return float64(dx*dx) + float64(dy*dy) + float64(dz*dz)
}
