package rules

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// How a car handles, in metres, degrees and seconds.
const (
	CarLength = 3.0
	CarWidth  = 1.7

	topSpeed, boostSpeed = 16.0, 24.0
	power, boostPower    = 20.0, 22.0
	rollingLoss          = 6.0
	grip                 = 9.0 // the share of a slide that the tyres stop in a second
	turnRate             = 170.0
	turnResponse         = 12.0
	fullLockSpeed        = 5.0
	dashSpeed            = 9.0
	dashRest             = 1500 * time.Millisecond

	// FullTank is the ticks of boost that a car can hold, times the ticks that it takes to regain one.
	FullTank, boostCost = 360, 4
)

// A Car is one player's.
type Car struct {
	Body     Body
	Team     int `net:"min=0,max=1"`
	Place    int `net:"min=0,max=3"` // in its team
	Tank     int `net:"min=0,max=360"`
	Boosting bool
	DashAt   int64 // the first tick at which it may dash again
	Mind     Mind  `net:"server"`
}

// A Dash is a car's lunge forward.
type Dash struct{ Car hindcast.ID }

// Forward is the way that a body points.
func (b Body) Forward() geom.Vec2 { return geom.Vec2{X: 1}.Rotate(float64(b.Heading)) }

// toward moves a value to a target by no more than so much.
func toward(v, target, most float64) float64 { return v + geom.Clamp(target-v, -most, most) }

// drive is the same code for the player's own car and for everyone else's.
func drive(t *hindcast.Tick, c *Car) {
	in := Input.Of(t)
	b, dt := &c.Body, t.Dt()
	if t.Now() < TheBall(t).KickOffAt {
		in = Controls{}
	}
	forward := b.Forward()
	left := geom.Vec2{X: -forward.Y, Y: forward.X}
	speed, slide := b.Vel.Dot(forward), b.Vel.Dot(left)

	c.Boosting = in.Boost.Held() && c.Tank >= boostCost
	switch {
	case c.Boosting:
		c.Tank -= boostCost
		speed = toward(speed, boostSpeed, geom.Mul(power+boostPower, dt))
	case in.Throttle != 0:
		speed = toward(speed, geom.Mul(in.Throttle, topSpeed), geom.Mul(power, dt))
	default:
		speed = toward(speed, 0, geom.Mul(rollingLoss, dt))
	}
	if !in.Boost.Held() {
		c.Tank++
	}
	for press := range in.Dash.Presses() {
		if press.Tick() >= c.DashAt {
			c.DashAt = press.Tick() + t.Ticks(dashRest)
			speed += dashSpeed
			Dashes.Emit(t, Dash{t.Self()})
		}
	}

	slide = toward(slide, 0, geom.Mul(geom.Mul(math.Abs(slide), grip)+1, dt))
	b.Vel = forward.Scale(speed).AddScaled(left, slide)
	turn := geom.Mul(in.Steer*turnRate, geom.Clamp(speed/fullLockSpeed, -1, 1))
	b.Spin = toward(b.Spin, turn, geom.Mul(geom.Mul(math.Abs(turn-b.Spin), turnResponse)+20, dt))
}
