package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// The limits of a player's life and dash.
const (
	MaxHealth    = 100
	RespawnTime  = 2 * time.Second
	DashCooldown = 1500 * time.Millisecond
)

const (
	dashSpeed       = 11.0 // m/s
	dashHop         = 2.5  // m/s upward, to get clear of the floor's friction
	landingSpeed    = 4.0  // m/s downward, from which a landing is heard
	stridePerSecond = 650  // degrees; a steady rate costs the codec nothing
)

// Input is what a player holds and presses.
type Input struct {
	// Move is X to the right and Y forward.
	Move             geom.Vec2 `net:"step=1/16,min=-1,max=1"`
	Look             hindcast.Look
	Fire, Jump, Dash hindcast.Button
	Crouch           bool
	// Weapon is the one to hold.
	Weapon Weapon `net:"max=3,keep"`
}

// Player is a player's body. A spectator has none.
type Player struct {
	// Pos is the point between the feet.
	Pos    geom.Vec3   `net:"step=1/1024,min=-128,max=128"`
	Aim    geom.Angles `net:"aim"`
	Stride geom.Angle  `net:"step=360/65536"`
	// Gait is the velocity over the ground, just finely enough to swing the legs by.
	Gait   geom.Vec2 `net:"step=1,min=-7,max=7"`
	Crouch float64   `net:"step=1/32,min=0,max=1"`

	Who    hindcast.PlayerID
	Weapon Weapon `net:"max=3"`
	// DiedAt is zero while the player lives.
	DiedAt int64

	Health   int       `net:"owner,min=0,max=100"`
	Vel      geom.Vec3 `net:"owner,step=1/256,min=-64,max=64"`
	OnGround bool      `net:"owner"`
	// Firing is set from a press of Fire until its release.
	Firing bool         `net:"owner"`
	Ammo   [Weapons]int `net:"owner,min=0,max=255"`
	// ReadyAt is when the weapon can next fire, and DashAt when the player can next dash.
	ReadyAt, DashAt int64 `net:"owner"`
}

// Alive reports whether the player can move, shoot and be shot.
func (p Player) Alive() bool { return p.DiedAt == 0 }

// Eye is the point that the player sees and shoots from.
func (p Player) Eye() geom.Vec3 { return body.Eye(p.Pos, p.Crouch) }

// Pose is the shape to draw and to shoot at. It uses only what everyone is sent.
func (p Player) Pose() body.Pose {
	return body.State{Pos: p.Pos, Vel: p.Gait.WithZ(0), Crouch: p.Crouch, Stride: p.Stride}.Pose(p.Aim)
}

// Body is the player as package body moves them. Only its owner knows all of it.
func (p Player) Body() body.State {
	return body.State{Pos: p.Pos, Vel: p.Vel, OnGround: p.OnGround, Crouch: p.Crouch}
}

func (p *Player) setBody(s body.State) {
	p.Pos = s.Pos
	p.Vel = s.Vel
	p.OnGround = s.OnGround
	p.Crouch = s.Crouch
}

func (a *Arena) stepPlayer(t *hindcast.Tick, p *Player) {
	in := a.Input.Of(t)
	if !p.Alive() && t.Now() >= p.DiedAt+t.Ticks(RespawnTime) {
		a.respawn(t, t.Self(), p)
	}
	a.move(t, p, &in)
	if p.Alive() {
		a.useMechanisms(t, p)
		a.takePickups(t, p)
	}
	a.useWeapon(t, p, &in)
}

// move walks, jumps, crouches and dashes. The dead only fall.
func (a *Arena) move(t *hindcast.Tick, p *Player, in *Input) {
	intent := body.Intent{Yaw: p.Aim.Yaw, Dt: t.Dt()}
	if p.Alive() {
		intent.Move = in.Move
		intent.Jump = in.Jump.Held()
		intent.Crouch = in.Crouch
		for range in.Jump.Presses() {
			intent.Jump = true // a press that comes late still counts
		}
		for range in.Dash.Presses() {
			a.dash(t, p, in.Move)
		}
	}
	movers := a.movers(t, float64(t.Now()), t.Dt())
	before := p.Body()
	p.setBody(body.Step(a.Level.Built(t), movers[:], before, intent))

	switch {
	case before.OnGround && !p.OnGround && intent.Jump:
		a.cue(t, Jumped, p.Who, p.Pos)
	case p.OnGround && before.Vel.Z < -landingSpeed:
		a.cue(t, Landed, p.Who, p.Pos)
	}
	p.Gait = p.Vel.XY()
	if p.OnGround && p.Gait.Dot(p.Gait) > 0.25 {
		p.Stride = (p.Stride + geom.Angle(geom.Mul(stridePerSecond, t.Dt()))).Wrap()
	}
}

func (a *Arena) dash(t *hindcast.Tick, p *Player, move geom.Vec2) {
	if !cooledDown(t, p.DashAt, DashCooldown) {
		return
	}
	if move == (geom.Vec2{}) {
		move.Y = 1
	}
	along := move.Rotate(p.Aim.Yaw - 90).Unit().Scale(dashSpeed)
	p.setBody(p.Body().Launch(along.AddScaled(p.Vel.XY(), 0.5).WithZ(max(p.Vel.Z, dashHop))))
	p.DashAt = max(p.DashAt, clickTick(t)) + t.Ticks(DashCooldown)
	a.cue(t, Dashed, p.Who, p.Pos)
}

// newPlayer returns a player at a random spot. The draw is the same on both sides, so a respawn is predicted.
func (a *Arena) newPlayer(t *hindcast.Tick, who hindcast.PlayerID) Player {
	spots := a.Level.Built(t).Spawns
	spot := spots[t.Rand().IntN(len(spots))]
	p := Player{Who: who, Pos: spot.Pos, Aim: geom.Angles{Yaw: spot.Yaw}, Health: MaxHealth, OnGround: true}
	for w := range p.Ammo {
		p.Ammo[w] = specs[w].startAmmo
	}
	a.cue(t, Spawned, who, p.Pos)
	return p
}

func (a *Arena) respawn(t *hindcast.Tick, id hindcast.ID, p *Player) {
	weapon, firing := p.Weapon, p.Firing
	*p = a.newPlayer(t, p.Who)
	p.Weapon, p.Firing = weapon, firing
	t.Teleport(id)
}
