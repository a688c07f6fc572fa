package main

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"

	"example.com/starter/rules"
)

var (
	white  = color.NRGBA{240, 245, 255, 255}
	night  = color.NRGBA{9, 12, 24, 255}
	violet = color.NRGBA{118, 106, 255, 255}
	cyan   = color.NRGBA{63, 225, 240, 255}
	rivals = []color.NRGBA{{255, 92, 138, 255}, {255, 184, 77, 255}, {150, 235, 100, 255}, {214, 130, 255, 255}, {255, 124, 82, 255}, {250, 235, 110, 255}}
)

func colourOf(v *hindcast.View, who hindcast.PlayerID) color.NRGBA {
	if who == v.Me() {
		return cyan
	}
	return rivals[int(who)%len(rivals)]
}

// The pictures are computed, so the game has no files to load. All but the floor are white, and are
// tinted as they are drawn.
var (
	glow  = shape(func(x, y float64) float64 { return math.Pow(max(0, 1-math.Hypot(x, y)), 2) })
	ring  = shape(func(x, y float64) float64 { return 1.2 - 32*math.Abs(math.Hypot(x, y)-0.92) })
	ray   = shape(func(_, y float64) float64 { return math.Pow(1-math.Abs(y), 2) })
	hull  = shape(arrowhead)
	floor = paint(screenWidth, screenHeight, floorAt)
)

// arrowhead points along X. It has a bright edge, and is fainter inside.
func arrowhead(x, y float64) float64 {
	depth := min(0.41*(0.8-x)-0.91*math.Abs(y), 0.87*(x+0.28)+0.5*math.Abs(y))
	return min(40*depth+0.5, max(0.45, 4-30*depth))
}

// floorAt is a grid, lit by the walls.
func floorAt(x, y int) color.NRGBA {
	at := geom.Vec3{X: float64(x) + 0.5, Y: float64(y) + 0.5}.Scale(1.0 / pixelsPerMetre)
	gap := min(at.X, at.Y, rules.Width-at.X, rules.Height-at.Y)
	for _, w := range rules.Walls {
		outside := w.Nearest(at).Dist(at)
		if outside == 0 {
			inside := min(at.X-w.Min.X, at.Y-w.Min.Y, w.Max.X-at.X, w.Max.Y-at.Y)
			return mix(night, violet, max(0.2, 2-20*inside))
		}
		gap = min(gap, outside)
	}
	light := 0.03 + 0.3/(1+6*gap+4*gap*gap)
	if x%pixelsPerMetre == 0 || y%pixelsPerMetre == 0 {
		light += 0.08
	}
	return mix(night, violet, light)
}

// shape makes a white picture from its opacity, over a square that runs from -1 to 1.
func shape(opacity func(x, y float64) float64) *ebiten.Image {
	const half = 48
	return paint(2*half, 2*half, func(x, y int) color.NRGBA {
		return fade(color.NRGBA{255, 255, 255, 255}, opacity((float64(x)+0.5)/half-1, (float64(y)+0.5)/half-1))
	})
}

func paint(width, height int, at func(x, y int) color.NRGBA) *ebiten.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.SetNRGBA(x, y, at(x, y))
		}
	}
	return ebiten.NewImageFromImage(picture)
}

func fade(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(float64(c.A) * geom.Clamp(opacity, 0, 1))
	return c
}

func mix(a, b color.NRGBA, share float64) color.NRGBA {
	part := func(from, to uint8) uint8 { return uint8(geom.Lerp(float64(from), float64(to), min(share, 1))) }
	return color.NRGBA{part(a.R, b.R), part(a.G, b.G), part(a.B, b.B), 255}
}
