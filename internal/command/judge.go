package command

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
)

const (
	// FrameAllowance is how old the frame on a player's screen may be when they act on it.
	FrameAllowance = 200 * time.Millisecond
	loopSpan       = 6 * time.Second
)

// Snapshots is what a judge needs to know of the snapshots sent to a client.
type Snapshots interface {
	// Acknowledged returns the tick of the newest snapshot that the client has taken.
	Acknowledged() int64
	// Held reports whether the client took a snapshot of that tick.
	Held(tick int64) bool
}

// A Judge decides whether to believe what a client says it saw. A client cannot pick a better past:
// it is held to the views that it has already promised, and to the delay that the server measures.
type Judge struct {
	Rate      clock.Rate
	Snapshots Snapshots
	// Slack is the further delay, in ticks, that the client's settings and skipped entities explain.
	Slack int64
	// Extrapolation is how far past its newest snapshot a client may draw.
	Extrapolation clock.Time

	// loop is the longest span lately, in this period and the last, from the newest snapshot that
	// the client held to the command that it was closing: round trip, margin and gaps together.
	loop      [2]int64
	loopSince int64
	floor     clock.Time
	age       clock.Time // of the last promise
}

// Measure notes a packet whose newest command is for tick.
func (j *Judge) Measure(tick, now int64) {
	if now-j.loopSince > j.Rate.Ticks(loopSpan) {
		j.loop, j.loopSince = [2]int64{0, j.loop[0]}, now
	}
	j.loop[0] = max(j.loop[0], tick-j.Snapshots.Acknowledged())
}

// Promise notes that no later sight may precede render, which was on screen at tick.
func (j *Judge) Promise(render clock.Time, tick int64) {
	j.floor = max(j.floor, min(render, clock.At(j.Snapshots.Acknowledged())+j.Extrapolation))
	j.age = clock.At(tick) - render
}

// Loop is how many ticks past a snapshot the client may have predicted when that snapshot arrives.
func (j *Judge) Loop() int64 { return max(j.loop[0], j.loop[1]) }

func (j *Judge) earliest(tick int64) clock.Time {
	return max(j.floor, clock.At(tick-j.Loop()-j.Slack)-j.Rate.Time(FrameAllowance))
}

// Check reports whether a sight claimed for tick is believed. If not, it becomes the nearest that
// would have been, marked as doubted.
func (j *Judge) Check(s *Sight, tick int64) bool {
	claimed := *s
	s.Own = min(max(s.Own, clock.At(tick-2)-j.Rate.Time(FrameAllowance)), clock.At(tick-1)-1)
	if !j.Snapshots.Held(s.Newest) {
		s.Newest = j.Snapshots.Acknowledged()
	}
	s.Render = max(min(s.Render, clock.At(s.Newest)+j.Extrapolation), j.earliest(tick))
	s.Doubted = *s != claimed
	return !s.Doubted
}

// Guess returns what the player probably saw at tick, for a command that did not say.
func (j *Judge) Guess(tick int64, look Look) Sight {
	return Sight{Own: clock.At(tick-1) - 1, Render: max(clock.At(tick)-j.age+clock.One/2, j.earliest(tick)),
		Newest: j.Snapshots.Acknowledged(), Look: look, Doubted: true}
}
