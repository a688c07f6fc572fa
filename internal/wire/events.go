package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// An event goes one of two ways. If it is reliable, or the client may have predicted it and so is owed a
// verdict, it goes on the lane of events. Any other goes in a section of the snapshot, for a while.

const (
	// MaxEventsWaiting is how many of those may be on their way to one client.
	MaxEventsWaiting = 4096
	numberBits       = 14
	// SourceBits is the width of a short source.
	SourceBits = 12
	// shortPressBits makes the head of a reliable event whole bytes, as its body follows it.
	shortPressBits = 11*8 - (stampBits + 1) - state.KeyBits - SourceBits
)

// An Event is an event as one client is told of it.
type Event struct {
	Type int
	Row  []int64
	Tick int64
	// Prompt says to show it at once, as it is on this client's own timeline.
	Prompt bool
	// Keyed says that this client may have predicted it: under Key, or under another key but from the
	// same short Source and Press.
	Keyed  bool
	Key    uint64
	Source uint16
	Press  uint8
}

// KeyedEvent returns an event with all that pairs it with a prediction.
func KeyedEvent(e *state.Event) Event {
	told := Event{Type: e.Type, Row: e.Row, Tick: e.Tick, Keyed: true, Key: e.Key, Source: ShortSource(e.Source)}
	if e.Press != 0 && !e.Flown {
		told.Press = ShortPress(e.Press)
	}
	return told
}

// ShortSource is the part of an event's source that is sent, to pair it with a prediction.
func ShortSource(id state.ID) uint16 { return uint16(id) & (1<<SourceBits - 1) }

// ShortPress is the same for the number of a press. It is never 0, which stands for none.
func ShortPress(number int64) uint8 { return uint8(1 + uint64(number)%(1<<shortPressBits-1)) }

// EventBody returns what every player is sent of an event. The caller releases it.
func (b *Buffers) EventBody(game *schema.Game, e *state.Event) *channel.Body {
	w := b.begin()
	w.Uint(uint64(e.Type), 1)
	game.Events[e.Type].Layout.Write(w, e.Row)
	return b.bodies.New(w)
}

func (p *Peer) readEventBody(r *bits.Reader, e Event) *Event {
	b := p.buffers
	e.Type = r.Count(1, len(p.game.Events)-1)
	if !r.Failed() {
		layout := p.game.Events[e.Type].Layout
		b.row = reuse.Zeros(b.row, layout.Width())
		e.Row = b.row
		layout.Read(r, e.Row)
	}
	b.event = e
	return &b.event
}

// SendEvent queues an event on its lane. Of e it takes all but the type and the row, which are the body's.
// It returns the lane's offset past the event.
func (p *Peer) SendEvent(e *Event, body *channel.Body) (end int64) {
	w := p.buffers.begin()
	w.Low(uint64(e.Tick), stampBits-1)
	w.Bool(e.Prompt)
	if w.Bool(e.Keyed) {
		w.Low(e.Key, state.KeyBits)
		w.Write(uint64(e.Source), SourceBits)
		w.Write(uint64(e.Press), shortPressBits)
	}
	return p.Streams[Events].Out.Send(p.buffers.written(), body)
}

func (p *Peer) readReliableEvent(r *bits.Reader, tick int64) *Event {
	e := Event{Tick: min(bits.Expand(r.Read(stampBits-1), stampBits-1, tick), tick), Prompt: r.Bool(), Keyed: r.Bool()}
	if e.Keyed {
		e.Key = r.Read(state.KeyBits)
		e.Source = uint16(r.Read(SourceBits))
		e.Press = uint8(r.Read(shortPressBits))
	}
	return p.readEventBody(r, e)
}

// An EventSource has the events that may be shed.
type EventSource interface {
	// WriteEvents calls WriteEvent for each, in order of number, until it has written about so many
	// bits or the next would pass endBits. It reports whether it has more for this snapshot.
	WriteEvents(w *bits.Writer, seq int64, allowedBits, endBits int) (more bool)
}

// A Label is what a snapshot says of such an event besides its body.
type Label struct {
	// Number counts those that this client has been sent, from 1.
	Number int64
	Tick   int64
	Prompt bool
}

// WriteEvent adds one to the snapshot of a tick. previous is the number of the one before it, or 0.
func WriteEvent(w *bits.Writer, l Label, body *channel.Body, tick, previous int64) {
	w.Bool(true)
	if previous == 0 {
		w.Low(uint64(l.Number), numberBits)
	} else {
		w.Uint(uint64(l.Number-previous-1), 0)
	}
	w.Uint(uint64(tick-l.Tick), 0)
	w.Bool(l.Prompt)
	w.Bytes(body.Bytes[:body.Bits/8])
	if rest := uint(body.Bits % 8); rest > 0 {
		w.Write(uint64(body.Bytes[body.Bits/8]), rest)
	}
}

// EndEvents follows the last WriteEvent.
func EndEvents(w *bits.Writer) { w.Bool(false) }

// seenEvents lets each number through once.
type seenEvents struct {
	newest int64
	laps   [MaxEventsWaiting]uint16 // by number, the bits of the number above its place, plus one
}

func (p *Peer) readEvents(r *bits.Reader, tick int64, seen *seenEvents, to ServerMessages) {
	for number := int64(0); !r.Failed() && r.Bool(); {
		if number == 0 {
			// Numbers only move on, however many an outage has lost.
			number = bits.Expand(r.Read(numberBits), numberBits, seen.newest+MaxEventsWaiting)
		} else {
			number += 1 + int64(r.Count(0, MaxEventsWaiting))
		}
		e := p.readEventBody(r, Event{Tick: tick - int64(r.Count(0, 1<<30)), Prompt: r.Bool()})
		if number <= 0 || r.Failed() {
			r.Fail()
			return
		}
		mark, lap := &seen.laps[number%MaxEventsWaiting], uint16(number/MaxEventsWaiting)+1
		if *mark != lap && !to.Event(e) {
			r.Fail()
		}
		*mark = lap
		seen.newest = max(seen.newest, number)
	}
}
