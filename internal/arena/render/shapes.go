package render

import "github.com/hindcast/hindcast/geom"

// shape is a mesh that solids are instances of.
type shape uint8

const (
	boxShape shape = iota
	tubeShape
	capsuleShape
	farCapsuleShape
	shapeCount
)

const shapeVec4s = 3

// shapeVertex lies at corner times the instance's half sizes, plus out times its radius.
type shapeVertex struct{ corner, out, normal vec }

type mesh []float32

func shapeMeshes() [shapeCount]mesh {
	return [...]mesh{boxMesh(), tubeMesh(14), capsuleMesh(12, 3), capsuleMesh(6, 2)}
}

// polygon adds a convex polygon, wound to face the way of its first normal.
func (m *mesh) polygon(vs ...shapeVertex) {
	at := func(v shapeVertex) vec { return v.corner.Add(v.out) }
	for i := 2; i < len(vs); i++ {
		a := vs[0]
		b, c := vs[i-1], vs[i]
		n := at(b).Sub(at(a)).Cross(at(c).Sub(at(a)))
		if n.Len() < 1e-9 {
			continue
		}
		if n.Dot(a.normal) < 0 {
			b, c = c, b
		}
		for _, v := range [...]shapeVertex{a, b, c} {
			*m = put(put(put(*m, v.corner, 0), v.out, 0), v.normal, 0)
		}
	}
}

// flat is polygon with one normal throughout.
func (m *mesh) flat(normal vec, vs ...shapeVertex) {
	for i := range vs {
		vs[i].normal = normal.Unit()
	}
	m.polygon(vs...)
}

func boxMesh() (m mesh) {
	axes := [...]vec{{X: 1}, {Y: 1}, {Z: 1}, {X: 1}, {Y: 1}}
	on := func(face, u, v vec) shapeVertex { return shapeVertex{corner: face.Add(u).Add(v), out: face} }
	for i := range 3 {
		for signs := range 4 {
			a, b := axes[i].Scale(float64(signs&1*2-1)), axes[i+1].Scale(float64(signs&2-1))
			c, d := axes[i+2], axes[i+2].Scale(-1)
			if signs < 2 {
				m.flat(a, on(a, b, c), on(a, b, d), on(a, b.Scale(-1), d), on(a, b.Scale(-1), c))
			}
			m.flat(a.Add(b), on(a, b, c), on(a, b, d), on(b, a, d), on(b, a, c))
			for _, c := range [...]vec{c, d} {
				if i == 0 {
					m.flat(a.Add(b).Add(c), on(a, b, c), on(b, a, c), on(c, a, b))
				}
			}
		}
	}
	return m
}

// lathed is a vertex on the end z of a round shape, at a latitude.
func lathed(side, sides int, z, latitude float64) shapeVertex {
	out := geom.Angles{Yaw: 360 * float64(side) / float64(sides), Pitch: z * latitude}.Forward()
	return shapeVertex{vec{Z: z}, out, out}
}

func (m *mesh) barrel(sides int) {
	for i := range sides {
		m.polygon(lathed(i, sides, -1, 0), lathed(i+1, sides, -1, 0), lathed(i+1, sides, 1, 0), lathed(i, sides, 1, 0))
	}
}

func tubeMesh(sides int) (m mesh) {
	m.barrel(sides)
	for _, z := range [...]float64{-1, 1} {
		var lid []shapeVertex
		for i := range sides {
			lid = append(lid, lathed(i, sides, z, 0))
		}
		m.flat(vec{Z: z}, lid...)
	}
	return m
}

func capsuleMesh(sides, rings int) (m mesh) {
	m.barrel(sides)
	for _, z := range [...]float64{-1, 1} {
		for n := range sides * rings {
			i := n % sides
			low := 90 * float64(n/sides) / float64(rings)
			high := 90 * float64(n/sides+1) / float64(rings)
			m.polygon(lathed(i, sides, z, low), lathed(i+1, sides, z, low), lathed(i+1, sides, z, high), lathed(i, sides, z, high))
		}
	}
	return m
}
