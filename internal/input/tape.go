package input

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
)

const (
	// RelaySpan is how far before and after its own tick a snapshot relays input.
	RelaySpan = 250 * time.Millisecond
	// MaxRelays is how many players' input one client is sent.
	MaxRelays = 64
)

// An Entry is one player's input for one tick.
type Entry struct {
	Command
	// Turn is how far the look moved in the tick.
	Turn    Look
	Presses []Press
	// Through is, on the server, the last tick whose input it had when it ran this one.
	Through int64
}

// A Tape holds a player's input for a span of ticks.
type Tape []Entry

// NewTape returns a tape that holds so many ticks.
func NewTape(ticks int64) Tape { return make(Tape, ticks) }

// Put returns the entry for a tick, emptied, in place of an older one.
func (t Tape) Put(tick int64) *Entry {
	e := &t[uint64(tick)%uint64(len(t))]
	*e = Entry{Command: Command{Tick: tick, Row: e.Row[:0]}, Presses: e.Presses[:0]}
	return e
}

// Find returns the entry for a tick, or nil.
func (t Tape) Find(tick int64) *Entry {
	if e := &t[uint64(tick)%uint64(len(t))]; e.Tick == tick && tick > 0 {
		return e
	}
	return nil
}

// Latest returns the last entry at or before a tick, or nil.
func (t Tape) Latest(tick int64) *Entry {
	for back := range int64(len(t)) {
		if e := t.Find(tick - back); e != nil {
			return e
		}
	}
	return nil
}

// A Relay is what one client has, or is to be sent, of another player's input.
type Relay struct {
	Who           uint32
	Tape          Tape
	From, Through int64
}

// Publish takes from an entry what other players may not know, and the presses that the rules will not run.
func (e *Entry) Publish(game *schema.Game, mapTick int64) {
	l := game.Input
	for i := range l.Columns {
		if c := &l.Columns[i]; c.Audience > schema.Everyone {
			e.Row[i] = min(max(0, c.Min), c.Max)
		}
	}
	e.Command = Command{Tick: e.Tick, Row: e.Row}
	reuse.Keep(&e.Presses, func(p *Press) bool {
		void := p.Button < 0 || p.ViewTime.Newest < mapTick
		p.ViewTime = Present(e.Tick)
		if action, ok := p.Action(); ok {
			return !void && slices.Contains(game.RelayedActions, action)
		}
		return !void && l.Columns[l.Buttons[p.Button]].Audience == schema.Everyone
	})
}

// Held fills a row with what the player was left holding: a button that was only tapped is up.
func (e *Entry) Held(row []int64, l *schema.Layout) {
	copy(row, e.Row)
	for i := range e.Presses {
		if p := &e.Presses[i]; p.Button >= 0 && p.Button < len(l.Buttons) {
			row[l.Buttons[p.Button]] = 1
			if p.Release {
				row[l.Buttons[p.Button]] = 0
			}
		}
	}
}

// Minus is the turn from an earlier count to l, as a count.
func (l Look) Minus(earlier Look) Look { return Look{l.Yaw - earlier.Yaw, l.Pitch - earlier.Pitch} }

// Sent returns the command that the client sent for a tick, if it has come and is no more than a second old.
func (b *Buffer) Sent(tick int64) *Command { return b.commands.find(tick) }

// Waiting returns the presses that have come and have yet to be run.
func (b *Buffer) Waiting() []Press { return b.presses }

// Runnable returns the presses at the head of a queue that a tick runs.
func Runnable(queue []Press, tick int64) []Press { return runnable(queue, tick) }
