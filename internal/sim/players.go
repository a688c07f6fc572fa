package sim

import "github.com/hindcast/hindcast/internal/state"

// Close tells the rules of one thing that happened too late for the match's last tick. The entities
// of a player who leaves then stay, so that the world can still be read as the match left it.
func (a *Authority) Close(h *Happening) {
	a.happen(h, false)
	a.Sim.commit()
}

func (a *Authority) happen(h *Happening, running bool) {
	s := a.Sim
	// Its keys depend on no other player's happenings, which may be their secret.
	sort := mix(mix(uint64(h.What), uint64(h.Who)), uint64(h.Request))
	a.happened[sort]++
	s.Scope.start(Cause{scope: mix(mix(scopeOutside, sort), a.happened[sort]), when: s.Scope.age(), server: true, about: h.Who})
	seat := s.World.Seat(h.Who)
	switch {
	case h.What == Joined:
		seat = s.writer.AddSeat(h.Who, h.Name, h.Identity, state.Applied{})
	case seat == nil && (h.Who != 0 || h.What != Requested):
		return
	case h.What == Dropped:
		s.writer.SetPresence(seat, state.Dropped)
	case h.What == Resumed:
		s.writer.SetPresence(seat, state.Connected)
		// The copies that the player kept went with their last connection.
		a.eachOwned(seat, func(e *state.Entity) {
			if e.Origin == state.KeptByOwner {
				s.writer.DisownPrediction(e)
			}
		})
	}
	if h.What == Left {
		a.noteDeparture(h.Who)
		defer s.writer.RemoveSeat(seat) // even if the rules panic, so that they hear of it only once
	}
	s.rules.Happen(h, seat)
	if h.What == Left && running {
		a.eachOwned(seat, func(e *state.Entity) { s.Remove(e.ID) })
	}
}

func (a *Authority) eachOwned(seat *state.Seat, visit func(*state.Entity)) {
	w := a.Sim.World
	for _, k := range w.Game.Kinds {
		for _, e := range w.Owned(k) {
			if e.Owner == seat.ID {
				visit(e)
			}
		}
	}
}

// Kick asks for a player to be removed after this tick.
func (a *Authority) Kick(seat *state.Seat, reason string) { a.Sim.writer.Kick(seat, reason) }

// SetGroups replaces the groups that a player is in.
func (a *Authority) SetGroups(seat *state.Seat, groups []state.Group) {
	a.Sim.writer.SetGroups(seat, groups)
}

// Resync has a player sent everything from nothing, and cuts the paths of their own entities.
func (a *Authority) Resync(seat *state.Seat) {
	a.Sim.writer.Resync(seat)
	a.Sim.writer.Touch(seat)
	a.eachOwned(seat, a.Sim.writer.Teleport)
}
