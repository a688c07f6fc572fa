package main

import (
	"bytes"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"github.com/hindcast/hindcast/geom"
	"golang.org/x/image/font/gofont/gomedium"
)

var font, _ = text.NewGoTextFaceSource(bytes.NewReader(gomedium.TTF)) // this font always parses

// pixels turns a place in the rules into one on the screen. All below is in pixels.
func pixels(metres geom.Vec2) geom.Vec2 { return metres.Scale(pixelsPerMetre) }

// sprite draws a picture as light, centred on a place and turned by some degrees.
func sprite(screen, picture *ebiten.Image, at geom.Vec2, size, degrees float64, shade color.NRGBA) {
	stretch(screen, picture, at, geom.Vec2{X: size, Y: size}, degrees*math.Pi/180, shade)
}

func line(screen *ebiten.Image, from, to geom.Vec2, width float64, shade color.NRGBA) {
	along := to.Sub(from)
	stretch(screen, ray, from.Lerp(to, 0.5), geom.Vec2{X: along.Len(), Y: width}, math.Atan2(along.Y, along.X), shade)
}

func stretch(screen, picture *ebiten.Image, at, size geom.Vec2, radians float64, shade color.NRGBA) {
	side := float64(picture.Bounds().Dx())
	options := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear, Blend: ebiten.BlendLighter, DisableMipmaps: true}
	options.GeoM.Translate(-side/2, -side/2)
	options.GeoM.Scale(size.X/side, size.Y/side)
	options.GeoM.Rotate(radians)
	options.GeoM.Translate(at.X, at.Y)
	options.ColorScale.ScaleWithColor(shade)
	screen.DrawImage(picture, &options)
}

func fill(screen *ebiten.Image, x, y, width, height float64, shade color.NRGBA) {
	vector.FillRect(screen, float32(x), float32(y), float32(width), float32(height), shade, false)
}

func write(screen *ebiten.Image, words string, x, y, size float64, align text.Align, shade color.NRGBA) {
	var options text.DrawOptions
	options.GeoM.Translate(math.Round(x), math.Round(y))
	options.ColorScale.ScaleWithColor(shade)
	options.PrimaryAlign = align
	text.Draw(screen, words, &text.GoTextFace{Source: font, Size: size}, &options)
}
