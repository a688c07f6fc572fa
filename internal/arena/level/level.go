// Package level holds the arena's maps: convex brushes to collide with and to
// draw, and the places and mechanisms that the rules use. Every answer has the
// same bits on every CPU, and no query allocates.
//
// A spot (spawn, pickup, target) is a point on the floor, where feet stand.
package level

import (
	"math"
	"sync"

	"github.com/hindcast/hindcast/geom"
)

// Count is the number of maps.
const Count = 2

// Gravity in m/s² is what jump pads are aimed for.
const Gravity = 20.0

var maps = [Count]func() *Map{sync.OnceValue(citadel), sync.OnceValue(foundry)}

// Wrap brings any index into [0, Count), so that maps rotate.
func Wrap(index int) int { return (index%Count + Count) % Count }

// Get returns a map; any index is valid. Maps are shared: never change one.
func Get(index int) *Map { return maps[Wrap(index)]() }

// Map is one arena.
type Map struct {
	Name string
	// Bounds is the space that players cannot leave. The ground is at its Min.Z.
	Bounds  geom.Box
	Sky     Sky
	Brushes []Brush

	// Spawns has 128 spots, ordered so that the first n are far apart for any n.
	Spawns     []Spawn
	Pickups    []Pickup
	Pad        Pad
	Teleporter Teleporter
	Lift       Lift
	Door       Door
	Monster    Monster

	grid grid
}

// Color is an sRGB colour with parts from 0 to 1.
type Color struct{ R, G, B float32 }

// Sky is a map's light.
type Sky struct {
	// Sun is the unit vector toward the sun.
	Sun                                geom.Vec3
	SunColor, Ambient, Zenith, Horizon Color
}

// Spawn is a spot to enter the map at, and the way to face.
type Spawn struct {
	Pos geom.Vec3
	Yaw float64
}

// PickupKind is what a pickup gives.
type PickupKind uint8

// The kinds of pickup.
const (
	Ammo PickupKind = iota
	Health
)

// Pickup is a spot where an item appears.
type Pickup struct {
	Pos  geom.Vec3
	Kind PickupKind
}

// Pad throws a player whose hull overlaps Trigger.
type Pad struct {
	Trigger geom.Box
	// Velocity replaces the player's, and carries them to about Target.
	Velocity, Target geom.Vec3
}

// Teleporter moves a player whose hull overlaps Trigger to Exit, facing ExitYaw.
type Teleporter struct {
	Trigger geom.Box
	Exit    geom.Vec3
	ExitYaw float64
}

// Lift is a piston that rises out of the ground, so nobody can be under it.
type Lift struct {
	// Low is its box when down, and Rise is how far it goes up from there.
	Low  geom.Box
	Rise float64
	// PeriodSeconds is the time of a round trip: down, rising, up, sinking.
	PeriodSeconds float64
	// Landing is the spot to step off to at the top.
	Landing  geom.Vec3
	Material Material
}

// Box returns where the lift is at a time, which is float64(tick)/float64(rate).
func (l *Lift) Box(seconds float64) geom.Box {
	turns := float64(seconds / l.PeriodSeconds)
	phase := turns - math.Floor(turns)
	// A triangle wave with its peaks cut off rests a fifth of the period at each end.
	up := geom.Clamp((0.4-math.Abs(phase-0.6))/0.3, 0, 1)
	eased := geom.Mul(up*up, 3-geom.Mul(2, up))
	return l.Low.Move(geom.Vec3{Z: geom.Mul(l.Rise, eased)})
}

// Door is a slab that slides into a wall.
type Door struct {
	Closed geom.Box
	// Slide is how far it has moved when fully open.
	Slide geom.Vec3
	// Trigger is the space on both sides in which a player should open it.
	Trigger  geom.Box
	Material Material
}

// Box returns where the door is at an openness from 0 to 1.
func (d *Door) Box(openness float64) geom.Box {
	return d.Closed.Move(d.Slide.Scale(geom.Clamp(openness, 0, 1)))
}

// Monster is where the monster lives.
type Monster struct {
	// Pos is the spot that it starts at.
	Pos geom.Vec3
	// Patrol is open ground with nothing solid in it: the monster may go straight
	// between any two points of its floor, at Patrol.Min.Z.
	Patrol geom.Box
}

// Movers returns the lift's box and the door's, to slice and pass to queries.
func (m *Map) Movers(seconds, doorOpenness float64) [2]geom.Box {
	return [2]geom.Box{m.Lift.Box(seconds), m.Door.Box(doorOpenness)}
}
