package bot

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// A skill is how well a style shoots.
type skill struct {
	reaction float64 // seconds from seeing a new target to the first shot
	lag      float64 // seconds that the hand takes to close a gap
	error    float64 // metres by which the aim strays at the target, as a standard deviation
	pause    float64 // mean seconds between rifle shots or bursts
}

var skills = [...]skill{
	Fun:   {reaction: 0.55, lag: 0.16, error: 0.55, pause: 0.9},
	Rifle: {lag: 0.04, error: 0.2, pause: 0.5},
	Solo:  {lag: 0.04, error: 0.2},
	Brawl: {reaction: 0.1, lag: 0.04, error: 0.2, pause: 0.5},
}

// battle plays one frame of every style but Solo.
func (b *Bot) battle(v *hindcast.View) {
	f := &b.Fight
	if b.due(&f.ThinkAt, 0.15, 0.3) {
		b.pickTarget(v)
		b.pickErrand(v)
		b.pickWeapon()
	}
	engaged := b.track(v)
	switch {
	case f.Errand >= 0:
		b.walk(v, f.Errand)
	case engaged:
		b.strafe(f.At.Dist(b.me.Pos))
	default:
		b.roam(v)
	}
	if !engaged {
		b.look(b.Legs.Heading.WithZ(0), 0.2)
	}
	// The rifle style keeps its pace with nobody in sight, or a little off the mark.
	ready := engaged && b.aim() < 1.5
	if ready || b.style == Rifle && b.now > f.FireAt+0.1 {
		b.shoot()
	}
	b.Keys.Hold = engaged && b.now < f.HoldUntil
}

// pickTarget takes the nearest thing in sight, favouring the one that it has.
func (b *Bot) pickTarget(v *hindcast.View) {
	f := &b.Fight
	eye := b.me.Eye()
	movers := b.arena.Movers(v)
	best, nearest := hindcast.ID(0), math.Inf(1)
	consider := func(id hindcast.ID, at geom.Vec3, weight float64) {
		if id == f.Target {
			weight *= 0.6
		}
		if dist := geom.Mul(at.Dist(eye), weight); dist < nearest && b.level.Visible(eye, at, movers[:]) {
			best, nearest = id, dist
		}
	}
	for id, p := range b.arena.Players.All(v) {
		if p.Who != b.me.Who && p.Alive() {
			consider(id, p.Eye(), 1)
		}
	}
	for id, m := range b.arena.Monsters.All(v) {
		if m.Alive() {
			consider(id, m.Pose().Center(), 2)
		}
	}
	if b.style == Brawl && b.Keys.Weapon.Hitscan() {
		for id, g := range b.arena.Grenades.All(v) {
			consider(id, g.Pos, 2)
		}
	}
	if best != f.Target {
		f.Target = best
		f.Vel = geom.Vec3{}
		f.FireAt = max(f.FireAt, b.now+skills[b.style].reaction)
		f.At, _ = b.locate(v)
	}
}

// locate returns the middle of the target as it is drawn.
func (b *Bot) locate(v *hindcast.View) (geom.Vec3, bool) {
	if p, ok := b.arena.Players.Get(v, b.Fight.Target); ok {
		return p.Pose().Center(), p.Alive()
	}
	if m, ok := b.arena.Monsters.Get(v, b.Fight.Target); ok {
		return m.Pose().Center(), m.Alive()
	}
	g, ok := b.arena.Grenades.Get(v, b.Fight.Target)
	return g.Pos, ok
}

// track follows the target from frame to frame, and reports whether there still is one.
func (b *Bot) track(v *hindcast.View) bool {
	f := &b.Fight
	at, ok := b.locate(v)
	if step := at.Sub(f.At).Scale(1 / b.dt); ok && step.Len() < 30 {
		f.Vel = f.Vel.Lerp(step, min(geom.Mul(b.dt, 8), 1))
	}
	f.At = at
	return ok
}

// aim turns toward the target, ahead of it for a missile, and returns the gap in degrees.
func (b *Bot) aim() float64 {
	f := &b.Fight
	along := f.At.Add(f.Miss).Sub(b.me.Eye())
	switch dist := along.Len(); b.Keys.Weapon {
	case rules.RocketLauncher:
		along = along.AddScaled(f.Vel.XY().WithZ(0), min(dist/rules.RocketSpeed, 0.4)).Sub(geom.Vec3{Z: 0.9})
	case rules.GrenadeLauncher:
		flight := min(dist/rules.GrenadeSpeed, 1)
		along.Z += geom.Mul(flight, geom.Mul(flight, level.Gravity/2)-3)
	}
	return b.look(along, skills[b.style].lag)
}

// shoot clicks if it is time to, and draws the next shot's error.
func (b *Bot) shoot() {
	f := &b.Fight
	s := skills[b.style]
	weapon := b.Keys.Weapon
	if b.now < f.FireAt {
		return
	}
	b.Keys.Click = true
	f.Miss = geom.Vec3{X: b.stray(s.error), Y: b.stray(s.error), Z: b.stray(geom.Mul(s.error, 1.5))}
	pause := max(s.pause, seconds(weapon.Cooldown())+0.2)
	f.FireAt = b.now + geom.Mul(pause, b.between(0.75, 1.15))
	if weapon == rules.Rifle && b.style != Rifle {
		f.HoldUntil = b.now + b.between(0, 0.45)
		f.FireAt = max(f.FireAt, f.HoldUntil+0.15)
	}
}

func (b *Bot) pickErrand(v *hindcast.View) {
	f := &b.Fight
	f.Errand = -1
	switch {
	case b.style == Fun && b.me.Health < 45:
		f.Errand = b.nearestPickup(v, level.Health)
	case b.me.Ammo[rules.Rifle] < 20, f.Target == 0 && b.me.Ammo[rules.RocketLauncher] < 3:
		f.Errand = b.nearestPickup(v, level.Ammo)
	}
}

// pickWeapon changes weapon every few seconds, and when one is empty. Fun suits it to the range.
func (b *Bot) pickWeapon() {
	f := &b.Fight
	if b.style == Rifle || !b.due(&f.SwapAt, 2, 5) && b.me.Ammo[b.Keys.Weapon] > 0 {
		return
	}
	weapon := rules.Weapon(b.rand.IntN(rules.Weapons))
	if b.style == Fun && f.Target != 0 {
		if dist := f.At.Dist(b.me.Pos); dist < 5 {
			weapon = rules.Shotgun
		} else if dist > 18 && weapon != rules.RocketLauncher {
			weapon = rules.Rifle
		}
	}
	if b.me.Ammo[weapon] == 0 {
		weapon = rules.Rifle
	}
	if weapon != b.Keys.Weapon {
		b.Keys.Weapon = weapon
		f.HoldUntil = 0
		f.FireAt = max(f.FireAt, b.now+0.35)
	}
}
