package main

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A Hit is a shot meeting a duck.
type Hit struct {
	At geom.Vec2
}

var hits = hindcast.NewEvent[Hit](game)

func init() {
	players.Step(func(t *hindcast.Tick, p *Player) {
		for press := range input.Of(t).Fire.Presses() {
			seen := t.Seen(press) // this player's screen at the press
			me, _ := players.Get(seen, t.Self())
			for id, d := range ducks.All(seen) {
				if math.Abs(d.Pos.X-me.Pos.X) > 2 {
					continue
				}
				hits.Emit(t, Hit{At: d.Pos})
				if t.Remove(id) {
					p.Score++
				}
			}
		}
	})
}
