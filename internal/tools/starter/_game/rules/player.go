package rules

import (
	"cmp"
	"fmt"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A ship's size and strength.
const (
	Radius    = 0.55
	MaxHealth = 100
)

const (
	topSpeed = 8.0 // metres a second
	grip     = 9.0 // how fast a ship takes up the speed that is asked for
)

func join(t *hindcast.Tick, j hindcast.Join) {
	name := cmp.Or(j.Name, fmt.Sprint("Pilot ", j.Who))
	Players.Spawn(t, Player{Pos: spawnPoint(t), Health: MaxHealth, Name: name}, hindcast.OwnedBy(j.Who))
}

// fly is a player's step. The server runs it, and their own client predicts it.
func fly(t *hindcast.Tick, p *Player) {
	if p.Health == 0 {
		respawn(t, p)
		return
	}
	in := Input.Of(t)
	p.Vel = p.Vel.Lerp(in.Move.Unit().Scale(topSpeed), geom.Mul(grip, t.Dt()))
	p.Pos = keepClear(p.Pos.AddScaled(p.Vel, t.Dt()))

	for press := range in.Fire.Presses() {
		shoot(t, p, press)
	}
	if in.Fire.Held() {
		shoot(t, p, t.Moment())
	}
}

func respawn(t *hindcast.Tick, p *Player) {
	if t.Now() < p.RespawnAt {
		return
	}
	p.Pos = spawnPoint(t)
	p.Vel = geom.Vec2{}
	p.Health = MaxHealth
	t.Teleport(t.Self()) // so that nobody draws the ship on its way there
}
