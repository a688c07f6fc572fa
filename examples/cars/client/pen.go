package main

import (
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"github.com/hindcast/hindcast/examples/cars/rules"
	"github.com/hindcast/hindcast/geom"
)

const (
	screenWidth, screenHeight = 1200, 760
	pixelsPerMetre            = 16
	discPixels                = 128
)

// A pen draws flat shapes, in metres, and text, in pixels.
type pen struct {
	screen       *ebiten.Image
	font         *text.GoTextFaceSource
	square, disc *ebiten.Image
}

func newPen(font *text.GoTextFaceSource) *pen {
	p := &pen{font: font, square: ebiten.NewImage(discPixels, discPixels), disc: ebiten.NewImage(discPixels, discPixels)}
	vector.FillRect(p.square, 2, 2, discPixels-4, discPixels-4, color.White, false) // a clear rim smooths its edges
	vector.FillCircle(p.disc, discPixels/2, discPixels/2, discPixels/2-1, color.White, true)
	return p
}

func xy(x, y float64) geom.Vec2 { return geom.Vec2{X: x, Y: y} }

func onScreen(at geom.Vec2) (x, y float32) {
	return float32(screenWidth/2 + at.X*pixelsPerMetre), float32(screenHeight/2 + 8 - at.Y*pixelsPerMetre)
}

func faded(c color.NRGBA, share float64) color.NRGBA {
	c.A = uint8(float64(c.A) * geom.Clamp(share, 0, 1))
	return c
}

// part draws a picture of a size, at an offset in a body's own frame.
func (p *pen) part(picture *ebiten.Image, b rules.Body, offset, size geom.Vec2, c color.NRGBA) {
	o := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
	o.GeoM.Translate(-discPixels/2, -discPixels/2)
	o.GeoM.Scale(size.X*pixelsPerMetre/discPixels, size.Y*pixelsPerMetre/discPixels)
	o.GeoM.Rotate(-float64(b.Heading) * math.Pi / 180)
	x, y := onScreen(b.Pos.Add(offset.Rotate(float64(b.Heading))))
	o.GeoM.Translate(float64(x), float64(y))
	o.ColorScale.ScaleWithColor(c)
	p.screen.DrawImage(picture, &o)
}

func (p *pen) dot(at geom.Vec2, radius float64, c color.NRGBA) {
	p.part(p.disc, rules.Body{Pos: at}, geom.Vec2{}, xy(2*radius, 2*radius), c)
}

// area fills a rectangle between two corners.
func (p *pen) area(from, to geom.Vec2, c color.NRGBA) {
	x, y := onScreen(xy(min(from.X, to.X), max(from.Y, to.Y)))
	vector.FillRect(p.screen, x, y, float32(math.Abs(to.X-from.X)*pixelsPerMetre), float32(math.Abs(to.Y-from.Y)*pixelsPerMetre), c, false)
}

func (p *pen) line(from, to geom.Vec2, width float64, c color.NRGBA) {
	way := to.Sub(from)
	b := rules.Body{Pos: from.Lerp(to, 0.5), Heading: geom.Angle(geom.Atan2(way.Y, way.X))}
	p.part(p.square, b, geom.Vec2{}, xy(way.Len()*discPixels/(discPixels-4), width), c)
}

// say writes a line of text about its middle, from its top.
func (p *pen) say(words string, x, y, size float64, c color.NRGBA) {
	var o text.DrawOptions
	o.PrimaryAlign = text.AlignCenter
	o.GeoM.Translate(x, y)
	o.ColorScale.ScaleWithColor(c)
	text.Draw(p.screen, words, &text.GoTextFace{Source: p.font, Size: size}, &o)
}
