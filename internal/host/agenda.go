package host

import (
	"cmp"
	"container/heap"
	"time"
)

// An agenda is a heap of rooms, with the one that is due soonest on top. Their ticks are staggered, so an update
// that looked at every room would be called for each of them, and cost their number squared.
type agenda[R any] struct {
	rooms, due []*room[R]
}

func (a *agenda[R]) Len() int      { return len(a.rooms) }
func (a *agenda[R]) Swap(i, j int) { a.rooms[i], a.rooms[j] = a.rooms[j], a.rooms[i] }

func (a *agenda[R]) Less(i, j int) bool {
	first, second := a.rooms[i], a.rooms[j]
	return cmp.Or(first.due.Compare(second.due), cmp.Compare(first.slot, second.slot)) < 0
}

func (a *agenda[R]) Push(m any) {
	if m, ok := m.(*room[R]); ok {
		a.rooms = append(a.rooms, m)
	}
}

// Pop moves the room to those that are due.
func (a *agenda[R]) Pop() any {
	last := len(a.rooms) - 1
	a.due = append(a.due, a.rooms[last])
	a.rooms[last] = nil
	a.rooms = a.rooms[:last]
	return nil
}

// run updates each room that is due, once, and returns when the next is, or zero.
func (a *agenda[R]) run(now time.Time) (next time.Time) {
	for len(a.rooms) > 0 && !now.Before(a.rooms[0].due) {
		heap.Pop(a)
	}
	for _, m := range a.due {
		if !m.due.IsZero() { // or it has been closed
			m.update(now)
		}
		if !m.due.IsZero() {
			heap.Push(a, m)
		}
	}
	clear(a.due)
	a.due = a.due[:0]
	if len(a.rooms) > 0 {
		next = a.rooms[0].due
	}
	return next
}
