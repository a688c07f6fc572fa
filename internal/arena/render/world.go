package render

import (
	"math"
	"sort"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/level"
)

const worldVec4s = 4

// world is the still part of the map, on the device.
type world struct {
	m        *level.Map
	buffer   gfx.Buffer
	layout   gfx.Layout
	lightmap gfx.Texture
	vertices int
	toShadow [12]float32
	baked    map[*level.Map]*bakedMap
}

type bakedMap struct {
	vertices []float32
	lightmap []byte
	toShadow [12]float32
}

func newWorld(dev gfx.Device) world {
	w := world{buffer: dev.NewBuffer(), lightmap: dev.NewImage(lightmapSize), baked: map[*level.Map]*bakedMap{}}
	w.layout = dev.NewLayout(gfx.Stream{Buffer: w.buffer, Vec4s: worldVec4s})
	return w
}

// Prepare bakes a map's lighting now, as on a loading screen, so that the first
// frame to show it does not stall.
func (r *Renderer) Prepare(m *level.Map) { r.world.bake(m) }

func (w *world) load(dev gfx.Device, m *level.Map) {
	b := w.bake(m)
	w.m = m
	w.vertices = len(b.vertices) / (4 * worldVec4s)
	w.toShadow = b.toShadow
	dev.Upload(w.buffer, b.vertices)
	dev.UploadRows(w.lightmap, 0, b.lightmap)
}

// patch is a face, with a rectangle around it and that rectangle's place in the lightmap.
type patch struct {
	level.Face
	origin, u, v  vec
	width, height float64 // in metres
	x, y, w, h    int     // in texels, which lie on the edges
}

func newPatch(f level.Face) patch {
	p := patch{Face: f, u: vec{X: 1}}
	if math.Abs(f.Normal.Z) < 0.999 {
		p.u = zenith.Cross(f.Normal).Unit()
	}
	p.v = f.Normal.Cross(p.u)
	u0, u1 := extent(f.Corners, p.u)
	v0, v1 := extent(f.Corners, p.v)
	p.origin = f.Normal.Scale(f.Normal.Dot(f.Corners[0])).AddScaled(p.u, u0).AddScaled(p.v, v0)
	p.width, p.height = u1-u0, v1-v0
	return p
}

func extent(points []vec, axis vec) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, p := range points {
		lo, hi = min(lo, p.Dot(axis)), max(hi, p.Dot(axis))
	}
	return lo, hi
}

func (w *world) bake(m *level.Map) *bakedMap {
	if b := w.baked[m]; b != nil {
		return b
	}
	if len(w.baked) >= level.Count {
		clear(w.baked)
	}
	var patches []patch
	var corners []vec
	for _, f := range m.Faces() {
		patches = append(patches, newPatch(f))
		corners = append(corners, f.Corners...)
	}
	b := &bakedMap{lightmap: bakeLightmap(m, patches)}
	// The ground and the outer walls go last, so that what hides them spares their pixels.
	sort.SliceStable(patches, func(i, j int) bool { return patches[i].width*patches[i].height < patches[j].width*patches[j].height })
	for i := range patches {
		b.vertices = patches[i].appendTriangles(b.vertices)
	}
	sun := upright(vec{}, m.Sky.Sun.Scale(-1), zenith)
	for i, axis := range [...]vec{sun.y, sun.x, sun.z} {
		lo, hi := extent(corners, axis)
		lo, hi = lo-2, hi+2
		put(b.toShadow[4*i:4*i], axis.Scale(1/(hi-lo)), -lo/(hi-lo))
	}
	w.baked[m] = b
	return b
}

func (p *patch) appendTriangles(data []float32) []float32 {
	pattern := float64(p.Material.Pattern)
	if p.Material.Emissive {
		pattern = -1
	}
	for i := 2; i < len(p.Corners); i++ {
		for _, c := range [...]vec{p.Corners[0], p.Corners[i-1], p.Corners[i]} {
			u, v := c.Sub(p.origin).Dot(p.u), c.Sub(p.origin).Dot(p.v)
			data = put(data, c, (float64(p.x)+0.5+u/p.width*float64(p.w-1))/lightmapSize)
			data = put(data, p.Normal, (float64(p.y)+0.5+v/p.height*float64(p.h-1))/lightmapSize)
			data = put(data, linear(levelColor(p.Material.Color)), pattern)
			data = put(data, vec{X: u, Y: v, Z: p.width}, p.height)
		}
	}
	return data
}
