package app

import (
	"fmt"
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const (
	graphSamples  = 80
	graphInterval = 100 * time.Millisecond
	plotHeight    = 47
)

// The quantities of the net graph.
const (
	roundTrip = iota
	jitter
	lossDown
	lossUp
	rateDown
	rateUp
	snapshotMargin
	commandMargin
	replayed
	corrections
	predictionDelta
	quantities
)

// A plot shows its first quantity and those up to last, on a scale that reaches at least floor.
type plot struct {
	title       string
	first, last int
	formats     [2]string
	floor       float32
	bars        bool
}

var plots = [...]plot{
	{"Round trip", roundTrip, jitter, [2]string{"%.0f ms", "± %.0f"}, 50, false},
	{"Loss", lossDown, lossUp, [2]string{"%.0f%% down", "%.0f%% up"}, 10, false},
	{"Traffic, kB/s", rateDown, rateUp, [2]string{"%.1f down", "%.1f up"}, 5, false},
	{"Buffers, ms", snapshotMargin, commandMargin, [2]string{"%.0f snapshots", "%.0f commands"}, 50, false},
	{"Commands to replay", replayed, replayed, [2]string{"%.0f"}, 10, false},
	{"Corrections", corrections, corrections, [2]string{"%.0f in 8 s"}, 5, true},
	{"Prediction delta", predictionDelta, predictionDelta, [2]string{"up to %.2f m"}, 0.1, true},
}

// netGraph keeps the last eight seconds of a client's statistics.
type netGraph struct {
	values      [quantities][graphSamples]float32
	oldest      int
	due         time.Time
	corrections int64
	peakDelta   float64
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// observe is given every update's statistics, so that it misses no correction between samples.
func (g *netGraph) observe(now time.Time, s hindcast.Stats) {
	g.peakDelta = max(g.peakDelta, s.PredictionDelta)
	if now.Before(g.due) {
		return
	}
	for q, v := range [quantities]float64{
		roundTrip: milliseconds(s.RoundTrip), jitter: milliseconds(s.Jitter),
		lossDown: 100 * s.LossDown, lossUp: 100 * s.LossUp,
		rateDown: s.DownRate / 1000, rateUp: s.UpRate / 1000,
		snapshotMargin: milliseconds(s.Delay), commandMargin: milliseconds(s.CommandMargin),
		replayed: float64(s.Ahead), corrections: float64(s.Corrections - g.corrections), predictionDelta: g.peakDelta,
	} {
		g.values[q][g.oldest] = float32(v)
	}
	g.oldest = (g.oldest + 1) % graphSamples
	g.due = now.Add(graphInterval)
	g.corrections = s.Corrections
	g.peakDelta = 0
}

// figure is the number written over a quantity's plot.
func (g *netGraph) figure(q int) (v float32) {
	switch q {
	case corrections:
		for _, n := range g.values[q] {
			v += n
		}
		return v
	case predictionDelta:
		_, v = g.span(q)
		return v
	}
	return g.values[q][(g.oldest+graphSamples-1)%graphSamples]
}

func (g *netGraph) span(q int) (lo, hi float32) {
	for _, v := range g.values[q] {
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

func (g *netGraph) draw(u *ui.UI, area *ui.Rect) {
	for _, p := range plots {
		r := area.CutTop(plotHeight)
		head := r.CutTop(17)
		u.Label(head, p.title, ui.Small)
		colors := [2]gfx.Color{ui.Accent, ui.Warn}
		if p.bars {
			colors[0] = ui.Bad
		}
		var series [2]ui.Series
		lo, hi := float32(0), p.floor
		at := ui.Point{X: head.X + head.W, Y: head.Center().Y}
		for q := p.last; q >= p.first; q-- {
			i := q - p.first
			at.X -= ui.Gap + u.Text(at, fmt.Sprintf(p.formats[i], g.figure(q)), ui.Small.In(colors[i]).Aligned(ui.Right))
			series[i] = ui.Series{Values: g.values[q][:], Oldest: g.oldest, Color: colors[i], Bars: p.bars}
			least, most := g.span(q)
			lo, hi = min(lo, least), max(hi, 1.1*most)
		}
		// Whole multiples of the floor keep the scale from creeping.
		u.Plot(r.Inset(0, 1), lo, p.floor*float32(math.Ceil(float64(hi/p.floor))), series[:]...)
	}
}
