package host

import (
	"container/heap"
	"log/slog"
	mathbits "math/bits"
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

// Each room reads the endpoints before its tick. Between ticks they are read this often: at idlePoll
// with no room open, and at busyPoll in case every room is stuck.
const (
	idlePoll = 20 * time.Millisecond
	busyPoll = 500 * time.Millisecond
)

// RoomsConfig is the settings of a Rooms, whose owner knows each room as an R.
type RoomsConfig[R any] struct {
	MaxRooms int
	// Share is of the rooms that have names.
	Share Share
	// Interval is the time between a room's ticks.
	Interval time.Duration
	Log      *slog.Logger
	// New starts a room's match, or returns why it will not.
	New func(Place) (R, *Server, admit.Ending)
	// OnOpen returns the zero Ending, or why the room must close again.
	OnOpen  func(R) admit.Ending
	OnDrain func(R, time.Duration)
	OnClose func(R, admit.Ending)
}

// Rooms runs many matches behind one door. Its methods are safe for concurrent use.
type Rooms[R any] struct {
	config RoomsConfig[R]
	door   *Door
	nudge  chan struct{} // wakes Run early
	stop   chan struct{} // closed by Close

	stepping sync.Mutex // held by Update and Close, and taken before mu
	agenda   agenda[R]  // of Update, and guarded by stepping

	mu       sync.Mutex
	named    map[string]*room[R] // those that take arrivals
	slots    []*room[R]          // also those that are closing; nil where free
	restored []*room[R]          // that wait for the first update
	added    []*room[R]          // that Update has yet to put on its agenda
	origin   time.Time           // from which ticks are staggered
	now      time.Time
	due      time.Time // of the next poll between ticks
	drain    drain
	running  bool // each room has a goroutine
	closed   bool
	retired  Vitals // the totals of closed rooms
}

// NewRooms returns a host with no rooms open.
func NewRooms[R any](config RoomsConfig[R], door *Door) *Rooms[R] {
	return &Rooms[R]{config: config, door: door, nudge: make(chan struct{}, 1), stop: make(chan struct{}),
		named: map[string]*room[R]{}, retired: newVitals()}
}

// Restore adds a room whose match comes from a save. It opens at the first update.
func (r *Rooms[R]) Restore(name string, start func(Place) (R, *Server)) {
	m := r.newRoom(name)
	m.handle, m.server = start(Place{Door: r.door, Log: m.log, InRoom: true, Room: name})
	r.restored = append(r.restored, m)
}

// All returns the rooms that are open.
func (r *Rooms[R]) All() (all []R) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.slots {
		if m != nil && m.server != nil && r.named[m.name] == m {
			all = append(all, m.handle)
		}
	}
	return all
}

// Drain is Server.Drain for every room.
func (r *Rooms[R]) Drain(limit time.Duration) {
	r.door.gate.Drain()
	r.mu.Lock()
	first, rooms := !r.drain.begun, len(r.named)
	if first {
		r.drain = drain{begun: true, limit: max(limit, 0)}
	}
	r.mu.Unlock()
	if first {
		r.config.Log.Info("draining", "limit", limit.String(), "rooms", rooms)
		r.wake()
	}
}

// Update reads the endpoints and runs every room that is due, one after another. It returns when it
// should next be called, or the zero time once it is closed or drained. It suits tests in virtual time.
func (r *Rooms[R]) Update(now time.Time) (next time.Time) {
	r.stepping.Lock()
	defer r.stepping.Unlock()
	r.poll(now)
	r.mu.Lock()
	r.advance(now) // which adds the restored rooms
	for _, m := range r.added {
		heap.Push(&r.agenda, m)
	}
	r.added = slices.Delete(r.added, 0, len(r.added))
	r.mu.Unlock()
	next = r.agenda.run(now)
	if due := r.plan(now); !due.IsZero() {
		return admit.Sooner(next, due)
	}
	return time.Time{}
}

