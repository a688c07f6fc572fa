package rules

import (
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A bot plays as a person does: it looks at frames, and reports input.
type bot struct {
	client         *hindcast.Client
	chance         *rand.Rand
	goal           geom.Vec2
	miss           float64 // degrees off the mark, for the next shot
	turnAt, fireAt time.Time
}

// NewBot returns a player for a client, to be called with each frame.
func NewBot(c *hindcast.Client, seed uint64) func(*hindcast.View, time.Time) {
	b := &bot{client: c, chance: rand.New(rand.NewPCG(seed, 0))}
	return b.play
}

func (b *bot) play(v *hindcast.View, now time.Time) {
	self, me := Players.OwnedBy(v, v.Me())
	if self == 0 {
		return
	}
	if now.After(b.turnAt) || me.Pos.Dist(b.goal) < 1 {
		b.goal = geom.Vec2{X: b.between(1, Width-1), Y: b.between(1, Height-1)}
		b.turnAt = b.after(now, 0.7, 2)
	}
	mark, found := nearestInSight(v, self, me.Pos)
	if !found {
		mark = b.goal
		b.fireAt = b.after(now, 0.3, 0.6) // the time that it takes to react
	}
	aim := geom.Toward(mark.Sub(me.Pos).Rotate(b.miss).WithZ(0))
	fire := now.After(b.fireAt)
	if fire {
		b.miss = b.between(-9, 9)
		b.fireAt = b.after(now, 0.4, 1)
	}
	Input.Report(b.client, now, func(in *Controls) {
		in.Move = b.goal.Sub(me.Pos).Unit()
		in.Look.Face(aim)
		if fire {
			in.Fire.Tap()
		}
	})
}

func nearestInSight(v *hindcast.View, self hindcast.ID, from geom.Vec2) (pos geom.Vec2, found bool) {
	nearest := 14.0
	for id, other := range Players.All(v) {
		dist := other.Pos.Dist(from)
		ray := geom.Ray{From: from.WithZ(0), Dir: other.Pos.Sub(from).Unit().WithZ(0)}
		if id != self && other.Health > 0 && dist < min(nearest, distanceToWall(ray)) {
			pos, nearest = other.Pos, dist
			found = true
		}
	}
	return pos, found
}

func (b *bot) between(least, most float64) float64 { return geom.Lerp(least, most, b.chance.Float64()) }

// after returns a time some seconds from now.
func (b *bot) after(now time.Time, least, most float64) time.Time {
	return now.Add(time.Duration(b.between(least, most) * float64(time.Second)))
}
