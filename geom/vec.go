package geom

import "math"

// Sums convert their operands, which stops a caller's product from fusing with
// them once they are inlined. The conversions cost no instructions.

// Vec2 is a point or direction in the plane.
type Vec2 struct{ X, Y float64 }

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 {
	return Vec2{float64(v.X) + float64(w.X), float64(v.Y) + float64(w.Y)}
}

// Sub returns v - w.
func (v Vec2) Sub(w Vec2) Vec2 {
	return Vec2{float64(v.X) - float64(w.X), float64(v.Y) - float64(w.Y)}
}

// Scale returns v times s.
func (v Vec2) Scale(s float64) Vec2 { return Vec2{float64(v.X * s), float64(v.Y * s)} }

// AddScaled returns v plus w times s.
func (v Vec2) AddScaled(w Vec2, s float64) Vec2 { return v.Add(w.Scale(s)) }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) }

// Len returns the length.
func (v Vec2) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance between two points.
func (v Vec2) Dist(w Vec2) float64 { return v.Sub(w).Len() }

// Unit returns v at length 1, or zero if v has no length.
func (v Vec2) Unit() Vec2 {
	if l := v.Len(); l > 0 {
		return Vec2{float64(v.X / l), float64(v.Y / l)}
	}
	return Vec2{}
}

// Lerp returns the point a fraction t of the way from v to w.
func (v Vec2) Lerp(w Vec2, t float64) Vec2 { return v.AddScaled(w.Sub(v), t) }

// Rotate returns v turned counter-clockwise by an angle in degrees.
func (v Vec2) Rotate(degrees float64) Vec2 {
	s, c := SinCos(degrees)
	return Vec2{float64(v.X*c) - float64(v.Y*s), float64(v.X*s) + float64(v.Y*c)}
}

// WithZ returns the point of space above v at height z.
func (v Vec2) WithZ(z float64) Vec3 { return Vec3{v.X, v.Y, z} }

// Vec3 is a point or direction in space.
type Vec3 struct{ X, Y, Z float64 }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 {
	return Vec3{float64(v.X) + float64(w.X), float64(v.Y) + float64(w.Y), float64(v.Z) + float64(w.Z)}
}

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 {
	return Vec3{float64(v.X) - float64(w.X), float64(v.Y) - float64(w.Y), float64(v.Z) - float64(w.Z)}
}

// Scale returns v times s.
func (v Vec3) Scale(s float64) Vec3 {
	return Vec3{float64(v.X * s), float64(v.Y * s), float64(v.Z * s)}
}

// AddScaled returns v plus w times s.
func (v Vec3) AddScaled(w Vec3, s float64) Vec3 {
	return Vec3{float64(v.X) + float64(w.X*s), float64(v.Y) + float64(w.Y*s), float64(v.Z) + float64(w.Z*s)}
}

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float64 {
	return float64(v.X*w.X) + float64(v.Y*w.Y) + float64(v.Z*w.Z)
}

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		float64(v.Y*w.Z) - float64(v.Z*w.Y),
		float64(v.Z*w.X) - float64(v.X*w.Z),
		float64(v.X*w.Y) - float64(v.Y*w.X),
	}
}

// Len returns the length.
func (v Vec3) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance between two points.
func (v Vec3) Dist(w Vec3) float64 { return v.Sub(w).Len() }

// Unit returns v at length 1, or zero if v has no length.
func (v Vec3) Unit() Vec3 {
	if l := v.Len(); l > 0 {
		return Vec3{float64(v.X / l), float64(v.Y / l), float64(v.Z / l)}
	}
	return Vec3{}
}

// Lerp returns the point a fraction t of the way from v to w.
func (v Vec3) Lerp(w Vec3, t float64) Vec3 { return v.AddScaled(w.Sub(v), t) }

// XY returns v without its height.
func (v Vec3) XY() Vec2 { return Vec2{v.X, v.Y} }
