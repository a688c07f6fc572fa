package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	damage      = 20
	reloadTime  = 200 * time.Millisecond
	respawnTime = 2 * time.Second
)

// shoot fires a beam at the first ship in line on the shooter's own screen.
func shoot(t *hindcast.Tick, p *Player, at hindcast.Moment) {
	if t.Now() < p.LoadedAt {
		return
	}
	p.LoadedAt = t.Now() + t.Ticks(reloadTime)

	seen := t.Seen(at) // everything as it was drawn at the click, the shooter included
	me, _ := Players.Get(seen, t.Self())
	ray := geom.Ray{From: me.Pos.WithZ(0), Dir: geom.Angles{Yaw: me.Aim.Yaw}.Forward()}
	reach := distanceToWall(ray)
	var target hindcast.ID
	for id, other := range Players.All(seen) {
		dist, hit := geom.Sphere{Center: other.Pos.WithZ(0), Radius: Radius}.Hit(ray)
		if hit && dist < reach && id != t.Self() && other.Health > 0 {
			target, reach = id, dist
		}
	}

	end := ray.At(reach).XY()
	Shots.Emit(t, Shot{By: t.Who(), From: me.Pos, To: end})
	if target != 0 {
		Hits.Emit(t, Hit{Target: target, At: end})
		wound(t, p, target)
	}
}

// wound takes a hit off a ship. A client simulates no ship but its own, so there Edit does nothing.
func wound(t *hindcast.Tick, shooter *Player, target hindcast.ID) {
	Players.Edit(t, target, func(victim *Player) {
		if victim.Health == 0 {
			return // another shot came first
		}
		victim.Health = max(victim.Health-damage, 0)
		if victim.Health == 0 {
			victim.RespawnAt = t.Now() + t.Ticks(respawnTime)
			t.Server(func() { shooter.Score++ }) // says that the shooter cannot predict it
			Blasts.Emit(t, Blast{Of: Players.Owner(t, target), At: victim.Pos})
		}
	})
}
