package main

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A Duck flies from left to right.
type Duck struct {
	Pos geom.Vec2
}

var ducks = hindcast.NewKind[Duck](game, hindcast.Rewound)

func init() {
	game.ServerStep(func(t *hindcast.Tick) {
		if ducks.Len(t) < 3 && t.Secret().Float64() < t.Dt() { // about one a second
			ducks.Spawn(t, Duck{Pos: geom.Vec2{X: 1, Y: float64(3 + t.Secret().IntN(10))}})
		}
	})
	ducks.Step(func(t *hindcast.Tick, d *Duck) {
		d.Pos.X += geom.Mul(25, t.Dt())
		if d.Pos.X > 75 {
			t.Remove(t.Self())
		}
	})
}
