package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

const (
	// MaxEventsWaiting is how many events may wait for one client's acknowledgement.
	MaxEventsWaiting = 4096
	numberBits       = 14
	sourceBits       = 12
)

// An Event is an event as one client is told of it.
type Event struct {
	// Number counts the events that this client has been sent, from 1.
	Number int64
	Type   int
	Row    []int64
	Tick   int64
	// Prompt says to show it at once, as it is on this client's own timeline.
	Prompt bool
	// Keyed says that this client may have predicted it, under Key. Otherwise Key is only unique.
	Keyed  bool
	Key    uint64
	Source uint16
}

// ShortSource is the part of an event's source that is sent, to pair it with a prediction.
func ShortSource(id state.ID) uint16 { return uint16(id) & (1<<sourceBits - 1) }

// An EventSource chooses a snapshot's events.
type EventSource interface {
	// WriteEvents calls Event.Write for each, in order of number, and then EndEvents. It aims to stop
	// at softEnd, and must at hardEnd.
	WriteEvents(w *bits.Writer, seq int64, softEnd, hardEnd int)
}

// Write adds the event to the snapshot of a tick. previous is the number of the one before it, or 0.
func (e *Event) Write(w *bits.Writer, game *schema.Game, tick, previous int64) {
	w.Bool(true)
	if previous == 0 {
		w.Low(uint64(e.Number), numberBits)
	} else {
		w.Uint(uint64(e.Number-previous-1), 0)
	}
	w.Uint(uint64(e.Type), 1)
	w.Uint(uint64(tick-e.Tick), 0)
	w.Bool(e.Prompt)
	if w.Bool(e.Keyed) {
		w.Low(e.Key, state.KeyBits)
		w.Write(uint64(e.Source), sourceBits)
	}
	game.Events[e.Type].Layout.Write(w, e.Row)
}

// EndEvents ends a snapshot's events, and says whether every keyed one that was waiting is among
// them. Only then can the client take a missing one as refused.
func EndEvents(w *bits.Writer, complete bool) {
	w.Bool(false)
	w.Bool(complete)
}

// An Inbox gathers a client's events, each once.
type Inbox struct {
	events   []Event
	complete bool
	newest   int64
	seen     [MaxEventsWaiting]uint16 // by number, the bits of the number above its place, plus one
}

// Take returns the events read since it was last called, for the caller to use until the next
// snapshot, and what the last EndEvents said.
func (in *Inbox) Take() (events []Event, complete bool) {
	events = in.events
	in.events = in.events[:0]
	return events, in.complete
}

func (in *Inbox) read(r *bits.Reader, game *schema.Game, tick int64) {
	for number := int64(0); r.Bool(); {
		if number == 0 {
			number = bits.Expand(r.Read(numberBits), numberBits, in.newest)
		} else {
			number += 1 + int64(r.Count(0, MaxEventsWaiting))
		}
		e := reuse.Next(&in.events)
		*e = Event{Number: number, Type: r.Count(1, len(game.Events)-1), Tick: tick - int64(r.Count(0, 1<<30)), Prompt: r.Bool(),
			Keyed: r.Bool(), Key: 1<<state.KeyBits + uint64(number), Row: e.Row}
		if e.Keyed {
			e.Key = r.Read(state.KeyBits)
			e.Source = uint16(r.Read(sourceBits))
		}
		if number <= 0 || r.Failed() {
			in.events = in.events[:len(in.events)-1]
			r.Fail()
			return
		}
		layout := game.Events[e.Type].Layout
		e.Row = reuse.Zeros(e.Row, layout.Width())
		layout.Read(r, e.Row)
		mark, lap := &in.seen[number%MaxEventsWaiting], uint16(number/MaxEventsWaiting)+1
		if *mark == lap {
			in.events = in.events[:len(in.events)-1]
		}
		*mark = lap
		in.newest = max(in.newest, number)
	}
	in.complete = r.Bool()
}
