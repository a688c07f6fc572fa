package sim

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

// A Cause is why the code now running is running. Its key is the same on both sides and in every
// replay, whatever else ran on one side only, because it is made from where the code is (a step, an
// entity, an edit) and when (a press, or else a tick), never from how much ran before.
type Cause struct {
	scope, when uint64
	self        *state.Entity
	edited      *state.Entity // the entity that it is changing from outside, if any
	seat        *state.Seat   // the player whose input this is
	about       state.Player  // for a happening: whose it is
	press       *input.Press
	presser     state.Player // whose press it is, as code in its loop may enter another's entity
	flight      *Flight
	server      bool // no client runs this
	everyone    bool // every client runs this
	past        bool // the flight is behind the present
}

// A Scope follows the cause of the running code, and makes its keys and random numbers.
type Scope struct {
	sim    *Sim
	cause  Cause
	counts map[uint64]uint32 // of the keys made in this tick, by cause and use
	trace  func(string)
	probe  Probe
	secret secret
	others others
}

// start begins a rule.
func (s *Scope) start(c Cause) {
	if s.probe != nil {
		s.probe.RuleEnded()
	}
	s.cause = c
	s.sim.Views.nextRule()
}

// Leave goes back to the cause that an Enter function returned.
func (s *Scope) Leave(outer Cause) { s.cause = outer }

// Enter makes an entity's own step the cause.
func (s *Scope) Enter(e *state.Entity) (outer Cause) {
	outer = s.cause
	s.enter(e)
	return outer
}

// enter is Enter for a rule that ends with the step.
func (s *Scope) enter(e *state.Entity) {
	c := &s.cause
	if s.probe != nil && c.server {
		s.probe.OnServer(e)
	}
	caller, callerShared := c.seat, c.everyone
	called := c.self != nil || c.seat != nil
	c.scope = mix(c.scope, uint64(e.ID))
	c.self = e
	c.edited = nil
	c.flight = s.sim.FlightOf(e)
	c.seat = nil
	if e.Owner != 0 {
		c.seat = s.seat(e.Owner)
	}
	if c.press == nil {
		c.when = s.age()
	}
	c.everyone = e.Kind.Shared && (callerShared || !called)
	// One player's code can reach another's entity only on the server.
	foreign := c.seat == nil || caller != nil && caller != c.seat && !callerShared
	c.server = c.server || e.Origin == state.Unpredicted || !e.Kind.Shared && foreign
	if f := c.flight; f != nil {
		if !c.past {
			f.Flown = s.sim.World.Now
		}
		c.when = uint64(f.Flown - e.Born)
		c.server = c.server || !e.SpawnPredicted()
	}
}

// EnterServer begins code that only the server runs.
func (s *Scope) EnterServer() (outer Cause) {
	outer = s.cause
	s.cause.scope = mix(outer.scope, scopeServer)
	s.cause.server = true
	if s.probe != nil {
		s.probe.OnServer(outer.self)
	}
	return outer
}

// EnterEdit begins a change to an entity from some other code. Whoever ran that code runs the edit
// too only if they also predict the entity.
func (s *Scope) EnterEdit(e *state.Entity) (outer Cause) {
	outer = s.cause
	c := &s.cause
	c.scope = mix(mix(c.scope, scopeEdit), uint64(e.ID))
	c.edited = e
	switch {
	case e == c.self:
	case c.flight != nil || e.Flies() || e.Origin == state.Unpredicted:
		c.server = true
	case e.Kind.Shared:
	case c.everyone:
		c.everyone = false
		c.seat = s.sim.World.Seat(e.Owner)
		c.server = c.server || c.seat == nil
	default:
		c.server = c.server || c.seat == nil || c.seat.ID != e.Owner
	}
	return outer
}

// EnterPress makes a press the cause.
func (s *Scope) EnterPress(seat *state.Seat, p *input.Press) (outer Cause) {
	outer = s.cause
	c := &s.cause
	c.when = mix(mix(whenPress, uint64(seat.ID)), uint64(p.Number))
	c.seat = seat
	c.press = p
	c.presser = seat.ID
	c.everyone = false
	return outer
}

// InputOf returns the seat whose input the running code may read, or nil.
func (s *Scope) InputOf(who state.Player) *state.Seat {
	seat := s.seat(who)
	if seat == nil && who != 0 {
		s.sim.outside.blindAt = s.sim.World.Now
	}
	return seat
}

// Runs reports whether a press is run: it must be made on this map, and be recent unless it is an action.
func (s *Scope) Runs(p *input.Press) bool {
	w := s.sim.World
	_, action := p.Action()
	return p.Button >= 0 && p.ViewTime.Newest >= w.MapTick && (action || p.Tick >= s.oldestPress())
}

func (s *Scope) oldestPress() int64 { return s.worldTick() - s.sim.World.Rate.Ticks(input.MaxPressAge) }

// pressMoment is the moment of the press that is the cause.
func (s *Scope) pressMoment() Moment {
	c := &s.cause
	return Moment{c.presser, max(c.press.Tick, s.oldestPress()), c.press.ViewTime}
}

// Self is the entity whose step is running, or 0.
func (s *Scope) Self() state.ID {
	if s.cause.self == nil {
		return 0
	}
	return s.cause.self.ID
}

// Who is the player whose input is running, or 0.
func (s *Scope) Who() state.Player {
	if s.cause.seat == nil {
		return 0
	}
	return s.cause.seat.ID
}

// Tick is the tick as the running code knows it. For a projectile that is its shooter's.
func (s *Scope) Tick() int64 {
	if f := s.cause.flight; f != nil {
		return f.Flown + f.Shift
	}
	return s.sim.World.Now
}

// worldTick is the tick of the world at which the running code acts.
func (s *Scope) worldTick() int64 {
	if f := s.cause.flight; f != nil {
		return f.Flown
	}
	return s.sim.World.Now
}

func (s *Scope) age() uint64 { return uint64(s.sim.World.Now - s.sim.World.First) }

func (s *Scope) pressNumber() int64 {
	switch c := &s.cause; {
	case c.press != nil && s.sim.authority == nil && s.sim.World.Seat(c.presser) == nil:
		// A client follows only its own player's presses by number.
	case c.press != nil:
		return c.press.Number
	case c.flight != nil:
		return c.flight.Entity.Press
	}
	return 0
}

// describe spells the current cause for a trace, the same way on both sides.
func (s *Scope) describe() string {
	c := &s.cause
	cause := fmt.Sprintf("tick:%d", s.sim.World.Now)
	if c.press != nil {
		cause = fmt.Sprintf("press:%d", c.press.Number)
	} else if c.flight != nil {
		cause = fmt.Sprintf("age:%d", c.when)
	}
	return fmt.Sprintf("player=%d entity=%d cause=%s predicted=%t", s.Who(), s.Self(), cause, !c.server)
}
