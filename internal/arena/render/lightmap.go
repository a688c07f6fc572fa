package render

import (
	"math"
	"sort"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

const (
	lightmapSize   = 1024
	texelsPerMetre = 3.5
	tileTexels     = 8   // texels on a side that share a list of nearby brushes
	glowMetres     = 4.5 // the reach of a glowing brush
	probeMetres    = 2.8 // how far from a surface the last probe for occlusion is
)

// bakeLightmap places the patches in a texture and fills it with all light but
// the sun's: sky, less what nearby brushes hide, and glow. Alpha is white noise
// for the shaders.
func bakeLightmap(m *level.Map, patches []patch) []byte {
	for density := texelsPerMetre; !pack(m, patches, density) && density > 0.01; {
		density *= 0.8
	}
	b := baker{m: m, rgba: make([]byte, 4*lightmapSize*lightmapSize)}
	noise := random(1)
	for i := 3; i < len(b.rgba); i += 4 {
		b.rgba[i] = byte(noise.next() * 256)
	}
	for _, br := range m.Brushes {
		size := br.Box.Max.Sub(br.Box.Min)
		switch {
		case br.Material.Emissive:
			b.lamps = append(b.lamps, br)
		case br.Role == level.Solid || br.Role == level.Decor && min(size.X, size.Y, size.Z) > 0.45:
			o := occluder{box: br.Box}
			if br.Rise != (geom.Vec2{}) {
				o.slope = br.Faces()[0].Normal
			}
			b.occluders = append(b.occluders, o)
		}
	}
	for i := range patches {
		p := &patches[i]
		for y := 0; y < p.h && p.y+p.h <= lightmapSize && !p.Material.Emissive; y += tileTexels {
			for x := 0; x < p.w; x += tileTexels {
				b.bakeTile(p, x, y)
			}
		}
	}
	return b.rgba
}

// pack lays the patches on shelves, and reports whether they fit.
func pack(m *level.Map, patches []patch, density float64) bool {
	for i := range patches {
		p, d := &patches[i], density
		if p.Material.Emissive || p.Normal.Dot(m.Bounds.Nearest(p.origin).Sub(p.origin)) < -1 {
			d = 0.2 // unlit, or facing away from all play
		}
		p.w, p.h = min(int(p.width*d)+2, lightmapSize), min(int(p.height*d)+2, lightmapSize)
	}
	sort.SliceStable(patches, func(i, j int) bool { return patches[i].h > patches[j].h })
	var x, y, shelf int
	for i := range patches {
		p := &patches[i]
		if x+p.w > lightmapSize {
			x = 0
			y += shelf
			shelf = 0
		}
		p.x, p.y = x, y
		x, shelf = x+p.w, max(shelf, p.h)
	}
	return y+shelf <= lightmapSize
}

type occluder struct {
	box   geom.Box
	slope vec // the normal of a wedge's top, which passes through the box's middle
}

func (o *occluder) distance(p vec) float64 {
	d := math.Sqrt(square(gap(p.X, o.box.Min.X, o.box.Max.X)) + square(gap(p.Y, o.box.Min.Y, o.box.Max.Y)) + square(gap(p.Z, o.box.Min.Z, o.box.Max.Z)))
	if o.slope.Z != 0 {
		return max(d, o.slope.Dot(p.Sub(o.box.Center())))
	}
	return d
}

func square(x float64) float64 { return x * x }

func gap(x, lo, hi float64) float64 {
	if x < lo {
		return lo - x
	}
	if x > hi {
		return x - hi
	}
	return 0
}

type baker struct {
	m                        *level.Map
	rgba                     []byte
	occluders, nearOccluders []occluder
	lamps, nearLamps         []level.Brush
}

func (p *patch) texel(x, y int) vec {
	return p.origin.AddScaled(p.u, p.width*float64(x)/float64(p.w-1)).AddScaled(p.v, p.height*float64(y)/float64(p.h-1))
}

func (b *baker) bakeTile(p *patch, x0, y0 int) {
	x1, y1 := min(x0+tileTexels, p.w)-1, min(y0+tileTexels, p.h)-1
	middle := p.texel(x0, y0).Lerp(p.texel(x1, y1), 0.5)
	radius := middle.Dist(p.texel(x0, y0))
	b.nearOccluders, b.nearLamps = b.nearOccluders[:0], b.nearLamps[:0]
	for _, o := range b.occluders {
		if o.distance(middle.AddScaled(p.Normal, probeMetres)) < probeMetres+radius {
			b.nearOccluders = append(b.nearOccluders, o)
		}
	}
	for _, l := range b.lamps {
		if l.Box.Nearest(middle).Dist(middle) < glowMetres+radius {
			b.nearLamps = append(b.nearLamps, l)
		}
	}
	// Light from below is the sun's, off the ground.
	sky := linear(levelColor(b.m.Sky.Ambient)).Scale(1.05)
	bounce := linear(levelColor(b.m.Sky.SunColor)).Scale(0.26*b.m.Sky.Sun.Z).AddScaled(sky, 0.45)
	ambient := bounce.Lerp(sky, 0.5+0.5*p.Normal.Z)
	for y := y0; y <= y1; y++ {
		for x := x0; x <= x1; x++ {
			at := p.texel(x, y)
			c := b.glow(at, p.Normal).AddScaled(ambient, b.openness(at, p.Normal))
			for i, part := range [...]float64{c.X, c.Y, c.Z} {
				b.rgba[4*((p.y+y)*lightmapSize+p.x+x)+i] = byte(255 * math.Sqrt(min(part/3, 1)))
			}
		}
	}
}

// openness is 1 where nothing is nearer to probes above the surface than the surface itself.
func (b *baker) openness(at, normal vec) float64 {
	open := 1.0
	for _, height := range [...]float64{0.4, 1.2, probeMetres} {
		probe, nearest := at.AddScaled(normal, height), height
		for i := range b.nearOccluders {
			if d := b.nearOccluders[i].distance(probe); d < nearest {
				nearest = d
			}
		}
		open *= 0.68 + 0.32*nearest/height
	}
	return open
}

func (b *baker) glow(at, normal vec) (sum vec) {
	at = at.AddScaled(normal, 0.01)
	for i := range b.nearLamps {
		l := &b.nearLamps[i]
		to := l.Box.Nearest(at).Sub(at)
		d := to.Len() + 1e-6
		toward := to.Dot(normal)
		if d >= glowMetres || toward < -0.02 {
			continue
		}
		strength := (0.35 + 0.65*toward/d) * square(1-d/glowMetres) * (0.55 + 1.5/(1+6*d*d))
		if d > 0.8 && strength > 0.02 && !b.m.Visible(at.AddScaled(normal, 0.1), at.AddScaled(to, 1-0.15/d), nil) {
			continue
		}
		sum = sum.AddScaled(linear(levelColor(l.Material.Color)), strength)
	}
	return sum
}

// random is a small seeded generator, so that an effect looks the same each time it is drawn.
type random uint32

// next is from 0 up to 1.
func (r *random) next() float64 {
	*r += 0x9e3779b9
	x := uint32(*r)
	x = (x ^ x>>16) * 0x21f0aaad
	x = (x ^ x>>15) * 0x735a2d97
	return float64(x>>8) / (1 << 24)
}

func (r *random) direction() vec {
	return vec{X: r.next() - 0.5, Y: r.next() - 0.5, Z: r.next() - 0.5}.Unit()
}
