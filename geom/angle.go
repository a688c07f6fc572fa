package geom

import "math"

// Angle is a lone angle in degrees that wraps around, such as a heading or the
// phase of a cycle. It blends by the shorter way round.
type Angle float64

// Wrap returns the same angle in [0, 360), or 0 if a is not finite.
func (a Angle) Wrap() Angle {
	d := float64(a)
	if d > 0 && d < 360 {
		return Angle(d)
	}
	if !(d > -360 && d < 360) {
		d = math.Mod(d, 360)
	}
	if d < 0 {
		d += 360
	}
	if d > 0 && d < 360 {
		return Angle(d)
	}
	return 0
}

// To returns the shorter turn from a to b in degrees, in (-180, 180].
func (a Angle) To(b Angle) float64 {
	d := float64(Angle(float64(b) - float64(a)).Wrap())
	if d > 180 {
		return d - 360
	}
	return d
}

// Lerp returns the angle a fraction t of the shorter way from a to b, wrapped.
func (a Angle) Lerp(b Angle, t float64) Angle {
	return Angle(float64(a) + float64(a.To(b)*t)).Wrap()
}

// MaxPitch is how far up or down [Angles.Turn] lets a view look: just short of
// 89 degrees, and a whole number of the 65536ths of a turn that angles are sent in.
const MaxPitch = 16200 * 360.0 / 65536

// Angles is a look direction in degrees. Yaw 0 is along +X and grows
// counter-clockwise seen from above. Positive pitch is up.
type Angles struct{ Yaw, Pitch float64 }

// Toward returns the angles that look along dir, which may have any length.
// Yaw is in [0, 360). Pitch is in [-90, 90], so it may pass [MaxPitch].
func Toward(dir Vec3) Angles {
	return Angles{float64(Angle(Atan2(dir.Y, dir.X)).Wrap()), Atan2(dir.Z, dir.XY().Len())}
}

// Turn returns a turned by the given amounts, with yaw wrapped into [0, 360)
// and pitch clamped to ±[MaxPitch].
func (a Angles) Turn(by Angles) Angles {
	return Angles{
		float64(Angle(float64(a.Yaw) + float64(by.Yaw)).Wrap()),
		Clamp(float64(a.Pitch)+float64(by.Pitch), -MaxPitch, MaxPitch),
	}
}

// To returns the shorter turn from a to b.
func (a Angles) To(b Angles) Angles {
	return Angles{Angle(a.Yaw).To(Angle(b.Yaw)), float64(b.Pitch) - float64(a.Pitch)}
}

// Lerp returns the direction a fraction t of the shorter way from a to b.
func (a Angles) Lerp(b Angles, t float64) Angles {
	return Angles{float64(Angle(a.Yaw).Lerp(Angle(b.Yaw), t)), Lerp(a.Pitch, b.Pitch, t)}
}

// Forward returns the unit vector that a looks along.
func (a Angles) Forward() Vec3 {
	sy, cy := SinCos(a.Yaw)
	sp, cp := SinCos(a.Pitch)
	return Vec3{float64(cy * cp), float64(sy * cp), sp}
}

// Right returns the level unit vector to the viewer's right.
func (a Angles) Right() Vec3 {
	sy, cy := SinCos(a.Yaw)
	return Vec3{sy, -cy, 0}
}

// Up returns the unit vector toward the top of the view.
func (a Angles) Up() Vec3 {
	sy, cy := SinCos(a.Yaw)
	sp, cp := SinCos(a.Pitch)
	return Vec3{float64(-cy * sp), float64(-sy * sp), cp}
}
