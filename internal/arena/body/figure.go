package body

import (
	"math"

	"github.com/hindcast/hindcast/geom"
)

// Part is the kind of place that a shot hit.
type Part uint8

// The parts.
const (
	Head Part = iota
	Torso
	Limb
)

// Bone is one capsule of a shape.
type Bone struct {
	geom.Capsule
	Part Part
}

// Hit is where a ray met a shape.
type Hit struct {
	Dist float64
	Part Part
}

// The bones of a [Figure], by index. A limb's A is the end nearer the trunk,
// and a foot's B is its toe.
const (
	Skull = iota
	Chest
	Shoulders
	Hips
	LeftUpperArm
	LeftForearm
	RightUpperArm
	RightForearm
	LeftThigh
	LeftShin
	LeftFoot
	RightThigh
	RightShin
	RightFoot
	FigureBones
)

// Figure is a player's shape in the world.
type Figure [FigureBones]Bone

// Pose is all that a player's shape depends on. Every field can be blended.
type Pose struct {
	Pos    geom.Vec3   `net:"step=1/1024"`
	Aim    geom.Angles `net:"step=360/65536"`
	Crouch float64     `net:"step=1/1024"`
	Stride geom.Angle  `net:"step=360/65536"`
	// Speed over the ground in m/s sets how far the legs swing.
	Speed float64 `net:"step=1/1024"`
	// Drift is the direction of travel, counter-clockwise from Aim.Yaw.
	Drift geom.Angle `net:"step=360/65536"`
}

// Pose returns the pose of a player who looks along aim.
func (s State) Pose(aim geom.Angles) Pose {
	p := Pose{Pos: s.Pos, Aim: aim, Crouch: s.Crouch, Stride: s.Stride, Speed: s.Vel.XY().Len()}
	if p.Speed > 0 {
		p.Drift = geom.Angle(geom.Atan2(s.Vel.Y, s.Vel.X) - aim.Yaw).Wrap()
	}
	return p
}

// Eye returns the point that a player sees and shoots from.
func Eye(pos geom.Vec3, crouch float64) geom.Vec3 {
	return pos.Add(geom.Vec3{Z: geom.Lerp(1.66, 1.11, geom.Clamp(crouch, 0, 1))})
}

// Eye returns the point that the player sees and shoots from.
func (p Pose) Eye() geom.Vec3 { return Eye(p.Pos, p.Crouch) }

// Center returns the middle of the chest, to aim at or to measure a blast from.
func (p Pose) Center() geom.Vec3 { return p.Eye().Sub(geom.Vec3{Z: 0.42}) }

// frame is an origin and three axes to place joints by.
type frame struct{ origin, forward, right, up geom.Vec3 }

func frameAt(origin geom.Vec3, aim geom.Angles) frame {
	forward, right := aim.Forward(), aim.Right()
	return frame{origin, forward, right, right.Cross(forward)}
}

func (f *frame) at(forward, right, up float64) geom.Vec3 {
	return f.origin.AddScaled(f.forward, forward).AddScaled(f.right, right).AddScaled(f.up, up)
}

func (f *frame) dir(forward, right, up float64) geom.Vec3 {
	return f.at(forward, right, up).Sub(f.origin)
}

// gunFrame pivots at the height of the shoulders and follows the aim.
func (p Pose) gunFrame() frame { return frameAt(p.Eye().Sub(geom.Vec3{Z: 0.25}), p.Aim) }

// Gun returns the line of the weapon that the hands hold, from stock (A) to
// muzzle (B). It is for drawing, and stops no shots.
func (p Pose) Gun() geom.Capsule {
	f := p.gunFrame()
	return geom.Capsule{A: f.at(0.08, 0.13, 0), B: f.at(0.85, 0.13, 0), Radius: 0.045}
}

func bone(a, b geom.Vec3, radius float64, part Part) Bone {
	return Bone{geom.Capsule{A: a, B: b, Radius: radius}, part}
}

// joint returns the knee or elbow between two bones of one length, bent toward a direction.
func joint(root, tip, toward geom.Vec3, length float64) geom.Vec3 {
	half := tip.Sub(root).Scale(0.5)
	axis := half.Unit()
	out := toward.AddScaled(axis, -toward.Dot(axis)).Unit()
	return root.Add(half).AddScaled(out, math.Sqrt(max(geom.Mul(length, length)-half.Dot(half), 0)))
}

