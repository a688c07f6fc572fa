// Package shooter is a small top-down shooter for the tests of the tools, with faults that can be planted
// in its rules. It has a rifle, a beam, rockets and pickups, and nothing that the tools know of.
package shooter

import (
	"math/rand/v2"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Faults are mistakes that a game's programmer might make.
type Faults struct {
	// Captured counts Tank.Shots in a variable outside the game's structs.
	Captured bool
	// GlobalRand draws Tank.Heat from math/rand.
	GlobalRand bool
	// MapOrder picks Medkit.Glow by ranging over a map.
	MapOrder bool
	// Present has the rifle find its targets in the present.
	Present bool
	// Unsent has Tank.Fuel follow from a field that clients are not sent.
	Unsent bool
	// SplitSpawn and SplitEvent make a Rocket and a Bang in one place on the server, and another on a client.
	SplitSpawn, SplitEvent bool
	// Drift has only clients change Tank.Rust.
	Drift bool
}

// Controls are a player's input.
type Controls struct {
	Move               geom.Vec2 `net:"min=-1,max=1"`
	Look               hindcast.Look
	Fire, Launch, Beam hindcast.Button
}

// A Tank is a player.
type Tank struct {
	Pos    geom.Vec2
	Aim    geom.Angles `net:"aim"`
	Name   string      `net:"max=64"`
	Health int
	Shots  int
	Heat   int
	Rust   int
	Fuel   int `net:"owner"`
	Thirst int `net:"server"`
}

// A Rocket flies straight.
type Rocket struct {
	Pos, Vel geom.Vec2
	Age      int
}

// A Medkit heals whoever reaches it first.
type Medkit struct {
	Pos  geom.Vec2
	Glow int
}

// A Bang is the sound of the rifle.
type Bang struct{ Who hindcast.PlayerID }

// A Game is the definition, with its handles.
type Game struct {
	*hindcast.Game
	Input   *hindcast.Input[Controls]
	Tanks   *hindcast.Kind[Tank]
	Rockets *hindcast.Kind[Rocket]
	Medkits *hindcast.Kind[Medkit]
	Bangs   *hindcast.Event[Bang]

	faults Faults
	shots  int
}

const (
	field  = 12.0 // from the middle to each wall
	radius = 0.6
)

// New returns the game with some faults planted.
func New(faults Faults) *Game {
	game := hindcast.NewGame("tanks")
	g := &Game{Game: game, faults: faults, Input: hindcast.NewInput[Controls](game), Tanks: hindcast.NewKind[Tank](game),
		Rockets: hindcast.NewKind[Rocket](game, hindcast.Projectile), Medkits: hindcast.NewKind[Medkit](game), Bangs: hindcast.NewEvent[Bang](game)}
	game.OnStart(func(t *hindcast.Tick) {
		for range 3 {
			g.Medkits.Spawn(t, Medkit{Pos: anywhere(t)})
		}
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		g.Tanks.Spawn(t, Tank{Pos: anywhere(t), Name: j.Name, Health: 100, Thirst: 3}, hindcast.OwnedBy(j.Who))
	})
	g.Tanks.Step(g.drive)
	g.Tanks.Step(g.fight)
	g.Tanks.ServerStep(respawn)
	g.Rockets.Step(g.fly)
	g.Medkits.ServerStep(g.heal)
	return g
}

func anywhere(t *hindcast.Tick) geom.Vec2 {
	return geom.Vec2{X: t.Rand().Float64() - 0.5, Y: t.Rand().Float64() - 0.5}.Scale(2 * field)
}

func (g *Game) drive(t *hindcast.Tick, tank *Tank) {
	at := tank.Pos.AddScaled(g.Input.Of(t).Move, 6*t.Dt())
	tank.Pos = geom.Vec2{X: min(max(at.X, -field), field), Y: min(max(at.Y, -field), field)}
	if g.faults.Unsent && t.Now()%30 == 0 {
		tank.Fuel += tank.Thirst
	}
	if g.faults.Drift && t.Role() == hindcast.RoleClient {
		tank.Rust++
	}
}

func respawn(t *hindcast.Tick, tank *Tank) {
	if tank.Health <= 0 {
		tank.Health = 100
		tank.Pos = anywhere(t)
		t.Teleport(t.Self())
	}
}

func (g *Game) fight(t *hindcast.Tick, tank *Tank) {
	in := g.Input.Of(t)
	for click := range in.Fire.Presses() {
		g.count(tank)
		split(t, g.faults.SplitEvent, func() { g.Bangs.Emit(t, Bang{t.Who()}) })
		g.shoot(t, t.Seen(click), 20)
	}
	if in.Beam.Held() {
		g.shoot(t, t.Seen(t.Moment()), 1)
	}
	for range in.Launch.Presses() {
		split(t, g.faults.SplitSpawn, func() { g.Rockets.Spawn(t, Rocket{Pos: tank.Pos, Vel: heading(tank.Aim).Scale(14)}) })
	}
}

func (g *Game) count(tank *Tank) {
	tank.Shots++
	if g.faults.Captured {
		g.shots++
		tank.Shots = g.shots
	}
	if g.faults.GlobalRand {
		tank.Heat = rand.IntN(1000)
	}
}

// split runs f, and if it is faulty under another cause on the server than on a client.
func split(t *hindcast.Tick, faulty bool, f func()) {
	if faulty && t.Role() != hindcast.RoleClient {
		t.Server(f)
	} else {
		f()
	}
}

func heading(aim geom.Angles) geom.Vec2 { return geom.Vec2{X: 1}.Rotate(aim.Yaw) }

func (g *Game) shoot(t *hindcast.Tick, seen *hindcast.View, damage int) {
	me, _ := g.Tanks.Get(seen, t.Self())
	var targets hindcast.Source = seen
	if g.faults.Present {
		targets = t
	}
	ahead := heading(me.Aim)
	for id, target := range g.Tanks.All(targets) {
		along := target.Pos.Sub(me.Pos).Dot(ahead)
		if id != t.Self() && along > 0 && me.Pos.AddScaled(ahead, along).Dist(target.Pos) < radius {
			g.Tanks.Edit(t, id, func(hit *Tank) { hit.Health -= damage })
		}
	}
	g.Rockets.Len(seen) // so that rockets are rewound too
}

func (g *Game) fly(t *hindcast.Tick, r *Rocket) {
	r.Pos = r.Pos.AddScaled(r.Vel, t.Dt())
	r.Age++
	for id, target := range g.Tanks.All(t) {
		if g.Tanks.Owner(t, id) != t.Who() && target.Pos.Dist(r.Pos) < radius {
			g.Tanks.Edit(t, id, func(hit *Tank) { hit.Health -= 40 })
			t.Remove(t.Self())
		}
	}
	if r.Age > 90 {
		t.Remove(t.Self())
	}
}

func (g *Game) heal(t *hindcast.Tick, kit *Medkit) {
	if g.faults.MapOrder && t.Now()%20 == 0 {
		for glow := range map[int]bool{1: true, 2: true, 3: true, 4: true} {
			kit.Glow = glow
		}
	}
	for id, tank := range g.Tanks.All(t) {
		if tank.Pos.Dist(kit.Pos) < 1 {
			g.Tanks.Edit(t, id, func(healed *Tank) { healed.Health = 100 })
			kit.Pos = anywhere(t)
			t.Teleport(t.Self())
		}
	}
}
