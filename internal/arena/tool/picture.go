package tool

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// floorPlan is the inspector's picture of the map: what is solid, darker the higher it stands, and the lift
// and the door.
func floorPlan(arena *rules.Arena, v *hindcast.View) (shapes []cli.Shape) {
	const (
		tallest = 6.0 // metres
		palest  = 240
		darkest = 170
	)
	m := arena.Level.Built(v)
	brushes := slices.SortedStableFunc(slices.Values(m.Brushes), func(a, b level.Brush) int { return cmp.Compare(a.Box.Max.Z, b.Box.Max.Z) })
	for _, b := range brushes {
		if b.Role == level.Solid {
			height := geom.Clamp((b.Box.Max.Z-m.Bounds.Min.Z)/tallest, 0, 1)
			shapes = append(shapes, footprint(b.Box, color.Gray{Y: uint8(geom.Lerp(palest, darkest, height))}))
		}
	}
	for _, box := range arena.Movers(v) {
		shapes = append(shapes, footprint(box, color.NRGBA{R: 230, G: 159, A: 110}))
	}
	return shapes
}

func footprint(b geom.Box, c color.Color) cli.Shape {
	return cli.Shape{Color: c, Points: []geom.Vec2{{X: b.Min.X, Y: b.Min.Y}, {X: b.Max.X, Y: b.Min.Y}, {X: b.Max.X, Y: b.Max.Y}, {X: b.Min.X, Y: b.Max.Y}}}
}
