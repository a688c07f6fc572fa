package render

import (
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// Scene is all that one frame shows. Keep one, and Reset and refill it each frame.
type Scene struct {
	// Map is baked the first time it is drawn. Without one nothing is drawn.
	Map    *level.Map
	Camera Camera
	// Seconds drives animation and ages effects. It should run smoothly; a
	// replay may hold it still or move it back.
	Seconds float64

	// LiftSeconds and DoorOpenness are the arguments of level.Map.Movers.
	LiftSeconds, DoorOpenness float64
	// PickupsTaken has bit i set while Map.Pickups[i] is absent.
	PickupsTaken uint64

	// Players leaves out the one whose eyes the camera has: that is Hands.
	Players     []Player
	Monsters    []Monster
	Projectiles []Projectile
	Hands       Hands

	Ghosts []Ghost
	Lines  []Line
}

// Reset empties the scene's lists, keeping their memory, and hides the hands.
func (s *Scene) Reset() {
	s.Players = s.Players[:0]
	s.Monsters = s.Monsters[:0]
	s.Projectiles = s.Projectiles[:0]
	s.Ghosts = s.Ghosts[:0]
	s.Lines = s.Lines[:0]
	s.Hands = Hands{}
}

// AddGhost overlays bones, such as a body.Figure's, in one style.
func (s *Scene) AddGhost(bones []body.Bone, style GhostStyle) {
	for _, b := range bones {
		s.Ghosts = append(s.Ghosts, Ghost{b.Capsule, style})
	}
}

// AddMarker overlays a ball.
func (s *Scene) AddMarker(at geom.Vec3, radius float64, style GhostStyle) {
	s.Ghosts = append(s.Ghosts, Ghost{geom.Capsule{A: at, B: at, Radius: radius}, style})
}

// Camera is the point of view.
type Camera struct {
	Pos geom.Vec3
	Aim geom.Angles
	// FOV is the vertical field of view in degrees; 0 means 68, which is 100 across at 16:9.
	FOV float64
}

// Weapon picks a model.
type Weapon uint8

// The weapons.
const (
	Rifle Weapon = iota
	Shotgun
	RocketLauncher
	GrenadeLauncher
)

// Player is a figure. In it and the types below, a time since something
// happened is in seconds, and 0 means that it has not.
type Player struct {
	Pose   body.Pose
	Color  gfx.Color
	Weapon Weapon
	// SinceShot times the muzzle flash, and SinceHurt a flash of the body.
	SinceShot, SinceHurt float64
	// SinceDeath times the collapse. The body is gone after CorpseSeconds.
	SinceDeath float64
}

// Monster is the hovering drone.
type Monster struct {
	Pose                             body.MonsterPose
	SinceShot, SinceHurt, SinceDeath float64
}

// ProjectileKind picks a model and a trail.
type ProjectileKind uint8

// The projectiles.
const (
	Rocket ProjectileKind = iota
	Grenade
	Bolt // a ball of energy, for the monster
)

// Projectile is something in flight.
type Projectile struct {
	// ID ties its trail together from frame to frame.
	ID       uint64
	Kind     ProjectileKind
	Pos, Vel geom.Vec3
}

// Hands is the first-person weapon. It is raised by itself when Weapon changes.
type Hands struct {
	Shown  bool
	Weapon Weapon
	Color  gfx.Color
	// Stride and Speed, as in body.Pose, make it bob. Give a Speed of 0 in the air.
	Stride    geom.Angle
	Speed     float64
	SinceShot float64
	// Lowered, from 0 to 1, tilts it out of the way, as for a reload.
	Lowered float64
}

// GhostStyle is how an overlay looks. The colour's alpha sets its strength.
type GhostStyle struct {
	Color gfx.Color
	Wire  bool // rings and ribs rather than glass
	XRay  bool // seen through walls and bodies
}

// Ghost is an overlaid capsule.
type Ghost struct {
	Capsule geom.Capsule
	Style   GhostStyle
}

// Line is an overlaid line, a few pixels wide at any distance.
type Line struct {
	From, To geom.Vec3
	Color    gfx.Color
	XRay     bool
}

var playerColors = [...]uint32{
	0xff5a3c, 0x2fa8ff, 0xffc62e, 0x3fdc7c, 0xc86bff, 0x22dcd0,
	0xff6fb5, 0xb4e334, 0xff9124, 0x6f7dff, 0xeef0f4, 0xe0305c,
}

// PlayerColor returns one of twelve colours that are easy to tell apart.
func PlayerColor(index int) gfx.Color {
	return gfx.Hex(playerColors[uint(index)%uint(len(playerColors))])
}
