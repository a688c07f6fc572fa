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
	inputDelay    clock.Time // that the client has been granted

	// loop is the longest span lately, in this period and the last, from the newest snapshot that
	// the client held to the command that it was closing: round trip, margin and gaps together.
	loop      [2]int64
	loopSince int64
	// acked is the client's newest snapshot as of its last packet. The last time that it leapt, it was from and to these.
	acked, leaptFrom, leaptTo int64
	// heard is the newest command that any packet has had. Those up to unmeasured came in a heap, after a gap, or may
	// have been waiting behind it.
	heard, unmeasured int64
	floor             clock.Time // no later view time may be before it
	age               clock.Time // of the screen, when the newest command closed
}

// NewViewCheck returns the check for one connection.
func NewViewCheck(rate clock.Rate, extrapolation clock.Time, sent Snapshots) *ViewCheck {
	return &ViewCheck{rate: rate, snapshots: sent, extrapolation: extrapolation}
}

// Allow sets the further delay, in ticks, that the client's settings and skipped entities explain.
func (v *ViewCheck) Allow(ticks int64) { v.slack = ticks }

// AllowInputDelay sets how far behind its commands the client may draw what it predicts.
func (v *ViewCheck) AllowInputDelay(d time.Duration) { v.inputDelay = clock.At(v.rate.Ticks(d)) }

// measure notes a packet whose newest command is for tick.
func (v *ViewCheck) measure(tick, now int64) {
	if now-v.loopSince > v.rate.Ticks(loopSpan) {
		v.loop = [2]int64{0, v.loop[0]}
		v.loopSince = now
	}
	acked := v.snapshots.Acknowledged()
	v.loop[0] = max(v.loop[0], tick-acked)
	leapt := v.acked > 0 && acked-v.acked > v.rate.Ticks(FrameAllowance)
	if leapt {
		v.leaptFrom, v.leaptTo = v.acked, acked
	}
	v.acked = acked
	if v.heard > 0 && tick-v.heard > v.rate.Ticks(FrameAllowance) {
		v.unmeasured = max(v.unmeasured, tick)
		if !leapt { // acknowledgements got through where commands did not, so more of those may be waiting
			v.unmeasured = max(tick, acked+v.rate.Ticks(MaxAhead))
		}
	}
	v.heard = max(v.heard, tick)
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

// believe moves a view time claimed for tick to the nearest that is believed, and if that is another marks it
// as doubted. It reports whether no honest client would have made the claim.
//
// An old view is no proof of a lie if the client has said that its screen stood still. Nor is it if the claim
// comes late or in a heap, as the delay at the time went unmeasured, and acknowledgements may have been lost with it.
// Nor if the client had no newer snapshot when it made the claim.
func (v *ViewCheck) believe(at *ViewTime, tick int64, late bool) (lie bool) {
	claimed := *at
	oldest := clock.At(tick-2) - v.rate.Time(FrameAllowance) - v.inputDelay
	at.Own = min(max(at.Own, oldest), clock.At(tick-1)-1)
	if !v.snapshots.Held(at.Newest) {
		at.Newest = v.snapshots.Acknowledged()
		at.Lacking = 0
	}
	at.Render = max(min(at.Render, clock.At(at.Newest)+v.extrapolation), v.earliest(tick))
	at.Doubted = at.Doubted || *at != claimed
	impossible := claimed.Own != at.Own || claimed.Newest > v.snapshots.Acknowledged() ||
		claimed.Render < v.floor || claimed.Render > clock.At(claimed.Newest)+v.extrapolation
	// The render clock may keep a margin for delays that the server has not measured, or has forgotten.
	unlikely := at.Newest != claimed.Newest || claimed.Render < at.Render-v.rate.Time(clock.MaxMargin)
	starved := claimed.Newest >= v.leaptFrom && at.Render < clock.At(v.leaptTo)
	heaped := tick <= v.unmeasured
	return impossible || unlikely && !late && !heaped && !starved && !claimed.Doubted
}

// estimate returns what the player probably saw at tick, for a command that did not say.
func (v *ViewCheck) estimate(tick int64, look Look) ViewTime {
	return ViewTime{Own: clock.At(tick-1) - 1, Render: max(clock.At(tick)-v.age+clock.One/2, v.earliest(tick)),
		Newest: v.snapshots.Acknowledged(), Look: look, Doubted: true}
}
