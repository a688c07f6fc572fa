package transfer

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/link"
)

const (
	// targetQueue is how much longer a transfer lets the round trip become, beyond what jitter explains.
	targetQueue = 6 * time.Millisecond
	reviewEvery = 100 * time.Millisecond
	// baseSpan is how long the shortest round trip stands for the path with no queue.
	baseSpan = time.Minute
	// stuckAfter is how long a queue must stay as it is while the rate falls, beside a round trip, to be taken for the
	// path's own length.
	stuckAfter = time.Second
	// A pace starts at firstRate, in bytes a second, and never falls below one part in leastShare of the budget.
	firstRate  = 64_000
	leastShare = 16
	// crossingBytes is about how much longer a transfer makes a packet. On a narrow link that alone adds
	// to the round trip, with no queue at all.
	crossingBytes = 500
	maxCrossing   = 25 * time.Millisecond
)

// A pace is a token bucket that keeps transfers below the rate at which the path begins to queue.
//
// The link's budget finds that rate by passing it, which is rare in play. A transfer would have it
// do so every few seconds, and each time commands would come late. So a transfer gives way first, as
// in LEDBAT: it keeps a window, which grows while the queue is under a target and shrinks while it is over.
type pace struct {
	path   *link.Path
	rate   float64 // bytes a second
	tokens float64
	filled time.Time
	// held says that the pace alone has held data back since the last review, so that more could be tried.
	held bool

	reviewed  time.Time
	samples   int64 // the path's, at the last review
	total     time.Duration
	roundTrip time.Duration    // the mean between the last two reviews
	base      [2]time.Duration // the least of those, in this span and the one before
	baseSince time.Time
	jitter    time.Duration // the path's, without what the transfer adds to it
	stuck     standstill
}

// A standstill is a time in which the rate has only fallen, and the round trip has not.
type standstill struct {
	since     time.Time
	roundTrip time.Duration // at its start, as is the rate
	rate      float64
}

// fill adds the tokens that are due.
func (p *pace) fill(now time.Time, path *link.Path, budget int) {
	if path != p.path { // a new connection
		*p = pace{path: path, rate: firstRate, filled: now, reviewed: now}
	}
	least := float64(budget / leastShare)
	if now.Sub(p.reviewed) >= reviewEvery && path.Timing.Samples > p.samples {
		p.review(now, p.rate <= least)
	}
	p.rate = min(max(p.rate, least), float64(budget))
	due := float64(p.rate * min(now.Sub(p.filled), reviewEvery).Seconds())
	p.tokens = min(p.tokens, leastPieceBytes) + due
	p.filled = now
}

func (p *pace) review(now time.Time, slowest bool) {
	last := p.roundTrip
	p.roundTrip = (p.path.Timing.Total - p.total) / time.Duration(p.path.Timing.Samples-p.samples)
	p.total = p.path.Timing.Total
	p.samples = p.path.Timing.Samples
	p.reviewed = now
	if p.baseSince.IsZero() {
		p.base[0] = p.roundTrip
		last = p.roundTrip
	}
	if now.Sub(p.baseSince) > baseSpan {
		p.base = [2]time.Duration{p.roundTrip, p.base[0]}
		p.baseSince = now
	}
	p.base[0] = min(p.base[0], p.roundTrip)
	if !p.held || p.path.Jitter < p.jitter {
		p.jitter = p.path.Jitter
	}
	if !p.held {
		return
	}
	p.held = false

	// A change of rate shows only after a round trip and a review, so the steps are measured against that.
	loop := float64(p.roundTrip + reviewEvery)
	queue := p.roundTrip - min(p.base[0], p.base[1])
	target := targetQueue + 2*p.jitter + min(crossingBytes*time.Second/time.Duration(p.rate), maxCrossing)
	growth := float64(target-queue) * float64(reviewEvery) / loop / loop
	// The same window over a longer round trip is a lower rate. That is what damps the swings.
	stretch := float64(last+reviewEvery) / loop
	p.rate *= stretch * (1 + max(growth, -0.5))
	p.doubtQueue(now, queue > target, slowest)
}

// doubtQueue takes the round trip for the path's own once sending a quarter less, or the least, has not shortened it.
func (p *pace) doubtQueue(now time.Time, queued, slowest bool) {
	switch {
	case !queued || (p.roundTrip-p.stuck.roundTrip).Abs() > targetQueue+2*p.jitter:
		p.stuck = standstill{now, p.roundTrip, p.rate}
	case now.Sub(p.stuck.since) > stuckAfter+p.roundTrip && (slowest || p.rate < p.stuck.rate*3/4):
		p.base = [2]time.Duration{p.roundTrip, p.roundTrip}
	}
}
