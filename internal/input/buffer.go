package input

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/cache"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
)

// Fault is a set of ways in which a client's input broke the bounds.
type Fault uint8

// The faults.
const (
	OutOfRange Fault = 1 << iota // a field was outside its range
	TooEarly                     // a command was further ahead than any client predicts
	TooMany                      // presses came faster than MaxPerSecond, or past MaxWaiting
	FalseView                    // a claimed view was not believed
	TooChatty                    // requests came faster than they are served
	Malformed                    // a packet could not be parsed
)

// A Buffer holds one player's input on the server.
type Buffer struct {
	// Newest is the tick of the newest command received, or 0.
	Newest int64
	// Received and Applied are the numbers of the newest press to arrive and to be run.
	Received, Applied int64

	layout    *schema.Layout
	rate      clock.Rate
	holdTicks int64
	commands  ring
	rows      []int64 // of those
	held      Command // the newest command for a tick that has come
	current   Command
	presses   []Press
	early     []earlyPress // by number, modulo MaxWaiting; made when the first comes
	running   []Press
	last      pressTimes
	allowance allowance
}

// An earlyPress has come before one with a lower number. It has the render floor of its bundle.
type earlyPress struct {
	Press
	floor clock.Time
}

// pressTimes are those of the newest press to arrive. No later press may have earlier ones.
type pressTimes struct {
	tick int64
	// The render time that it claimed, and the one that was believed.
	claimed, believed clock.Time
}

// NewBuffer returns a buffer that repeats held input for hold once commands stop.
func NewBuffer(layout *schema.Layout, rate clock.Rate, hold time.Duration) *Buffer {
	commands, rows := newRing(rate, layout.Width())
	return &Buffer{layout: layout, rate: rate, holdTicks: rate.Ticks(hold), commands: commands, rows: rows,
		held: Command{Row: layout.Zero()}}
}

// Look is the look count of the last tick handed out.
func (b *Buffer) Look() Look { return b.current.Look }

// Warm fetches the commands that are about to be run, and the place of the next to come.
func (b *Buffer) Warm() {
	cache.WarmAll(b.held.Row)
	cache.WarmAll(b.current.Row)
	width := len(b.held.Row)
	for _, tick := range [...]int64{b.current.Tick + 1, b.Newest + 1} {
		i := b.commands.place(tick)
		cache.Warm(&b.commands[i])
		cache.WarmAll(b.rows[i*width:][:width])
	}
}

// Restart drops what a lost connection left waiting, so that a new one carries on from what was run.
func (b *Buffer) Restart() {
	for i := range b.commands {
		b.commands[i].Tick = -1
	}
	b.Newest = 0
	// The client may have predicted presses that never ran. A new press with one of their numbers would
	// have the keys of their events and spawns.
	b.Applied += MaxWaiting
	b.Received = b.Applied
	b.presses = b.presses[:0]
	b.held.Look = b.current.Look
	b.last = pressTimes{}
	b.allowance = allowance{}
	b.layout.Neutral(b.held.Row)
}

// Add takes what is new in a bundle, given the last tick that was run. It returns the first tick
// that the bundle newly accounts for, or 0. Each new view time is checked before it is kept.
func (b *Buffer) Add(in *Bundle, ran int64, check *ViewCheck) (first int64, fault Fault) {
	if in.Invalid {
		fault |= OutOfRange
	}
	if len(in.Commands) == 0 {
		return 0, fault
	}
	newest := in.Commands[0].Tick
	if newest > ran+b.rate.Ticks(MaxAhead) {
		return 0, fault | TooEarly
	}
	check.measure(newest, ran)
	fault |= b.addPresses(in, ran, check)
	if n := len(in.Presses); n > 0 && in.Presses[n-1].Number > b.Received {
		return 0, fault // a press that is missing may be older than these commands, which will come again
	}
	for i := len(in.Commands) - 1; i >= 0; i-- {
		c := &in.Commands[i]
		if c.Tick <= b.Newest {
			continue
		}
		if c.HasViewTime && check.believe(&c.ViewTime, c.Tick, c.Tick <= ran) {
			fault |= FalseView
		}
		if first == 0 {
			first = c.Tick
		}
		if c.Tick > ran {
			b.commands.slot(c.Tick).Set(c)
		} else if c.Tick > b.held.Tick {
			b.held.Set(c) // too late to run, but the best guess at what is held now
			if slot := b.commands.slot(c.Tick); slot.Tick < c.Tick {
				slot.Set(c) // the client predicted with it
			}
		}
	}
	b.Newest = max(b.Newest, newest)
	check.raiseFloor(in.RenderFloor, newest)
	return first, fault
}

