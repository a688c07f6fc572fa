package main

import (
	"math"

	"github.com/hindcast/hindcast/geom"
)

// goalDepth is how far the net is behind the goal line, in metres.
const goalDepth = 2.0

type disc struct {
	body
	radius, mass float64
}

// simulate stands for a physics engine: it knows nothing of the network, and keeps no state between
// calls. Products that feed a sum go through geom, so that every CPU gets the same bits.
func simulate(discs []disc, dt float64) {
	for i := range discs {
		discs[i].Pos = discs[i].Pos.AddScaled(discs[i].Vel, dt)
	}
	for i := range discs {
		for j := range i {
			collide(&discs[i], &discs[j])
		}
	}
	for i := range discs {
		confine(&discs[i])
	}
}

func collide(a, b *disc) {
	apart := b.Pos.Sub(a.Pos)
	overlap := a.radius + b.radius - apart.Len()
	if overlap <= 0 {
		return
	}
	normal := apart.Unit()
	shareA := b.mass / (a.mass + b.mass)
	shareB := a.mass / (a.mass + b.mass)
	a.Pos = a.Pos.AddScaled(normal, -overlap*shareA)
	b.Pos = b.Pos.AddScaled(normal, overlap*shareB)
	if closing := a.Vel.Sub(b.Vel).Dot(normal); closing > 0 {
		a.Vel = a.Vel.AddScaled(normal, -(1+bounciness)*closing*shareA)
		b.Vel = b.Vel.AddScaled(normal, (1+bounciness)*closing*shareB)
	}
}

// confine bounces a disc off the boards, which have a goal mouth at each end and cut corners, so
// that the ball cannot be trapped.
func confine(d *disc) {
	x, y := math.Copysign(1, d.Pos.X), math.Copysign(1, d.Pos.Y)
	end := halfLength
	if math.Abs(d.Pos.Y) < halfGoal {
		end += goalDepth
	}
	bounce(d, geom.Vec2{X: x}, end)
	bounce(d, geom.Vec2{Y: y}, halfWidth)
	bounce(d, geom.Vec2{X: x, Y: y}.Unit(), (halfLength+halfWidth-2)/math.Sqrt2)
}

// bounce keeps a disc inside the wall that is some distance from the origin along a normal.
func bounce(d *disc, normal geom.Vec2, distance float64) {
	if through := d.Pos.Dot(normal) + d.radius - distance; through > 0 {
		d.Pos = d.Pos.AddScaled(normal, -through)
		d.Vel = d.Vel.AddScaled(normal, -(1+bounciness)*max(0, d.Vel.Dot(normal)))
	}
}
