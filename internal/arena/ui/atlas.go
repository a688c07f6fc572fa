package ui

import "github.com/hindcast/hindcast/internal/arena/gfx"

const (
	atlasSize      = 1024
	maxGlyphPixels = 200
	maxGlyphs      = 8192
	// slicePixels is the width of the pieces in which a shaped line is kept.
	slicePixels = 256
)

// glyphKey packs a rune, its size in pixels and its weight.
type glyphKey uint32

// A lineKey names a line that the typeface shapes as a whole.
type lineKey struct {
	text   string
	pixels int
	bold   bool
}

type sliceKey struct {
	lineKey
	index int
}

// bitmap is a glyph as a typeface draws it. Left and top place it from the pen on the baseline.
type bitmap struct {
	rgba            []byte // premultiplied, and white but for emoji
	w, h, left, top int
	advance         float32
}

type glyph struct{ x, y, w, h, left, top, advance float32 }

// atlas packs glyphs on shelves as they are first used. When it fills, glyphs
// go missing for one frame and it starts afresh.
type atlas struct {
	font                  *typeface
	glyphs                map[glyphKey]glyph
	slices                map[sliceKey]glyph
	widths                map[lineKey]float32
	rgba                  []byte
	x, y, shelf           int
	dirtyTop, dirtyBottom int
	full                  bool
}

func newAtlas(font *typeface) atlas {
	return atlas{font: font, glyphs: map[glyphKey]glyph{}, slices: map[sliceKey]glyph{}, widths: map[lineKey]float32{},
		rgba: make([]byte, 4*atlasSize*atlasSize), dirtyTop: atlasSize}
}

func (a *atlas) resetIfFull() {
	if a.full {
		clear(a.glyphs)
		clear(a.slices)
		clear(a.rgba)
		a.x = 0
		a.y = 0
		a.shelf = 0
		a.full = false
	}
}

func (a *atlas) get(r rune, pixels int, bold bool) glyph {
	key := glyphKey(r)<<9 | glyphKey(pixels)<<1
	if bold {
		key |= 1
	}
	if g, ok := a.glyphs[key]; ok || a.full {
		return g
	}
	g := a.add(a.font.draw(r, pixels, bold))
	if !a.full {
		a.glyphs[key] = g
	}
	return g
}

// width measures a shaped line, in pixels.
func (a *atlas) width(line lineKey) float32 {
	width, ok := a.widths[line]
	if !ok {
		if len(a.widths) >= maxGlyphs {
			clear(a.widths)
		}
		width = a.font.measure(line)
		a.widths[line] = width
	}
	return width
}

func (a *atlas) slice(key sliceKey) glyph {
	if g, ok := a.slices[key]; ok || a.full {
		return g
	}
	g := a.add(a.font.drawSlice(key, a.width(key.lineKey)))
	if !a.full {
		a.slices[key] = g
	}
	return g
}

func (a *atlas) add(b bitmap) glyph {
	if a.x+b.w >= atlasSize {
		a.x = 0
		a.y += a.shelf + 1
		a.shelf = 0
	}
	if a.y+b.h >= atlasSize || len(a.glyphs) >= maxGlyphs {
		a.full = true
		return glyph{advance: b.advance}
	}
	for row := range b.h {
		copy(a.rgba[4*((a.y+row)*atlasSize+a.x):], b.rgba[4*row*b.w:4*(row+1)*b.w])
	}
	g := glyph{float32(a.x), float32(a.y), float32(b.w), float32(b.h), float32(b.left), float32(b.top), b.advance}
	a.dirtyTop, a.dirtyBottom = min(a.dirtyTop, a.y), max(a.dirtyBottom, a.y+b.h+1)
	a.x, a.shelf = a.x+b.w+1, max(a.shelf, b.h)
	return g
}

func (a *atlas) upload(dev gfx.Device, image gfx.Texture) {
	if a.dirtyBottom > a.dirtyTop {
		dev.UploadRows(image, a.dirtyTop, a.rgba[4*atlasSize*a.dirtyTop:4*atlasSize*a.dirtyBottom])
		a.dirtyTop, a.dirtyBottom = atlasSize, 0
	}
}
