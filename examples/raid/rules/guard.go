package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// GuardHealth is how many bullets fell a guard, and GuardRange how far a guard sees and shoots.
const (
	GuardHealth = 4
	GuardRange  = 11.0
)

const (
	guardSpeed = 2.2 // metres a second
	windUp     = 450 * time.Millisecond
	guardRest  = 900 * time.Millisecond
)

// A Guard keeps a camp. One who falls is relieved at once from the reserves, as the same entity in a new life.
type Guard struct {
	Pos    geom.Vec2 `net:"step=1/256"`
	Aim    geom.Angle
	Health int `net:"min=0,max=4"`
	// Aiming warns that they are about to fire.
	Aiming bool

	Post     geom.Vec2 `net:"server"`
	Reserves int       `net:"server"`
	ActsAt   int64     `net:"server"` // the tick at which they next take aim or fire
}

// A Kill is a guard falling.
type Kill struct {
	At geom.Vec2 `net:"step=1/32"`
}

// guard circles the nearest raider in sight, and stops to fire. The aim is fixed during the wind-up, so
// a raider who keeps moving is missed.
func guard(t *hindcast.Tick, g *Guard) {
	if g.Aiming {
		if t.Now() >= g.ActsAt {
			fire(t, g)
		}
		return
	}
	goal := g.Post
	if prey, ok := nearestPrey(t, g.Pos); ok {
		g.Aim = geom.Angle(Heading(prey.Sub(g.Pos)))
		goal = prey.AddScaled(Along(float64(g.Aim)+160), 5)
		if t.Now() >= g.ActsAt {
			g.Aiming = true
			g.ActsAt = t.Now() + t.Ticks(windUp)
		}
	}
	if goal.Dist(g.Pos) > 0.2 {
		g.Pos = slide(t, g.Pos, goal.Sub(g.Pos).Unit().Scale(guardSpeed).Scale(t.Dt()), bodyHalf)
	}
}

func nearestPrey(t *hindcast.Tick, from geom.Vec2) (at geom.Vec2, found bool) {
	for _, r := range Raiders.Near(t.Borrowed(), from.WithZ(0), GuardRange) {
		if r.Health > 0 && (!found || r.Pos.Dist(from) < at.Dist(from)) && inSight(t, from, r.Pos) {
			at = r.Pos
			found = true
		}
	}
	return at, found
}

func fire(t *hindcast.Tick, g *Guard) {
	g.Aiming = false
	g.ActsAt = t.Now() + t.Ticks(guardRest) + t.Rand().Int64N(t.Ticks(guardRest))

	aim := Along(float64(g.Aim))
	length := Clearance(t, g.Pos, aim, GuardRange)
	var victim hindcast.ID
	for id, r := range Raiders.Near(t.Borrowed(), g.Pos.WithZ(0), GuardRange) {
		if d, ok := strikes(g.Pos, aim, r.Pos); ok && d < length && r.Health > 0 {
			length = d
			victim = id
		}
	}
	Shots.Emit(t, Shot{From: g.Pos, To: g.Pos.AddScaled(aim, length), Hostile: true})
	if victim != 0 {
		// The victim sees this shot a round trip late, which is just when an announced effect lands.
		wounds.Announce(t, victim, wound{By: t.Self()})
	}
}

func woundGuard(t *hindcast.Tick, hit Hit, g *Guard) {
	g.Health--
	if g.Health > 0 {
		return
	}
	Kills.Emit(t, Kill{At: hit.At})
	if g.Reserves == 0 {
		t.Remove(hit.Guard)
		return
	}
	*g = Guard{Pos: g.Post, Post: g.Post, Health: GuardHealth, Reserves: g.Reserves - 1, ActsAt: t.Now() + t.Ticks(guardRest)}
	t.Teleport(hit.Guard)
}
