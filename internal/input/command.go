// Package input carries a player's input: a client folds device reports into one command a tick
// and repeats them in bundles, and the server buffers them and hands out exactly one each tick.
package input

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
)

// Limits on input.
const (
	// MaxAhead is how far past the server's tick a command may be, and so how far a client predicts.
	MaxAhead = 3 * time.Second
	// MaxPressAge is how late a press of a button may run. An older one is dropped.
	MaxPressAge = 3 * time.Second
	// MaxWaiting is how many presses, releases and actions may wait for acknowledgement.
	MaxWaiting = 256
	// MaxPerTick is how many of them one tick runs; the rest wait for the next.
	MaxPerTick = 32
	// MaxPerSecond is how many of them the server accepts, after a burst of MaxWaiting.
	MaxPerSecond = 300

	// MaxPitch is geom.MaxPitch in steps.
	MaxPitch = 16200
)

// Look counts how far a player has turned since joining, in 65536ths of a turn, and wraps. Because
// it is a count and not a change, a lost command loses no turn.
type Look struct{ Yaw, Pitch uint16 }

// Since is the turn from an earlier count to l.
func (l Look) Since(earlier Look) (yaw, pitch int64) {
	return int64(int16(l.Yaw - earlier.Yaw)), int64(int16(l.Pitch - earlier.Pitch))
}

// Turn applies the turn between two counts to an aim's two columns.
func Turn(aim []int64, from, to Look) {
	yaw, pitch := to.Since(from)
	aim[0] = (aim[0] + yaw) & 0xffff
	aim[1] = min(max(int64(int16(aim[1]))+pitch, -MaxPitch), MaxPitch) & 0xffff
}

// A ViewTime names what a player's screen showed.
type ViewTime struct {
	Own      clock.Time // when predicted entities were drawn
	Render   clock.Time // when the others were
	Newest   int64      // the tick of the newest snapshot held, which names all that were before it
	Lacking  uint64     // a bit for each part of that snapshot that was not held
	Look     Look
	Aims     [MaxAimOffsets]AimOffset
	Forecast Forecast
	// Doubted is set by the server when it has replaced a claim that it did not believe, or had none, and
	// by the client when it has drawn no frame lately.
	Doubted bool
}

// Holds reports whether a part of the snapshot of a tick, which the client took at some time, had come by then.
func (v *ViewTime) Holds(tick int64, part uint8) bool {
	return tick < v.Newest || tick == v.Newest && v.Lacking>>part&1 == 0
}

// A Backlog is how many kilobytes of reliable data are waiting for a player.
type Backlog [Queues]int64

// A Queue is one sort of reliable data.
type Queue uint8

// The queues.
const (
	MessageQueue Queue = iota
	EventQueue
	TransferQueue
	Queues
)

// An Intent is what one player contributes to one tick.
type Intent struct {
	Command *Command
	Presses []Press
	// Lead is how many ticks ahead something must be announced for this player to predict it.
	Lead int64
	// Backlog is here because the rules depend on it: it decides what they may send.
	Backlog Backlog
}

// A Bundle is the input in one packet.
type Bundle struct {
	Commands []Command // newest first, without gaps
	Presses  []Press
	// RenderFloor is the tick on screen at the newest command. No later press may claim an earlier
	// one, and none of these a later one.
	RenderFloor clock.Time
	// Invalid says that a field was out of range, and has been clamped.
	Invalid bool
}

// A Command is the input for one tick.
type Command struct {
	Tick int64
	Row  []int64
	Look Look
	// ViewTime is sent only if HasViewTime: when the client's own step asked what the player saw.
	ViewTime    ViewTime
	HasViewTime bool
	// Closed is when the client closed it, on the client's clock. It is not sent.
	Closed time.Duration
}

// Set copies another command, into this one's memory.
func (c *Command) Set(from *Command) {
	row := c.Row
	*c = *from
	c.Row = append(row[:0], from.Row...)
}

// A ring holds commands by tick.
type ring []Command

// newRing returns a ring, and the memory of its rows.
func newRing(rate clock.Rate, width int) (r ring, rows []int64) {
	r = make(ring, rate.Ticks(MaxAhead+time.Second))
	rows = make([]int64, len(r)*width)
	for i := range r {
		r[i] = Command{Tick: -1, Row: rows[i*width : (i+1)*width : (i+1)*width]}
	}
	return r, rows
}

func (r ring) place(tick int64) int { return int(uint64(tick) % uint64(len(r))) }

func (r ring) slot(tick int64) *Command { return &r[r.place(tick)] }

func (r ring) find(tick int64) *Command {
	if c := r.slot(tick); c.Tick == tick {
		return c
	}
	return nil
}
