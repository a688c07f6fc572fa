package main

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// bot plays one frame: it gets behind the ball and kicks it at the goal, or waits for a rebound
// if a team-mate is nearer.
func bot(c *hindcast.Client, v *hindcast.View, now time.Time) {
	_, me := players.OwnedBy(v, v.Me())
	for _, b := range balls.All(v) {
		toBall := b.Body.Pos.Sub(me.Body.Pos)
		toGoal := geom.Vec2{X: attack(me.Team) * (halfLength + 1)}.Sub(b.Body.Pos).Unit()
		linedUp := toBall.Unit().Dot(toGoal) > 0.9
		target := b.Body.Pos
		if !linedUp {
			target = target.AddScaled(toGoal, -1.5)
		}
		for _, mate := range players.All(v) {
			if mate.Team == me.Team && mate.Body.Pos.Dist(b.Body.Pos) < toBall.Len() {
				target = geom.Vec2{X: b.Body.Pos.X - 5*attack(me.Team), Y: -b.Body.Pos.Y / 3}
			}
		}
		input.Report(c, now, func(in *controls) {
			in.Move = target.Sub(me.Body.Pos).Unit()
			if stuck := b.Body.Vel.Len() < 1; toBall.Len() < kickReach && (linedUp || stuck) {
				in.Kick.Tap()
			}
		})
	}
}
