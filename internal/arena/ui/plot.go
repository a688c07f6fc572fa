package ui

import (
	"math"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

// Series is one quantity in a plot.
type Series struct {
	Values []float32 // spread over the width, oldest first; NaN leaves a gap
	Oldest int       // index of the oldest, if Values is a ring
	Color  gfx.Color
	Bars   bool // instead of a line
}

// Plot draws series on a scale from lo at the bottom to hi at the top. Values
// beyond it are drawn at its edge.
func (u *UI) Plot(r Rect, lo, hi float32, series ...Series) {
	u.Fill(r, 4, well)
	r = r.Inset(3, 3)
	u.Fill(Rect{r.X, r.Y + r.H/2, r.W, 1}, 0, control)
	y := func(v float32) float32 { return r.Y + r.H*(1-unit((v-lo)/(hi-lo))) }
	for _, s := range series {
		n := len(s.Values)
		step := r.W / float32(max(n, 1))
		last, joined := Point{}, false
		for i := range n {
			v := s.Values[(max(s.Oldest, 0)+i)%n]
			if math.IsNaN(float64(v)) {
				joined = false
				continue
			}
			p := Point{r.X + step*(float32(i)+0.5), y(v)}
			column := Rect{p.X - step/2, min(p.Y, y(0)), step, max(p.Y-y(0), y(0)-p.Y)}
			if s.Bars {
				column.W = max(step, 1)
				u.Fill(column, 0, s.Color)
				continue
			}
			u.Fill(column, 0, s.Color.Fade(0.13))
			if joined {
				u.Line(last, p, 1.4, s.Color)
			}
			last, joined = p, true
		}
	}
}
