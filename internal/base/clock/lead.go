package clock

import "time"

// A larger error than these would take too long to correct gradually, so the clock skips ahead or
// waits.
const (
	skipBeyond = 100 * time.Millisecond
	waitBeyond = 200 * time.Millisecond
)

// Lead is the clock that says when each command closes. Its times are the client's own, counted
// from any fixed instant.
//
// The server reports how early a command arrived. Added to when that command closed, this gives
// the latest that it could have closed, which does not depend on how the clock has been steered
// since. So a report that is a round trip old causes no overshoot.
type Lead struct {
	rate   Rate
	base   int64         // a tick near the start, to keep durations small
	origin time.Duration // when base closes, on the current schedule
	closed time.Duration // when the last command closed
	needs  window
}

// Start schedules tick to close at now.
func (l *Lead) Start(rate Rate, tick int64, now time.Duration) {
	*l = Lead{rate: rate, base: tick, origin: now, closed: now - rate.Duration(1)}
}

// Due is when tick closes.
func (l *Lead) Due(tick int64) time.Duration { return l.origin + l.rate.Duration(tick-l.base) }

// Report notes that the command for tick, closed at the given time, was early by so much.
func (l *Lead) Report(now time.Duration, tick int64, closed, early time.Duration) {
	l.needs.add(now, l.rate.Duration(tick-l.base)-closed-early)
}

// Close notes that tick has closed, and steers. Steering only here keeps the schedule independent
// of the frame rate.
func (l *Lead) Close(tick int64) {
	l.closed = l.Due(tick)
	if l.needs.empty() {
		return
	}
	target := -l.needs.target
	if off := target - l.origin; off < -skipBeyond || off > waitBeyond {
		l.origin = target
	} else {
		l.origin = stretch(l.origin, target, l.rate.Duration(1))
	}
}

// Fraction is how far now has come from the last close toward that of the next tick.
func (l *Lead) Fraction(next int64, now time.Duration) Time {
	span := l.Due(next) - l.closed
	if span <= 0 {
		return One - 1
	}
	return min(max(Time((now-l.closed)*time.Duration(One)/span), 0), One-1)
}

// Margin is how early the typical command arrives on the current schedule.
func (l *Lead) Margin() time.Duration {
	if l.needs.empty() {
		return 0
	}
	return -l.needs.median() - l.origin
}
