package level

import (
	"math"

	"github.com/hindcast/hindcast/geom"
)

// Skin is the gap in metres at which a swept box stops short of a surface. It
// is eight times what rounding a position to 1/1024 m can take away.
const Skin = 1.0 / 256

// Hit is where a ray or a swept box stopped.
type Hit struct {
	// Fraction is the part of the way that was covered, and Dist is that in
	// metres. After a miss they tell of the whole way.
	Fraction, Dist float64
	// Normal points out of the surface that was hit.
	Normal geom.Vec3
}

// maxTrace in metres is longer than any line through a map.
const maxTrace = 1000

// Trace returns the first surface, of the map or of movers, that a ray meets
// within maxDist. A ray that starts inside something hits it at distance 0.
func (m *Map) Trace(r geom.Ray, maxDist float64, movers []geom.Box) (Hit, bool) {
	maxDist = min(maxDist, maxTrace)
	s := sweep{box: geom.Box{Min: r.From, Max: r.From}, delta: r.Dir.Scale(maxDist)}
	return s.run(&m.grid, m.grid.near(&s.box, s.delta).and(m.grid.opaque), movers, maxDist)
}

// Visible reports whether nothing stands between two points.
func (m *Map) Visible(from, to geom.Vec3, movers []geom.Box) bool {
	_, hit := m.Trace(geom.Ray{From: from, Dir: to.Sub(from).Unit()}, from.Dist(to), movers)
	return !hit
}

// Sweep moves a box by delta until it is within Skin of the map or of movers.
// A box that starts inside something may slide and leave but not go deeper.
func (m *Map) Sweep(box geom.Box, delta geom.Vec3, movers []geom.Box) (Hit, bool) {
	s := sweep{box: box, delta: delta, skin: Skin}
	return s.run(&m.grid, m.grid.near(&s.box, delta), movers, delta.Len())
}

// Overlap reports whether a box reaches into the map or into movers.
func (m *Map) Overlap(box geom.Box, movers []geom.Box) bool {
	_, ok := m.Obstacle(box, movers)
	return ok
}

// Obstacle returns the bounds of something that box reaches into. For a wedge
// they end at the height of its slope under the box.
func (m *Map) Obstacle(box geom.Box, movers []geom.Box) (geom.Box, bool) {
	for i := range movers {
		if movers[i].Overlaps(box) {
			return movers[i], true
		}
	}
	near := m.grid.near(&box, geom.Vec3{})
	for i := near.take(); i >= 0; i = near.take() {
		s := &m.grid.solids[i]
		if !s.box.Overlaps(box) {
			continue
		}
		if s.slope.Z == 0 {
			return s.box, true
		}
		if gap := s.slopeGap(&box); gap < 0 {
			bounds := s.box
			bounds.Max.Z = min(bounds.Max.Z, box.Min.Z-gap/s.slope.Z)
			return bounds, true
		}
	}
	return geom.Box{}, false
}

// slopeGap returns how far the nearest corner of b is outside a wedge's top plane.
func (s *solid) slopeGap(b *geom.Box) float64 {
	corner := b.Min
	if s.slope.X < 0 {
		corner.X = b.Max.X
	}
	if s.slope.Y < 0 {
		corner.Y = b.Max.Y
	}
	return s.slope.Dot(corner) - s.offset
}

// sweep is a moving box and its earliest hit so far. A ray is a box of no size
// and no skin.
type sweep struct {
	box   geom.Box
	delta geom.Vec3
	skin  float64
	hit   Hit
	found bool
}

func (s *sweep) run(g *grid, near set, movers []geom.Box, length float64) (Hit, bool) {
	s.hit.Fraction = 1
	for i := near.take(); i >= 0; i = near.take() {
		s.against(&g.solids[i])
	}
	for i := range movers {
		s.against(&solid{box: movers[i]})
	}
	s.hit.Dist = geom.Mul(s.hit.Fraction, length)
	return s.hit, s.found
}

var boxNormals = [6]geom.Vec3{{Z: 1}, {X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: -1}}

// parallel is the approach in metres below which motion counts as along a
// plane, so that rounding error does not stop a slide.
const parallel = 1e-9

// clears reports whether motion that starts gap outside a plane, and changes
// that by rate, stays outside.
func (s *sweep) clears(gap, rate float64) bool {
	return gap >= 0 && (gap+rate >= s.skin || rate > -parallel)
}

// against clips the motion to one solid: the box is inside it from the last
// plane that it enters to the first that it leaves.
func (s *sweep) against(o *solid) {
	b, d := &s.box, s.delta
	up, down := b.Min.Z-o.box.Max.Z, o.box.Min.Z-b.Max.Z
	east, west := b.Min.X-o.box.Max.X, o.box.Min.X-b.Max.X
	north, south := b.Min.Y-o.box.Max.Y, o.box.Min.Y-b.Max.Y
	if s.clears(up, d.Z) || s.clears(east, d.X) || s.clears(west, -d.X) ||
		s.clears(north, d.Y) || s.clears(south, -d.Y) || s.clears(down, -d.Z) {
		return
	}
	gaps := [7]float64{up, east, west, north, south, down}
	rates := [7]float64{d.Z, d.X, -d.X, d.Y, -d.Y, -d.Z}
	planes := 6
	if o.slope.Z != 0 {
		gaps[6] = o.slopeGap(b)
		rates[6] = o.slope.Dot(d)
		planes = 7
		if s.clears(gaps[6], rates[6]) {
			return
		}
	}
	enter, leave := -math.MaxFloat64, 1.0
	entered, shallowest := -1, 0
	for i, gap := range gaps[:planes] {
		if gap > gaps[shallowest] {
			shallowest = i
		}
		if gap >= 0 {
			if f := (s.skin - gap) / rates[i]; f > enter {
				enter, entered = f, i
			}
		} else if gap+rates[i] > 0 {
			leave = min(leave, -gap/rates[i])
		}
	}
	if entered < 0 { // it starts inside
		if s.skin > 0 && rates[shallowest] > -parallel {
			return
		}
		entered = shallowest
	}
	enter = max(enter, 0)
	if enter > leave || enter >= s.hit.Fraction {
		return
	}
	s.hit.Fraction = enter
	s.hit.Normal = o.slope
	s.found = true
	if entered < len(boxNormals) {
		s.hit.Normal = boxNormals[entered]
	}
}
