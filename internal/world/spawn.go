package world

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
)

// A Spawn says how to make an entity.
type Spawn struct {
	Choices
	Group Group
	Owner Player
	// Owned says that Owner was given. Otherwise the owner is the player whose input is running.
	Owned bool
}

// Spawn makes an entity from a row and returns its id, or 0 if the world is full. A client makes
// only what it will predict, but always returns the id that the server will use.
func (w *World) Spawn(k *Kind, row []int64, s Spawn) ID {
	c := &w.cause
	if !s.Owned && c.seat != nil {
		s.Owner = c.seat.ID
	}
	s.ServerOnly = s.ServerOnly || k.Audience == schema.Server
	id := KeyedID | ID(w.key(useSpawn+uint64(k.Index)))
	if w.Role != Client && !s.Local && (c.server || w.byID[id] != nil) {
		w.lastID++
		id = w.lastID
	}
	if w.Trace != nil {
		w.Trace(fmt.Sprintf("spawn %s kind=%s id=%d", w.describe(), k.Layout.Name, id))
	}
	if len(w.byID) >= MaxEntities {
		return 0
	}
	flight, flies := w.launch(k, s)
	if w.Role == Client && !w.foresees(k, s, flies) || w.Role != Client && s.Local {
		return id
	}
	if old := w.byID[id]; old != nil && !w.respawn(old, row, flight) {
		return id
	}
	e := w.Add(k, id, s.Owner, w.Role != Client || !flies)
	copy(e.Row, row)
	grounded := c.flight != nil && !flies // a client's flight spawns only flights
	e.Choices, e.Group, e.Foreseen = s.Choices, s.Group, !c.server && !s.ServerOnly && !grounded
	if owner := w.Seat(s.Owner); grounded && owner != nil && e.PredictedBy(s.Owner) {
		owner.Touched = w.Now
	}
	e.Unsent = e.Unsent && e.Foreseen && s.Owner != 0
	if flies {
		w.takeOff(e, flight)
	} else {
		e.Flight.Press = w.pressNumber()
		w.Changed(e)
	}
	return id
}

func (w *World) foresees(k *Kind, s Spawn, flies bool) bool {
	if w.cause.flight != nil {
		return flies && !s.ServerOnly
	}
	return s.Local || !s.ServerOnly && (k.Shared || s.Owner == w.Seats[0].ID)
}

// respawn meets an entity that a client's replay spawns again, and reports whether to replace it.
func (w *World) respawn(old *Entity, row []int64, flight Flight) bool {
	if !old.Flying || !old.Flight.Doubtful {
		return false
	}
	if old.Born != flight.Flown || old.Flight.Shift != flight.Shift || !slices.Equal(old.Track.Sample(0).Row, row) {
		w.withdraw(old.ID)
		return true
	}
	old.Flight.Doubtful, old.Flight.Fired, old.Spawned = false, flight.Fired, w.Now
	return false
}

func (w *World) pressNumber() int64 {
	switch c := &w.cause; {
	case c.press != nil:
		return c.press.Number
	case c.flight != nil:
		return c.flight.Flight.Press
	}
	return 0
}

// Remove removes an entity, if this side simulates it, and reports whether it did.
func (w *World) Remove(id ID) bool {
	e := w.Editable(id)
	if e == nil || e.Kind.Singleton {
		return false
	}
	e.Died = w.Now
	if e == w.cause.flight {
		e.Died = e.Flight.Flown
	}
	w.kinds[e.Kind.Index].thinned = true
	outer := w.EnterEdit(e)
	w.Edited(e)
	w.Leave(outer)
	return true
}

// Teleport cuts an entity's path at this tick, if this side simulates it.
func (w *World) Teleport(id ID) {
	if e := w.Editable(id); e != nil {
		w.teleport(e)
	}
}

func (w *World) teleport(e *Entity) {
	count := &e.Row[e.Kind.Layout.Teleport]
	*count = (*count + 1) & 0xff
	w.Changed(e)
}
