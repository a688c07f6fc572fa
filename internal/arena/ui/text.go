package ui

import (
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

const ellipsis = "…"

func (u *UI) pixels(s Style) int { return min(max(int(s.Size*u.scale+0.5), 1), maxGlyphPixels) }

// glyph looks a rune up and returns its advance in pixels, tracking included.
func (u *UI) glyph(r rune, s Style) glyph {
	if r < ' ' {
		r = ' '
	}
	g := u.atlas.get(r, u.pixels(s), s.Bold)
	g.advance += s.Tracking * u.scale
	return g
}

// Width measures one line of text.
func (u *UI) Width(text string, s Style) (width float32) {
	if isShaped(text) {
		return u.atlas.width(u.line(text, s)) / u.scale
	}
	for _, r := range text {
		width += u.glyph(r, s).advance
	}
	return width / u.scale
}

// fit returns how many bytes of text fit in a width.
func (u *UI) fit(text string, s Style, width float32) int {
	room := width*u.scale + 0.5
	if isShaped(text) {
		return u.fitShaped(text, s, room)
	}
	for i, r := range text {
		room -= u.glyph(r, s).advance
		if room < 0 {
			return i
		}
	}
	return len(text)
}

// Text draws one line and returns its width. At is halfway up the capitals, at
// the line's left, middle or right as the style has it.
func (u *UI) Text(at Point, text string, s Style) (width float32) {
	width = u.Width(text, s)
	x, y := (at.X-width*float32(s.Align)/2)*u.scale, round((at.Y+s.Size*0.36)*u.scale)
	if s.Shadow {
		drop := max(round(u.scale*s.Size/20), 1)
		u.glyphs(x+drop, y+drop, text, s, gfx.Color{A: 0.6 * s.Color.A})
	}
	u.glyphs(x, y, text, s, s.Color)
	return width
}

func (u *UI) glyphs(pen, baseline float32, text string, s Style, c gfx.Color) {
	if isShaped(text) {
		u.drawShaped(pen, baseline, u.line(text, s), c)
		return
	}
	for _, r := range text {
		g := u.glyph(r, s)
		if x, y := round(pen)+g.left, baseline+g.top; r > ' ' {
			u.quad(glyphQuad, x, y, x+g.w, y+g.h, [3]float32{g.x, g.y}, c)
		}
		pen += g.advance
	}
}

// Label draws one line in r, centred vertically, and cut short with an ellipsis if too long.
func (u *UI) Label(r Rect, text string, s Style) {
	at := Point{r.X, r.Y + r.H/2}
	if u.fit(text, s, r.W) == len(text) {
		at.X += r.W * float32(s.Align) / 2
		u.Text(at, text, s)
		return
	}
	s.Align = Left
	at.X += u.Text(at, text[:u.fit(text, s, r.W-u.Width(ellipsis, s))], s)
	u.Text(at, ellipsis, s)
}

// breakLine splits off the first line of wrapped text. It always makes progress.
func (u *UI) breakLine(text string, s Style, width float32) (line, rest string) {
	n := u.fit(text, s, width)
	if i := strings.IndexByte(text[:n], '\n'); i >= 0 {
		return text[:i], text[i+1:]
	}
	if n == len(text) {
		return text, ""
	}
	if i := strings.LastIndexAny(text[:n+1], " \n"); i > 0 {
		return text[:i], text[i+1:]
	}
	if n == 0 {
		_, n = utf8.DecodeRuneInString(text)
	}
	return text[:n], text[n:]
}

// Paragraph wraps text at the top of r, and cuts the lines it took off r.
func (u *UI) Paragraph(r *Rect, text string, s Style) {
	for text != "" {
		var line string
		line, text = u.breakLine(text, s, r.W)
		u.Label(r.CutTop(s.LineHeight()), line, s)
	}
}

// ParagraphHeight is the height that Paragraph would take.
func (u *UI) ParagraphHeight(width float32, text string, s Style) (height float32) {
	for ; text != ""; height += s.LineHeight() {
		_, text = u.breakLine(text, s, width)
	}
	return height
}

// KeyCap draws the name of a key as a key, at the left of r, and cuts it off r.
func (u *UI) KeyCap(r *Rect, name string) {
	s := Style{Size: 11, Color: Ink, Bold: true, Align: Center}
	key := r.CutLeft(max(u.Width(name, s)+12, 22))
	key = key.Centered(key.W, 21)
	r.CutLeft(4)
	u.Fill(key, 5, control)
	u.Stroke(key, 5, 1, hover)
	u.Label(key, name, s)
}
