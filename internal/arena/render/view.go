package render

import (
	"cmp"
	"math"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

const (
	defaultFOV = 68
	nearMetres = 0.05
	farMetres  = 400
)

type vec = geom.Vec3

var zenith = vec{Z: 1}

// view is a camera and the screen that it projects onto.
type view struct {
	frame
	tanX, tanY    float64 // of half the field of view
	width, height float64 // in points
}

func newView(c Camera, size shell.Size) view {
	tan := math.Tan(geom.Clamp(cmp.Or(c.FOV, defaultFOV), 5, 140) * math.Pi / 360)
	w, h := float64(size.Width), float64(size.Height)
	scale := cmp.Or(size.Scale, 1)
	return view{facing(c.Pos, c.Aim), tan * w / h, tan, w / scale, h / scale}
}

// sees reports whether any of a ball may be in view.
func (v *view) sees(center vec, radius float64) bool {
	d := center.Sub(v.origin)
	ahead := d.Dot(v.x) + radius
	return ahead > 0 && math.Abs(d.Dot(v.y)) < ahead*v.tanX+radius && math.Abs(d.Dot(v.z)) < ahead*v.tanY+radius
}

// Project returns where a point of the last scene drawn is on the screen, in
// the UI's points, and whether it is in view. It does not test for walls.
func (r *Renderer) Project(p geom.Vec3) (x, y float32, ok bool) {
	v := &r.view
	d := p.Sub(v.origin)
	ahead := d.Dot(v.x)
	if ahead < nearMetres {
		return 0, 0, false
	}
	left, up := d.Dot(v.y)/ahead/v.tanX, d.Dot(v.z)/ahead/v.tanY
	return float32((1 - left) / 2 * v.width), float32((1 - up) / 2 * v.height), math.Abs(left) <= 1 && math.Abs(up) <= 1
}

// frame is a right-handed place to build in: x is forward, y left and z up.
type frame struct {
	origin, x, y, z vec
	scale           float64
}

func facing(origin vec, aim geom.Angles) frame {
	x, y := aim.Forward(), aim.Right().Scale(-1)
	return frame{origin, x, y, x.Cross(y), 1}
}

// upright has z along up, and x as near to forward as that allows.
func upright(origin, up, forward vec) frame {
	if up.Dot(up) < 1e-12 {
		up = zenith
	}
	z := up.Unit()
	y := z.Cross(forward)
	if y.Dot(y) < 1e-6 {
		y = z.Cross(vec{X: z.Y, Y: z.Z, Z: -z.X}.Add(vec{X: 0.3, Y: 0.1}))
	}
	y = y.Unit()
	return frame{origin, y.Cross(z), y, z, 1}
}

// along is midway between two points, with z from the first to the second.
func along(a, b vec) frame { return upright(a.Lerp(b, 0.5), b.Sub(a), zenith) }

func (f frame) dir(x, y, z float64) vec {
	return vec{X: f.x.X*x + f.y.X*y + f.z.X*z, Y: f.x.Y*x + f.y.Y*y + f.z.Y*z, Z: f.x.Z*x + f.y.Z*y + f.z.Z*z}
}

func (f frame) at(x, y, z float64) vec { return f.origin.AddScaled(f.dir(x, y, z), f.scale) }

func (f frame) moved(x, y, z float64) frame {
	f.origin = f.at(x, y, z)
	return f
}

func turn(a, b vec, degrees float64) (vec, vec) {
	sin, cos := geom.SinCos(degrees)
	return a.Scale(cos).AddScaled(b, sin), b.Scale(cos).AddScaled(a, -sin)
}

func (f frame) pitched(up float64) frame  { f.x, f.z = turn(f.x, f.z, up); return f }
func (f frame) yawed(left float64) frame  { f.x, f.y = turn(f.x, f.y, left); return f }
func (f frame) rolled(over float64) frame { f.y, f.z = turn(f.y, f.z, over); return f }

// progress is how far x has come from a to b, from 0 to 1.
func progress(x, a, b float64) float64 { return geom.Clamp((x-a)/(b-a), 0, 1) }

// fading falls from 1 to 0 over some seconds after an event, and is 0 if there was none.
func fading(since, seconds float64) float64 {
	if since <= 0 {
		return 0
	}
	return 1 - progress(since, 0, seconds)
}
