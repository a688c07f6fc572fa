package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// maxNewsValues bounds the events that wait for a frame and may not be shed, at eight bytes each.
	maxNewsValues = 1 << 22
	itemValues    = 10
	// maxWait is the longest that an event or message waits for the state of its tick, when entities
	// are taking turns.
	maxWait  = 250 * time.Millisecond
	maxMarks = 256
)

type item struct {
	view.Delivery
	prompt, kept bool
	overdue      bool // it is of an earlier server, whose ticks say nothing of this one's
}

// news holds the events that await a frame and nothing else, in the order in which they came.
type news struct {
	items     []item
	values    int // of those that are kept
	sheddable int
	holdAfter int64
}

// holds reports whether a prompt event of a tick must wait all the same.
func (n *news) holds(tick int64) bool { return n.holdAfter != 0 && tick > n.holdAfter }

// waits reports whether an item's time has yet to come, on a screen that shows every change up to a tick.
func (n *news) waits(it *item, shown int64) bool {
	switch {
	case it.overdue:
		return false
	case it.prompt:
		return n.holds(it.Tick)
	}
	return it.Tick > shown
}

func (n *news) add(d *view.Delivery, prompt, kept bool) {
	n.put(d, item{prompt: prompt, kept: kept})
}

func (n *news) addOverdue(d *view.Delivery, kept bool) {
	n.put(d, item{kept: kept, overdue: true})
}

// put adds a copy of a delivery, on an item's terms.
func (n *news) put(d *view.Delivery, terms item) {
	if !terms.kept && n.sheddable >= 4*wire.MaxEventsWaiting {
		return
	}
	it := reuse.Next(&n.items)
	terms.Delivery = it.Delivery // for its memory
	*it = terms
	it.Set(d)
	n.count(it, 1)
}

func (n *news) count(it *item, sign int) {
	if it.kept {
		n.values += sign * (len(it.Row) + len(it.Was) + itemValues)
	} else {
		n.sheddable += sign
	}
}

// shed drops what may be shed from before a tick.
func (n *news) shed(before int64) {
	if n.sheddable == 0 || n.items[0].Tick >= before {
		return
	}
	reuse.Keep(&n.items, func(it *item) bool {
		keep := it.kept || it.Tick >= before
		if !keep {
			n.count(it, -1)
		}
		return keep
	})
}

func (n *news) deliver(shown int64, out *[]view.Delivery) {
	blocked := false // so that the reliable keep their order
	reuse.Keep(&n.items, func(it *item) bool {
		if n.waits(it, shown) || it.kept && blocked {
			blocked = blocked || it.kept
			return true
		}
		n.count(it, -1)
		reuse.Next(out).Set(&it.Delivery)
		return false
	})
}

// A Horizon says up to which tick the screen shows every change, so that nothing is told before its state.
type Horizon struct {
	marks []mark
	shown int64
}

// A mark says that the snapshot of a tick left the client with every change up to another.
type mark struct{ snapshot, current int64 }

// Note takes a part of a snapshot, and how far the client is then up to date.
func (h *Horizon) Note(snapshot, current int64) {
	n := len(h.marks)
	if current > h.shown && (n == 0 || current > h.marks[n-1].current) {
		h.marks = append(slices.Delete(h.marks, 0, max(n-maxMarks, 0)), mark{snapshot, current})
	}
}

// Shown returns that tick, for a render time.
func (h *Horizon) Shown(render clock.Time, rate clock.Rate) int64 {
	old := 0
	for ; old < len(h.marks) && clock.At(h.marks[old].snapshot) <= render; old++ {
		h.shown = h.marks[old].current
	}
	h.marks = slices.Delete(h.marks, 0, old)
	return max(h.shown, render.Tick()-rate.Ticks(maxWait))
}
