// Package rules is the whole of car football but its window. Every client predicts every car, the ball and the
// crates, with one Box2D step for them all. It needs no display, and neither do its tests. Lengths are metres.
package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Controls is what a player holds and presses. All of it is relayed to the others.
type Controls struct {
	// Throttle is forward, and Steer to the left.
	Throttle, Steer float64 `net:"step=1/32,min=-1,max=1"`
	Boost, Dash     hindcast.Button
}

// A Body is all that the physics knows of something that moves. Its steps round it after each tick, so a snapshot
// has the whole of it.
type Body struct {
	Pos     geom.Vec2  `net:"step=1/1024"`
	Vel     geom.Vec2  `net:"step=1/256"`
	Heading geom.Angle `net:"step=360/65536"`
	Spin    float64    `net:"step=1/8"` // degrees a second
}

// The game and its handles.
var (
	Game  = hindcast.NewGame("cars")
	Input = hindcast.NewInput[Controls](Game)

	Cars   = hindcast.NewKind[Car](Game, hindcast.Relayed, hindcast.Priority(4))
	Balls  = hindcast.NewKind[Ball](Game, hindcast.Shared, hindcast.Priority(4))
	Crates = hindcast.NewKind[Crate](Game, hindcast.Shared)
	Scores = hindcast.NewSingleton(Game, Score{})

	Dashes = hindcast.NewEvent[Dash](Game)
	Kicks  = hindcast.NewEvent[Kick](Game)
	Goals  = hindcast.NewEvent[Goal](Game, hindcast.ConfirmedOnly)

	// The engine is given every body anew in each tick and remembers nothing, so it has nothing to save.
	engines  = hindcast.NewResource(Game, hindcast.ResourceConfig[*engine, struct{}]{New: newEngine})
	recruits = hindcast.NewRequest(Game, recruit)
)

func init() {
	Game.OnStart(setUp)
	Game.OnJoin(join)

	Cars.Step(drive)
	Game.Step(collide)
	Game.Step(referee)
	Game.ServerStep(driveBots)
}
