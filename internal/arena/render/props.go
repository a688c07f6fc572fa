package render

import (
	"math"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

var (
	padYellow    = hex(0xffd83d)
	portalViolet = hex(0xb66bff)
	healthGreen  = hex(0x4dff94)
	ammoAmber    = hex(0xffb62e)
)

func placed(at vec) frame { return facing(at, geom.Angles{}) }

// cycle is the phase, from 0 to 1, of the ith of n things that repeat at a rate.
func (r *Renderer) cycle(perSecond float64, i, n int) float64 {
	t := r.seconds*perSecond + float64(i)/float64(n)
	return t - math.Floor(t)
}

// addProps adds the parts of the map that move.
func (r *Renderer) addProps() {
	s, m := r.scene, r.scene.Map
	movers := m.Movers(s.LiftSeconds, s.DoorOpenness)
	r.addLift(movers[0], m.Lift.Material)
	r.addDoor(movers[1], m.Door.Material)
	for i, p := range m.Pickups {
		if r.view.sees(p.Pos, 3) {
			r.addPickup(p, s.PickupsTaken>>i&1 == 0)
		}
	}
	pad := m.Pad.Trigger.Center()
	for i := range 4 {
		t := r.cycle(0.7, i, 4)
		r.sprites.sprite(ringSprite, pad.AddScaled(m.Pad.Velocity, 0.16*t*t), zenith, 0.95-0.35*t, 0, shine(padYellow, 1-t))
	}
	gate := m.Teleporter.Trigger.Center()
	seed := random(7)
	r.spot(glowSprite, gate, 2.4, 0, shine(portalViolet, 0.5))
	for i := range 20 {
		t := r.cycle(0.5, i, 20)
		r.spot(glowSprite, gate.AddScaled(seed.direction(), 2.4*(1-t*t)), 0.1, 0, shine(portalViolet.Lerp(white, 0.4), 2*geom.Sin(180*t)))
	}
}

func (r *Renderer) addLift(b geom.Box, m level.Material) {
	f, h := placed(b.Center()), b.Max.Sub(b.Center())
	r.box(f, 0, 0, -0.02, h.X-0.03, h.Y-0.03, h.Z-0.02, metal(0x4a5260))
	r.box(f, 0, 0, h.Z-0.15, h.X, h.Y, 0.15, paint{color: levelColor(m.Color), gloss: 0.4})
	r.box(f, 0, 0, h.Z-0.04, h.X-0.25, h.Y-0.25, 0.05, gunmetal)
	for z := h.Z - 0.6; z > -h.Z; z -= 0.9 {
		r.box(f, 0, 0, z, h.X-0.01, h.Y-0.01, 0.035, lamp(padYellow))
	}
}

func (r *Renderer) addDoor(b geom.Box, m level.Material) {
	f, h := placed(b.Center()), b.Max.Sub(b.Center())
	r.box(f, 0, 0, 0, h.X, h.Y-0.04, h.Z, metal(0x596273))
	r.box(f, 0, 0, -0.4, h.X-0.02, h.Y-0.02, 0.32, paint{color: levelColor(m.Color), gloss: 0.4})
	for i := range 5 {
		r.box(f.moved(h.X*0.36*float64(i-2), 0, -0.4).pitched(-35), 0, 0, 0, 0.1, h.Y, 0.28, rubber)
	}
	r.box(f, 0, 0, 0.7, h.X*0.6, h.Y-0.02, 0.2, gunmetal)
	r.box(f, 0, 0, 0.7, h.X*0.5, h.Y, 0.05, lamp(hex(0xff4a3a).Lerp(healthGreen, progress(r.scene.DoorOpenness, 0, 0.1))))
}

func (r *Renderer) addPickup(p level.Pickup, present bool) {
	color := ammoAmber
	base := p.Pos.AddScaled(zenith, 0.045)
	if p.Kind == level.Health {
		color = healthGreen
	}
	if !present {
		r.sprites.sprite(ringSprite, base, zenith, 0.5, 0, shine(color, 0.25))
		return
	}
	f := placed(p.Pos).moved(0, 0, 0.75+0.07*geom.Sin(120*r.seconds+40*p.Pos.X)).yawed(80 * r.seconds)
	r.sprites.sprite(ringSprite, base, zenith, 0.5, 0, shine(color, 1.2))
	r.spot(glowSprite, f.origin, 0.8, 0, shine(color, 0.45))
	if p.Kind == level.Health {
		r.box(f, 0, 0, 0, 0.09, 0.24, 0.22, plate)
		r.box(f, 0, 0, 0, 0.105, 0.16, 0.05, lamp(color.Scale(0.8)))
		r.box(f, 0, 0, 0, 0.104, 0.05, 0.16, lamp(color.Scale(0.8)))
		return
	}
	r.box(f, 0, 0, -0.13, 0.11, 0.26, 0.09, gunmetal)
	r.box(f, 0, 0, -0.13, 0.115, 0.265, 0.02, lamp(color))
	for _, y := range [...]float64{-0.15, 0, 0.15} {
		r.tube(f.pitched(90), -0.05, 0.15, y, 0, 0.06, armour(color))
		r.capsule(f.at(0, y, 0.1), f.at(0, y, 0.22), 0.048, armour(hex(0xd8743a)))
	}
}
