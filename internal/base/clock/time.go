// Package clock turns durations into ticks, and steers a client's two clocks: the one that closes
// commands just early enough, and the one that draws others just late enough. All of it is integer
// arithmetic, so a run repeats on any CPU.
package clock

import "time"

// FractionBits is the number of binary places in a Time.
const FractionBits = 8

// One is one tick as a Time.
const One Time = 1 << FractionBits

// Time is a point or span on the match's timeline, in 256ths of a tick.
type Time int64

// At returns the Time of a tick.
func At(tick int64) Time { return Time(tick) << FractionBits }

// Tick is the last tick at or before t.
func (t Time) Tick() int64 { return int64(t >> FractionBits) }

// Ceil is the first tick at or after t.
func (t Time) Ceil() int64 { return (t + One - 1).Tick() }

// Float is t in ticks.
func (t Time) Float() float64 { return float64(float64(t) / float64(One)) }

// Rate is a number of ticks a second.
type Rate int64

// The range of tick rates.
const (
	MinRate Rate = 10
	MaxRate Rate = 256
)

// Duration is how long a number of ticks lasts.
func (r Rate) Duration(ticks int64) time.Duration { return r.Span(At(ticks)) }

// Span is how long t lasts.
func (r Rate) Span(t Time) time.Duration {
	second := At(int64(r))
	return time.Duration(t/second)*time.Second + time.Duration(t%second)*time.Second/time.Duration(second)
}

// Time is d on the timeline, rounded toward zero.
func (r Rate) Time(d time.Duration) Time {
	second := At(int64(r))
	return Time(d/time.Second)*second + Time(d%time.Second)*second/Time(time.Second)
}

// Ticks is the fewest whole ticks that last d.
func (r Rate) Ticks(d time.Duration) int64 { return r.Time(d).Ceil() }

// Due reports whether something that happens perSecond times a second, spread evenly over the
// ticks, falls after one tick and at or before another.
func (r Rate) Due(perSecond int, after, through int64) bool {
	whole := after - after%int64(r) // keeps the products small at any tick
	return (through-whole)*int64(perSecond)/int64(r) > (after-whole)*int64(perSecond)/int64(r)
}