// each yields the rooms in a fixed order, holding no lock.
func (r *Rooms[R]) each(yield func(*room[R]) bool) {
	for i := 0; ; i++ {
		r.mu.Lock()
		for i < len(r.slots) && r.slots[i] == nil {
			i++
		}
		var m *room[R]
		if i < len(r.slots) {
			m = r.slots[i]
		}
		r.mu.Unlock()
		if m == nil || !yield(m) {
			return
		}
	}
}

// poll reads the endpoints, and hands each new client to its room.
func (r *Rooms[R]) poll(now time.Time) {
	r.door.gate.Poll(now, func(c *gate.Conn) {
		if why := r.route(now, c); why.Reason != admit.None {
			c.End(now, why)
		}
	})
	r.door.runErrands(now)
}

// plan returns when the endpoints must next be read if no room does so, or zero if it is all over.
func (r *Rooms[R]) plan(now time.Time) time.Time {
	wake := r.door.gate.Wake()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.advance(now)
	idle := !slices.ContainsFunc(r.slots, func(m *room[R]) bool { return m != nil })
	// Each room keeps to the limit itself. The margin is for one that is stuck.
	margin := time.Second
	if r.door.keeper.saves() {
		margin += maxSettle
	}
	switch {
	case r.closed || r.drain.begun && (r.drain.overdue(now) >= margin || idle):
		r.due = time.Time{}
	case idle:
		r.due = admit.Sooner(now.Add(idlePoll), wake)
	default:
		r.due = admit.Sooner(now.Add(busyPoll), wake)
	}
	return r.due
}

func (r *Rooms[R]) advance(now time.Time) {
	if r.origin.IsZero() {
		r.origin = now
		for _, m := range r.restored {
			r.add(m, now)
		}
		r.restored = nil
	}
	if now.After(r.now) {
		r.now = now
	}
}

// route queues a client for its room, opening that if need be, or returns why it cannot.
func (r *Rooms[R]) route(now time.Time, c *gate.Conn) admit.Ending {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.advance(now)
	who := c.Applicant()
	m := r.named[who.Room]
	switch {
	case r.closed:
		return r.door.stopping()
	case m != nil:
	case r.drain.begun:
		return admit.Ending{Reason: admit.Draining}
	case who.Resumed || r.door.isLocal(c):
		return admit.Ending{Reason: admit.MatchEnded}
	case len(r.named) >= r.config.MaxRooms:
		return admit.Ending{Reason: admit.NoRoom, Detail: "the server has its most rooms"}
	case who.Room != "" && r.hasItsShare(addressOf(c)):
		return tooManyRooms
	default:
		m = r.newRoom(who.Room)
		m.opener = addressOf(c)
		r.add(m, now)
	}
	// The gate's limit on seats bounds this queue.
	m.arrivals = append(m.arrivals, c)
	return admit.Ending{}
}

func (r *Rooms[R]) newRoom(name string) *room[R] {
	return &room[R]{rooms: r, name: name, log: r.config.Log.With("room", name), done: make(chan struct{})}
}

// add puts a room in the first free slot. Reversing the slot's bits gives phases of 0, 1/2, 1/4, 3/4
// and so on of a tick, which are near to even however many rooms there are.
func (r *Rooms[R]) add(m *room[R], now time.Time) {
	slot := slices.Index(r.slots, nil)
	if slot < 0 {
		slot = len(r.slots)
		r.slots = append(r.slots, nil)
	}
	phase := r.config.Interval * time.Duration(mathbits.Reverse16(uint16(slot))) >> 16
	wait := (r.origin.Add(phase).Sub(now)%r.config.Interval + r.config.Interval) % r.config.Interval
	m.slot, m.due = slot, now.Add(wait)
	r.slots[slot] = m
	r.named[m.name] = m
	if r.running {
		go m.run()
	} else {
		r.added = append(r.added, m)
	}
}
