package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/gfx"
)

// EffectKind says what an Effect shows, and so which of its fields count.
type EffectKind uint8

// The kinds of effect.
const (
	Tracer    EffectKind = iota // a bullet from Pos to To
	Impact                      // sparks, dust and a mark at Pos, on a wall whose normal is Dir
	BodyHit                     // sparks at Pos, thrown along Dir
	Explosion                   // at Pos, of Radius (3 m if 0)
	Teleport                    // a column at the feet Pos; also suits a spawn
	Dash                        // streaks behind the feet Pos, of one who left along Dir
	Burst                       // a ring on the floor at Pos, for the pad, a pickup or a landing
	effectKinds
)

// Effect is a short-lived visual effect.
type Effect struct {
	Kind         EffectKind
	Pos, To, Dir geom.Vec3
	Radius       float64
	// Color replaces the kind's own, unless it is zero.
	Color gfx.Color
	// Key, unless 0, lets Cancel take the effect back. Effects may share one.
	Key uint64
}

const maxEffects = 512

var effectLooks = [effectKinds]struct {
	seconds float64
	color   uint32
}{
	Tracer: {0.35, 0xffc866}, Impact: {5, 0xffb54d}, BodyHit: {0.35, 0xff4a3a}, Explosion: {1.8, 0xff8a26},
	Teleport: {0.8, 0xb66bff}, Dash: {0.45, 0x8fe6ff}, Burst: {0.5, 0xffd83d},
}

// liveEffect is drawn from its age and seed alone, so it pauses with the scene's clock.
type liveEffect struct {
	Effect
	born    float64
	started bool
	seed    random
}

type effects struct {
	live     []liveEffect
	count    uint32
	trails   []trail
	puffs    [maxPuffs]puff
	nextPuff int
}

// Trigger starts an effect with the next frame. Past 512 at once, the oldest goes.
func (r *Renderer) Trigger(e Effect) {
	s := &r.effects
	if e.Kind >= effectKinds {
		return
	}
	if len(s.live) == maxEffects {
		s.live = slices.Delete(s.live, 0, 1)
	}
	e.Color = cmp.Or(e.Color, gfx.Hex(effectLooks[e.Kind].color))
	e.Dir = cmp.Or(e.Dir.Unit(), zenith)
	s.count++
	s.live = append(s.live, liveEffect{Effect: e, seed: random(s.count * 7919)})
}

// Cancel removes the effects with a key, as when a predicted event turns out not to have happened.
func (r *Renderer) Cancel(key uint64) {
	if key != 0 {
		r.effects.live = slices.DeleteFunc(r.effects.live, func(e liveEffect) bool { return e.Key == key })
	}
}

// ClearEffects removes all effects and trails, as for a new map or a seek in a replay.
func (r *Renderer) ClearEffects() {
	e := &r.effects
	e.live, e.trails = e.live[:0], e.trails[:0]
	clear(e.puffs[:])
}

func (r *Renderer) addEffects() {
	kept := r.effects.live[:0]
	for _, e := range r.effects.live {
		if !e.started {
			e.started, e.born = true, r.seconds
		}
		// A small step back of the clock is a correction, and effects survive it. A larger one is a
		// rewind.
		if age := r.seconds - e.born; age > -0.25 && age < effectLooks[e.Kind].seconds {
			kept = append(kept, e)
			r.addEffect(&e, max(age, 0))
		}
	}
	r.effects.live = kept
}

