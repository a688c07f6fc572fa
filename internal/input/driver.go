package input

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
)

// firstDrivenPress is above the number of any press that a client can reach, so that a player's own presses
// and those made for them never share a key.
const firstDrivenPress = 1 << 40

// A Driver is the input of a player whom the rules drive. The rules fold it into a log, as a client's
// devices would, and each tick closes one command.
type Driver struct {
	Log
	// Before and After are the look on either side of the tick being run.
	Before, After Look

	applied int64 // the last press handed out
}

// NewDriver returns a driver whose first command is for the tick after one.
func NewDriver(layout *schema.Layout, rate clock.Rate, after int64) *Driver {
	// No two drivers of one seat may use the same numbers.
	first := firstDrivenPress + after*MaxPerTick
	return &Driver{applied: first, Log: Log{Last: after, layout: layout, rate: rate, commands: make(ring, 1),
		held: layout.Zero(), open: Command{Row: layout.Zero()}, lastPress: first}}
}

// Held returns the row of held input, for the caller to bring up to date.
func (d *Driver) Held() []int64 { return d.held }

// Present is the view time of a player who has no screen, and so no delay.
func Present(tick int64) ViewTime {
	return ViewTime{Own: clock.At(tick), Render: clock.At(tick), Newest: tick}
}

// Seen is the view time of a press that is made now.
func (d *Driver) Seen() ViewTime { return Present(d.Last + 1) }

// Next closes the open command, and returns the input of its tick.
func (d *Driver) Next() (*Command, []Press) {
	d.Acknowledge(d.applied)
	c := d.Close(0, d.Seen())
	presses := runnable(d.presses, c.Tick)
	d.applied += int64(len(presses))
	d.Before = d.After
	d.After = c.Look
	return c, presses
}
