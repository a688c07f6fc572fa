package render

import (
	"math"
	"time"

	"github.com/hindcast/hindcast/internal/arena/shell"
)

// Quality trades looks for speed. The UI is always drawn at full resolution.
type Quality uint8

// The qualities.
const (
	Auto   Quality = iota // follows the frame rate
	High                  // antialiasing, moving shadows and clouds
	Medium                // no antialiasing
	Low                   // plain surfaces, still shadows, and at most 960 by 540 pixels
)

type tier struct {
	maxPixels       float64
	antialias, rich bool
}

var tiers = [...]tier{
	{3840 * 2160, true, true}, {1920 * 1200, true, true}, {1920 * 1200, false, true},
	{1280 * 720, false, false}, {960 * 540, false, false}, {640 * 360, false, false}, {480 * 270, false, false},
}

var fixedTiers = [...]int{High: 0, Medium: 2, Low: 4}

func (t tier) pixels(size shell.Size) (width, height int) {
	w, h := float64(size.Width), float64(size.Height)
	scale := min(math.Sqrt(t.maxPixels/(w*h)), 1)
	return max(int(w*scale+0.5), 1), max(int(h*scale+0.5), 1)
}

const (
	slowFrame   = 24 * time.Millisecond
	fastFrame   = 18 * time.Millisecond // a little over one refresh at 60 Hz
	judgeEvery  = time.Second
	maxPatience = 256
)

// governor picks a tier from the frame rate.
type governor struct {
	index     int
	slow      time.Duration // a mean frame longer than this is too slow
	last      time.Time
	lastFrame time.Duration
	spent     time.Duration
	frames    int
	fastRuns  int // judgements in a row that were fast
	patience  int // how many of those earn a better tier

	// Where the present run of steps down began, if there is one.
	fromIndex int
	fromMean  time.Duration
}

func newGovernor(software bool) governor {
	if software {
		return governor{index: fixedTiers[Low] + 1, slow: 2 * slowFrame, patience: 4}
	}
	return governor{slow: slowFrame, patience: 4}
}

func (g *governor) choose(q Quality, now time.Time) tier {
	if q != Auto {
		return tiers[fixedTiers[min(q, Low)]]
	}
	// One long gap on its own is a hidden tab or a map loading, and does not count.
	frame := min(max(now.Sub(g.last), 0), judgeEvery)
	alone := frame > judgeEvery/5 && g.lastFrame <= judgeEvery/5
	g.last = now
	g.lastFrame = frame
	if alone {
		return tiers[g.index]
	}
	g.spent += frame
	g.frames++
	if g.spent >= judgeEvery {
		g.judge(g.spent / time.Duration(g.frames))
		g.spent, g.frames = 0, 0
	}
	return tiers[g.index]
}

func (g *governor) judge(mean time.Duration) {
	if mean <= g.slow {
		g.fromMean = 0
		g.fastRuns++
		if mean > fastFrame {
			g.fastRuns = 0
		}
		if g.fastRuns >= g.patience && g.index > 0 {
			g.index--
			g.fastRuns = 0
			g.patience = min(2*g.patience, maxPatience)
		}
		return
	}
	g.fastRuns = 0
	if g.fromMean == 0 {
		g.fromIndex, g.fromMean = g.index, mean
	}
	if g.index < len(tiers)-1 {
		g.index++
	} else if (mean-g.fromMean).Abs() < mean/20 && mean < 2*slowFrame {
		// Nothing helped, so the display or a battery saver sets the rate.
		g.index, g.slow = g.fromIndex, mean*5/4
	}
}
