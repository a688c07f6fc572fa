package level

import (
	"math/bits"

	"github.com/hindcast/hindcast/geom"
)

const (
	maxSolids     = 128
	cellsPerMetre = 2
	cellsPerAxis  = 128
)

// solid is a brush as collision sees it.
type solid struct {
	box geom.Box
	// slope is the normal of a wedge's top, or zero; offset is that plane's
	// distance from the origin.
	slope  geom.Vec3
	offset float64
}

// set has a bit for each solid.
type set struct{ low, high uint64 }

func (s set) and(t set) set { return set{s.low & t.low, s.high & t.high} }

func (s *set) add(i int) {
	if i < 64 {
		s.low |= 1 << i
	} else {
		s.high |= 1 << (i - 64)
	}
}

// take removes and returns the lowest member, or -1.
func (s *set) take() int {
	if w := s.low; w != 0 {
		s.low &= w - 1
		return bits.TrailingZeros64(w)
	}
	if w := s.high; w != 0 {
		s.high &= w - 1
		return 64 + bits.TrailingZeros64(w)
	}
	return -1
}

// axis records, for each cell along it, the solids that have begun by that
// cell and those that have not yet ended. A range of cells of any length then
// costs two look-ups. The end cells reach to infinity.
type axis struct{ begun, unended [cellsPerAxis]set }

func cell(x float64) int {
	c := geom.Mul(x, cellsPerMetre) + cellsPerAxis/2
	if !(c > 0) {
		return 0
	}
	if c >= cellsPerAxis {
		return cellsPerAxis - 1
	}
	return int(c)
}

func (a *axis) add(i int, lo, hi float64) {
	for c := cell(lo); c < cellsPerAxis; c++ {
		a.begun[c].add(i)
	}
	for c := cell(hi); c >= 0; c-- {
		a.unended[c].add(i)
	}
}

// span returns the solids that may be near [lo, hi] as it moves by delta.
func (a *axis) span(lo, hi, delta float64) set {
	if delta < 0 {
		lo += delta
	} else {
		hi += delta
	}
	return a.begun[cell(hi+Skin)].and(a.unended[cell(lo-Skin)])
}

// grid is the broad phase.
type grid struct {
	solids  []solid
	opaque  set // those that stop rays
	x, y, z axis
}

func (g *grid) add(b Brush) {
	i := len(g.solids)
	if i == maxSolids {
		panic("level: the map has too many solid brushes")
	}
	s := solid{box: b.Box}
	if b.Rise != (geom.Vec2{}) {
		s.slope = b.Faces()[0].Normal
		s.offset = s.slope.Dot(b.Box.Center())
	}
	g.solids = append(g.solids, s)
	if b.Role == Solid {
		g.opaque.add(i)
	}
	g.x.add(i, b.Box.Min.X, b.Box.Max.X)
	g.y.add(i, b.Box.Min.Y, b.Box.Max.Y)
	g.z.add(i, b.Box.Min.Z, b.Box.Max.Z)
}

// near returns the solids that a box may touch as it moves by delta.
func (g *grid) near(b *geom.Box, delta geom.Vec3) set {
	return g.x.span(b.Min.X, b.Max.X, delta.X).and(g.y.span(b.Min.Y, b.Max.Y, delta.Y)).and(g.z.span(b.Min.Z, b.Max.Z, delta.Z))
}
