package main

import (
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/geom"
)

// A pen draws on the screen, in pixels.
type pen struct {
	*art
	font   *text.GoTextFaceSource
	screen *ebiten.Image
}

func xy(x, y float64) geom.Vec2 { return geom.Vec2{X: x, Y: y} }

func (p *pen) box(corner, size geom.Vec2, c color.Color) {
	vector.FillRect(p.screen, float32(corner.X), float32(corner.Y), float32(size.X), float32(size.Y), c, false)
}

func (p *pen) line(from, to geom.Vec2, width float32, c color.Color) {
	vector.StrokeLine(p.screen, float32(from.X), float32(from.Y), float32(to.X), float32(to.Y), width, c, false)
}

// arc draws a dashed part of a circle, between two directions in degrees.
func (p *pen) arc(middle geom.Vec2, radius, from, to float64, c color.Color) {
	for a := from; a < to; a += 10 {
		p.line(middle.AddScaled(rules.Along(a+2), radius), middle.AddScaled(rules.Along(a+8), radius), 3, c)
	}
}

// bar shows a share from 0 to 1.
func (p *pen) bar(corner, size geom.Vec2, share float64, c color.Color) {
	p.box(corner.Sub(xy(1, 1)), size.Add(xy(2, 2)), ink)
	p.box(corner, xy(size.X*share, size.Y), c)
}

// tile draws a picture from its top left corner.
func (p *pen) tile(picture *ebiten.Image, corner geom.Vec2) {
	var o ebiten.DrawImageOptions
	o.GeoM.Scale(2, 2)
	o.GeoM.Translate(corner.X, corner.Y)
	p.screen.DrawImage(picture, &o)
}

// stamp draws a picture about its middle, turned by some degrees, with its colours multiplied by a tint.
func (p *pen) stamp(picture *ebiten.Image, at geom.Vec2, degrees, scale float64, tint color.Color) {
	var o ebiten.DrawImageOptions
	o.GeoM.Translate(-float64(picture.Bounds().Dx())/2, -float64(picture.Bounds().Dy())/2)
	o.GeoM.Rotate(degrees * math.Pi / 180)
	o.GeoM.Scale(scale, scale)
	o.GeoM.Translate(at.X, at.Y)
	o.ColorScale.ScaleWithColor(tint)
	p.screen.DrawImage(picture, &o)
}

// figure draws something that stands on the ground, over its shadow.
func (p *pen) figure(picture *ebiten.Image, at geom.Vec2, degrees float64) {
	p.stamp(picture, at.Add(xy(3, 5)), degrees, 2.4, faded(ink, 0.3))
	p.stamp(picture, at, degrees, 2.4, color.White)
}

// say writes a line of text with a shadow, from its top.
func (p *pen) say(words string, at geom.Vec2, size float64, align text.Align, c color.NRGBA) {
	face := &text.GoTextFace{Source: p.font, Size: size}
	for i, layer := range [...]color.NRGBA{ink, c} {
		var o text.DrawOptions
		o.PrimaryAlign = align
		o.GeoM.Translate(math.Round(at.X)+float64(1-i), math.Round(at.Y)+float64(1-i))
		o.ColorScale.ScaleWithColor(layer)
		text.Draw(p.screen, words, face, &o)
	}
}
