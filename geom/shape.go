package geom

import "math"

// Ray is a half line. Dir must have length 1.
//
// The Hit method of each shape returns the distance along a ray to the shape's
// surface, which is 0 if the ray starts inside, and whether it hits at all.
type Ray struct{ From, Dir Vec3 }

// At returns the point at a distance along the ray.
func (r Ray) At(dist float64) Vec3 { return r.From.AddScaled(r.Dir, dist) }

// Box is a solid box whose edges follow the axes.
type Box struct{ Min, Max Vec3 }

// Center returns the middle of the box.
func (b Box) Center() Vec3 { return b.Min.Add(b.Max).Scale(0.5) }

// Move returns the box shifted by an offset.
func (b Box) Move(by Vec3) Box { return Box{b.Min.Add(by), b.Max.Add(by)} }

// Contains reports whether p is in the box or on its surface.
func (b Box) Contains(p Vec3) bool {
	return p.X >= b.Min.X && p.X <= b.Max.X && p.Y >= b.Min.Y && p.Y <= b.Max.Y && p.Z >= b.Min.Z && p.Z <= b.Max.Z
}

// Overlaps reports whether two boxes reach into each other. Touching is not enough.
func (b Box) Overlaps(c Box) bool {
	return b.Min.X < c.Max.X && c.Min.X < b.Max.X && b.Min.Y < c.Max.Y && c.Min.Y < b.Max.Y && b.Min.Z < c.Max.Z && c.Min.Z < b.Max.Z
}

// Nearest returns the point of the box nearest to p.
func (b Box) Nearest(p Vec3) Vec3 {
	return Vec3{Clamp(p.X, b.Min.X, b.Max.X), Clamp(p.Y, b.Min.Y, b.Max.Y), Clamp(p.Z, b.Min.Z, b.Max.Z)}
}

// Hit returns the distance at which r meets the box.
func (b Box) Hit(r Ray) (dist float64, ok bool) {
	enter, leave := 0.0, math.MaxFloat64
	for _, a := range [3]struct{ from, dir, lo, hi float64 }{
		{r.From.X, r.Dir.X, b.Min.X, b.Max.X},
		{r.From.Y, r.Dir.Y, b.Min.Y, b.Max.Y},
		{r.From.Z, r.Dir.Z, b.Min.Z, b.Max.Z},
	} {
		if a.dir == 0 {
			if !(a.from >= a.lo && a.from <= a.hi) {
				return 0, false
			}
			continue
		}
		t0, t1 := (a.lo-a.from)/a.dir, (a.hi-a.from)/a.dir
		enter, leave = max(enter, min(t0, t1)), min(leave, max(t0, t1))
	}
	if enter <= leave {
		return enter, true
	}
	return 0, false
}

// Sphere is a solid ball.
type Sphere struct {
	Center Vec3
	Radius float64
}

// Hit returns the distance at which r meets the sphere.
func (s Sphere) Hit(r Ray) (dist float64, ok bool) {
	to := s.Center.Sub(r.From)
	outside := to.Dot(to) - float64(s.Radius*s.Radius)
	if outside <= 0 {
		return 0, true
	}
	along := to.Dot(r.Dir)
	if h := float64(along*along) - outside; along > 0 && h >= 0 {
		return along - math.Sqrt(h), true
	}
	return 0, false
}

// Capsule is all the points within Radius of the segment from A to B.
type Capsule struct {
	A, B   Vec3
	Radius float64
}

// Hit returns the distance at which r meets the capsule.
func (c Capsule) Hit(r Ray) (dist float64, ok bool) {
	axis, from := c.B.Sub(c.A), r.From.Sub(c.A)
	length := axis.Len()
	axis = axis.Unit()
	// Find where the ray enters the endless cylinder around the axis. If that
	// is past an end of the segment, only the ball at that end can be hit first.
	fromAlong, dirAlong := from.Dot(axis), r.Dir.Dot(axis)
	fromAcross, dirAcross := from.AddScaled(axis, -fromAlong), r.Dir.AddScaled(axis, -dirAlong)
	if outside := fromAcross.Dot(fromAcross) - float64(c.Radius*c.Radius); !(outside <= 0) {
		closing := -fromAcross.Dot(dirAcross)
		h := float64(closing*closing) - float64(dirAcross.Dot(dirAcross)*outside)
		if !(closing > 0 && h >= 0) {
			return 0, false
		}
		dist = outside / (closing + math.Sqrt(h))
	}
	switch along := fromAlong + float64(dirAlong*dist); {
	case along < 0:
		return Sphere{c.A, c.Radius}.Hit(r)
	case along > length:
		return Sphere{c.B, c.Radius}.Hit(r)
	}
	return dist, true
}
