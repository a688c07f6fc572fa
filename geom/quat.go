package geom

import "math"

// Quat is a rotation, as a quaternion of length 1. No rotation is Quat{W: 1};
// the zero value also rotates nothing, and [Quat.Unit] turns it into that.
type Quat struct{ X, Y, Z, W float64 }

// AxisAngle returns the rotation by an angle in degrees about an axis of any
// length, counter-clockwise when the axis points at the viewer.
func AxisAngle(axis Vec3, degrees float64) Quat {
	axis = axis.Unit()
	if axis == (Vec3{}) {
		return Quat{W: 1}
	}
	s, c := SinCos(degrees / 2)
	v := axis.Scale(s)
	return Quat{v.X, v.Y, v.Z, c}
}

func (q Quat) vector() Vec3 { return Vec3{q.X, q.Y, q.Z} }

func (q Quat) dot(r Quat) float64 { return q.vector().Dot(r.vector()) + float64(q.W*r.W) }

// Mul returns the rotation that does r first and then q.
func (q Quat) Mul(r Quat) Quat {
	a, b := q.vector(), r.vector()
	v := a.Cross(b).AddScaled(b, q.W).AddScaled(a, r.W)
	return Quat{v.X, v.Y, v.Z, float64(q.W*r.W) - a.Dot(b)}
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Rotate returns v rotated by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	t := q.vector().Cross(v).Scale(2)
	return v.AddScaled(t, q.W).Add(q.vector().Cross(t))
}

// Unit returns q at length 1, or no rotation if q has no length.
func (q Quat) Unit() Quat {
	if l := math.Sqrt(q.dot(q)); l > 0 {
		return Quat{float64(q.X / l), float64(q.Y / l), float64(q.Z / l), float64(q.W / l)}
	}
	return Quat{W: 1}
}

// Lerp returns a rotation about a fraction t of the shorter way from q to r.
// It follows the true arc, though a little faster in the middle than at the ends.
func (q Quat) Lerp(r Quat, t float64) Quat {
	if q.dot(r) < 0 {
		r = Quat{-r.X, -r.Y, -r.Z, -r.W}
	}
	return Quat{Lerp(q.X, r.X, t), Lerp(q.Y, r.Y, t), Lerp(q.Z, r.Z, t), Lerp(q.W, r.W, t)}.Unit()
}
