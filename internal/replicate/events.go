package replicate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// maxWaiting is how many events an outbox holds. It sheds any more.
	maxWaiting = wire.MaxEventsWaiting / 2
	// unsentFor is how long an event waits for room, before it is too old to be worth it.
	unsentFor = 500 * time.Millisecond
	labelBits = 8
)

type waiting struct {
	wire.Label // with no number until it is first sent
	body       *channel.Body
	queued     int64
	copies     int // times to send it before waiting to hear
	flying     int
	done       bool
}

type sentEvent struct{ seq, number int64 }

// An Outbox holds the events that may be shed, until one client has acknowledged them or they are old.
type Outbox struct {
	world  *state.World
	events []waiting
	flying []sentEvent
	count  int64
	next   int  // of events, in the snapshot being written
	behind bool // the last snapshot had no room for some
}

// NewOutbox returns an empty outbox.
func NewOutbox(w *state.World) *Outbox { return &Outbox{world: w} }

// Add queues an event, to be sent in that many snapshots running and again if all are lost.
func (o *Outbox) Add(l wire.Label, body *channel.Body, copies int) {
	if len(o.events) < maxWaiting {
		o.events = append(o.events, waiting{Label: l, body: body.Hold(), queued: o.world.Now, copies: copies})
	}
}

// Empty reports whether nothing waits.
func (o *Outbox) Empty() bool {
	return !slices.ContainsFunc(o.events, func(e waiting) bool { return !e.done })
}

// Prepare begins a snapshot, and returns how many bits the outbox would put in it.
func (o *Outbox) Prepare() (wantBits int) {
	w := o.world
	o.events = slices.DeleteFunc(o.events, func(e waiting) bool {
		age := w.Now - e.queued
		old := age > w.Rate.Ticks(unsentFor)
		if e.Number != 0 {
			old = age > w.Rate.Ticks(state.MaxGap) || e.Number < o.count-maxWaiting
		}
		if e.done || old {
			e.body.Release()
		}
		return e.done || old
	})
	o.flying = slices.DeleteFunc(o.flying, func(sent sentEvent) bool {
		return len(o.events) == 0 || o.events[0].Number == 0 || sent.number < o.events[0].Number
	})
	for i := range o.events {
		e := &o.events[i]
		if o.behind && e.Number != 0 {
			e.copies = 0 // a first copy of another is worth more
		}
		if e.copies > 0 {
			wantBits += e.body.Bits + labelBits
		}
	}
	o.next = 0
	o.behind = wantBits > 0
	return wantBits + min(wantBits, 4*labelBits)
}

// WriteEvents implements wire.EventSource.
func (o *Outbox) WriteEvents(w *bits.Writer, seq int64, allowedBits, endBits int) (more bool) {
	var previous int64
	for ; o.next < len(o.events); o.next++ {
		e := &o.events[o.next]
		if e.copies == 0 {
			continue
		}
		before, label := w.Len(), e.Label
		label.Number = cmp.Or(label.Number, o.count+1)
		wire.WriteEvent(w, label, e.body, o.world.Now, previous)
		if allowedBits <= 0 || w.Len() > endBits {
			w.Truncate(before)
			return allowedBits > 0
		}
		allowedBits -= e.body.Bits + labelBits
		previous = label.Number
		o.count = max(o.count, label.Number)
		o.flying = append(o.flying, sentEvent{seq, label.Number})
		e.Label = label
		e.copies--
		e.flying++
	}
	o.behind = false
	return false
}

// Settle notes the fate of packet seq.
func (o *Outbox) Settle(seq int64, fate link.Fate) {
	first, _ := slices.BinarySearchFunc(o.flying, seq, func(sent sentEvent, seq int64) int { return cmp.Compare(sent.seq, seq) })
	for _, sent := range o.flying[first:] {
		if sent.seq != seq {
			return
		}
		i, found := slices.BinarySearchFunc(o.events, sent.number, func(e waiting, number int64) int {
			return cmp.Compare(cmp.Or(e.Number, math.MaxInt64), number)
		})
		if !found {
			continue
		}
		e := &o.events[i]
		e.flying--
		e.done = e.done || fate == link.Taken
		if e.flying == 0 {
			e.copies = max(e.copies, 2)
		}
	}
}
