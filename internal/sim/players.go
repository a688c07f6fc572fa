package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/state"
)

// roster is what an authority knows of its players besides their seats.
type roster struct {
	last       state.Player      // the greatest id that has been given out
	happened   map[uint64]uint64 // how many of each player's happenings of each sort this tick has run
	departures []departure       // of the last moments, oldest first
	leaving    []state.Player    // whose OnLeave is running
	closing    bool              // the match is over
	bots       int
	drivenAt   int64                     // the last tick for which the drivers closed a command
	aimed      map[state.Player]state.ID // the entity whose aim a driver last turned
}

// LastPlayer is the greatest id that a player or a bot has had.
func (a *Authority) LastPlayer() state.Player { return a.roster.last }

// Close tells the rules of one thing that happened too late for the match's last tick. The entities
// of a player who leaves then stay, so that the world can still be read as the match left it.
func (a *Authority) Close(h *Happening) {
	a.roster.closing = true
	a.Sim.Scope.start(Cause{})
	a.happen(h)
	a.Sim.commit()
}

// meetPlayers opens a tick with what has happened since the last, and then has the drivers give their input.
func (a *Authority) meetPlayers(happenings []Happening) {
	clear(a.roster.happened)
	for i := range happenings { // first, so that a bot which is added meanwhile takes nobody's id
		if h := &happenings[i]; h.What == Joined {
			a.roster.last = max(a.roster.last, h.Who)
		}
	}
	a.removeKickedBots()
	for i := range happenings {
		a.Sim.Scope.start(Cause{})
		a.happen(&happenings[i])
	}
	a.drive()
}

// happen tells the rules of a happening. For a bot's it is called from inside the rule that caused it.
func (a *Authority) happen(h *Happening) {
	s, r := a.Sim, &a.roster
	// Its keys depend on no other player's happenings, which may be their secret.
	sort := mix(mix(uint64(h.What), uint64(h.Who)), uint64(h.Request))
	r.happened[sort]++
	defer s.Scope.Leave(s.Scope.cause)
	s.Scope.cause = Cause{scope: mix(mix(scopeOutside, sort), r.happened[sort]), when: s.Scope.age(), server: true, about: h.Who}
	seat := s.World.Seat(h.Who)
	switch {
	case h.What == Joined && seat == nil:
		seat = s.writer.AddSeat(h.Who, h.Name, h.Identity, state.Applied{})
		s.writer.SetJoinData(seat, h.Data)
	case seat == nil && (h.Who != 0 || h.What != Requested):
		return
	case h.What == Left:
		a.leave(h, seat)
		return
	case h.What == Dropped && seat.Presence == state.Connected:
		s.writer.SetPresence(seat, state.Dropped)
	case h.What == Resumed && seat.Presence != state.Bot:
		s.writer.SetPresence(seat, state.Connected)
		s.writer.SetDriver(seat, nil)
		// The copies that the player kept went with their last connection.
		a.eachOwned(seat, func(e *state.Entity) {
			if e.Origin == state.KeptByOwner {
				s.writer.DisownPrediction(e)
			}
		})
	}
	s.rules.Happen(h, seat)
}

func (a *Authority) leave(h *Happening, seat *state.Seat) {
	s, r := a.Sim, &a.roster
	if slices.Contains(r.leaving, h.Who) {
		return
	}
	r.leaving = append(r.leaving, h.Who)
	a.noteDeparture(h.Who)
	defer a.unseat(seat) // even if the rules panic, so that they hear of it only once
	s.rules.Happen(h, seat)
	if !r.closing {
		a.eachOwned(seat, func(e *state.Entity) { s.Remove(e.ID) })
	}
}

func (a *Authority) unseat(seat *state.Seat) {
	r := &a.roster
	r.leaving = r.leaving[:len(r.leaving)-1]
	delete(r.aimed, seat.ID)
	if seat.Presence == state.Bot {
		r.bots--
	}
	a.Sim.writer.RemoveSeat(seat)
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
