package nav

import (
	"math"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// Route is one walker's progress toward a node. It finds its way again after a
// fall, a blast or a respawn. Make one with [Graph.Route].
type Route struct {
	g *Graph
	Progress
}

// Progress is all that a route remembers, in a form that the rules can keep as state.
type Progress struct {
	Goal int
	// To and Way are those of the edge being travelled, and From is where it began. Lost means that there is none.
	To   int
	Way  Way
	From geom.Vec3
	Lost bool
	// Seconds is the time spent on the edge.
	Seconds float64
}

const (
	arrival       = 0.5 // metres from a node that count as being there
	stuckSeconds  = 2.5 // longer than any edge but the lift's takes
	brakeDistance = 1.0 // metres over which a walker slows for a stop
)

// Route returns a route to a node from wherever the walker turns out to be.
func (g *Graph) Route(goal int) Route { return g.Resume(Progress{Goal: goal, Lost: true}) }

// Resume returns a route that carries on from another's progress.
func (g *Graph) Resume(p Progress) Route { return Route{g, p} }

// Steer returns the direction in the world to move in for the next dt seconds,
// at most 1 long, and whether the goal is reached. body.MoveToward turns it into
// a Move. Lift is where the lift is now.
func (r *Route) Steer(s body.State, lift geom.Box, dt float64) (dir geom.Vec2, arrived bool) {
	g := r.g
	r.Seconds += dt
	if r.Lost || s.OnGround && r.astray(s.Pos) {
		r.take(Edge{To: g.Nearest(s.Pos)}, s.Pos)
	}
	for range 2 { // the teleporter and its exit are reached in the same step
		if !r.reached(s, dt) {
			break
		}
		next, ok := g.Next(r.To, r.Goal)
		if !ok {
			r.Seconds = 0
			r.Lost = r.Goal == g.Pad || r.Goal == g.Teleporter
			return geom.Vec2{}, true
		}
		r.take(next, s.Pos)
	}
	to := g.Nodes[r.To].Pos
	switch {
	case r.Way == Lift:
		return r.ride(s, lift), false
	case r.Way == Teleport && s.Hull().Overlaps(g.m.Teleporter.Trigger):
		return geom.Vec2{}, false
	case !s.OnGround:
		// Steer for where the flight will end, so as not to overshoot.
		return approach(s.Pos.AddScaled(s.Vel, 0.3), to), false
	}
	return to.Sub(s.Pos).XY().Unit(), false
}

func (r *Route) take(e Edge, from geom.Vec3) {
	r.To = e.To
	r.Way = e.Way
	r.From = from
	r.Seconds = 0
	r.Lost = false
}

func (r *Route) reached(s body.State, dt float64) bool {
	g := r.g
	switch r.To {
	case g.Pad:
		return s.Hull().Overlaps(g.m.Pad.Trigger) || s.Vel.Z > body.JumpSpeed
	case g.Teleporter:
		return s.Hull().Overlaps(g.m.Teleporter.Trigger) || s.Pos.Dist(g.m.Teleporter.Exit) < 2
	}
	to := g.Nodes[r.To].Pos
	return s.Pos.XY().Dist(to.XY()) < max(arrival, body.WalkSpeed*dt*0.6) && math.Abs(s.Pos.Z-to.Z) < 1.5
}

// astray reports whether a walker on the ground has left the edge or is stuck on it.
func (r *Route) astray(p geom.Vec3) bool {
	to := r.g.Nodes[r.To].Pos
	patience := stuckSeconds
	if r.Way == Lift {
		patience = 2 * r.g.m.Lift.PeriodSeconds
	} else if p.Z < min(r.From.Z, to.Z)-1 {
		return true
	}
	return r.Seconds > patience || p.XY().Dist(to.XY()) > r.From.XY().Dist(to.XY())+3
}

// ride waits for the lift, stands in its middle, and steps off at the top.
func (r *Route) ride(s body.State, lift geom.Box) geom.Vec2 {
	landing := r.g.Nodes[r.g.Landing].Pos
	switch {
	case s.Pos.Z > landing.Z-body.StepHeight/2:
		return approach(s.Pos, landing)
	case lift.Max.Z < s.Pos.Z+body.StepHeight/2:
		return approach(s.Pos, lift.Center())
	}
	return approach(s.Pos, r.g.Nodes[r.g.Lift].Pos)
}

// approach heads from p to a point, slowing as it comes near.
func approach(p, to geom.Vec3) geom.Vec2 {
	d := to.Sub(p).XY()
	return d.Scale(1 / max(d.Len(), brakeDistance))
}
