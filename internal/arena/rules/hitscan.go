package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// Range is how far a bullet goes, in metres.
const Range = 100.0

// Surface is the sort of thing that a ray met.
type Surface uint8

// The surfaces.
const (
	MetNothing Surface = iota
	MetWall
	MetPlayer
	MetMonster
	MetGrenade
)

// Contact is where a ray ended.
type Contact struct {
	Surface Surface
	Dist    float64
	// Target and Part are set for a player, a monster or a grenade, and Normal for a wall.
	Target hindcast.ID
	Part   body.Part
	Normal geom.Vec3
}

// Judgement is one pellet of a hitscan shot, or a refusal to fire, as [Options.Observe] is told it.
type Judgement struct {
	Shooter hindcast.PlayerID
	Weapon  Weapon
	// Cause names the pull of the trigger among the shooter's, alike on both sides, refused or not.
	Cause uint64
	// Held says that the button was being held, so the shot belongs to the tick and not to a press.
	Held bool
	// Seen is the shooter's screen, valid only during the call. It is nil if Held and Refused.
	Seen *hindcast.View
	// Refused says that the player was dead, cooling down or out of ammunition. The rest is then zero.
	Refused bool

	// Key is that of the pellet's [Shot] event. Pellet counts from 0.
	Key    hindcast.EventKey
	Pellet int
	// Ray goes from the eye along Aim turned by Spread.
	Ray         geom.Ray
	Aim, Spread geom.Angles
	Met         Contact
	// InCover says, on the server, that the player who was hit is by now out of the shooter's sight,
	// and CoverTime for how long. Spared says that this was over [Options.CoverLimit].
	InCover, Spared bool
	CoverTime       time.Duration
}

// shoot sends one pellet through the world as the shooter saw it. A client runs it too, for the
// tracer and the hit marker; its edits to what it does not predict do nothing.
func (a *Arena) shoot(t *hindcast.Tick, j Judgement) {
	j.Met = a.Trace(j.Seen, j.Shooter, j.Ray)
	j.Key = a.Shots.Emit(t, Shot{Who: j.Shooter, Weapon: j.Weapon, Pellet: j.Pellet, Stamp: j.stamp(t),
		To: j.Ray.At(j.Met.Dist), Surface: j.Met.Surface, Part: j.Met.Part, Normal: j.Met.Normal})
	t.Server(func() {
		a.checkCover(t, &j)
		a.reportRewind(t, &j)
	})

	w := wound{By: j.Shooter, Weapon: j.Weapon, Part: j.Met.Part, Damage: specs[j.Weapon].damage[j.Met.Part]}
	switch id := j.Met.Target; {
	case j.Met.Surface == MetPlayer && !j.Spared:
		a.wounds.Send(t, id, w)
	case j.Met.Surface == MetMonster:
		a.shootMonster(t, j.Seen, id, w)
	case j.Met.Surface == MetGrenade:
		a.Grenades.Recall(t, j.Seen, id, func(g *Missile) { a.explode(t, id, g, GrenadeLauncher, 0) })
	}
	a.observe(t, j)
}

func (a *Arena) observe(t *hindcast.Tick, j Judgement) {
	if a.options.Observe != nil {
		a.options.Observe(t, j)
	}
}

// Trace returns the first thing in a view that a player's bullet meets.
func (a *Arena) Trace(v *hindcast.View, shooter hindcast.PlayerID, ray geom.Ray) Contact {
	c := a.traceSolids(v, a.Movers(v), shooter, ray, Range)
	for id, g := range a.Grenades.All(v) {
		if dist, ok := (geom.Sphere{Center: g.Pos, Radius: GrenadeRadius}).Hit(ray); ok && dist < c.Dist {
			c = Contact{Surface: MetGrenade, Dist: dist, Target: id}
		}
	}
	return c
}

// traceSolids returns the first wall, monster or other player within reach along a ray.
func (a *Arena) traceSolids(s hindcast.Source, movers [2]geom.Box, shooter hindcast.PlayerID, ray geom.Ray, reach float64) Contact {
	c := Contact{Dist: reach}
	if hit, ok := a.Level.Built(s).Trace(ray, reach, movers[:]); ok {
		c = Contact{Surface: MetWall, Dist: hit.Dist, Normal: hit.Normal}
	}
	for id, p := range a.Players.All(s) {
		if p.Who == shooter || !p.Alive() {
			continue
		}
		if dist, near := (body.Pose{Pos: p.Pos, Crouch: p.Crouch}).Bounds().Hit(ray); !near || dist > c.Dist {
			continue
		}
		if hit, ok := p.Pose().Hit(ray, c.Dist); ok {
			c = Contact{Surface: MetPlayer, Dist: hit.Dist, Target: id, Part: hit.Part}
		}
	}
	for id, m := range a.Monsters.All(s) {
		if hit, ok := m.Pose().Hit(ray, c.Dist); ok && m.Alive() {
			c = Contact{Surface: MetMonster, Dist: hit.Dist, Target: id, Part: hit.Part}
		}
	}
	return c
}
