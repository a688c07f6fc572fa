package clock

import "time"

// Render is the clock by which other entities are drawn. It never runs backward.
type Render struct {
	rate     Rate
	base     int64
	fixed    time.Duration // the delay asked for, or 0 to adapt
	origin   time.Duration // when base is drawn, on the current schedule
	steered  time.Duration
	jump     bool
	last     Time
	needs    window // each snapshot's arrival time, less the time of the newest tick drawable before it
	arrivals window // each snapshot's arrival time, less the time of its own tick
}

// Start begins with the first snapshot.
func (r *Render) Start(rate Rate, tick int64, now time.Duration) {
	*r = Render{rate: rate, base: tick, fixed: r.fixed, steered: now, jump: true, last: At(tick)}
	r.Arrived(now, tick, tick-1)
}

// Fix sets a constant delay behind the typical snapshot's arrival, at once. Zero adapts.
func (r *Render) Fix(delay time.Duration) {
	r.jump = r.jump || delay != r.fixed
	r.fixed = delay
}

// Arrived notes the arrival of a snapshot of tick. Until it came, entities could be drawn no
// further than the tick had.
func (r *Render) Arrived(at time.Duration, tick, had int64) {
	r.needs.add(at, at-r.rate.Duration(had-r.base))
	r.arrivals.add(at, at-r.rate.Duration(tick-r.base))
}

// Advance steers the clock and reads it, keeping the reading between floor and ceiling as far as
// it can without running backward.
func (r *Render) Advance(now time.Duration, floor, ceiling Time) Time {
	target := r.needs.target
	if r.fixed > 0 {
		target = r.arrivals.median() + r.fixed
	}
	if off := (target - r.origin).Abs(); r.jump || off > MaxMargin+skipBeyond/2 {
		r.origin, r.jump = target, false
	} else {
		r.origin = stretch(r.origin, target, max(now-r.steered, 0))
	}
	r.steered = max(r.steered, now)
	r.last = max(r.last, floor, min(At(r.base)+r.rate.Time(now-r.origin), ceiling))
	return r.last
}

// Delay is how long the typical snapshot waits before it is drawn.
func (r *Render) Delay() time.Duration {
	if r.arrivals.empty() {
		return 0
	}
	return r.origin - r.arrivals.median()
}
