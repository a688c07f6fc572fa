package ui

import "github.com/hindcast/hindcast/internal/arena/gfx"

// The theme's colours.
var (
	Ink     = gfx.Hex(0xeef2f8)
	Muted   = gfx.Hex(0x97a4b8)
	Accent  = gfx.Hex(0x3fd9e8)
	Good    = gfx.Hex(0x6ee29a)
	Warn    = gfx.Hex(0xffbe4d)
	Bad     = gfx.Hex(0xff5d66)
	Surface = gfx.Hex(0x0d121c)

	control = Ink.Fade(0.08)
	hover   = Ink.Fade(0.16)
	outline = Ink.Fade(0.12)
	well    = gfx.Color{A: 0.35}
)

// The theme's lengths.
const (
	Gap          = 8  // between rows
	Padding      = 16 // inside a panel
	RowHeight    = 32 // of a button, choice or text field
	SliderHeight = 36
	ToggleHeight = 22

	panelRadius   = 12
	controlRadius = 7
)

// Align says where text lies in its rectangle.
type Align uint8

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

// Style is how text looks.
type Style struct {
	Size     float32
	Color    gfx.Color
	Tracking float32 // added between letters
	Bold     bool
	Shadow   bool // for text straight over the scene
	Align    Align
}

// The theme's styles of text.
var (
	Title   = Style{Size: 44, Color: Ink, Bold: true, Tracking: 6}
	Heading = Style{Size: 18, Color: Ink, Bold: true}
	Section = Style{Size: 11, Color: Accent, Bold: true, Tracking: 1.5} // for capitals
	Body    = Style{Size: 14, Color: Ink}
	Small   = Style{Size: 12, Color: Muted}
	HUD     = Style{Size: 15, Color: Ink, Bold: true, Shadow: true}
)

// In is s in another colour.
func (s Style) In(c gfx.Color) Style { s.Color = c; return s }

// Sized is s at another size.
func (s Style) Sized(size float32) Style { s.Size = size; return s }

// Aligned is s with another alignment.
func (s Style) Aligned(a Align) Style { s.Align = a; return s }

// LineHeight is the distance from one line of text to the next.
func (s Style) LineHeight() float32 { return round(s.Size * 1.35) }