// Figure returns the player's bones.
func (p Pose) Figure() Figure {
	crouch := geom.Clamp(p.Crouch, 0, 1)
	pace := geom.Clamp(p.Speed/geom.Lerp(WalkSpeed, CrouchSpeed, crouch), 0, 1)
	stand, gun := frameAt(p.Pos, geom.Angles{Yaw: p.Aim.Yaw}), p.gunFrame()
	eye := Eye(geom.Vec3{}, crouch).Z
	// The head stays at the eye, so the trunk leans by moving the hips back.
	hipsBack := geom.Lerp(geom.Lerp(-0.03, -0.13, pace), -0.25, crouch)
	hipsUp := geom.Lerp(geom.Lerp(0.93, 0.88, pace), 0.43, crouch)

	var f Figure
	nod := gun.up.Add(stand.up).Unit()
	head := stand.at(0.01, 0, eye-0.01)
	f[Skull] = bone(head.AddScaled(nod, -0.03), head.AddScaled(nod, 0.02), 0.13, Head)
	f[Chest] = bone(stand.at(hipsBack, 0, hipsUp+0.14), stand.at(-0.03, 0, eye-0.34), 0.185, Torso)
	left, right := stand.at(0.03, -0.19, eye-0.26), stand.at(-0.07, 0.19, eye-0.26)
	f[Shoulders] = bone(left, right, 0.105, Torso)
	f[Hips] = bone(stand.at(hipsBack, -0.07, hipsUp), stand.at(hipsBack, 0.07, hipsUp), 0.135, Torso)

	arm := func(first int, shoulder, hand, elbowOut geom.Vec3) {
		elbow := joint(shoulder, hand, elbowOut, 0.3)
		f[first], f[first+1] = bone(shoulder, elbow, 0.068, Limb), bone(elbow, hand, 0.056, Limb)
	}
	arm(LeftUpperArm, left, gun.at(0.46, 0.11, -0.06), gun.dir(0, -0.4, -1))
	arm(RightUpperArm, right, gun.at(0.25, 0.13, -0.09), gun.dir(0, 0.7, -1))

	// Each foot pushes back along the ground, then lifts and swings forward.
	// Sideways steps are shorter, so that the legs do not pass through each other.
	sin, cos := geom.SinCos(float64(p.Stride))
	leftward, forward := geom.SinCos(float64(p.Drift))
	swing := geom.Mul(pace, geom.Lerp(0.45, 0.28, crouch))
	leg := func(first int, side float64) {
		reach := geom.Mul(swing, side*sin)
		lift := geom.Mul(max(side*cos, 0), pace*geom.Lerp(0.3, 0.08, crouch))
		stance := geom.Mul(side*(1-pace), -0.1) + geom.Mul(hipsBack, 0.7)
		hip := stand.at(hipsBack, side*0.11, hipsUp-0.03)
		ankle := stand.at(stance+geom.Mul(reach, forward), geom.Mul(side, 0.15)-geom.Mul(reach*leftward, 0.5), 0.09+lift)
		knee := joint(hip, ankle, stand.dir(1, side*0.15, 0), 0.42)
		knee.Z = max(knee.Z, p.Pos.Z+0.1) // kneel on the floor, not in it
		f[first], f[first+1] = bone(hip, knee, 0.098, Limb), bone(knee, ankle, 0.076, Limb)
		f[first+2] = bone(ankle.Add(stand.dir(-0.02, 0, -0.025)), ankle.Add(stand.dir(0.14, 0, -0.025-geom.Mul(lift, 0.3))), 0.065, Limb)
	}
	leg(LeftThigh, -1)
	leg(RightThigh, 1)
	return f
}

// Bounds returns a sphere that holds the figure, and costs almost nothing.
func (p Pose) Bounds() geom.Sphere {
	return geom.Sphere{Center: p.Pos.Add(geom.Vec3{Z: 0.95}), Radius: 1.2}
}

// Hit returns the nearest part that a ray meets within maxDist. It builds the
// figure only if the ray comes near.
func (p Pose) Hit(r geom.Ray, maxDist float64) (Hit, bool) {
	if d, ok := p.Bounds().Hit(r); !ok || d > maxDist {
		return Hit{}, false
	}
	f := p.Figure()
	return nearest(f[:], r, maxDist)
}

func nearest(bones []Bone, r geom.Ray, maxDist float64) (hit Hit, found bool) {
	for i := range bones {
		if d, ok := bones[i].Hit(r); ok && d <= maxDist && (!found || d < hit.Dist) {
			hit, found = Hit{d, bones[i].Part}, true
		}
	}
	return hit, found
}
