package sim

import (
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Flight is the timing of a projectile. One fired at tick N by a player whose view is L ticks old
// is born at tick N-L of the world, where that player saw its targets. The server catches it up to
// the present at once; the shooter flies it as render time passes. At world tick T both give its
// step the tick T+L, which is when its shooter lives through that moment.
type Flight struct {
	Entity *state.Entity
	Flown  int64 // the world tick of its row
	Shift  int64 // L
	// Root is its first ancestor, or itself, and Fired the tick of the command that caused Root.
	Root  state.ID
	Fired int64
	// HandedOver is the tick from which a client has the server's copy, or 0.
	HandedOver int64

	pastImpact, impacted bool
	inDoubt              bool // on a client, its cause is being replayed
}

// Acknowledged reports whether the server had run the flight's cause by a tick and a press.
func (f *Flight) Acknowledged(tick, press int64) bool {
	if f.Entity.Press != 0 {
		return f.Entity.Press <= press
	}
	return f.Fired <= tick
}

type flights struct {
	byIndex []*Flight // kept when an entity's memory is reused
	active  []*Flight // those that the server has still to catch up, or a client's own
	next    Flight    // of the spawn under way
	input   pastInput
}

// FlightOf returns the flight of an entity that flies, and nil for any other and for nil.
func (s *Sim) FlightOf(e *state.Entity) *Flight {
	if e == nil || !e.Flies() {
		return nil
	}
	return s.flights.byIndex[e.Index]
}

// planFlight returns the timing of a spawn, until the next call, or nil if it does not fly.
func (s *Sim) planFlight(id state.ID, k *schema.Kind, spawn *Spawn) *Flight {
	c, f := &s.Scope.cause, &s.flights.next
	if c.seat == nil || spawn.Owner != c.seat.ID || c.everyone {
		return nil
	}
	compensated := k.Projectile && !spawn.NoCatchUp
	if parent := c.flight; parent != nil && (compensated || spawn.Local) {
		*f = Flight{Flown: parent.Flown, Shift: parent.Shift, Fired: parent.Fired, Root: parent.Root, pastImpact: spawn.PastImpact}
		return f
	}
	if !compensated {
		return nil
	}
	m := s.Views.Moment()
	render, _ := s.Views.limit(m.ViewTime.Render)
	born := render.Tick()
	if born >= m.Tick {
		return nil
	}
	*f = Flight{Flown: born, Shift: m.Tick - born, Fired: s.World.Now, Root: id, pastImpact: spawn.PastImpact}
	return f
}

func (s *Sim) takeOff(e *state.Entity, plan *Flight) {
	all := &s.flights
	for len(all.byIndex) <= int(e.Index) {
		all.byIndex = append(all.byIndex, nil)
	}
	if all.byIndex[e.Index] == nil {
		all.byIndex[e.Index] = new(Flight)
	}
	f := all.byIndex[e.Index]
	*f = *plan
	f.Entity = e
	all.active = append(all.active, f)
	s.writer.Record(e, e.Born, e.Row)
}

// Impact ends the running projectile's catching up, unless it was spawned to go on.
func (s *Sim) Impact() {
	if f := s.Scope.cause.flight; f != nil && !f.pastImpact {
		f.impacted = true
	}
}

// CatchingUp reports whether a projectile of this tick has yet to be brought up to the present.
func (s *Sim) CatchingUp(e *state.Entity) bool {
	return e.Flies() && e.Spawned == s.World.Now && s.FlightOf(e).Flown < s.World.Now
}

// fly steps a projectile through a world tick, each time against the world as it was then.
func (s *Sim) fly(f *Flight, through int64) {
	e := f.Entity
	for e.Alive() && f.Flown < through {
		f.Flown++
		if e.Motion == state.Flown {
			clear(s.Scope.counts) // it flies between ticks, and must count as it does within one
		}
		s.Views.forget()
		s.Views.lookBack(f.Flown)
		for _, step := range s.steps {
			stuck := f.impacted && f.Flown <= e.Spawned
			if step.Kind == e.Kind && e.Alive() && !stuck {
				s.Scope.start(Cause{scope: step.scope, server: step.Server, past: true})
				s.Scope.Enter(e)
				s.rules.Step(step.index, e)
			}
		}
		s.writer.Record(e, f.Flown, e.Row)
	}
	s.Scope.start(Cause{})
}