func (r *Renderer) addEffect(e *liveEffect, age float64) {
	t := age / effectLooks[e.Kind].seconds
	color := colorOf(e.Color)
	seed := e.seed
	switch e.Kind {
	case Tracer:
		const metresPerSecond, length = 220, 7
		ray := geom.Ray{From: e.Pos, Dir: e.To.Sub(e.Pos).Unit()}
		end := e.Pos.Dist(e.To)
		if tail := age * metresPerSecond; tail < end {
			r.sprites.sprite(beamSprite, ray.At(tail), ray.At(min(tail+length, end)), 0.02, 0, shine(color, 1.4))
		}
		r.sprites.sprite(beamSprite, e.Pos, e.To, 0.008, 0, shine(color, 0.5*square(1-t)))
	case Impact:
		r.sprites.sprite(blotSprite, e.Pos, e.Dir, 0.08, 0, tint{alpha: 0.8 * (1 - progress(t, 0.7, 1))})
		if t := age / 0.6; t < 1 {
			r.spot(smokeSprite, e.Pos.AddScaled(e.Dir, 0.1+0.3*t), 0.12+0.35*t, seed.next(), veil(smokeGrey, 0.5*square(1-t)))
			r.spot(glowSprite, e.Pos, 0.35, 0, shine(color, 2*(1-progress(age, 0, 0.1))))
			r.addSparks(e, 6, 4.5, age, 0.35)
		}
	case BodyHit:
		r.spot(glowSprite, e.Pos, 0.5, 0, shine(color, 2*square(1-t)))
		r.addSparks(e, 10, 3.5, age, 0.35)
	case Explosion:
		r.addExplosion(e, age, t)
	case Teleport:
		r.sprites.sprite(beamSprite, e.Pos.AddScaled(zenith, 3), e.Pos, 0.55*square(1-t), 0, shine(color, 1.2*(1-t)))
		for i := range 4 {
			r.sprites.sprite(ringSprite, e.Pos.AddScaled(zenith, float64(i)*(0.3+0.5*t)), zenith, 0.5+0.5*t, 0, shine(color, 1.5*(1-t)))
		}
		for range 16 {
			at := e.Pos.AddScaled(seed.direction(), 0.6).AddScaled(zenith, 0.7+2.2*t*seed.next())
			r.spot(glowSprite, at, 0.1, 0, shine(color, 3*(1-t)))
		}
		r.addLight(e.Pos.Add(zenith), color, 3*(1-t), 5)
	case Dash:
		for range 12 {
			at := e.Pos.AddScaled(seed.direction(), 0.4).AddScaled(zenith, 0.4+seed.next())
			r.sprites.sprite(beamSprite, at.AddScaled(e.Dir, 2*t-0.4), at.AddScaled(e.Dir, 0.8+2.5*t*seed.next()+t), 0.02, 0, shine(color, 1-t))
		}
		r.sprites.sprite(ringSprite, e.Pos.Add(zenith), e.Dir, 0.5+0.7*t, 0, shine(color, square(1-t)))
	case Burst:
		r.sprites.sprite(ringSprite, e.Pos.AddScaled(zenith, 0.12), zenith, 0.4+1.5*math.Sqrt(t), 0, shine(color, 1.4*(1-t)))
		r.addSparks(e, 8, 4, age, 0.5)
	}
}

// addSparks throws sparks around the effect's direction, under gravity.
func (r *Renderer) addSparks(e *liveEffect, n int, speed, age, seconds float64) {
	seed := e.seed
	for range n {
		vel := seed.direction().AddScaled(e.Dir, 0.8).Scale(speed * (0.4 + 0.6*seed.next()))
		life := seconds * (0.5 + 0.5*seed.next())
		at := func(t float64) vec { return e.Pos.AddScaled(vel, t).AddScaled(zenith, -5*t*t) }
		if age < life {
			r.sprites.sprite(beamSprite, at(age), at(age+0.035), 0.003*speed, 0, shine(colorOf(e.Color), 1.8*(1-age/life)))
		}
	}
}

func (r *Renderer) addExplosion(e *liveEffect, age, t float64) {
	radius := cmp.Or(e.Radius, 3)
	color := colorOf(e.Color)
	seed := e.seed
	swell := 1 - geom.Exp(-11*age-0.25)
	for range 9 {
		at := e.Pos.AddScaled(seed.direction(), 0.45*radius*swell).AddScaled(zenith, 0.3+1.6*t)
		r.spot(smokeSprite, at, radius*(0.25+0.2*swell+0.2*t), seed.next(), veil(hex(0x3c3735).Lerp(smokeGrey, 0.4*t), 0.7*progress(age, 0, 0.15)*square(1-t)))
	}
	for range 9 {
		at := e.Pos.AddScaled(seed.direction(), 0.36*radius*swell).AddScaled(zenith, age)
		burnt := progress(age, 0, 0.4+0.3*seed.next())
		fire := hex(0xffe9a0).Lerp(color, progress(burnt, 0, 0.4)).Lerp(hex(0x9a2410), progress(burnt, 0.45, 1))
		r.spot(smokeSprite, at, radius*0.4*swell, seed.next(), tint{fire.Scale(1 - burnt*burnt), 0.65 * (1 - burnt*burnt)})
	}
	flash := 1 - progress(age, 0, 0.35)
	r.spot(glowSprite, e.Pos, radius*1.1, 0, shine(color.Lerp(white, 0.3*flash), 1.8*flash*flash))
	r.spot(haloSprite, e.Pos, radius*(1.15-flash*flash), 0, shine(color.Lerp(white, 0.5), 0.4*flash*flash))
	r.addSparks(e, 26, 3.6*radius, age, 0.9)
	r.addLight(e.Pos.AddScaled(e.Dir, 0.6), color, 7*square(1-progress(age, 0, 0.7)), radius*3)
}
