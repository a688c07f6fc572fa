package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	walkSpeed  = 7.0 // metres a second
	shotRange  = 13.0
	boarRadius = 0.55
	reach      = 1.2 // for pickups
	reloadTime = 160 * time.Millisecond
	fanTime    = 8 * time.Second
	dropOdds   = 30 // one boar in so many leaves a pickup
	maxPickups = 12
)

func join(t *hindcast.Tick, j hindcast.Join) {
	at := centre.Add(geom.Vec2{X: 2}.Rotate(137 * float64(j.Who)))
	Hunters.Spawn(t, Hunter{Pos: at, Health: MaxHealth, Name: j.Name}, hindcast.OwnedBy(j.Who))
}

// hunt is a hunter's step, which their own client predicts.
func hunt(t *hindcast.Tick, h *Hunter) {
	if h.Health == 0 {
		return
	}
	in := Input.Of(t)
	h.Pos = confine(h.Pos.AddScaled(h.Shove.AddScaled(in.Move.Unit(), walkSpeed), t.Dt()))
	h.Shove = h.Shove.Unit().Scale(max(0, h.Shove.Len()-geom.Mul(40, t.Dt())))

	for press := range in.Fire.Presses() {
		shoot(t, h, press)
	}
	if in.Fire.Held() {
		shoot(t, h, t.Moment())
	}

	for id, p := range Pickups.All(t) {
		// Remove is true for one hunter only. A client that loses the race is corrected.
		if p.Pos.Dist(h.Pos) > reach || !t.Remove(id) {
			continue
		}
		if p.Heals {
			h.Health += 40 // the tag caps it
		} else {
			h.FanUntil = t.Now() + t.Ticks(fanTime)
		}
	}
}

// shoot fires through every boar in line on the hunter's screen, if the gun is loaded.
func shoot(t *hindcast.Tick, h *Hunter, at hindcast.Moment) {
	if t.Now() < h.LoadedAt {
		return
	}
	h.LoadedAt = t.Now() + t.Ticks(reloadTime)
	spread := []float64{0}
	if t.Now() < h.FanUntil {
		spread = []float64{-12, 0, 12}
	}
	seen := t.Seen(at)
	me, _ := Hunters.Get(seen, t.Self())
	for _, degrees := range spread {
		ray := geom.Ray{From: me.Pos.WithZ(0), Dir: geom.Angles{Yaw: me.Aim.Yaw + degrees}.Forward()}
		Shots.Emit(t, Shot{From: me.Pos, To: ray.At(shotRange).XY()})
		for id, b := range Boars.All(seen) {
			if dist, ok := (geom.Sphere{Center: b.Pos.WithZ(0), Radius: boarRadius}).Hit(ray); ok && dist < shotRange {
				Hits.Emit(t, Hit{Boar: id, At: b.Pos})
				fell(t, id, b.Pos)
			}
		}
	}
}

// fell removes a boar, which may leave a pickup. No client simulates boars, so there Remove is false.
func fell(t *hindcast.Tick, boar hindcast.ID, at geom.Vec2) {
	if t.Remove(boar) && t.Secret().IntN(dropOdds) == 0 && Pickups.Len(t) < maxPickups {
		Pickups.Spawn(t, Pickup{Pos: confine(at), Heals: t.Secret().IntN(2) == 0}, hindcast.OwnedBy(0))
	}
}

// A gore is a boar's tusks reaching a hunter.
type gore struct{ Heading geom.Vec2 }

func gored(t *hindcast.Tick, h *Hunter, g gore) {
	if Rounds.Get(t).StartsAt != 0 {
		return // it was announced before the round ended
	}
	h.Health -= 6 // the tag stops it at zero
	h.Shove = g.Heading.Scale(10)
}
