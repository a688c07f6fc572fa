package ui

import (
	"errors"
	"math"
	"strconv"
	"syscall/js"
)

const (
	families   = `px Inter,"Segoe UI",Roboto,"Helvetica Neue","Liberation Sans",Arial,sans-serif`
	canvasSize = 2 * maxGlyphPixels
)

// typeface has the browser draw glyphs, which costs no download and covers every script it has a font for.
type typeface struct{ context js.Value }

func newTypeface() (*typeface, error) {
	canvas := js.Global().Get("document").Call("createElement", "canvas")
	canvas.Set("width", canvasSize)
	canvas.Set("height", canvasSize)
	options := js.Global().Get("Object").New()
	options.Set("willReadFrequently", true)
	context := canvas.Call("getContext", "2d", options)
	if !context.Truthy() {
		return nil, errors.New("this browser gives no 2D canvas to draw text on")
	}
	context.Set("fillStyle", "#fff")
	return &typeface{context}, nil
}

func (t *typeface) draw(r rune, pixels int, bold bool) bitmap {
	weight := "400 "
	if bold {
		weight = "700 "
	}
	t.context.Set("font", weight+strconv.Itoa(pixels)+families)
	metrics := t.context.Call("measureText", string(r))
	reach := func(side string) int { return int(math.Ceil(metrics.Get("actualBoundingBox"+side).Float())) + 1 }
	left, up := reach("Left"), reach("Ascent")
	b := bitmap{left: -left, top: -up, advance: float32(metrics.Get("width").Float())}
	b.w, b.h = min(max(left+reach("Right"), 1), canvasSize), min(max(up+reach("Descent"), 1), canvasSize)
	t.context.Call("clearRect", 0, 0, b.w, b.h)
	t.context.Call("fillText", string(r), left, up)
	rgba := make([]byte, 4*b.w*b.h)
	js.CopyBytesToGo(rgba, t.context.Call("getImageData", 0, 0, b.w, b.h).Get("data"))
	b.cover = rgba[:b.w*b.h]
	for i := range b.cover {
		b.cover[i] = rgba[4*i+3]
	}
	return b
}
