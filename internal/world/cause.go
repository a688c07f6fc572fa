package world

import (
	"encoding/binary"
	"fmt"

	"github.com/hindcast/hindcast/internal/command"
)

// A Cause is why the code now running is running. Its key is the same on both sides and in every
// replay, whatever else ran on one side only, because it is made from where the code is (a step, an
// entity, an edit) and when (a press, or else a tick), never from how much ran before.
type Cause struct {
	scope, when uint64
	self        *Entity
	seat        *Seat // the player whose input this is
	press       *command.Press
	server      bool // no client runs this
	everyone    bool // every client runs this
	flight      *Entity
	past        bool // the flight is behind the present
}

// Arbitrary distinct numbers that keep the key spaces apart.
const (
	scopeOutside = iota + 1
	scopeStep
	scopeServer
	scopeEdit
	scopeEffect
	whenPress
	useSpawn = 1 << 16
	useEvent = 2 << 16
	useSend  = 3 << 16
	useRand  = 4 << 16
)

// mix hashes two numbers into one, with the finalizer of SplitMix64.
func mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// key returns the next key of the current cause for one use, counted apart from other uses.
func (w *World) key(use uint64) uint64 {
	counter := mix(mix(w.cause.scope, w.cause.when), use)
	n := w.counts[counter]
	w.counts[counter] = n + 1
	return mix(counter, uint64(n)) >> (64 - KeyBits)
}

// Leave goes back to the cause that an Enter function returned.
func (w *World) Leave(outer Cause) { w.cause = outer }

// Enter makes an entity's own step the cause.
func (w *World) Enter(e *Entity) (outer Cause) {
	outer = w.cause
	c := &w.cause
	c.scope, c.self, c.seat, c.flight = mix(c.scope, uint64(e.ID)), e, w.Seat(e.Owner), nil
	if c.press == nil {
		c.when = w.age()
	}
	c.everyone = e.Kind.Shared && (outer.everyone || outer.self == nil && outer.seat == nil)
	c.server = c.server || e.ServerOnly || !e.Kind.Shared && c.seat == nil
	if e.Flying {
		if !c.past {
			e.Flight.Flown = w.Now
		}
		c.flight, c.when, c.server = e, uint64(e.Flight.Flown-e.Born), c.server || !e.Foreseen
	}
	return outer
}

// EnterServer begins code that only the server runs. On a client it reports false.
func (w *World) EnterServer() (outer Cause, run bool) {
	outer = w.cause
	if w.Role != Client {
		w.cause.scope, w.cause.server = mix(outer.scope, scopeServer), true
	}
	return outer, w.Role != Client
}

// Editable returns the entity with an id if this side may change it now, or nil.
func (w *World) Editable(id ID) *Entity {
	e := w.Get(id)
	if e == nil || e != w.cause.flight && (!e.Simulated || w.Role == Client && w.cause.flight != nil) {
		return nil
	}
	return e
}

// EnterEdit begins a change to an entity from some other code.
func (w *World) EnterEdit(e *Entity) (outer Cause) {
	outer = w.cause
	c := &w.cause
	c.scope = mix(mix(c.scope, scopeEdit), uint64(e.ID))
	switch {
	case e == c.self:
	case c.flight != nil || e.Flying || e.ServerOnly:
		c.server = true
	case e.Kind.Shared:
	case c.everyone:
		c.everyone, c.seat = false, w.Seat(e.Owner)
		c.server = c.server || c.seat == nil
	default:
		c.server = c.server || c.seat == nil || c.seat.ID != e.Owner
	}
	return outer
}

// Edited notes that the current cause has changed an entity's row.
func (w *World) Edited(e *Entity) {
	w.Changed(e)
	if w.cause.server && e.Owner != 0 && !e.Flying {
		if s := w.Seat(e.Owner); s != nil {
			s.Touched = w.Now
		}
	}
}

// Presser returns the seat whose presses the current cause may read, or nil. A projectile that is
// behind the present has no input.
func (w *World) Presser(who Player) *Seat {
	if w.cause.past {
		return nil
	}
	return w.Seat(who)
}

// Counts reports whether a press is run: it must be recent, and made on this map.
func (w *World) Counts(p *command.Press) bool {
	return p.Sight.Newest >= w.Barrier && w.Now-p.Tick <= w.Rate.Ticks(command.MaxPressAge)
}

// EnterPress makes a press the cause.
func (w *World) EnterPress(s *Seat, p *command.Press) (outer Cause) {
	outer = w.cause
	c := &w.cause
	c.when, c.seat, c.press, c.everyone = mix(mix(whenPress, uint64(s.ID)), uint64(p.Number)), s, p, false
	return outer
}

// Self is the entity whose step is running, or nil.
func (w *World) Self() *Entity { return w.cause.self }

// Causer is the player whose input is running, or nil.
func (w *World) Causer() *Seat { return w.cause.seat }

// Tick is the tick as the running code knows it. For a projectile that is its shooter's.
func (w *World) Tick() int64 {
	if f := w.cause.flight; f != nil {
		return f.Flight.Flown + f.Flight.Shift
	}
	return w.Now
}

// moment is the tick of the world at which the running code acts.
func (w *World) moment() int64 {
	if f := w.cause.flight; f != nil {
		return f.Flight.Flown
	}
	return w.Now
}

// Random draws from the current cause's stream.
func (w *World) Random() uint64 {
	v := mix(w.Seed, w.key(useRand))
	if w.Trace != nil {
		w.Trace(fmt.Sprintf("rand %s value=%016x", w.describe(), v))
	}
	return v
}

// SecretRandom draws from a stream that no client can foresee. It starts afresh each tick, so that
// a match can be re-run from the secret alone.
func (w *World) SecretRandom() uint64 {
	if w.secretTick != w.Now {
		seed := w.Secret
		binary.LittleEndian.PutUint64(seed[:], binary.LittleEndian.Uint64(seed[:])^w.age())
		w.secret.Seed(seed)
		w.secretTick = w.Now
	}
	return w.secret.Uint64()
}

// describe spells the current cause for a trace, the same way on both sides.
func (w *World) describe() string {
	c := &w.cause
	var self ID
	var who Player
	if c.self != nil {
		self = c.self.ID
	}
	if c.seat != nil {
		who = c.seat.ID
	}
	cause := fmt.Sprintf("tick:%d", w.Now)
	if c.press != nil {
		cause = fmt.Sprintf("press:%d", c.press.Number)
	} else if c.flight != nil {
		cause = fmt.Sprintf("age:%d", c.when)
	}
	return fmt.Sprintf("player=%d entity=%d cause=%s predicted=%t", who, self, cause, !c.server)
}
