// Package rules is the whole game but its picture. The server and every client run the same steps.
//
// A client runs each tick several times, so a step keeps its state in entities, and takes time and
// chance from the tick: no variables outside, no time.Now and no rand.Float64.
package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/panel"
)

// Controls is what a player holds and presses.
type Controls struct {
	Move geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look hindcast.Look
	Fire hindcast.Button
}

// A Player flies a ship. Lengths are metres, and a field named for a time holds a tick.
type Player struct {
	Pos       geom.Vec2
	Vel       geom.Vec2   `net:"owner"`
	Aim       geom.Angles `net:"aim"`
	Health    int         `net:"min=0,max=100"`
	Score     int
	LoadedAt  int64  `net:"owner"`
	RespawnAt int64  `net:"owner"`
	Name      string `net:"max=64"`
}

// A Shot is one beam's path.
type Shot struct {
	By       hindcast.PlayerID
	From, To geom.Vec2 `net:"step=1/64"`
}

// A Hit is a beam meeting its target.
type Hit struct {
	Target hindcast.ID
	At     geom.Vec2 `net:"step=1/64"`
}

// A Blast is a ship's end.
type Blast struct {
	Of hindcast.PlayerID
	At geom.Vec2 `net:"step=1/64"`
}

// The definition and the handles to its parts. They hold no match's state.
var (
	Game    = hindcast.NewGame("starter")
	Input   = hindcast.NewInput[Controls](Game)
	Players = hindcast.NewKind[Player](Game, hindcast.Rewound)
	Shots   = hindcast.NewEvent[Shot](Game)
	Hits    = hindcast.NewEvent[Hit](Game)
	Blasts  = hindcast.NewEvent[Blast](Game)

	// Rewind lets the netcode panel switch lag compensation in play. A dedicated server ignores it.
	Rewind = panel.NewSwitch(Game)
)

func init() {
	Game.OnJoin(join)
	Players.Step(fly)
}
