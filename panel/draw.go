package panel

import (
	"cmp"
	"fmt"
	"image/color"
	"math"

	"github.com/hindcast/hindcast/transport"
)

// A Canvas is what a panel is drawn on. X runs right and Y down, from the panel's top left corner.
type Canvas interface {
	// Rect fills a rectangle.
	Rect(x, y, width, height float64, c color.NRGBA)
	// Text draws a line about 13 units high, whose top is at y. It starts at x, or if it is
	// right-aligned ends there.
	Text(x, y float64, text string, rightAligned bool, c color.NRGBA)
}

const (
	margin = 14
	inner  = Width - 2*margin

	headingHeight, plotHeight, hintHeight = 24, 38, 40
	sliderHeight, switchHeight            = 30, 21
)

var (
	backdrop = color.NRGBA{10, 14, 24, 235}
	well     = color.NRGBA{255, 255, 255, 22}
	bright   = color.NRGBA{236, 241, 248, 255}
	dim      = color.NRGBA{151, 164, 184, 255}
	accent   = color.NRGBA{63, 217, 232, 255}
	warning  = color.NRGBA{255, 184, 77, 255}
)

// Draw draws the panel, if it is open.
func (p *Panel) Draw(c Canvas) {
	if !p.Open {
		return
	}
	c.Rect(0, 0, Width, p.height, backdrop)
	c.Text(margin, margin, "NET GRAPH", false, accent)
	p.drawPath(c)
	for i := range plots {
		p.graph.draw(c, &plots[i], margin+headingHeight+float64(i)*plotHeight)
	}
	focused := &p.controls[p.focus]
	c.Rect(margin/2, focused.top, Width-margin, focused.height(), well)
	for i := range p.controls {
		p.controls[i].draw(c)
	}
	hint, shade := focused.hint, dim
	if focused.isRewind && p.rewindWasRefused() {
		hint = [2]string{"This server keeps the switch to itself.", "Host with play to try it."}
		shade = warning
	}
	for i, line := range hint {
		c.Text(margin, p.height-margin-32+16*float64(i), line, false, shade)
	}
}

func (p *Panel) drawPath(c Canvas) {
	shade := warning
	if p.stats.Path == transport.Direct {
		shade = dim
	}
	c.Text(Width-margin, margin, "path: "+string(cmp.Or(p.stats.Path, "none")), true, shade)
}

func (g *graph) draw(c Canvas, p *plot, top float64) {
	const barWidth, tallest = float64(inner) / samples, 16
	c.Text(margin, top, p.title, false, dim)
	c.Text(Width-margin, top, p.text(g.newest()), true, bright)
	scale := p.floor
	for i := range samples {
		// Whole multiples of the floor keep the scale from creeping.
		scale = max(scale, p.floor*math.Ceil(p.value(g.at(i))/p.floor))
	}
	bottom := top + plotHeight - 4
	c.Rect(margin, bottom-tallest, inner, tallest, well)
	for i := range samples {
		if height := tallest * p.value(g.at(i)) / scale; height > 0 {
			c.Rect(margin+float64(i)*barWidth, bottom-height, barWidth-1, height, accent)
		}
	}
}

func (k *control) draw(c Canvas) {
	if k.heading != "" {
		c.Text(margin, k.top-headingHeight+6, k.heading, false, accent)
	}
	c.Text(margin, k.top+2, k.label, false, bright)
	if k.isSwitch() {
		word, shade := "on", accent
		if k.get() == 0 {
			word, shade = "off", warning
		}
		c.Text(Width-margin-38, k.top+2, word, true, shade)
		c.Rect(Width-margin-30, k.top+4, 30, 13, well)
		c.Rect(Width-margin-30+15*k.get(), k.top+4, 15, 13, shade)
		return
	}
	c.Text(Width-margin, k.top+2, fmt.Sprintf("%.0f%s", k.get(), k.unit), true, bright)
	filled := inner * min(max((k.get()-k.least)/(k.most-k.least), 0), 1)
	c.Rect(margin, k.top+21, inner, 4, well)
	c.Rect(margin, k.top+21, filled, 4, accent)
	c.Rect(margin+filled-2, k.top+18, 4, 10, bright)
}
