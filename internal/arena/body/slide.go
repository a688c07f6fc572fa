package body

import (
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

const (
	// floorNormal is the least upward part of the normal of a surface to stand on.
	floorNormal = 0.7
	// maxBumps bounds the surfaces met in one slide.
	maxBumps = 5
	// maxShove in metres bounds how far a player is put out of something.
	maxShove = 2.5
)

// walker moves a hull through a map.
type walker struct {
	m      *level.Map
	movers []geom.Box
	height float64
}

// advance moves from p by delta as far as it can.
func (w *walker) advance(p, delta geom.Vec3) (geom.Vec3, level.Hit, bool) {
	hit, ok := w.m.Sweep(hull(p, w.height), delta, w.movers)
	return p.AddScaled(delta, hit.Fraction), hit, ok
}

// free returns the nearest place to p that is not inside anything, without
// passing through the map. This is also how the rising lift carries a player.
func (w *walker) free(p geom.Vec3) geom.Vec3 {
	h := hull(p, w.height)
	o, inside := w.m.Obstacle(h, w.movers)
	if !inside {
		return p
	}
	const skin = level.Skin
	best, shortest := p, maxShove
	for i, shove := range [...]geom.Vec3{
		{Z: o.Max.Z - h.Min.Z + skin}, {Z: o.Min.Z - h.Max.Z - skin},
		{X: o.Max.X - h.Min.X + skin}, {X: o.Min.X - h.Max.X - skin},
		{Y: o.Max.Y - h.Min.Y + skin}, {Y: o.Min.Y - h.Max.Y - skin},
	} {
		length := shove.Len()
		if length >= shortest || w.m.Overlap(h.Move(shove), w.movers) {
			continue
		}
		if _, blocked := w.m.Sweep(h, shove, nil); blocked {
			continue
		}
		if i == 0 && length <= StepHeight {
			return p.Add(shove) // lift a rider who stands on the very edge, too
		}
		best, shortest = p.Add(shove), length
	}
	return best
}

// motion is the result of a slide.
type motion struct {
	pos, vel geom.Vec3
	// landed and blocked tell whether it met a floor, and anything else.
	landed, blocked bool
}

// slide moves from pos by delta along whatever it meets. Floors bend the path
// without slowing it; other surfaces take away the motion into them.
func (w *walker) slide(pos, vel, delta geom.Vec3) motion {
	m := motion{pos: pos, vel: vel}
	for range maxBumps {
		if delta == (geom.Vec3{}) {
			break
		}
		p, hit, ok := w.advance(m.pos, delta)
		m.pos = p
		if !ok {
			break
		}
		delta = delta.Scale(1 - hit.Fraction)
		if n := hit.Normal; n.Z >= floorNormal {
			delta.Z = -n.XY().Dot(delta.XY()) / n.Z
			m.landed = true
		} else {
			delta = clip(delta, n)
			m.vel = clip(m.vel, n)
			m.blocked = true
		}
	}
	return m
}

func clip(v, normal geom.Vec3) geom.Vec3 { return v.AddScaled(normal, -min(v.Dot(normal), 0)) }

// settle returns the place on a floor at most depth below p.
func (w *walker) settle(p geom.Vec3, depth float64) (geom.Vec3, bool) {
	q, hit, ok := w.advance(p, geom.Vec3{Z: -depth})
	if !ok || hit.Normal.Z < floorNormal {
		return p, false
	}
	if hit.Dist < level.Skin/2 {
		return p, true // near enough: moving would fight the rounding of p for ever
	}
	return q, true
}

// stride is slide, but climbs over a step where that gets further.
func (w *walker) stride(pos, vel, delta geom.Vec3) motion {
	low := w.slide(pos, vel, delta)
	if !low.blocked {
		return low
	}
	// The step is measured from where the slide ended, which a ramp may have raised.
	raised, _, _ := w.advance(pos, geom.Vec3{Z: max(low.pos.Z-pos.Z, 0) + StepHeight})
	high := w.slide(raised, vel, delta.XY().WithZ(0))
	// Any gain counts, and so does kept speed: at 256 Hz a step gains only microns.
	gain := high.pos.XY().Dist(pos.XY()) - low.pos.XY().Dist(pos.XY())
	if high.blocked && gain < 1e-9 {
		return low
	}
	high.pos, high.landed = w.settle(high.pos, raised.Z-pos.Z+level.Skin)
	if !high.landed {
		return low
	}
	return high
}

// walk moves a player who is on the ground, and keeps them on it down ramps
// and steps and on the sinking lift.
func (w *walker) walk(s State, dt float64) State {
	delta := s.Vel.Scale(dt)
	m := w.stride(s.Pos, s.Vel, delta)
	s.Vel = m.vel.XY().WithZ(0)
	s.Pos, s.OnGround = w.settle(m.pos, StepHeight+level.Skin)
	return s
}

// fly moves a player who is in the air. It takes the mean of the velocities
// before and after gravity, so the arc is the same at every tick rate.
func (w *walker) fly(s State, dt float64) State {
	fall := geom.Mul(level.Gravity, dt)
	delta := s.Vel.AddScaled(geom.Vec3{Z: fall}, -0.5).Scale(dt)
	s.Vel.Z -= fall
	m := w.slide(s.Pos, s.Vel, delta)
	s.Pos, s.Vel = m.pos, m.vel
	if m.landed {
		// A jump that grazes a ramp carries on up; anything slower has landed.
		if p, ok := w.settle(s.Pos, StepHeight); ok && s.Vel.Z < JumpSpeed/2 {
			s.Pos = p
			s.Vel.Z = 0
			s.OnGround = true
		}
	}
	return s
}
