package replicate

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

type waiting struct {
	wire.Event
	expires     int64
	first, last int64 // it was in every packet from first to last
	copies      int   // times to send it before waiting to hear
	done        bool
}

// An Outbox holds the events that one client has yet to acknowledge.
type Outbox struct {
	world  *state.World
	to     state.Player
	events []waiting
	count  int64
}

// NewOutbox returns an empty outbox for a player.
func NewOutbox(w *state.World, to state.Player) *Outbox { return &Outbox{world: w, to: to} }

// Add queues an event, to be sent in that many packets running and again if all are lost. It reports
// false if too many that must arrive are waiting.
func (o *Outbox) Add(e *state.Event, copies int) bool {
	w := o.world
	own := e.Cause == o.to || e.Shared // it is on the player's own timeline
	keyed := own && e.Predicted
	tick := w.Now
	if own {
		tick = e.Tick
	}
	expires := int64(state.Never)
	if !keyed && !w.Game.Events[e.Type].Reliable {
		expires = w.Now + w.Rate.Ticks(state.MaxGap)
	}
	if len(o.events) > 0 && o.count-o.events[0].Number >= wire.MaxEventsWaiting-1 {
		return expires != state.Never
	}
	o.count++
	slot := reuse.Next(&o.events)
	*slot = waiting{expires: expires, copies: copies, Event: wire.Event{Number: o.count, Type: e.Type, Row: append(slot.Row[:0], e.Row...),
		Tick: tick, Prompt: own && !e.Flown, Keyed: keyed, Key: e.Key, Source: wire.ShortSource(e.Source)}}
	return true
}

// WriteEvents implements wire.EventSource. Keyed events go in every packet, as far as hardEnd.
func (o *Outbox) WriteEvents(w *bits.Writer, seq int64, softEnd, hardEnd int) {
	reuse.Keep(&o.events, func(e *waiting) bool { return !e.done && e.expires >= o.world.Now })
	var previous int64
	for i := range o.events {
		e := &o.events[i]
		before, limit := w.Len(), softEnd
		if e.Keyed || previous == 0 {
			limit = hardEnd
		}
		if !e.Keyed && (e.copies == 0 || before >= limit) {
			continue
		}
		e.Write(w, o.world.Game, o.world.Now, previous)
		if w.Len() > limit {
			w.Truncate(before)
			if e.Keyed {
				wire.EndEvents(w, false)
				return
			}
			softEnd = 0
			continue
		}
		if e.last != seq-1 || e.first == 0 {
			e.first = seq
		}
		e.last = seq
		e.copies = max(e.copies-1, 0)
		previous = e.Number
	}
	wire.EndEvents(w, true)
}

// Settle notes the fate of packet seq.
func (o *Outbox) Settle(seq int64, fate link.Fate) {
	for i := range o.events {
		switch e := &o.events[i]; {
		case seq < e.first || seq > e.last:
		case fate == link.Taken:
			e.done = true
		case seq == e.last:
			e.copies = max(e.copies, 2)
		}
	}
}
