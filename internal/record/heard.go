package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/state"
)

// A Hearing says that an event which depends on sight reached a player. A frame's messages are numbered after
// its events.
type Hearing struct {
	Item int
	Who  state.Player
}

func (c coder) hearings(f *Frame) {
	var last Hearing
	stored.List(c.Coder, &f.Heard, maxItems, func(h *Hearing) {
		stored.Near(c.Coder, &h.Item, last.Item)
		stored.Near(c.Coder, &h.Who, last.Who)
		c.Require(h.Item >= last.Item)
		last = *h
	})
}

// heard reports whether the frame has a hearing.
func (f *Frame) heard(item int, who state.Player) bool {
	i, _ := slices.BinarySearchFunc(f.Heard, item, func(h Hearing, item int) int { return cmp.Compare(h.Item, item) })
	for ; i < len(f.Heard) && f.Heard[i].Item == item; i++ {
		if f.Heard[i].Who == who {
			return true
		}
	}
	return false
}

// addressed reports whether a player is in the audience of one of the frame's events or messages, whatever they could see.
func (f *Frame) addressed(item int, viewer *state.Seat) bool {
	e := f.item(item)
	return e.Reaches(viewer) || item < len(f.Events) && viewer.Overhears(e)
}

// reached reports whether a player was sent one of the frame's events or messages.
func (f *Frame) reached(item int, viewer *state.Seat) bool {
	if f.item(item).DependsOnSight() {
		return f.heard(item, viewer.ID)
	}
	return f.addressed(item, viewer)
}

func (f *Frame) item(n int) *state.Event {
	if n < len(f.Events) {
		return &f.Events[n]
	}
	return &f.Messages[n-len(f.Events)]
}
