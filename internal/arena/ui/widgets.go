package ui

import (
	"math"
	"strconv"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

func (u *UI) controlColor(r Rect) gfx.Color {
	if u.Hovered(r) {
		return hover
	}
	return control
}

// Button reports whether it was clicked.
func (u *UI) Button(r Rect, label string) bool {
	u.Fill(r, controlRadius, u.controlColor(r))
	u.Stroke(r, controlRadius, 1, outline)
	u.Label(r.Inset(4, 0), label, Body.Aligned(Center))
	return u.Clicked(r)
}

// PrimaryButton is the one button of a screen that stands out.
func (u *UI) PrimaryButton(r Rect, label string) bool {
	c := Accent
	if u.Hovered(r) {
		c = c.Mix(Ink, 0.35)
		u.box(r, controlRadius, 0, 12, Accent.Fade(0.4))
	}
	u.Fill(r, controlRadius, c)
	u.Label(r, label, Style{Size: 15, Color: Surface, Bold: true, Align: Center, Tracking: 0.5})
	return u.Clicked(r)
}

// Toggle is a labelled switch. It reports whether it changed *on.
func (u *UI) Toggle(r Rect, label string, on *bool) (changed bool) {
	changed = u.Clicked(r)
	if changed {
		*on = !*on
	}
	color, knob := u.controlColor(r).Fade(1.6), Muted
	track := r.CutRight(32).Centered(32, 18)
	x := track.X + 9
	if *on {
		color = Accent
		knob = Surface
		x += 14
	}
	u.Label(r, label, Body)
	u.Fill(track, 9, color)
	u.Circle(Point{x, track.Y + 9}, 6, 0, knob)
	return changed
}

// Range is the scale of a slider.
type Range struct {
	Min, Max float64
	Step     float64 // 0 for none
	Decimals int     // shown
	Unit     string  // shown straight after the value, as " ms" or "%"
}

// Slider is a labelled slider, SliderHeight high. It reports whether it changed
// *value. With no label it is a bare track, as for scrubbing.
func (u *UI) Slider(r Rect, label string, value *float64, scale Range) (changed bool) {
	const knob = 7
	area := r
	var head Rect
	if label != "" {
		head = area.CutTop(18)
	}
	track := area.Centered(area.W-2*knob, 4)
	to, dragged := u.Dragged(area)
	if dragged {
		v := float64(unit((to.X-track.X)/track.W)) * (scale.Max - scale.Min)
		if scale.Step > 0 {
			v = math.Round(v/scale.Step) * scale.Step
		}
		v = min(scale.Min+v, scale.Max)
		changed, *value = v != *value, v
	}
	if label != "" {
		var digits [32]byte
		s := Body.In(Accent).Aligned(Right)
		at := Point{head.X + head.W, head.Center().Y}
		at.X -= u.Text(at, scale.Unit, s)
		at.X -= u.Text(at, string(strconv.AppendFloat(digits[:0], *value, 'f', scale.Decimals, 64)), s)
		u.Label(Rect{head.X, head.Y, at.X - head.X - Gap, head.H}, label, Body)
	}
	fraction := unit(float32((*value - scale.Min) / (scale.Max - scale.Min)))
	at := Point{track.X + track.W*fraction, track.Center().Y}
	u.Bar(track.Inset(-knob, 0), (at.X-area.X)/area.W, Accent)
	if dragged || u.Hovered(area) {
		u.Circle(at, knob+4, 0, Accent.Fade(0.25))
	}
	u.Circle(at, knob, 0, Ink)
	return changed
}

// Choice is a row of options of which one is chosen. It reports whether it changed *chosen.
func (u *UI) Choice(r Rect, chosen *int, options ...string) (changed bool) {
	u.Fill(r, controlRadius, well)
	r = r.Inset(2, 2)
	width := r.W / float32(max(len(options), 1))
	for i, option := range options {
		cell := r.CutLeft(width)
		s := Style{Size: 13, Color: Muted, Align: Center}
		if u.Clicked(cell) && i != *chosen {
			*chosen, changed = i, true
		}
		if i == *chosen {
			s.Color = Accent
			u.Fill(cell, controlRadius-2, Accent.Fade(0.18))
		} else if u.Hovered(cell) {
			u.Fill(cell, controlRadius-2, control)
		}
		u.Label(cell, option, s)
	}
	return changed
}

// Scroll is how far an area has been scrolled. Set Offset beyond the end to go to the end.
type Scroll struct{ Offset float32 }

// Scrolled shows content of that height in r, with a scroll bar if it needs
// one. Draw is given the content's whole area, and is clipped to r.
func (u *UI) Scrolled(r Rect, s *Scroll, height float32, draw func(content Rect)) {
	spare := max(height-r.H, 0)
	if u.Hovered(r) {
		s.Offset += 48 * u.wheel
	}
	if spare > 0 {
		bar := r.CutRight(12)
		length := max(bar.H*bar.H/height, 24)
		if to, ok := u.Dragged(bar); ok {
			s.Offset = spare * unit((to.Y-bar.Y-length/2)/(bar.H-length))
		}
		u.Fill(Rect{bar.X + 7, bar.Y + (bar.H-length)*unit(s.Offset/spare), 4, length}, 2, u.controlColor(bar).Fade(3))
	}
	s.Offset = min(max(s.Offset, 0), spare)
	outer := u.Clip(r.Intersect(u.clip))
	draw(Rect{r.X, r.Y - s.Offset, r.W, height})
	u.Clip(outer)
}

// List is a scrolling list of n rows, of which it draws those in view. If
// selected is not nil a click selects a row, and List reports whether one did.
func (u *UI) List(r Rect, s *Scroll, n int, rowHeight float32, selected *int, draw func(i int, row Rect)) (clicked bool) {
	u.Scrolled(r, s, float32(n)*rowHeight, func(content Rect) {
		for i := int(s.Offset / rowHeight); i >= 0 && i < n && float32(i)*rowHeight < s.Offset+r.H; i++ {
			row := Rect{content.X, content.Y + float32(i)*rowHeight, content.W, rowHeight}
			if selected != nil && u.Clicked(row) {
				*selected, clicked = i, true
			}
			if selected != nil && *selected == i {
				u.Fill(row, 5, Accent.Fade(0.18))
			} else if selected != nil && u.Hovered(row) {
				u.Fill(row, 5, control)
			}
			draw(i, row.Inset(Gap, 0))
		}
	})
	return clicked
}
