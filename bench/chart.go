package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

type point struct{ x, y float64 }

type series struct {
	name   string
	points []point
}

// A chart is lines on two axes that start at zero.
type chart struct {
	title, xLabel string
	series        []series
}

// The plot's edges, in pixels.
const left, right, top, bottom = 56.0, 500.0, 44.0, 310.0

var colours = [...]string{"#0072b2", "#d55e00", "#666666", "#cc79a7", "#009e73"}

// axis returns a round step, and how many of them reach the greatest value.
func axis(greatest float64) (step float64, steps int) {
	const mostSteps = 6
	greatest = max(greatest, 1e-3)
	power := math.Pow(10, math.Floor(math.Log10(greatest/mostSteps)))
	for _, round := range [...]float64{1, 2, 5, 10} {
		if step = round * power; greatest <= step*mostSteps {
			break
		}
	}
	return step, int(math.Ceil(greatest / step))
}

func (c *chart) svg() string {
	var most point
	for _, s := range c.series {
		for _, p := range s.points {
			most = point{max(most.x, p.x), max(most.y, p.y)}
		}
	}
	xStep, xSteps := axis(most.x)
	yStep, ySteps := axis(most.y)
	place := func(p point) (x, y float64) {
		return left + (right-left)*p.x/xStep/float64(xSteps), bottom - (bottom-top)*p.y/yStep/float64(ySteps)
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
	text(left, top-20, "start", c.title)
	text((left+right)/2, bottom+40, "middle", c.xLabel)
	for i := range ySteps + 1 {
		_, y := place(point{0, float64(i) * yStep})
		fmt.Fprintf(&out, `<path d="M%.1f %.1fH%.1f" stroke="#ddd"/>`+"\n", left, y, right)
		text(left-8, y+4, "end", fmt.Sprintf("%.6g", float64(i)*yStep))
	}
	for i := range xSteps + 1 {
		x, _ := place(point{float64(i) * xStep, 0})
		text(x, bottom+18, "middle", fmt.Sprintf("%.6g", float64(i)*xStep))
	}
	for i, s := range c.series {
		colour, line := colours[i%len(colours)], ""
		for _, p := range s.points {
			x, y := place(p)
			line += fmt.Sprintf("%.1f,%.1f ", x, y)
			dot(x, y, colour)
		}
		fmt.Fprintf(&out, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`+"\n", strings.TrimSpace(line), colour)
		y := top + 22*float64(i)
		dot(right+28, y, colour)
		text(right+40, y+4, "start", s.name)
	}
	return out.String() + "</svg>\n"
}
