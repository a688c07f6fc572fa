// Package render draws the arena. It knows nothing of the rules or the network: fill a [Scene] each
// frame and pass it to [Renderer.Draw], and report one-off effects with [Renderer.Trigger]. The
// picture reaches the screen with the UI's End, or the device's BeginScreen.
package render

import (
	"time"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

const shadowSize = 2048

// Renderer draws scenes. It allocates only while its lists grow and when it meets a new map.
type Renderer struct {
	// Quality is Auto unless set.
	Quality Quality

	dev        gfx.Device
	lean, rich programs
	programs   *programs // of this frame's tier
	governor   governor
	tier       tier
	view       view
	uniforms   [uniformCount * 4]float32
	lights     []light
	scene      *Scene // during Draw
	seconds    float64
	elapsed    float64 // since the last frame

	world        world
	shadowMap    gfx.Texture
	shadowIsBare bool // it holds the map and nothing that moves

	solids               [shapeCount]batch
	ghosts, xrayGhosts   batch
	sprites, xraySprites batch
	sky                  gfx.Layout

	effects effects
	hands   handsState
}

// New makes a renderer on a device.
func New(dev gfx.Device) (*Renderer, error) {
	lean, err := compile(dev, "")
	if err != nil {
		return nil, err
	}
	rich, err := compile(dev, "#define RICH\n")
	if err != nil {
		return nil, err
	}
	r := &Renderer{
		dev: dev, lean: lean, rich: rich, governor: newGovernor(dev.Software()), world: newWorld(dev),
		shadowMap: dev.NewShadowMap(shadowSize), lights: make([]light, 0, maxLights),
	}
	for s, mesh := range shapeMeshes() {
		r.solids[s] = newBatch(dev, mesh, shapeVec4s, solidVec4s)
	}
	ghost := capsuleMesh(12, 3)
	r.ghosts, r.xrayGhosts = newBatch(dev, ghost, shapeVec4s, solidVec4s), newBatch(dev, ghost, shapeVec4s, solidVec4s)
	square := []float32{-1, -1, 0, 0, 1, -1, 0, 0, 1, 1, 0, 0, -1, -1, 0, 0, 1, 1, 0, 0, -1, 1, 0, 0}
	r.sprites, r.xraySprites = newBatch(dev, square, 1, spriteVec4s), newBatch(dev, square, 1, spriteVec4s)
	r.sky = dev.NewLayout(gfx.Stream{Buffer: r.sprites.mesh, Vec4s: 1})
	return r, nil
}

// Draw draws a scene. Now and size are the shell's; now serves only to judge the frame rate.
func (r *Renderer) Draw(now time.Time, size shell.Size, s *Scene) {
	if s.Map == nil || size.Width <= 0 || size.Height <= 0 {
		return
	}
	if r.world.m != s.Map {
		r.world.load(r.dev, s.Map)
		r.shadowIsBare = false
	}
	r.scene = s
	r.elapsed = min(max(s.Seconds-r.seconds, 0), 0.25)
	r.seconds = s.Seconds
	r.tier = r.governor.choose(r.Quality, now)
	r.programs = &r.lean
	if r.tier.rich {
		r.programs = &r.rich
	}
	r.view = newView(s.Camera, size)
	r.lights = r.lights[:0]

	r.addProps()
	for i := range s.Players {
		r.addPlayer(&s.Players[i])
	}
	for i := range s.Monsters {
		r.addMonster(&s.Monsters[i])
	}
	r.addProjectiles()
	r.addEffects()
	var casters [shapeCount]int // the hands cast no shadow
	for i := range r.solids {
		casters[i] = r.solids[i].count()
	}
	r.addHands(s.Hands)
	r.addOverlays()

	for i := range r.solids {
		r.solids[i].upload(r.dev)
	}
	width, height := r.tier.pixels(size)
	r.setUniforms(height)
	r.drawShadows(casters)
	r.drawScene(width, height)
	r.scene = nil
}

func (r *Renderer) draw(p gfx.Program, mode gfx.Mode, layout gfx.Layout, vertices, instances int) {
	if instances > 0 {
		r.dev.Draw(gfx.Call{
			Program: p, Layout: layout, Mode: mode, Uniforms: r.uniforms[:],
			Image: r.world.lightmap, Shadow: r.shadowMap, Vertices: vertices, Instances: instances,
		})
	}
}

// ForgetShadows has the next frame draw all shadows, for a device that has lost them.
func (r *Renderer) ForgetShadows() { r.shadowIsBare = false }

// drawShadows draws the map's shadows once, or all shadows each frame if the tier has them.
func (r *Renderer) drawShadows(casters [shapeCount]int) {
	if r.shadowIsBare && !r.tier.rich {
		return
	}
	r.dev.BeginShadow(r.shadowMap)
	r.draw(r.programs.worldShadow, gfx.Opaque, r.world.layout, r.world.vertices, 1)
	r.shadowIsBare = !r.tier.rich
	if r.shadowIsBare {
		return
	}
	for i := range r.solids {
		r.draw(r.programs.solidShadow, gfx.Opaque, r.solids[i].layout, r.solids[i].vertices, casters[i])
	}
}

func (r *Renderer) drawScene(width, height int) {
	r.dev.BeginScene(width, height, r.tier.antialias)
	for i := range r.solids {
		r.flush(&r.solids[i], r.programs.solid, gfx.Opaque)
	}
	r.draw(r.programs.world, gfx.Opaque, r.world.layout, r.world.vertices, 1)
	r.draw(r.programs.sky, gfx.DepthTest, r.sky, 6, 1)
	for _, pass := range [...]struct {
		batch   *batch
		program gfx.Program
		mode    gfx.Mode
	}{
		{&r.sprites, r.programs.sprite, gfx.Blend | gfx.DepthTest},
		{&r.ghosts, r.programs.ghost, gfx.Blend | gfx.DepthTest | gfx.CullBack},
		{&r.xrayGhosts, r.programs.ghost, gfx.Blend | gfx.CullBack},
		{&r.xraySprites, r.programs.sprite, gfx.Blend},
	} {
		pass.batch.upload(r.dev)
		r.flush(pass.batch, pass.program, pass.mode)
	}
}

func (r *Renderer) flush(b *batch, p gfx.Program, mode gfx.Mode) {
	r.draw(p, mode, b.layout, b.vertices, b.count())
	b.data = b.data[:0]
}

func (r *Renderer) addOverlays() {
	for _, g := range r.scene.Ghosts {
		c := g.Capsule
		if !r.view.sees(c.A, c.Radius+c.A.Dist(c.B)) {
			continue
		}
		b := &r.ghosts
		p := paint{color: colorOf(g.Style.Color), glow: g.Style.Color.A}
		if g.Style.XRay {
			b = &r.xrayGhosts
		}
		if g.Style.Wire {
			p.gloss = 1
		}
		// A hair wider than the body it may lie on, so that the two do not flicker.
		b.solid(along(c.A, c.B), vec{Z: c.A.Dist(c.B) / 2}, c.Radius+0.008, p)
	}
	for _, l := range r.scene.Lines {
		b := &r.sprites
		if l.XRay {
			b = &r.xraySprites
		}
		b.sprite(lineSprite, l.From, l.To, 0, 0, cover(l.Color))
	}
}
