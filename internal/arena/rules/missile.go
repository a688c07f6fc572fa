package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// The sizes of missiles and their blasts in metres, and their speeds in m/s.
const (
	RocketSpeed   = 24.0
	GrenadeSpeed  = 17.0
	GrenadeRadius = 0.25 // to a bullet
	BlastRadius   = 4.0
)

const (
	rocketLife  = 4 * time.Second
	grenadeFuse = 2 * time.Second
	grenadeLoft = 3.0  // m/s
	clearance   = 0.08 // metres that a missile keeps from a wall
	bounciness  = 0.5
	restSpeed   = 1.5 // m/s into a surface, below which a grenade slides

	blastDamage    = 90.0
	ownBlastDamage = 20.0
	blastPush      = 13.0 // m/s
)

// Missile is a rocket or a grenade.
type Missile struct {
	Pos        geom.Vec3 `net:"step=1/256,min=-128,max=128"`
	Vel        geom.Vec3 `net:"step=1/64,min=-64,max=64"`
	Stamp      Stamp     `net:"max=1023"`
	ExplodesAt int64     `net:"owner"`
}

// A blast is a player's own explosion. It carries the place and not the push, which is worked out
// at the tick in which the effect is applied to the player: that is what makes a rocket jump exact.
type blast struct {
	At     geom.Vec3 `net:"step=1/256,min=-128,max=128"`
	Weapon Weapon    `net:"max=3"`
}

func (a *Arena) launch(t *hindcast.Tick, p *Player, drawn Player, stamp Stamp) {
	from := drawn.Eye().Sub(geom.Vec3{Z: 0.15})
	along := drawn.Aim.Forward()
	a.Shots.Emit(t, Shot{Who: p.Who, Weapon: p.Weapon, Stamp: stamp, To: from})
	if p.Weapon == RocketLauncher {
		a.Rockets.Spawn(t, Missile{from, along.Scale(RocketSpeed), stamp, t.Now() + t.Ticks(rocketLife)})
	} else {
		a.Grenades.Spawn(t, Missile{from, along.Scale(GrenadeSpeed).Add(geom.Vec3{Z: grenadeLoft}), stamp, t.Now() + t.Ticks(grenadeFuse)})
	}
}

// fly moves a missile for one tick, or until it meets something.
func (a *Arena) fly(t *hindcast.Tick, m *Missile) Contact {
	ray := geom.Ray{From: m.Pos, Dir: m.Vel.Unit()}
	c := a.traceSolids(t, a.movers(t, float64(t.Now()), t.Dt()), t.Who(), ray, geom.Mul(m.Vel.Len(), t.Dt()))
	m.Pos = ray.At(c.Dist).AddScaled(c.Normal, clearance)
	return c
}

func (a *Arena) stepRocket(t *hindcast.Tick, r *Missile) {
	if c := a.fly(t, r); c.Surface != MetNothing || t.Now() >= r.ExplodesAt {
		a.explode(t, t.Self(), r, RocketLauncher, c.Target)
	}
}

func (a *Arena) stepGrenade(t *hindcast.Tick, g *Missile) {
	var c Contact
	if g.Vel != (geom.Vec3{}) {
		g.Vel.Z -= geom.Mul(level.Gravity, t.Dt())
		c = a.fly(t, g)
	}
	if c.Target != 0 || t.Now() >= g.ExplodesAt {
		a.explode(t, t.Self(), g, GrenadeLauncher, c.Target)
		return
	}
	if into := -g.Vel.Dot(c.Normal); into > 0 {
		g.Vel = g.Vel.AddScaled(c.Normal, into).Scale(0.7).AddScaled(c.Normal, geom.Mul(into, bounciness))
		if g.Vel.Len() < restSpeed && c.Normal.Z > 0.7 {
			g.Vel = geom.Vec3{}
		} else if into > 2*restSpeed {
			a.cue(t, Bounced, t.Who(), g.Pos)
		}
	}
}

// explode ends a missile in the name of the player whose input is running: the one who fired it, or
// who shot it. What it struck takes the whole blast.
func (a *Arena) explode(t *hindcast.Tick, id hindcast.ID, m *Missile, weapon Weapon, struck hindcast.ID) {
	if !t.Remove(id) {
		return
	}
	by := t.Who()
	a.Explosions.Emit(t, Explosion{Who: by, Weapon: weapon, Stamp: m.Stamp, At: m.Pos})
	woundAt := func(target hindcast.ID, center geom.Vec3) wound {
		force := 1.0
		if target != struck {
			force = a.force(t, m.Pos, center)
		}
		return splash(by, weapon, m.Pos, center, force, blastDamage)
	}
	for target, p := range a.Players.All(t) {
		if p.Who == by {
			a.blasts.Send(t, target, blast{m.Pos, weapon})
		} else if w := woundAt(target, p.center()); w.Damage > 0 && p.Alive() {
			a.wounds.Send(t, target, w)
		}
	}
	for target, monster := range a.Monsters.All(t) {
		if w := woundAt(target, monster.Pose().Center()); w.Damage > 0 {
			a.Monsters.Edit(t, target, func(m *Monster) { a.woundMonster(t, m, w) })
		}
	}
}

// rideBlast pushes and hurts a player with their own blast.
func (a *Arena) rideBlast(t *hindcast.Tick, p *Player, b blast) {
	w := splash(p.Who, b.Weapon, b.At, p.center(), a.force(t, b.At, p.center()), ownBlastDamage)
	if w.Damage == 0 || !p.Alive() {
		return
	}
	a.suffer(t, p, w)
	if b.Weapon == RocketLauncher && w.Push.Z > body.JumpSpeed/2 && p.Vel.Z > 0 {
		a.cue(t, RocketJumped, p.Who, p.Pos)
	}
}

func (p *Player) center() geom.Vec3 { return p.Pos.Lerp(p.Eye(), 0.55) }

// force is the share of a blast that reaches a point, from 0 to 1.
func (a *Arena) force(t *hindcast.Tick, at, center geom.Vec3) float64 {
	force := 1 - geom.Mul(at.Dist(center), 1/BlastRadius)
	if force <= 0 || !a.Level.Built(t).Visible(at, center, nil) {
		return 0
	}
	return force
}

func splash(by hindcast.PlayerID, weapon Weapon, at, center geom.Vec3, force, damage float64) wound {
	return wound{By: by, Weapon: weapon, Part: body.Torso, Damage: int(geom.Mul(force, damage)),
		Push: center.Sub(at).Unit().Scale(geom.Mul(force, blastPush))}
}
