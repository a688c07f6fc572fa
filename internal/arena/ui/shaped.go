package ui

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

// overhang is how many pixels a shaped line's letters may reach beyond its ends.
const overhang = 4

// needsShaping reports whether text has a rune that cannot be drawn alone and from the left: a combining
// mark, a script that joins or runs from the right, or an emoji.
func needsShaping(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		switch {
		case r < 0x300: // Latin
		case r >= 0x370 && r < 0x483: // Greek and Cyrillic
		case r >= 0x2010 && r < 0x2028, r >= 0x2190 && r < 0x2300: // dashes, quotes, arrows and mathematics
		default:
			return true
		}
		return false
	})
}

func isShaped(text string) bool { return canShape && needsShaping(text) }

func (u *UI) line(text string, s Style) lineKey { return lineKey{text, u.pixels(s), s.Bold} }

// fitShaped returns how many bytes of a line fit in so many pixels.
func (u *UI) fitShaped(text string, s Style, room float32) int {
	fits := func(n int) bool { return u.atlas.width(u.line(text[:n], s)) <= room }
	if fits(len(text)) {
		return len(text)
	}
	start := func(n int) int {
		for n > 0 && !utf8.RuneStart(text[n]) {
			n--
		}
		return n
	}
	tooMany := sort.Search(len(text), func(n int) bool { return !fits(start(n)) })
	return start(max(tooMany-1, 0))
}

func (u *UI) drawShaped(pen, baseline float32, line lineKey, c gfx.Color) {
	for i := 0; i*slicePixels < int(u.atlas.width(line))+2*overhang; i++ {
		g := u.atlas.slice(sliceKey{line, i})
		x, y := round(pen)+g.left, baseline+g.top
		u.quad(glyphQuad, x, y, x+g.w, y+g.h, [3]float32{g.x, g.y}, c)
	}
}
