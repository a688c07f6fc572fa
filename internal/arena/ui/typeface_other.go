//go:build !js

package ui

import (
	"errors"
	"image"
	"image/draw"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// typeface draws with the Go fonts, which cover Latin, Greek and Cyrillic. Other runes show as a box.
type typeface struct{ regular, bold *opentype.Font }

func newTypeface() (*typeface, error) {
	regular, err1 := opentype.Parse(goregular.TTF)
	bold, err2 := opentype.Parse(gobold.TTF)
	return &typeface{regular, bold}, errors.Join(err1, err2)
}

// canShape is false, as no script that these fonts cover needs it.
const canShape = false

func (*typeface) measure(lineKey) float32            { return 0 }
func (*typeface) drawSlice(sliceKey, float32) bitmap { return bitmap{} }

func (t *typeface) draw(r rune, pixels int, bold bool) bitmap {
	font := t.regular
	if bold {
		font = t.bold
	}
	face, err := opentype.NewFace(font, &opentype.FaceOptions{Size: float64(pixels), DPI: 72})
	if err != nil {
		return bitmap{}
	}
	box, mask, from, advance, _ := face.Glyph(fixed.Point26_6{}, r)
	if mask == nil {
		return bitmap{}
	}
	cover := image.NewRGBA(box)
	draw.DrawMask(cover, box, image.White, image.Point{}, mask, from, draw.Src)
	return bitmap{cover.Pix, box.Dx(), box.Dy(), box.Min.X, box.Min.Y, float32(advance) / 64}
}
