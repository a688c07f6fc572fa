package hindcast

import (
	"cmp"
	"errors"
	"log/slog"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

const (
	defaultMaxRooms = 64
	maxRooms        = 4096
	// Each room reads the endpoints before its tick. Between ticks they are read this often: at
	// idlePoll with no room open, and at busyPoll in case every room is stuck.
	idlePoll = 20 * time.Millisecond
	busyPoll = 500 * time.Millisecond
)

// RoomsConfig is the settings of a [Rooms]. Every field may be left zero. The hooks of one room run
// one at a time and between its ticks; those of different rooms may run at once. They may use the
// room's server, but must not close the Rooms.
type RoomsConfig struct {
	// MaxRooms is at most 4,096, and 64 by default. At the limit a client that asks for one more is
	// refused with [ReasonNoRoom], unless there is a room to close in which nobody is connected.
	MaxRooms int
	// OnOpen is called before a new room's first tick. An error closes the room again; its clients
	// are told the error, which may be a [Disconnect] to choose the reason.
	OnOpen func(Room) error
	// OnDrain is called for each room once [Rooms.Drain] has given it a limited time to end. To warn
	// the rules, use [Request.Post].
	OnDrain func(room Room, limit time.Duration)
	// OnClose is called once the server of a room that opened is closed.
	OnClose func(room Room, why Disconnect)
}

// A Room is one match of a [Rooms].
type Room struct {
	// Name is chosen by a client or its ticket: printable UTF-8 of at most 64 bytes, which may not be
	// safe in a path. It is empty for the default room.
	Name   string
	Server *Server
}

// Rooms runs many matches of one game behind the same endpoints and key. A client gets the room that
// its ticket or [ClientConfig.Room] names. A room opens when it is first asked for and closes when its
// last seat is given up. A panic in a match's rules ends that match alone, with [ReasonMatchFailed].
//
// Drive it with either Run or Update. Its methods are safe for concurrent use.
type Rooms struct {
	game     *Game
	server   ServerConfig
	config   RoomsConfig
	door     *entrance
	log      *slog.Logger
	interval time.Duration // between a room's ticks
	nudge    chan struct{} // wakes Run early
	stop     chan struct{} // closed by Close

	stepping sync.Mutex // held by Update and Close, and taken before mu

	mu      sync.Mutex
	named   map[string]*room // those that take arrivals
	slots   []*room          // also those that are closing; nil where free
	origin  time.Time        // from which ticks are staggered
	now     time.Time
	due     time.Time // of the next poll between ticks
	drain   drain
	running bool // each room has a goroutine
	closed  bool
	retired Vitals // the totals of closed rooms
}

// NewRooms returns a host with no rooms open. Every room has the server config, whose MaxPlayers is
// for each. The error names any mistake in the game's definition or either config.
func NewRooms(g *Game, server ServerConfig, config RoomsConfig) (*Rooms, error) {
	config.MaxRooms = cmp.Or(config.MaxRooms, defaultMaxRooms)
	world, _, err := server.resolve()
	if len(server.Endpoints) == 0 {
		err = errors.Join(err, errors.New("hindcast: rooms need at least one of ServerConfig.Endpoints"))
	}
	if err = errors.Join(g.finish(), err, within("MaxRooms", config.MaxRooms, 1, maxRooms)); err != nil {
		return nil, err
	}
	door, err := newEntrance(g, &server)
	if err != nil {
		return nil, err
	}
	return &Rooms{game: g, server: server, config: config, door: door, log: server.logger(), interval: world.Rate.Duration(1),
		nudge: make(chan struct{}, 1), stop: make(chan struct{}), named: map[string]*room{}, retired: newVitals()}, nil
}

// PublicKey returns the key that an [Invite] to any of the rooms pins.
func (r *Rooms) PublicKey() PublicKey { return r.door.publicKey() }

// All returns the rooms that are open.
func (r *Rooms) All() []Room {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []Room
	for _, m := range r.slots {
		if m != nil && m.server != nil && r.named[m.name] == m {
			all = append(all, Room{m.name, m.server})
		}
	}
	return all
}

// Vitals returns what an operator watches, over all rooms. It never waits for a tick.
func (r *Rooms) Vitals() Vitals {
	vitals := newVitals()
	r.door.measure(&vitals)
	r.mu.Lock()
	defer r.mu.Unlock()
	vitals.add(&r.retired)
	vitals.Rooms, vitals.Draining, vitals.Due = len(r.named), r.drain.begun, r.due
	for _, m := range r.slots {
		if m == nil {
			continue
		}
		if vitals.Due = admit.Sooner(vitals.Due, m.due); m.server != nil {
			m.server.tally.addTo(&vitals)
		}
	}
	if r.closed {
		vitals.Due = time.Time{}
	}
	return vitals
}

// Drain is [Server.Drain] for every room. Once the last has closed, Run returns and Update returns
// the zero time.
func (r *Rooms) Drain(limit time.Duration) {
	r.door.Drain()
	r.mu.Lock()
	first, rooms := r.drain.begin(limit), len(r.named)
	r.mu.Unlock()
	if first {
		r.log.Info("draining", "limit", limit.String(), "rooms", rooms)
		r.wake()
	}
}

// Update reads the endpoints and runs every room that is due, one after another. It returns when it
// should next be called, or the zero time once it is closed or drained. It suits tests in virtual time.
func (r *Rooms) Update(now time.Time) (next time.Time) {
	r.stepping.Lock()
	defer r.stepping.Unlock()
	r.poll(now)
	for m := range r.each {
		if !now.Before(m.due) {
			m.update(now)
		}
		next = admit.Sooner(next, m.due)
	}
	if due := r.plan(now); !due.IsZero() {
		return admit.Sooner(next, due)
	}
	return time.Time{}
}

// each yields the rooms in a fixed order, holding no lock.
func (r *Rooms) each(yield func(*room) bool) {
	for i := 0; ; i++ {
		r.mu.Lock()
		for i < len(r.slots) && r.slots[i] == nil {
			i++
		}
		var m *room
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
func (r *Rooms) poll(now time.Time) {
	r.door.Poll(now, func(c *gate.Conn) {
		if why := r.route(now, c); why.Reason != admit.None {
			c.End(now, why)
		}
	})
}

// plan returns when the endpoints must next be read if no room does so, or zero if it is all over.
func (r *Rooms) plan(now time.Time) time.Time {
	wake := r.door.Wake()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.advance(now)
	idle := !slices.ContainsFunc(r.slots, func(m *room) bool { return m != nil })
	// Each room keeps to the limit itself. The margin is for one that is stuck.
	r.drain.over(now, 0)
	switch {
	case r.closed || r.drain.begun && (idle || now.Sub(r.drain.deadline) >= time.Second):
		r.due = time.Time{}
	case idle:
		r.due = admit.Sooner(now.Add(idlePoll), wake)
	default:
		r.due = admit.Sooner(now.Add(busyPoll), wake)
	}
	return r.due
}

func (r *Rooms) advance(now time.Time) {
	if r.origin.IsZero() {
		r.origin = now
	}
	if now.After(r.now) {
		r.now = now
	}
}

// route queues a client for its room, opening that if need be, or returns why it cannot.
func (r *Rooms) route(now time.Time, c *gate.Conn) admit.Ending {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.advance(now)
	who := c.Applicant()
	m := r.named[who.Room]
	switch {
	case r.closed:
		return admit.Ending{Reason: admit.Shutdown}
	case m != nil:
	case r.drain.begun:
		return admit.Ending{Reason: admit.Draining}
	case who.Resumed || r.door.isLocal(c):
		return admit.Ending{Reason: admit.MatchEnded}
	case len(r.named) == r.config.MaxRooms && !r.evict():
		return admit.Ending{Reason: admit.NoRoom, Detail: "the server has its most rooms"}
	default:
		m = r.add(who.Room, now)
	}
	// The gate's limit on seats bounds this queue.
	m.arrivals, m.deserted = append(m.arrivals, c), false
	return admit.Ending{}
}

// evict has a room in which every seat is waiting close at its next tick, if there is one.
func (r *Rooms) evict() bool {
	for _, m := range r.slots {
		if m != nil && m.deserted && r.named[m.name] == m {
			delete(r.named, m.name)
			return true
		}
	}
	return false
}

// add makes a room in the first free slot. Reversing the slot's bits gives phases of 0, 1/2, 1/4, 3/4
// and so on of a tick, which are near to even however many rooms there are.
func (r *Rooms) add(name string, now time.Time) *room {
	slot := slices.Index(r.slots, nil)
	if slot < 0 {
		slot, r.slots = len(r.slots), append(r.slots, nil)
	}
	phase := r.interval * time.Duration(bits.Reverse16(uint16(slot))) >> 16
	wait := (r.origin.Add(phase).Sub(now)%r.interval + r.interval) % r.interval
	m := &room{rooms: r, name: name, slot: slot, log: r.log.With("room", name), due: now.Add(wait), done: make(chan struct{})}
	r.slots[slot], r.named[name] = m, m
	if r.running {
		go m.run()
	}
	return m
}
