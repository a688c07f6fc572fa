package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
)

const (
	// delaySlew is how much an input delay changes in a tick, which stretches the player's own time by as much.
	delaySlew = clock.One / 8
	// delayMemory is at least how long the longest round trip is remembered.
	delayMemory = 3 * time.Second
)

// An inputDelay holds a client's prediction behind its commands. They are sent as early as ever, so it costs the
// server no time, and each tick of it is one less in which other players' input must be guessed.
type inputDelay struct {
	least, most int64 // ticks
	heard       int64 // the longest that the server is known to have been asked for
	// from and to are the delay as the open command began, and as it will close.
	from, to clock.Time
	// unknown is the most ticks from the newest snapshot to a command that closed, in this period and the last.
	unknown [2]int64
	since   int64
	started bool
	// viewsUntil is the last command that must carry its view time, since it is sent before a step can ask for it.
	viewsUntil int64
}

// close follows the closing of a command, given the newest snapshot.
func (d *inputDelay) close(tick, newest int64, rate clock.Rate) {
	if d.most == 0 && d.from == 0 && d.to == 0 {
		d.started = true
		return
	}
	if tick-d.since > rate.Ticks(delayMemory) {
		d.unknown = [2]int64{0, d.unknown[0]}
		d.since = tick
	}
	d.unknown[0] = max(d.unknown[0], tick-newest)
	target := clock.At(min(max(d.unknown[0], d.unknown[1], d.least), d.most))
	// The server doubts a view that is older than it expects, by more than a slow frame.
	limit := clock.At(d.heard) + rate.Time(input.FrameAllowance/2)
	target = min(target, limit)
	if !d.started {
		d.started = true
		d.to = min(clock.At(d.least), limit)
	}
	d.from = d.to
	d.to += min(max(target-d.to, -delaySlew), delaySlew)
}

// believed is as much of the delay as the server is known to allow for.
func (d *inputDelay) believed() clock.Time { return min(d.from, clock.At(d.heard)) }

// at returns the delay some way through the open command.
func (d *inputDelay) at(fraction clock.Time) clock.Time {
	return d.from + (d.to-d.from)*fraction/clock.One
}

// ticks is how many closed commands need not be predicted before the next closes.
func (d *inputDelay) ticks() int64 { return min(d.from, d.to).Tick() }
