package input

import (
	"math"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
)

const stepsPerDegree = 65536 / 360.0

// A Log is a client's input: the open command that reports fold into, and the closed ones and
// presses that may still have to be sent or replayed.
type Log struct {
	// Last is the tick of the newest closed command.
	Last int64

	held      []int64 // the input as last reported
	layout    *schema.Layout
	commands  ring
	open      Command
	tapped    uint32  // buttons pressed during the open command
	yaw       float64 // turn too small to count yet, in steps
	pitch     float64
	presses   []Press
	lastPress int64
	allowance allowance
	rate      clock.Rate
}

// NewLog returns a log that carries on from the server's record of the look and the last press.
// Each command takes what is then in held, which the caller keeps up to date.
func NewLog(layout *schema.Layout, rate clock.Rate, held []int64, look Look, lastPress int64) *Log {
	commands, _ := newRing(rate, layout.Width())
	return &Log{layout: layout, commands: commands, lastPress: lastPress, rate: rate,
		held: held, open: Command{Row: layout.Zero(), Look: look}}
}

// SkipTo passes over the commands up to a tick, which the server has run without them.
func (l *Log) SkipTo(tick int64) { l.Last = max(l.Last, tick) }

// Look is the count with every reported turn in it.
func (l *Log) Look() Look { return l.open.Look }

// Turn adds mouse motion in degrees. If there is an aim, whose pitch in steps is given with all
// turns so far, motion past straight up or down is not counted, so coming back acts at once.
func (l *Log) Turn(yaw, pitch float64, aimPitch int64, aimed bool) {
	if !(math.Abs(yaw) < 1e9 && math.Abs(pitch) < 1e9) {
		return
	}
	l.yaw += float64(yaw * stepsPerDegree)
	l.pitch += float64(pitch * stepsPerDegree)
	if aimed {
		l.pitch = min(max(l.pitch, float64(-MaxPitch-aimPitch)), float64(MaxPitch-aimPitch))
	}
	wholeYaw, wholePitch := math.RoundToEven(l.yaw), math.RoundToEven(l.pitch)
	l.yaw, l.pitch = l.yaw-wholeYaw, l.pitch-wholePitch
	l.open.Look.Yaw += uint16(int64(wholeYaw))
	l.open.Look.Pitch += uint16(int64(wholePitch))
}

// Face turns an aim, given in steps, the short way to a direction in degrees.
func (l *Log) Face(yaw, pitch float64, aimYaw, aimPitch int64) {
	l.yaw, l.pitch = 0, 0
	l.Turn(math.Remainder(yaw-float64(aimYaw)/stepsPerDegree, 360), pitch-float64(aimPitch)/stepsPerDegree, aimPitch, true)
}

// HasRoom reports whether the server would take another press in the open command.
func (l *Log) HasRoom() bool { return len(l.presses) < MaxWaiting && l.allowance.has(l.Last+1, l.rate) }

// Press records a press or release in the open command, unless too many are waiting.
func (l *Log) Press(button int, release bool, seen ViewTime) bool {
	kept := l.add(Press{Button: button, Release: release, ViewTime: seen})
	if kept && !release {
		l.tapped |= 1 << button
	}
	return kept
}

// Act is Press for an action.
func (l *Log) Act(action int, args []int64, seen ViewTime) bool {
	return l.add(Press{Button: FirstAction + action, Args: args, ViewTime: seen})
}

func (l *Log) add(p Press) bool {
	if len(l.presses) == MaxWaiting {
		return false
	}
	l.allowance.spend(l.rate)
	l.lastPress++
	p.Number = l.lastPress
	p.Tick = l.Last + 1
	p.ViewTime.Look = l.open.Look
	AppendPresses(&l.presses, p)
	return true
}

// Pressed reports whether the open command has a press or release.
func (l *Log) Pressed() bool {
	return len(l.presses) > 0 && l.presses[len(l.presses)-1].Tick > l.Last
}

// Open returns the open command as it would be if it closed now.
func (l *Log) Open(seen ViewTime) *Command {
	c := &l.open
	c.Tick = l.Last + 1
	c.ViewTime = seen
	c.HasViewTime = false
	copy(c.Row, l.held)
	for button, column := range l.layout.Buttons {
		c.Row[column] |= int64(l.tapped >> button & 1)
	}
	return c
}

// Close ends the open command.
func (l *Log) Close(at time.Duration, seen ViewTime) *Command {
	c := l.commands.slot(l.Last + 1)
	c.Set(l.Open(seen))
	c.Closed = at
	l.Last = c.Tick
	l.tapped = 0
	return c
}

// SendViewTime has a command carry its view time, because a step has asked what the player saw.
func (l *Log) SendViewTime(c *Command) { c.HasViewTime = true }

// Find returns the closed command for tick, or nil.
func (l *Log) Find(tick int64) *Command { return l.commands.find(tick) }

// Presses returns those that tick runs, given the last one run before it.
func (l *Log) Presses(after, tick int64) []Press { return runnable(l.presses[l.count(after):], tick) }

// ClosedPresses returns the presses of closed commands that the server has yet to run.
func (l *Log) ClosedPresses() []Press {
	n := len(l.presses)
	for n > 0 && l.presses[n-1].Tick > l.Last {
		n--
	}
	return l.presses[:n]
}

// Acknowledge forgets the presses that the server has run.
func (l *Log) Acknowledge(through int64) { forget(&l.presses, through) }

// LastPress is the number of the newest press.
func (l *Log) LastPress() int64 { return l.lastPress }

// count is how many waiting presses are numbered up to through.
func (l *Log) count(through int64) int {
	waiting := int64(len(l.presses))
	return int(min(max(waiting-(l.lastPress-through), 0), waiting))
}

// Void empties the commands after tick, which were made for a map that is gone.
func (l *Log) Void(after int64) {
	for tick := l.Last; tick > after && l.Find(tick) != nil; tick-- {
		l.layout.Neutral(l.Find(tick).Row)
	}
}
