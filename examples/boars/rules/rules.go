// Package rules is the whole of the game of boars but its window: hunters hold the plains against a
// horde that the server drives. It needs no display, and neither do its tests.
package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// The plains run from the origin to Width and Height. Lengths are metres.
const (
	Width     = 64.0
	Height    = 36.0
	HordeSize = 500
	MaxHealth = 100
)

// Controls is what a player holds and presses.
type Controls struct {
	Move geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look hindcast.Look
	Fire hindcast.Button
}

// A Hunter is a player. One with no health is down until the next round.
type Hunter struct {
	Pos      geom.Vec2
	Aim      geom.Angles `net:"aim"`
	Shove    geom.Vec2   `net:"owner"` // the speed left from being gored
	Health   int         `net:"min=0,max=100"`
	LoadedAt int64       `net:"owner"` // a tick
	FanUntil int64       `net:"owner"` // a tick
	Name     string      `net:"max=64"`
}

// A Boar is one of the horde. There are many, so only a coarse position and two bits are sent.
type Boar struct {
	Pos       geom.Vec2 `net:"step=1/32"`
	Leftward  bool
	Charging  bool
	Vel       geom.Vec2 `net:"server"`
	ChargesAt int64     `net:"server"` // a tick
}

// A Pickup heals, or else fans the taker's shots out for a while.
type Pickup struct {
	Pos   geom.Vec2
	Heals bool
}

// A Round is one horde.
type Round struct {
	Number int
	// StartsAt is the tick at which the horde comes, and zero once it has.
	StartsAt int64
	// Overrun says that the round before was lost.
	Overrun bool
}

// A Shot is one bullet's path.
type Shot struct{ From, To geom.Vec2 }

// A Hit is a bullet passing through a boar.
type Hit struct {
	Boar hindcast.ID
	At   geom.Vec2 `net:"step=1/32"`
}

// The game and its handles.
var (
	Game    = hindcast.NewGame("boars")
	Input   = hindcast.NewInput[Controls](Game)
	Hunters = hindcast.NewKind[Hunter](Game, hindcast.Priority(10))
	Boars   = hindcast.NewKind[Boar](Game, hindcast.Rewound)
	Pickups = hindcast.NewKind[Pickup](Game, hindcast.Shared)
	Rounds  = hindcast.NewSingleton(Game, Round{})
	Shots   = hindcast.NewEvent[Shot](Game)
	Hits    = hindcast.NewEvent[Hit](Game)

	gores = hindcast.NewEffect(Hunters, gored)
)

func init() {
	Game.OnJoin(join)
	Hunters.Step(hunt)
	Game.ServerStep(driveHorde)
	Game.ServerStep(runRounds)
}

// confine returns the place on the plains that is nearest to p.
func confine(p geom.Vec2) geom.Vec2 {
	return geom.Vec2{X: geom.Clamp(p.X, 0.5, Width-0.5), Y: geom.Clamp(p.Y, 0.5, Height-0.5)}
}

var centre = geom.Vec2{X: Width / 2, Y: Height / 2}
