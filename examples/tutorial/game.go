package main

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Controls is what a player holds and presses.
type Controls struct {
	Move float64 `net:"min=-1,max=1"`
	Fire hindcast.Button
}

// A Player walks along the bottom of the screen. Positions are in columns and rows.
type Player struct {
	Pos   geom.Vec2 `net:"min=1,max=70"`
	Score int
}

var (
	game    = hindcast.NewGame("gallery")
	input   = hindcast.NewInput[Controls](game)
	players = hindcast.NewKind[Player](game)
)

func init() {
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		players.Spawn(t, Player{Pos: geom.Vec2{X: 35, Y: 20}}, hindcast.OwnedBy(j.Who))
	})
	players.Step(func(t *hindcast.Tick, p *Player) {
		p.Pos.X += geom.Mul(input.Of(t).Move, 20*t.Dt())
	})
}
