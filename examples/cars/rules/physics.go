package rules

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// What the ground takes from a loose body in a second.
const (
	ballLoss, crateLoss = 2.5, 14.0
	spinLoss            = 400.0
	// hardKick is the change in the ball's velocity that is worth a spark.
	hardKick = 6.0
)

// A Kick is a hard knock to the ball.
type Kick struct {
	At geom.Vec2 `net:"step=1/8"`
}

// slow takes a fixed amount from a body's speeds, so that it stops, and then costs no bytes.
func (b *Body) slow(loss, dt float64) {
	speed := b.Vel.Len()
	b.Vel = b.Vel.Unit().Scale(toward(speed, 0, geom.Mul(loss, dt)))
	b.Spin = toward(b.Spin, 0, geom.Mul(spinLoss, dt))
}

// collide moves everything by one step of the engine. A pointer from Each is its entity's until the rule returns.
func collide(t *hindcast.Tick) {
	e := engines.Of(t)
	e.begin()
	var ball *Body
	Balls.Each(t, func(_ hindcast.ID, b *Ball) {
		ball = &b.Body
		ball.slow(ballLoss, t.Dt())
		e.add(ballShape, ball)
	})
	Cars.Each(t, func(_ hindcast.ID, c *Car) { e.add(carShape, &c.Body) })
	Crates.Each(t, func(_ hindcast.ID, c *Crate) {
		c.Body.slow(crateLoss, t.Dt())
		e.add(crateShape, &c.Body)
	})
	if ball == nil {
		return // a client has yet to be sent it
	}
	before := ball.Vel
	e.step(t.Dt())
	if knock := ball.Vel.Sub(before); knock.Len() > hardKick {
		Kicks.Emit(t, Kick{ball.Pos.AddScaled(knock.Unit(), -BallRadius)})
	}
}

const radiansPerDegree = math.Pi / 180
