package rules

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Steer reports one frame's controls: where to walk, which place to aim at, and whether to fire.
// The aim is a Look, which stays with a press however late the press arrives.
func Steer(c *hindcast.Client, v *hindcast.View, now time.Time, move, target geom.Vec2, fire bool) {
	_, me := Hunters.OwnedBy(v, v.Me())
	Input.Report(c, now, func(in *Controls) {
		in.Move = move
		in.Look.Face(geom.Toward(target.Sub(me.Pos).WithZ(0)))
		in.Fire.Set(fire)
	})
}

// Bot plays one frame. It shoots at the nearest boar, keeps its distance, and fetches pickups.
func Bot(c *hindcast.Client, v *hindcast.View, now time.Time) {
	_, me := Hunters.OwnedBy(v, v.Me())
	target, dist := centre, math.Inf(1)
	for _, b := range Boars.All(v) {
		if d := b.Pos.Dist(me.Pos); d < dist {
			target, dist = b.Pos, d
		}
	}
	var move geom.Vec2
	switch {
	case dist < 4:
		move = me.Pos.Sub(target)
	case dist > shotRange-2 && target != centre:
		move = target.Sub(me.Pos)
	default:
		for _, p := range Pickups.All(v) {
			move = p.Pos.Sub(me.Pos)
			break
		}
	}
	Steer(c, v, now, move.Unit(), target, dist < shotRange)
}
