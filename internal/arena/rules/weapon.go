package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Weapon is a weapon, in the order of the renderer's, or what else caused a wound.
type Weapon uint8

// The weapons.
const (
	Rifle Weapon = iota
	Shotgun
	RocketLauncher
	GrenadeLauncher
	// Claws are the monster's.
	Claws
)

// Weapons is how many a player carries.
const Weapons = 4

const (
	switchTime = 250 * time.Millisecond
	// clickGrace is how early a click may be, since a client's clock does not run quite evenly. The next
	// cooldown starts when this one was due, so nothing is gained by it.
	clickGrace = 80 * time.Millisecond
	// mostLate bounds the shots that a client can save up by posing as cut off.
	mostLate = 500 * time.Millisecond
)

type spec struct {
	name                         string
	cooldown                     time.Duration
	startAmmo, boxAmmo, mostAmmo int
	pellets                      int
	spread, recoil               float64 // degrees
	damage                       [3]int  // of one pellet, by body.Part
}

var specs = [...]spec{
	Rifle:           {"rifle", 100 * time.Millisecond, 120, 60, 240, 1, 0, 0.5, [3]int{36, 14, 9}},
	Shotgun:         {"shotgun", 800 * time.Millisecond, 12, 6, 24, 8, 4, 2, [3]int{15, 10, 7}},
	RocketLauncher:  {name: "rocket", cooldown: 800 * time.Millisecond, startAmmo: 8, boxAmmo: 5, mostAmmo: 20},
	GrenadeLauncher: {name: "grenade", cooldown: 700 * time.Millisecond, startAmmo: 6, boxAmmo: 4, mostAmmo: 16},
	Claws:           {name: "claws"},
}

// String names the weapon in lower case.
func (w Weapon) String() string { return specs[min(w, Claws)].name }

// Cooldown is the time from one shot to the next.
func (w Weapon) Cooldown() time.Duration { return specs[min(w, Claws)].cooldown }

// Hitscan reports whether the weapon's shots arrive at once.
func (w Weapon) Hitscan() bool { return w <= Shotgun }

// useWeapon fires each press at its own moment, and goes on firing while the button is held.
func (a *Arena) useWeapon(t *hindcast.Tick, p *Player, in *Input) {
	if in.Weapon != p.Weapon {
		p.Weapon = in.Weapon
		p.ReadyAt = max(p.ReadyAt, t.Now()+t.Ticks(switchTime))
	}
	down := 0
	if p.Firing {
		down = 1
	}
	for click := range in.Fire.Presses() {
		down++
		a.trigger(t, p, Judgement{Cause: t.Rand().Uint64(), Seen: t.Seen(click)})
	}
	for range in.Fire.Releases() {
		down--
	}
	p.Firing = down > 0
	if p.Firing && in.Fire.Held() {
		j := Judgement{Cause: uint64(t.Now()), Held: true}
		if p.canFire(t, &j) {
			j.Seen = t.Seen(t.Moment())
		}
		a.trigger(t, p, j)
	}
}

func (p *Player) canFire(t *hindcast.Tick, j *Judgement) bool {
	ready := t.Now() >= p.ReadyAt
	if !j.Held {
		ready = cooledDown(t, p.ReadyAt, p.Weapon.Cooldown())
	}
	return ready && p.Alive() && p.Ammo[p.Weapon] > 0
}

// clickTick is when the running press was made.
func clickTick(t *hindcast.Tick) int64 { return max(t.Moment().Tick(), t.Now()-t.Ticks(mostLate)) }

// cooledDown reports whether the running press was made late enough. The grace is never a whole cooldown.
func cooledDown(t *hindcast.Tick, readyAt int64, cooldown time.Duration) bool {
	return clickTick(t) >= readyAt-min(t.Ticks(clickGrace), t.Ticks(cooldown)-1)
}

// trigger answers a press, or a tick of holding.
func (a *Arena) trigger(t *hindcast.Tick, p *Player, j Judgement) {
	j.Shooter = p.Who
	j.Weapon = p.Weapon
	j.Refused = !p.canFire(t, &j)
	if !j.Refused {
		a.fire(t, p, j)
		return
	}
	if !j.Held && p.Alive() && p.Ammo[p.Weapon] == 0 {
		a.Cues[DryFired].EmitTo(t, hindcast.Only(p.Who), Cue{p.Who, p.Pos})
	}
	a.observe(t, j)
}

// fire shoots from the eye and along the aim that the player's screen showed.
func (a *Arena) fire(t *hindcast.Tick, p *Player, j Judgement) {
	if a.options.Meddle != nil {
		a.options.Meddle(t)
	}
	drawn, ok := a.Players.Get(j.Seen, t.Self())
	if !ok || a.options.PresentPose && t.Role() != hindcast.RoleClient {
		drawn = *p
	}
	s := &specs[p.Weapon]
	p.Ammo[p.Weapon]--
	p.ReadyAt = max(p.ReadyAt, clickTick(t)) + t.Ticks(s.cooldown)
	p.Aim = p.Aim.Turn(geom.Angles{Yaw: geom.Mul(s.recoil, signed(t)/2), Pitch: s.recoil})

	if !p.Weapon.Hitscan() {
		a.launch(t, p, drawn, j.stamp(t))
		return
	}
	for j.Pellet = range s.pellets {
		if s.spread > 0 {
			off := geom.Vec2{X: geom.Mul(s.spread, t.Rand().Float64())}.Rotate(geom.Mul(180, signed(t)))
			j.Spread = geom.Angles{Yaw: off.X, Pitch: off.Y}
		}
		j.Aim = drawn.Aim
		j.Ray = geom.Ray{From: drawn.Eye(), Dir: drawn.Aim.Turn(j.Spread).Forward()}
		a.shoot(t, j)
	}
}

// signed draws a number from -1 to 1.
func signed(t *hindcast.Tick) float64 { return geom.Mul(2, float64(t.Rand().Float64())) - 1 }
