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
	canShape   = true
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

func (t *typeface) use(pixels int, bold bool) {
	weight := "400 "
	if bold {
		weight = "700 "
	}
	t.context.Set("font", weight+strconv.Itoa(pixels)+families)
}

// isolated gives a line the direction of its own first letter.
func isolated(text string) string { return "\u2068" + text + "\u2069" }

func (t *typeface) measure(line lineKey) float32 {
	t.use(line.pixels, line.bold)
	return float32(t.context.Call("measureText", isolated(line.text)).Get("width").Float())
}

func (t *typeface) drawSlice(s sliceKey, width float32) bitmap {
	t.use(s.pixels, s.bold)
	b := bitmap{left: s.index*slicePixels - overhang, top: -s.pixels * 13 / 10, h: s.pixels * 19 / 10}
	b.w = min(max(int(width)+overhang-b.left, 1), slicePixels)
	t.paint(&b, isolated(s.text))
	return b
}

func (t *typeface) draw(r rune, pixels int, bold bool) bitmap {
	t.use(pixels, bold)
	metrics := t.context.Call("measureText", string(r))
	reach := func(side string) int { return int(math.Ceil(metrics.Get("actualBoundingBox"+side).Float())) + 1 }
	left, up := reach("Left"), reach("Ascent")
	b := bitmap{left: -left, top: -up, advance: float32(metrics.Get("width").Float())}
	b.w, b.h = min(max(left+reach("Right"), 1), canvasSize), min(max(up+reach("Descent"), 1), canvasSize)
	t.paint(&b, string(r))
	return b
}

// paint fills a bitmap whose place and size are set.
func (t *typeface) paint(b *bitmap, text string) {
	t.context.Call("clearRect", 0, 0, b.w, b.h)
	t.context.Call("fillText", text, -b.left, -b.top)
	b.rgba = make([]byte, 4*b.w*b.h)
	js.CopyBytesToGo(b.rgba, t.context.Call("getImageData", 0, 0, b.w, b.h).Get("data"))
	for i, c := range b.rgba {
		if alpha := i | 3; i != alpha {
			b.rgba[i] = byte(int(c) * int(b.rgba[alpha]) / 255)
		}
	}
}
