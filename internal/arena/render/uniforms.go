package render

import (
	"math"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// The places in the uniform array, which the shaders' prelude names.
const (
	uClip    = 0 // four rows, from the world to the screen
	uShadow  = 4 // three rows, from the world to the shadow map
	uEye     = 7 // w is seconds
	uSun     = 8
	uSunRGB  = 9
	uAmbient = 10
	uZenith  = 11
	uHorizon = 12
	uForward = 13 // w is the width of a pixel at a metre
	uRight   = 14 // w is the tangent of half the field of view
	uUp      = 15 // likewise
	uLights  = 16 // a place and a colour for each

	maxLights    = 4
	uniformCount = uLights + 2*maxLights
)

// linear approximates sRGB decoding by squaring, as the shaders encode by a square root.
func linear(c vec) vec { return vec{X: c.X * c.X, Y: c.Y * c.Y, Z: c.Z * c.Z} }

func colorOf(c gfx.Color) vec { return vec{X: float64(c.R), Y: float64(c.G), Z: float64(c.B)} }

func levelColor(c level.Color) vec { return colorOf(gfx.Color{R: c.R, G: c.G, B: c.B}) }

func hex(rgb uint32) vec { return colorOf(gfx.Hex(rgb)) }

type light struct {
	at, color      vec
	radius, weight float64
}

// addLight keeps the few lights that matter most to the picture, the chief one first.
func (r *Renderer) addLight(at, color vec, strength, radius float64) {
	if strength <= 0 || !r.view.sees(at, radius) {
		return
	}
	l := light{at, linear(color).Scale(strength), radius, strength * radius / (3 + at.Dist(r.view.origin))}
	if len(r.lights) < maxLights {
		r.lights = append(r.lights, light{})
	}
	for i := range r.lights {
		if r.lights[i].weight < l.weight {
			r.lights[i], l = l, r.lights[i]
		}
	}
}

func (r *Renderer) setUniforms(height int) {
	set := func(i int, v vec, w float64) { put(r.uniforms[4*i:4*i], v, w) }
	v, sky := &r.view, r.scene.Map.Sky
	row := func(i int, axis vec, offset float64) { set(uClip+i, axis, offset-axis.Dot(v.origin)) }
	row(0, v.y.Scale(-1/v.tanX), 0)
	row(1, v.z.Scale(1/v.tanY), 0)
	row(2, v.x.Scale((farMetres+nearMetres)/(farMetres-nearMetres)), -2*farMetres*nearMetres/(farMetres-nearMetres))
	row(3, v.x, 0)
	copy(r.uniforms[4*uShadow:], r.world.toShadow[:])
	set(uEye, v.origin, math.Mod(r.seconds, 3600))
	set(uSun, sky.Sun, 0)
	set(uSunRGB, linear(levelColor(sky.SunColor)).Scale(1.4), 0)
	set(uAmbient, linear(levelColor(sky.Ambient)), 0)
	set(uZenith, linear(levelColor(sky.Zenith)), 0)
	set(uHorizon, linear(levelColor(sky.Horizon)), 0)
	set(uForward, v.x, 2*v.tanY/float64(height))
	set(uRight, v.y.Scale(-1), v.tanX)
	set(uUp, v.z, v.tanY)
	clear(r.uniforms[4*uLights:])
	for i, l := range r.lights {
		set(uLights+2*i, l.at, 1/(l.radius*l.radius))
		set(uLights+2*i+1, l.color, 0)
	}
}

// put appends a vec4.
func put(data []float32, v vec, w float64) []float32 {
	return append(data, float32(v.X), float32(v.Y), float32(v.Z), float32(w))
}
