// Package chart draws line charts as SVG, for reports and for the manual. Both axes are to scale, with
// round ticks. Every game's tool links it, so it brings no font and no rasteriser.
package chart

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// A Point is one measurement.
type Point struct{ X, Y float64 }

// A Series is one line.
type Series struct {
	Name   string
	Points []Point
}

// A Chart is lines on two axes.
type Chart struct {
	Title, XLabel string
	Series        []Series
	// Loose fits the axes to the points. Otherwise they include zero.
	Loose bool
}

// mostDots is the longest series whose points are marked.
const mostDots = 12

// The plot's edges, in pixels.
const left, right, top, bottom = 56.0, 500.0, 44.0, 310.0

var colours = [...]string{"#0072b2", "#d55e00", "#666666", "#cc79a7", "#009e73", "#e69f00", "#56b4e9", "#000000"}

// An axis runs from first steps to last steps.
type axis struct {
	step        float64
	first, last int
}

func newAxis(least, greatest float64) (a axis) {
	const mostSteps = 6
	span := max(greatest-least, 1e-3)
	if greatest == least {
		span = 1
	}
	power := math.Pow(10, math.Floor(math.Log10(span/mostSteps)))
	for _, round := range [...]float64{1, 2, 5, 10} {
		a.step = round * power
		if span <= a.step*mostSteps {
			break
		}
	}
	a.first, a.last = int(math.Floor(least/a.step)), int(math.Ceil((least+span)/a.step-1e-9))
	return a
}

// share is how far along the axis v lies.
func (a axis) share(v float64) float64 {
	return (v/a.step - float64(a.first)) / float64(a.last-a.first)
}

func (c *Chart) axes() (x, y axis) {
	var least, most Point
	empty := c.Loose
	for _, s := range c.Series {
		for _, p := range s.Points {
			if empty {
				least, most = p, p
				empty = false
			}
			least, most = Point{min(least.X, p.X), min(least.Y, p.Y)}, Point{max(most.X, p.X), max(most.Y, p.Y)}
		}
	}
	return newAxis(least.X, most.X), newAxis(least.Y, most.Y)
}

// SVG draws the chart. Its words stay text, whatever they hold.
func (c *Chart) SVG() string {
	across, up := c.axes()
	place := func(p Point) (x, y float64) {
		return left + (right-left)*across.share(p.X), bottom - (bottom-top)*up.share(p.Y)
	}

	var out strings.Builder
	text := func(x, y float64, anchor, words string) {
		fmt.Fprintf(&out, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(words))
	}
	dot := func(x, y float64, colour string) {
		fmt.Fprintf(&out, `<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>`+"\n", x, y, colour)
	}
	out.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" width="720" height="360" viewBox="0 0 720 360" font-family="sans-serif" font-size="13" fill="#222">
<rect width="720" height="360" fill="#fff"/>
`)
	text(left, top-20, "start", c.Title)
	text((left+right)/2, bottom+40, "middle", c.XLabel)
	for i := up.first; i <= up.last; i++ {
		_, y := place(Point{0, float64(i) * up.step})
		fmt.Fprintf(&out, `<path d="M%.1f %.1fH%.1f" stroke="#ddd"/>`+"\n", left, y, right)
		text(left-8, y+4, "end", fmt.Sprintf("%.6g", float64(i)*up.step))
	}
	for i := across.first; i <= across.last; i++ {
		x, _ := place(Point{float64(i) * across.step, 0})
		text(x, bottom+18, "middle", fmt.Sprintf("%.6g", float64(i)*across.step))
	}
	for i, s := range c.Series {
		colour := colours[i%len(colours)]
		line := new(strings.Builder)
		for _, p := range s.Points {
			x, y := place(p)
			fmt.Fprintf(line, "%.1f,%.1f ", x, y)
			if len(s.Points) <= mostDots {
				dot(x, y, colour)
			}
		}
		fmt.Fprintf(&out, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`+"\n", strings.TrimSpace(line.String()), colour)
		y := top + 22*float64(i)
		dot(right+28, y, colour)
		text(right+40, y+4, "start", s.Name)
	}
	return out.String() + "</svg>\n"
}
