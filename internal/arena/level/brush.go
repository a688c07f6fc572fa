package level

import (
	"slices"

	"github.com/hindcast/hindcast/geom"
)

// Pattern is the surface detail that a renderer should give a material.
type Pattern uint8

// The patterns.
const (
	Plain Pattern = iota
	Tiles
	Bricks
	Panels
)

// Material is how a brush looks.
type Material struct {
	Color   Color
	Pattern Pattern
	// Emissive surfaces glow at full colour whatever the light.
	Emissive bool
}

// Role is what a brush takes part in.
type Role uint8

// The roles.
const (
	Solid Role = iota // drawn, and stops rays and boxes
	Decor             // only drawn
	Clip              // not drawn, and stops boxes but not rays
)

// Brush is a box, or a wedge cut from one.
type Brush struct {
	Box geom.Box
	// Rise is zero for a box. For a wedge it is the unit vector along X or Y in
	// which the top climbs from the box's floor to its full height.
	Rise     geom.Vec2
	Material Material
	Role     Role
}

// Face is a flat side of a brush.
type Face struct {
	// Corners are three or four points, counter-clockwise seen from outside.
	Corners  []geom.Vec3
	Normal   geom.Vec3
	Material Material
}

// boxSides lists corners by number: bits 0, 1 and 2 pick Max in X, Y and Z.
var boxSides = [6][4]int{{4, 5, 7, 6}, {0, 2, 3, 1}, {1, 3, 7, 5}, {0, 4, 6, 2}, {2, 6, 7, 3}, {0, 1, 5, 4}}

// Faces returns the sides of the brush, the top first.
func (b Brush) Faces() []Face {
	var corners [8]geom.Vec3
	ends := [2]geom.Vec3{b.Box.Min, b.Box.Max}
	for i := range corners {
		p := geom.Vec3{X: ends[i&1].X, Y: ends[i>>1&1].Y, Z: ends[i>>2].Z}
		if p.Sub(b.Box.Center()).XY().Dot(b.Rise) < 0 {
			p.Z = b.Box.Min.Z
		}
		corners[i] = p
	}
	var faces []Face
	for _, side := range boxSides {
		var ps []geom.Vec3
		for _, i := range side {
			if !slices.Contains(ps, corners[i]) {
				ps = append(ps, corners[i])
			}
		}
		if len(ps) >= 3 {
			faces = append(faces, Face{ps, ps[1].Sub(ps[0]).Cross(ps[2].Sub(ps[0])).Unit(), b.Material})
		}
	}
	return faces
}

// Faces returns a new list of all that is drawn of the map, but for the lift
// and the door, which move.
func (m *Map) Faces() []Face {
	var faces []Face
	for _, b := range m.Brushes {
		if b.Role == Clip {
			continue
		}
		for _, f := range b.Faces() {
			if buried := f.Normal.Z < 0 && f.Corners[0].Z <= m.Bounds.Min.Z; !buried {
				faces = append(faces, f)
			}
		}
	}
	return faces
}
