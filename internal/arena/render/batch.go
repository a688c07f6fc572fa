package render

import "github.com/hindcast/hindcast/internal/arena/gfx"

const (
	solidVec4s  = 6
	spriteVec4s = 3
	// maxInstances bounds a batch. What does not fit is not drawn.
	maxInstances = 1 << 14
)

// batch gathers the instances of one mesh for one draw call.
type batch struct {
	mesh, buffer     gfx.Buffer
	layout           gfx.Layout
	vertices, floats int
	data             []float32
}

func newBatch(dev gfx.Device, mesh []float32, vertexVec4s, instanceVec4s int) batch {
	b := batch{mesh: dev.NewBuffer(), buffer: dev.NewBuffer(), vertices: len(mesh) / (4 * vertexVec4s), floats: 4 * instanceVec4s}
	dev.Upload(b.mesh, mesh)
	b.layout = dev.NewLayout(gfx.Stream{Buffer: b.mesh, Vec4s: vertexVec4s}, gfx.Stream{Buffer: b.buffer, Vec4s: instanceVec4s, PerInstance: true})
	return b
}

func (b *batch) count() int { return len(b.data) / b.floats }

func (b *batch) full() bool { return len(b.data) >= maxInstances*b.floats }

func (b *batch) upload(dev gfx.Device) {
	if len(b.data) > 0 {
		dev.Upload(b.buffer, b.data)
	}
}

// paint is the surface of a solid. For a ghost, glow is alpha and gloss means wire.
type paint struct {
	color       vec // sRGB
	glow, gloss float32
	rim         float32 // light at the outline, which sets a figure off from the map
}

func matte(rgb uint32) paint { return paint{color: hex(rgb), gloss: 0.15} }
func metal(rgb uint32) paint { return paint{color: hex(rgb), gloss: 0.8} }
func lamp(color vec) paint   { return paint{color: color, glow: 1} }

// solid adds a core of those half sizes, grown by a radius.
func (b *batch) solid(f frame, half vec, radius float64, p paint) {
	if b.full() {
		return
	}
	d := put(b.data, f.origin, radius*f.scale)
	d = put(put(put(d, f.x, half.X*f.scale), f.y, half.Y*f.scale), f.z, half.Z*f.scale)
	b.data = append(put(d, p.color, float64(p.glow)), p.gloss, p.rim, 0, 0)
}

// box adds a box with bevelled edges, by its middle and its half sizes.
func (r *Renderer) box(f frame, x, y, z, hx, hy, hz float64, p paint) {
	bevel := min(min(hx, hy, hz)*0.38, 0.04)
	r.solids[boxShape].solid(f.moved(x, y, z), vec{X: hx - bevel, Y: hy - bevel, Z: hz - bevel}, bevel, p)
}

// tube adds a cylinder that runs forward from x0 to x1.
func (r *Renderer) tube(f frame, x0, x1, y, z, radius float64, p paint) {
	f = f.moved((x0+x1)/2, y, z)
	forward := f.x // the mesh lies along z, so turn the axes until z points forward
	f.x = f.y
	f.y = f.z
	f.z = forward
	r.solids[tubeShape].solid(f, vec{Z: (x1 - x0) / 2}, radius, p)
}

// remoteness is the distance at which a point would be, at the default field of
// view, to look the size it does. The lower tiers treat all as further off.
func (r *Renderer) remoteness(p vec) float64 {
	metres := p.Dist(r.view.origin) * r.view.tanY * 1.5
	if !r.tier.rich {
		return metres * 2.5
	}
	return metres
}

// capsule adds a capsule, with fewer sides when it is small on the screen.
func (r *Renderer) capsule(a, b vec, radius float64, p paint) {
	s := capsuleShape
	if r.remoteness(a) > radius*100 && radius < 0.25 {
		s = farCapsuleShape
	}
	r.solids[s].solid(along(a, b), vec{Z: a.Dist(b) / 2}, radius, p)
}

// spriteKind is as the shaders number them.
type spriteKind uint8

const (
	glowSprite spriteKind = iota // these four face the camera
	smokeSprite
	starSprite
	haloSprite
	blotSprite // these two lie across the normal b
	ringSprite
	beamSprite // these two run from a to b
	lineSprite
)

// tint is a premultiplied colour.
type tint struct {
	color vec
	alpha float64
}

// shine is light that hides little of what is behind it: enough to show against a bright sky.
func shine(color vec, strength float64) tint {
	return tint{color.Scale(strength), min(strength, 1) * 0.3}
}

func veil(color vec, alpha float64) tint { return tint{color.Scale(alpha), alpha} }

func cover(c gfx.Color) tint { return veil(colorOf(c), float64(c.A)) }

// sprite adds a soft shape. Seed, from 0 to 1, varies smoke and stars.
func (b *batch) sprite(kind spriteKind, at, other vec, radius, seed float64, t tint) {
	if t.alpha > 0.002 && !b.full() {
		b.data = put(put(put(b.data, at, radius), other, float64(kind)+seed*0.99), t.color, t.alpha)
	}
}

// spot adds a sprite that faces the camera.
func (r *Renderer) spot(kind spriteKind, at vec, radius, seed float64, t tint) {
	if r.view.sees(at, radius) {
		r.sprites.sprite(kind, at, vec{}, radius, seed, t)
	}
}
