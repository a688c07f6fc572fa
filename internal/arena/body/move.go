// Package body moves the arena's players and gives them, and the monster, the
// shapes that are drawn and shot at. All of it is pure, allocates nothing, and
// has the same bits on every CPU.
package body

import (
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// The player's size in metres and speeds in m/s.
const (
	HalfWidth    = 0.375
	StandHeight  = 1.8
	CrouchHeight = 1.25
	StepHeight   = 0.5

	WalkSpeed   = 7.0
	CrouchSpeed = 3.25
	JumpSpeed   = 7.25
	// MaxSpeed bounds the velocity, however hard a player is pushed.
	MaxSpeed = 60.0
)

const (
	groundAccel     = 80.0 // m/s²
	airAccel        = 14.0 // m/s²
	friction        = 8.0  // per second
	stopSpeed       = 2.5  // below this, friction no longer weakens
	crouchPerSecond = 8.0
	strideLength    = 3.8 // metres for a step with each foot
)

// State is all that movement remembers. Between steps Pos may be rounded to
// 1/1024 m, Vel to 1/256 m/s and Crouch to 1/32, or finer.
type State struct {
	// Pos is the point between the feet.
	Pos, Vel geom.Vec3
	OnGround bool
	// Crouch runs from 0, standing, to 1.
	Crouch float64
	// Stride is the phase of the run cycle.
	Stride geom.Angle
}

// Intent is what a player does for one step.
type Intent struct {
	// Move is X to the right and Y forward. A length over 1 counts as 1.
	Move         geom.Vec2
	Yaw          float64
	Jump, Crouch bool
	// Dt is the length of the step in seconds, from 1/256 to 1/10.
	Dt float64
}

// MoveToward returns the Move that goes along dir in the world while facing yaw.
func MoveToward(dir geom.Vec2, yaw float64) geom.Vec2 { return dir.Rotate(90 - yaw) }

// Hull returns the box that collides with the map and sets off triggers. It is
// short only at a full crouch, so rounding Crouch can never grow it into a ceiling.
func (s State) Hull() geom.Box { return hull(s.Pos, s.height()) }

func (s State) height() float64 {
	if s.Crouch >= 1 {
		return CrouchHeight
	}
	return StandHeight
}

func hull(p geom.Vec3, height float64) geom.Box {
	return geom.Box{
		Min: geom.Vec3{X: p.X - HalfWidth, Y: p.Y - HalfWidth, Z: p.Z},
		Max: geom.Vec3{X: p.X + HalfWidth, Y: p.Y + HalfWidth, Z: p.Z + height},
	}
}

// Push returns s with a change of velocity from outside, such as a blast or a dash.
func (s State) Push(by geom.Vec3) State { return s.Launch(s.Vel.Add(by)) }

// Launch returns s with its velocity replaced, as by a jump pad.
func (s State) Launch(vel geom.Vec3) State {
	s.Vel = limit(vel, MaxSpeed)
	s.OnGround = s.OnGround && vel.Z <= 0
	return s
}

func limit(v geom.Vec3, most float64) geom.Vec3 {
	if v.Dot(v) > most*most {
		return v.Unit().Scale(most)
	}
	return v
}

// Step returns the state one step later. Movers are the lift and the door as
// they are at the end of the step. A player at rest stays exactly as they are.
func Step(m *level.Map, movers []geom.Box, s State, in Intent) State {
	w := walker{m: m, movers: movers, height: s.height()}
	s.Pos = w.free(s.Pos)
	s.Crouch = w.crouch(s, in)
	w.height = s.height()

	s.OnGround = s.OnGround && s.Vel.Z <= 0
	wish := wishOf(in)
	if s.OnGround {
		top := geom.Lerp(WalkSpeed, CrouchSpeed, s.Crouch)
		s.Vel = accelerate(brake(s.Vel.XY(), in.Dt), wish, top, groundAccel*in.Dt).WithZ(0)
		if in.Jump {
			s.Vel.Z, s.OnGround = JumpSpeed, false
		}
	} else {
		s.Vel = accelerate(s.Vel.XY(), wish, WalkSpeed, airAccel*in.Dt).WithZ(s.Vel.Z)
	}
	s.Vel = limit(s.Vel, MaxSpeed)

	if !s.OnGround {
		return w.fly(s, in.Dt)
	}
	next := w.walk(s, in.Dt)
	if walked := next.Pos.XY().Dist(s.Pos.XY()); walked > 0 {
		next.Stride = (s.Stride + geom.Angle(geom.Mul(walked, geom.Lerp(360/strideLength, 720/strideLength, s.Crouch)))).Wrap()
	}
	return next
}

// wishOf returns the intent's direction in the world, at most 1 long.
func wishOf(in Intent) geom.Vec2 {
	if in.Move == (geom.Vec2{}) {
		return geom.Vec2{}
	}
	return limit(in.Move.Rotate(float64(in.Yaw)-90).WithZ(0), 1).XY()
}

func brake(vel geom.Vec2, dt float64) geom.Vec2 {
	speed := vel.Len()
	left := speed - geom.Mul(max(speed, stopSpeed), friction*dt)
	if left <= 0 {
		return geom.Vec2{}
	}
	return vel.Scale(left / speed)
}

// accelerate adds up to gain along wish. It can steer a player who is faster
// than top, but never makes them faster still.
func accelerate(vel, wish geom.Vec2, top, gain float64) geom.Vec2 {
	want, dir := geom.Mul(wish.Len(), top), wish.Unit()
	lacking := want - vel.Dot(dir)
	if lacking <= 0 {
		return vel
	}
	return limit(vel.AddScaled(dir, min(gain, lacking)).WithZ(0), max(want, vel.Len())).XY()
}

func (w *walker) crouch(s State, in Intent) float64 {
	change := geom.Mul(crouchPerSecond, in.Dt)
	switch {
	case in.Crouch:
		return min(s.Crouch+change, 1)
	case s.Crouch >= 1 && w.m.Overlap(hull(s.Pos, StandHeight), w.movers):
		return 1
	}
	return max(s.Crouch-change, 0)
}
