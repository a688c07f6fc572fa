package input

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
)

const (
	// FrameAllowance is how old the frame on a player's screen may be when they act on it.
	FrameAllowance = 200 * time.Millisecond
	loopSpan       = 6 * time.Second
)

// Snapshots is what a ViewCheck needs to know of the snapshots sent to a client.
type Snapshots interface {
	// Acknowledged returns the tick of the newest snapshot that the client has taken.
	Acknowledged() int64
	// Held reports whether the client took a snapshot of that tick.
	Held(tick int64) bool
}

// A ViewCheck decides whether to believe what a client says it saw. A client cannot pick a better
// past: it is held to the view times that it has already claimed, and to the delay that the server
// measures.
type ViewCheck struct {
	rate          clock.Rate
	snapshots     Snapshots
	extrapolation clock.Time // how far past its newest snapshot a client may draw
	slack         int64

	// loop is the longest span lately, in this period and the last, from the newest snapshot that
	// the client held to the command that it was closing: round trip, margin and gaps together.
	loop      [2]int64
	loopSince int64
	floor     clock.Time // no later view time may be before it
	age       clock.Time // of the screen, when the newest command closed
}

// NewViewCheck returns the check for one connection.
func NewViewCheck(rate clock.Rate, extrapolation clock.Time, sent Snapshots) *ViewCheck {
	return &ViewCheck{rate: rate, snapshots: sent, extrapolation: extrapolation}
}

// Allow sets the further delay, in ticks, that the client's settings and skipped entities explain.
func (v *ViewCheck) Allow(ticks int64) { v.slack = ticks }

// measure notes a packet whose newest command is for tick.
func (v *ViewCheck) measure(tick, now int64) {
	if now-v.loopSince > v.rate.Ticks(loopSpan) {
		v.loop = [2]int64{0, v.loop[0]}
		v.loopSince = now
	}
	v.loop[0] = max(v.loop[0], tick-v.snapshots.Acknowledged())
}

// raiseFloor notes that render was on screen at tick. Render time never runs backward.
func (v *ViewCheck) raiseFloor(render clock.Time, tick int64) {
	v.floor = max(v.floor, min(render, clock.At(v.snapshots.Acknowledged())+v.extrapolation))
	v.age = clock.At(tick) - render
}

// Loop is how many ticks past a snapshot the client may have predicted when that snapshot arrives.
func (v *ViewCheck) Loop() int64 { return max(v.loop[0], v.loop[1]) }

func (v *ViewCheck) earliest(tick int64) clock.Time {
	return max(v.floor, clock.At(tick-v.Loop()-v.slack)-v.rate.Time(FrameAllowance))
}

// believe reports whether a view time claimed for tick is believed. If not, it becomes the nearest
// that would have been, marked as doubted.
func (v *ViewCheck) believe(at *ViewTime, tick int64) bool {
	claimed := *at
	at.Own = min(max(at.Own, clock.At(tick-2)-v.rate.Time(FrameAllowance)), clock.At(tick-1)-1)
	if !v.snapshots.Held(at.Newest) {
		at.Newest = v.snapshots.Acknowledged()
		at.Lacking = 0
	}
	at.Render = max(min(at.Render, clock.At(at.Newest)+v.extrapolation), v.earliest(tick))
	at.Doubted = *at != claimed
	return !at.Doubted
}

// estimate returns what the player probably saw at tick, for a command that did not say.
func (v *ViewCheck) estimate(tick int64, look Look) ViewTime {
	return ViewTime{Own: clock.At(tick-1) - 1, Render: max(clock.At(tick)-v.age+clock.One/2, v.earliest(tick)),
		Newest: v.snapshots.Acknowledged(), Look: look, Doubted: true}
}
