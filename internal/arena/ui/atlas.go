package ui

import "github.com/hindcast/hindcast/internal/arena/gfx"

const (
	atlasSize      = 1024
	maxGlyphPixels = 200
	maxGlyphs      = 8192
)

// glyphKey packs a rune, its size in pixels and its weight.
type glyphKey uint32

// bitmap is a glyph as a typeface draws it. Left and top place it from the pen on the baseline.
type bitmap struct {
	cover           []byte
	w, h, left, top int
	advance         float32
}

type glyph struct{ x, y, w, h, left, top, advance float32 }

// atlas packs glyphs on shelves as they are first used. When it fills, glyphs
// go missing for one frame and it starts afresh.
type atlas struct {
	font                  *typeface
	glyphs                map[glyphKey]glyph
	rgba                  []byte
	x, y, shelf           int
	dirtyTop, dirtyBottom int
	full                  bool
}

func newAtlas(font *typeface) atlas {
	return atlas{font: font, glyphs: map[glyphKey]glyph{}, rgba: make([]byte, 4*atlasSize*atlasSize), dirtyTop: atlasSize}
}

func (a *atlas) resetIfFull() {
	if a.full {
		clear(a.glyphs)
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
	b := a.font.draw(r, pixels, bold)
	if a.x+b.w >= atlasSize {
		a.x = 0
		a.y += a.shelf + 1
		a.shelf = 0
	}
	if a.y+b.h >= atlasSize || len(a.glyphs) >= maxGlyphs {
		a.full = true
		return glyph{advance: b.advance}
	}
	for i, c := range b.cover {
		a.rgba[4*((a.y+i/b.w)*atlasSize+a.x+i%b.w)+3] = c
	}
	g := glyph{float32(a.x), float32(a.y), float32(b.w), float32(b.h), float32(b.left), float32(b.top), b.advance}
	a.dirtyTop, a.dirtyBottom = min(a.dirtyTop, a.y), max(a.dirtyBottom, a.y+b.h+1)
	a.x, a.shelf = a.x+b.w+1, max(a.shelf, b.h)
	a.glyphs[key] = g
	return g
}

func (a *atlas) upload(dev gfx.Device, image gfx.Texture) {
	if a.dirtyBottom > a.dirtyTop {
		dev.UploadRows(image, a.dirtyTop, a.rgba[4*atlasSize*a.dirtyTop:4*atlasSize*a.dirtyBottom])
		a.dirtyTop, a.dirtyBottom = atlasSize, 0
	}
}
