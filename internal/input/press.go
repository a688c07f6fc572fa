package input

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
)

// FirstAction is the Press.Button of a game's first type of action. The others follow it.
const FirstAction = schema.MaxButtons

// A Press is one press or release of a button, or one action, which is a press with arguments.
type Press struct {
	Number   int64 // from 1, without gaps
	Tick     int64 // the command that it belongs to
	Button   int
	Release  bool
	ViewTime ViewTime
	Args     []int64 // an action's row
}

// Action returns which of the game's types of action the press is, and whether it is one.
func (p *Press) Action() (index int, ok bool) { return p.Button - FirstAction, p.Button >= FirstAction }

// AppendPresses appends copies of some presses, in memory that the list has used before.
func AppendPresses(list *[]Press, presses ...Press) {
	for _, p := range presses {
		slot := reuse.Next(list)
		p.Args = append(slot.Args[:0], p.Args...)
		*slot = p
	}
}

// forget drops the presses that are numbered up to through, and keeps their memory.
func forget(list *[]Press, through int64) {
	reuse.Keep(list, func(p *Press) bool { return p.Number > through })
}

// runnable returns the presses at the head of a queue that tick runs.
func runnable(queue []Press, tick int64) []Press {
	n := 0
	for n < min(len(queue), MaxPerTick) && queue[n].Tick <= tick {
		n++
	}
	return queue[:n]
}

// An allowance holds presses to MaxPerSecond, after a burst of MaxWaiting. It goes by their own ticks
// and not by when they arrive, so a client can keep the same count, and refuse what the server would.
type allowance struct {
	spent int64 // presses, times the tick rate, less what time has restored
	tick  int64
}

// has reports whether there is room for a press at a tick.
func (a *allowance) has(tick int64, rate clock.Rate) bool {
	if tick > a.tick {
		a.spent = max(a.spent-(tick-a.tick)*MaxPerSecond, 0)
		a.tick = tick
	}
	return a.spent <= (MaxWaiting-1)*int64(rate)
}

// spend counts a press, at the tick that has was last asked about.
func (a *allowance) spend(rate clock.Rate) { a.spent += int64(rate) }
