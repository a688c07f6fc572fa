package sim

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

var errFull = fmt.Errorf("%w: Spawn made nothing, as there are %d entities with those lately removed", ErrOverload, state.MaxEntities)

// A Spawn says how to make an entity.
type Spawn struct {
	NoCatchUp, PastImpact          bool
	Unpredicted, NotToOwner, Local bool

	Group state.Group
	Owner state.Player
	// Owned says that Owner was given. Otherwise the owner is the player whose input is running.
	Owned bool
}

// Spawn makes an entity from a row and returns its id, or 0 if the world is full or the owner is not
// in the match. A client makes only what it will predict, but returns the id that the server will use.
func (s *Sim) Spawn(k *schema.Kind, row []int64, spawn Spawn) state.ID {
	w, c := s.World, &s.Scope.cause
	if !spawn.Owned && c.seat != nil {
		spawn.Owner = c.seat.ID
	}
	spawn.Unpredicted = spawn.Unpredicted || k.Audience == schema.Server
	// The side is an interface, so what it is shown would be moved to the heap if it lay on the stack.
	birth, options := &s.spawning.birth, &s.spawning.options
	*options = spawn
	id := s.side.spawnID(state.KeyedID|state.ID(s.Scope.key(useSpawn+uint64(k.Index))), k, row, options)
	if s.Scope.trace != nil {
		s.Scope.trace(fmt.Sprintf("spawn %s kind=%s id=%d", s.Scope.describe(), k.Layout.Name, id))
	}
	if w.Full() {
		s.Mistake(errFull)
		return 0
	}
	// Only the server knows who is in the match. It has drawn the id first, as a client does, so
	// that the two agree on the ids of later spawns.
	if s.authority != nil && !spawn.Local && s.authority.absent(spawn.Owner) {
		s.authority.CheckPresent("Spawn", spawn.Owner)
		return 0
	}
	flight := s.planFlight(id, k, options)
	grounded := c.flight != nil && flight == nil // no client makes it, as its flights spawn only flights
	*birth = state.Birth{ID: id, Kind: k, Row: row, Owner: spawn.Owner, Group: spawn.Group, Origin: spawn.origin(!c.server && !grounded),
		Born: w.Now, Spawned: w.Now, Press: s.Scope.pressNumber()}
	if flight != nil {
		birth.Born = flight.Flown
		birth.Shooter = s.Scope.Self()
	}
	if !s.side.makes(birth, options, flight) {
		return id
	}
	e := s.writer.Add(birth)
	s.noteShared(e)
	if grounded && e.PredictedBy(e.Owner) {
		s.writer.Touch(w.Seat(e.Owner))
	}
	if flight != nil {
		s.takeOff(e, flight)
	}
	if s.Scope.probe != nil {
		s.Scope.probe.Spawned(e)
	}
	return id
}

// origin is that of the entity, given whether a client runs the spawn too.
func (s *Spawn) origin(predicted bool) state.Origin {
	switch {
	case s.Local:
		return state.Local
	case s.Unpredicted:
		return state.Unpredicted
	case !predicted:
		return state.FromServer
	case s.NotToOwner && s.Owner != 0:
		return state.KeptByOwner
	}
	return state.FromBoth
}

// Editable returns the entity with an id if this side may change it now, or nil. A projectile that a
// client flies is outside the ticks that it predicts, and so may change only itself.
func (s *Sim) Editable(id state.ID) *state.Entity {
	e, f := s.World.Get(id), s.Scope.cause.flight
	switch {
	case e == nil:
		return nil
	case f != nil && f.Entity == e:
		return e
	case !e.Simulated(), f != nil && f.Entity.Motion == state.Flown:
		return nil
	}
	return e
}

// Stepped notes that an entity's own step has changed its row.
func (s *Sim) Stepped(e *state.Entity) {
	s.writer.Changed(e)
	s.noteChange(e)
}

// Edited notes that the running code has changed an entity's row.
func (s *Sim) Edited(e *state.Entity) {
	if s.Scope.probe != nil {
		s.Scope.probe.Edited(e)
	}
	s.writer.Changed(e)
	s.noteChange(e)
}

// Remove removes an entity, if this side simulates it, and reports whether it did.
func (s *Sim) Remove(id state.ID) bool {
	e := s.Editable(id)
	if e == nil || e.Kind.Singleton {
		return false
	}
	died := s.World.Now
	if f := s.Scope.cause.flight; f != nil && f.Entity == e {
		died = f.Flown
	}
	s.writer.Kill(e, died)
	outer := s.Scope.EnterEdit(e)
	s.Edited(e)
	s.Scope.Leave(outer)
	return true
}

// Recall cuts the path of an entity that is being moved back to where it was hit.
func (s *Sim) Recall(e *state.Entity) { s.writer.Recall(e) }

// Teleport cuts an entity's path at this tick, if this side simulates it.
func (s *Sim) Teleport(id state.ID) {
	if e := s.Editable(id); e != nil {
		s.writer.Teleport(e)
	}
}
