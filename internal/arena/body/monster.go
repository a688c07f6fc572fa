package body

import "github.com/hindcast/hindcast/geom"

// The bones of a [MonsterFigure], by index.
const (
	MonsterEye = iota
	MonsterHull
	MonsterTail
	MonsterLeftWing
	MonsterLeftPod
	MonsterLeftClaw
	MonsterRightWing
	MonsterRightPod
	MonsterRightClaw
	MonsterBones
)

// MonsterFigure is the shape of the monster, a hovering drone with one eye.
type MonsterFigure [MonsterBones]Bone

// MonsterPose is all that the monster's shape depends on.
type MonsterPose struct {
	// Pos is the point on the ground that it hovers over.
	Pos geom.Vec3
	Aim geom.Angles
	// Phase is the cycle of its bobbing and flapping; about a turn a second looks right.
	Phase geom.Angle
}

const monsterHover = 1.6

// Center returns the middle of the monster's hull.
func (p MonsterPose) Center() geom.Vec3 {
	return p.Pos.Add(geom.Vec3{Z: monsterHover + geom.Mul(geom.Sin(float64(p.Phase)), 0.12)})
}

// Eye returns the point that the monster sees and shoots from.
func (p MonsterPose) Eye() geom.Vec3 { return p.Center().AddScaled(p.Aim.Forward(), 0.6) }

// Figure returns the monster's bones.
func (p MonsterPose) Figure() MonsterFigure {
	at, eye := frameAt(p.Center(), p.Aim), p.Eye()
	flap := geom.Mul(geom.Cos(float64(p.Phase)), 0.14)
	var f MonsterFigure
	f[MonsterEye] = bone(eye, eye, 0.26, Head)
	f[MonsterHull] = bone(at.at(-0.3, 0, 0), at.at(0.15, 0, 0), 0.48, Torso)
	f[MonsterTail] = bone(at.at(-0.65, 0, 0.1), at.at(-1.2, 0, 0.4+flap), 0.12, Limb)
	flank := func(first int, side float64) {
		f[first] = bone(at.at(0, side*0.4, 0.1), at.at(-0.1, side*0.95, 0.2-flap), 0.1, Limb)
		f[first+1] = bone(at.at(-0.4, side, 0.2-flap), at.at(0.25, side, 0.2-flap), 0.2, Limb)
		f[first+2] = bone(at.at(0.1, side*0.25, -0.35), at.at(0.45+flap, side*0.35, -0.9), 0.08, Limb)
	}
	flank(MonsterLeftWing, -1)
	flank(MonsterRightWing, 1)
	return f
}

// Bounds returns a sphere that holds the figure.
func (p MonsterPose) Bounds() geom.Sphere {
	return geom.Sphere{Center: p.Pos.Add(geom.Vec3{Z: monsterHover}), Radius: 1.6}
}

// Hit returns the nearest part that a ray meets within maxDist.
func (p MonsterPose) Hit(r geom.Ray, maxDist float64) (Hit, bool) {
	if d, ok := p.Bounds().Hit(r); !ok || d > maxDist {
		return Hit{}, false
	}
	f := p.Figure()
	return nearest(f[:], r, maxDist)
}
