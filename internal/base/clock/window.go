package clock

import (
	"slices"
	"time"
)

const (
	windowSpan = 5 * time.Second
	minSamples = 100 // kept whatever their age, so that one outlier never sets the target
	maxSamples = 2048
	safety     = 2 * time.Millisecond

	// MaxMargin is the most delay that a clock adds to absorb jitter and loss. A longer stall is an
	// outage, and no buffer should wait for it.
	MaxMargin   = 250 * time.Millisecond
	bestOfCount = 16

	// When every sample for calmSpan is calmGap better than the target, the link has changed,
	// and what came before says nothing about it.
	calmGap     = 100 * time.Millisecond
	calmSpan    = 750 * time.Millisecond
	calmSamples = 6
)

type sample struct{ at, need time.Duration }

// A window finds how much allowance covers nearly all recent samples. A larger need is worse.
type window struct {
	samples []sample // oldest first
	sorted  []time.Duration
	calm    int // how many of the newest samples were well inside the target
	target  time.Duration
}

func (w *window) empty() bool { return len(w.samples) == 0 }

func (w *window) add(at, need time.Duration) {
	w.calm++
	if w.empty() || need > w.target-calmGap {
		w.calm = 0
	}
	w.samples = append(w.samples, sample{at, need})
	i, _ := slices.BinarySearch(w.sorted, need)
	w.sorted = slices.Insert(w.sorted, i, need)

	n, drop := len(w.samples), 0
	for n-drop > maxSamples || n-drop > minSamples && at-w.samples[drop].at > windowSpan {
		drop++
	}
	w.calm = min(w.calm, n-drop)
	if w.calm >= calmSamples && at-w.samples[n-w.calm].at > calmSpan {
		drop, w.calm = n-w.calm, 0
	}
	for _, s := range w.samples[:drop] {
		i, _ := slices.BinarySearch(w.sorted, s.need)
		w.sorted = slices.Delete(w.sorted, i, i+1)
	}
	w.samples = slices.Delete(w.samples, 0, drop)

	n = len(w.sorted)
	best := need
	for _, s := range w.samples[max(n-bestOfCount, 0):] {
		best = min(best, s.need)
	}
	w.target = min(w.sorted[n-1-n/100], best+MaxMargin) + safety
}

func (w *window) median() time.Duration { return w.sorted[len(w.sorted)/2] }

// stretch returns from moved toward to by at most a tenth of the time that has passed, so a clock
// runs at most 10% fast or slow.
func stretch(from, to, elapsed time.Duration) time.Duration {
	return from + min(max(to-from, -elapsed/10), elapsed/10)
}