func (b *Buffer) addPresses(in *Bundle, ran int64, check *ViewCheck) (fault Fault) {
	for _, p := range in.Presses {
		switch {
		case p.Number <= b.Received:
		case p.Number > b.Applied+MaxWaiting:
			return fault | TooMany
		case p.Number == b.Received+1:
			fault |= b.addPress(p, in.RenderFloor, ran, check)
		default:
			b.keepEarly(p, in.RenderFloor)
		}
	}
	for b.early != nil {
		next := &b.early[(b.Received+1)%MaxWaiting]
		if next.Number != b.Received+1 {
			break
		}
		fault |= b.addPress(next.Press, next.floor, ran, check)
	}
	return fault
}

func (b *Buffer) keepEarly(p Press, floor clock.Time) {
	if b.early == nil {
		b.early = make([]earlyPress, MaxWaiting)
	}
	slot := &b.early[p.Number%MaxWaiting]
	p.Args = append(slot.Args[:0], p.Args...)
	*slot = earlyPress{p, floor}
}

// addPress takes the press that follows the last.
func (b *Buffer) addPress(p Press, floor clock.Time, ran int64, check *ViewCheck) (fault Fault) {
	b.Received = p.Number
	if lie := b.date(&p, floor, ran, check); lie {
		fault |= FalseView
	}
	if b.allowance.has(p.Tick, b.rate) {
		b.allowance.spend(b.rate)
	} else {
		p.Button = -1 // it keeps its number, and matches no button
		fault |= TooMany
	}
	AppendPresses(&b.presses, p)
	return fault
}

// date holds a new press's tick and view time to their bounds, and reports whether it lied about either. Had
// it been made earlier than the newest command, or than the press before it, it would have come before them.
func (b *Buffer) date(p *Press, floor clock.Time, ran int64, check *ViewCheck) (lie bool) {
	at := &p.ViewTime
	tick := max(p.Tick, b.Newest, b.last.tick)
	render := max(min(at.Render, floor+clock.One-1), b.last.claimed)
	// A floor is never past its bundle's tick, though the screen may be, if the client's commands have fallen behind.
	behind := render < at.Render && floor >= clock.At(p.Tick)
	lie = tick != p.Tick || render != at.Render && !behind
	at.Doubted = at.Doubted || behind
	p.Tick = tick
	at.Render = render
	lie = check.believe(at, tick, tick <= ran) || lie
	at.Doubted = at.Doubted || lie || at.Render < b.last.believed
	at.Render = max(at.Render, b.last.believed)
	b.last = pressTimes{tick, render, at.Render}
	return lie
}

// Void empties all held input, which was made for a map that is gone.
func (b *Buffer) Void() {
	b.layout.Neutral(b.held.Row)
	for i := range b.commands {
		b.layout.Neutral(b.commands[i].Row)
	}
}

// Next returns the input for tick, valid until the next call. If its command is missing, held input
// is repeated for a while and is then neutral; a press is never repeated.
func (b *Buffer) Next(tick int64, check *ViewCheck) (c *Command, presses []Press, missing bool) {
	found := b.commands.find(tick)
	if found != nil {
		b.held.Set(found)
	} else if tick-b.held.Tick > b.holdTicks {
		b.layout.Neutral(b.held.Row)
	}
	b.current.Set(&b.held)
	b.current.Tick = tick
	if found == nil || !found.HasViewTime {
		b.current.HasViewTime = false
		b.current.ViewTime = check.estimate(tick, b.current.Look)
	}
	b.running = b.running[:0]
	AppendPresses(&b.running, runnable(b.presses, tick)...)
	b.Applied += int64(len(b.running))
	forget(&b.presses, b.Applied)
	return &b.current, b.running, found == nil
}
