package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// MaxHealth is a raider's health when whole.
const MaxHealth = 100

const (
	walkSpeed  = 5.5 // metres a second
	bodyHalf   = 0.35
	hitRadius  = 0.5
	shotRange  = 12.0
	rifleTime  = 220 * time.Millisecond
	jeepGunGap = 80 * time.Millisecond
)

// A Raider is one of the squad, played by a person or a bot.
type Raider struct {
	Pos    geom.Vec2
	Aim    geom.Angles `net:"aim"`
	Health int         `net:"min=0,max=100"`
	Seat   Seat        `net:"max=4"`
	Bag    []Item      `net:"max=8,owner"`
	Name   string      `net:"max=64"`
	Colour int         `net:"min=0,max=3"`

	// HurtBy is the guard who last hit them.
	HurtBy hindcast.ID `net:"owner"`
	// These are ticks. BackAt is zero unless they have fallen.
	LoadedAt, DigsAt int64 `net:"owner"`
	BackAt           int64
}

// A Shot is one bullet's path.
type Shot struct {
	From, To geom.Vec2 `net:"step=1/32"`
	Hostile  bool
}

// A Hit is a raider's bullet striking a guard.
type Hit struct {
	Guard hindcast.ID
	At    geom.Vec2 `net:"step=1/32"`
}

// act is a raider's step, which their own client predicts.
func act(t *hindcast.Tick, r *Raider) {
	if r.Health == 0 {
		return
	}
	in := Input.Of(t)
	if r.Seat == OnFoot {
		r.Pos = slide(t, r.Pos, in.Move.Unit().Scale(walkSpeed).Scale(t.Dt()), bodyHalf)
	}
	// One loop keeps the player's order: a medkit can be taken and used in a single tick.
	for p := range Input.Presses(t) {
		if in.Fire.Pressed(p) {
			shoot(t, r)
		} else if d, ok := Digs.From(p); ok {
			dig(t, r, d)
		} else if m, ok := Moves.From(p); ok {
			move(t, r, m)
		} else if u, ok := Uses.From(p); ok {
			use(r, u)
		} else if s, ok := Sits.From(p); ok {
			sit(t, r, s)
		}
	}
	if r.Seat != OnFoot {
		ride(t, r)
	}
	if in.Fire.Held() {
		shoot(t, r)
	}
}

// shoot fires at the first guard in line on the player's screen, if the gun is loaded.
func shoot(t *hindcast.Tick, r *Raider) {
	if r.Seat == Driver || t.Now() < r.LoadedAt {
		return
	}
	r.LoadedAt = t.Now() + t.Ticks(rifleTime)
	if r.Seat == Gunner {
		r.LoadedAt = t.Now() + t.Ticks(jeepGunGap)
	}

	seen := t.Seen(t.Moment())
	me, _ := Raiders.Get(seen, t.Self())
	aim := Along(me.Aim.Yaw)
	length := Clearance(seen, me.Pos, aim, shotRange)
	var hit Hit
	for id, g := range Guards.Near(seen, me.Pos.WithZ(0), shotRange+hitRadius) {
		if d, ok := strikes(me.Pos, aim, g.Pos); ok && d < length {
			length = d
			hit = Hit{Guard: id, At: g.Pos}
		}
	}
	Shots.Emit(t, Shot{From: me.Pos, To: me.Pos.AddScaled(aim, length)})
	if hit.Guard == 0 {
		return
	}
	Hits.Emit(t, hit)
	// The guard on screen may have fallen since, and their relief is not to be hit in their place.
	if Guards.SameLife(t, seen, hit.Guard) {
		Guards.Edit(t, hit.Guard, func(g *Guard) { woundGuard(t, hit, g) })
	}
}

// strikes returns how far a bullet flies to meet a body, and whether it does.
func strikes(from, direction, body geom.Vec2) (float64, bool) {
	return geom.Sphere{Center: body.WithZ(0), Radius: hitRadius}.Hit(geom.Ray{From: from.WithZ(0), Dir: direction.WithZ(0)})
}

// A wound is a guard's bullet reaching a raider.
type wound struct{ By hindcast.ID }

func wounded(_ *hindcast.Tick, r *Raider, w wound) {
	if r.Health == 0 {
		return
	}
	damage := 15
	if r.Seat != OnFoot {
		damage = 8 // the jeep takes the rest
	}
	r.Health = max(r.Health-damage, 0)
	r.HurtBy = w.By
}
