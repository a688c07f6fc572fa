package snapshot

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/world"
)

const (
	// MaxEventsWaiting is how many events may wait for one client's acknowledgement.
	MaxEventsWaiting = 4096
	numberBits       = 14
	// SourceBits is how much of an event's source is sent, to pair it with a prediction.
	SourceBits = 12
)

// A Notice is an event as one client is told of it.
type Notice struct {
	Type int
	Row  []int64
	Tick int64
	// Prompt says to show it at once, as it is on this client's own timeline.
	Prompt bool
	// Keyed says that this client may have predicted it, under Key. Otherwise Key is only unique.
	Keyed  bool
	Key    uint64
	Source uint16
}

// ShortSource is the part of an event's source that a Notice carries.
func ShortSource(id world.ID) uint16 { return uint16(id) & (1<<SourceBits - 1) }

type waiting struct {
	Notice
	number, expires int64
	first, last     int64 // it was in every packet from first to last
	copies          int   // times to send it before waiting to hear
	done            bool
}

// An Outbox holds the events that one client has yet to acknowledge.
type Outbox struct {
	events []waiting
	count  int64
}

// Add queues an event for a player, to be sent in that many packets running and again if all are
// lost. It reports false if too many that must arrive are waiting.
func (o *Outbox) Add(from *world.World, e *world.Event, to world.Player, copies int) bool {
	n := Notice{Type: e.Type, Tick: from.Now, Key: e.Key, Source: ShortSource(e.Source)}
	if own := e.Cause == to; own || e.Shared {
		n.Prompt, n.Keyed, n.Tick = !e.Flown, e.Predicted, e.Tick
	}
	expires := int64(world.Never)
	if !n.Keyed && !from.Game.Events[e.Type].Reliable {
		expires = from.Now + from.Rate.Ticks(world.MaxGap)
	}
	if len(o.events) > 0 && o.count-o.events[0].number >= MaxEventsWaiting-1 {
		return expires != world.Never
	}
	o.count++
	slot := reuse.Next(&o.events)
	n.Row = append(slot.Row[:0], e.Row...)
	*slot = waiting{Notice: n, number: o.count, expires: expires, copies: copies}
	return true
}

// Write adds the events that are due to packet seq, until the writer reaches endBits. Keyed events
// go in every packet, as far as hardBits, and the last bit says whether they all did: only then can
// the client take a missing one as refused.
func (o *Outbox) Write(w *bits.Writer, from *world.World, seq int64, endBits, hardBits int) {
	reuse.Keep(&o.events, func(e *waiting) bool { return !e.done && e.expires >= from.Now })
	complete, previous := true, int64(0)
	for i := range o.events {
		e, before, limit := &o.events[i], w.Len(), endBits
		if e.Keyed || previous == 0 {
			limit = hardBits
		}
		if !e.Keyed && (e.copies == 0 || before >= limit) {
			continue
		}
		if w.Bool(true); previous == 0 {
			w.Low(uint64(e.number), numberBits)
		} else {
			w.Uint(uint64(e.number-previous-1), 0)
		}
		if e.write(w, from); w.Len() > limit {
			w.Truncate(before)
			if complete = complete && !e.Keyed; !complete {
				break
			}
			endBits = 0
			continue
		}
		if e.last != seq-1 || e.first == 0 {
			e.first = seq
		}
		e.last, e.copies, previous = seq, max(e.copies-1, 0), e.number
	}
	w.Bool(false)
	w.Bool(complete)
}

func (n *Notice) write(w *bits.Writer, from *world.World) {
	w.Uint(uint64(n.Type), 1)
	w.Uint(uint64(from.Now-n.Tick), 0)
	w.Bool(n.Prompt)
	if w.Bool(n.Keyed) {
		w.Low(n.Key, world.KeyBits)
		w.Write(uint64(n.Source), SourceBits)
	}
	from.Game.Events[n.Type].Layout.Write(w, n.Row)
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

// An Inbox gathers a client's events, each once.
type Inbox struct {
	// Notices are those read since the caller last emptied it.
	Notices []Notice
	// Complete says that the last snapshot carried every keyed event that was waiting.
	Complete bool

	newest int64
	seen   [MaxEventsWaiting]uint16 // by number, the bits of the number above its place, plus one
}

// Read takes a snapshot's events.
func (in *Inbox) Read(r *bits.Reader, game *world.Game, tick int64) {
	for number := int64(0); r.Bool(); {
		if number == 0 {
			number = bits.Expand(r.Read(numberBits), numberBits, in.newest)
		} else {
			number += 1 + int64(r.Count(0, MaxEventsWaiting))
		}
		n := reuse.Next(&in.Notices)
		*n = Notice{Type: r.Count(1, len(game.Events)-1), Tick: tick - int64(r.Count(0, 1<<30)), Prompt: r.Bool(),
			Keyed: r.Bool(), Key: 1<<world.KeyBits + uint64(number), Row: n.Row}
		if n.Keyed {
			n.Key, n.Source = r.Read(world.KeyBits), uint16(r.Read(SourceBits))
		}
		if number <= 0 || r.Failed() {
			in.Notices = in.Notices[:len(in.Notices)-1]
			r.Fail()
			return
		}
		layout := game.Events[n.Type].Layout
		n.Row = reuse.Zeros(n.Row, layout.Width())
		layout.Read(r, n.Row)
		mark, lap := &in.seen[number%MaxEventsWaiting], uint16(number/MaxEventsWaiting)+1
		if *mark == lap {
			in.Notices = in.Notices[:len(in.Notices)-1]
		}
		*mark, in.newest = lap, max(in.newest, number)
	}
	in.Complete = r.Bool()
}
