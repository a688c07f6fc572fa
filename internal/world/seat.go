package world

import (
	"slices"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/history"
)

// A Seat is one player's place in the match. A client's world has only its own.
type Seat struct {
	ID             Player
	Name, Identity string
	Connected      bool
	Groups         []Group
	// Watch is the entity that the player's interest is centred on, if not their own.
	Watch ID

	// Turn is the input for the tick being run. The caller sets it before each tick.
	Turn Turn

	// Touched is the last tick at which something that this player does not predict changed an
	// entity that they do.
	Touched int64
	// Resync is the last tick at which the rules asked for the player to be sent everything anew.
	Resync int64
	// Kicked asks the server to remove the player, and Reason says why.
	Kicked bool
	Reason string

	before  command.Look // the look as of the previous tick
	applied Applied
	log     history.Track
}

// A Turn is what one player contributes to one tick.
type Turn struct {
	Command *command.Command
	Presses []command.Press
	// Lead is how many ticks ahead something must be announced for this player to predict it.
	Lead int64
}

// Applied is how much of a player's input the world has run.
type Applied struct {
	Look  command.Look
	Press int64
}

// AppliedAt returns what had been run after tick.
func (s *Seat) AppliedAt(tick int64) Applied {
	row := s.log.Nearest(tick)
	return Applied{command.Look{Yaw: uint16(row[0]), Pitch: uint16(row[1])}, row[2]}
}

// Applied returns what has been run so far.
func (s *Seat) Applied() Applied { return s.applied }

// SetApplied records what had been run after tick, and forgets anything later.
func (s *Seat) SetApplied(tick int64, a Applied) {
	s.applied = a
	s.log.Put(tick, []int64{int64(a.Look.Yaw), int64(a.Look.Pitch), a.Press})
}

// Turned is how far the player turned in this tick, in steps.
func (s *Seat) Turned() (yaw, pitch int64) { return s.applied.Look.Since(s.before) }

func (s *Seat) begin(tick int64) {
	s.before = s.applied.Look
	a := Applied{s.Turn.Command.Look, s.applied.Press}
	if n := len(s.Turn.Presses); n > 0 {
		a.Press = s.Turn.Presses[n-1].Number
	}
	s.SetApplied(tick, a)
}

// AddSeat seats a player, whose id must be greater than any before.
func (w *World) AddSeat(who Player, name, identity string) *Seat {
	s := &Seat{ID: who, Name: name, Identity: identity, Connected: true}
	s.Turn.Command = &command.Command{Row: w.Game.Input.Zero()}
	s.log.Reset(nil, 3, int(w.longest)+2)
	s.SetApplied(w.Now-1, Applied{})
	w.Seats, w.seated = append(w.Seats, s), append(w.seated, who)
	return s
}

// Seat returns a player's seat, or nil.
func (w *World) Seat(who Player) *Seat {
	if who == 0 {
		return nil
	}
	if i, ok := slices.BinarySearch(w.seated, who); ok {
		return w.Seats[i]
	}
	return nil
}

func (w *World) happen(h *Happening) {
	s := w.Seat(h.Who)
	switch {
	case h.What == Joined:
		s = w.AddSeat(h.Who, h.Name, h.Identity)
	case s == nil && (h.Who != 0 || h.What != Requested):
		return
	case h.What == Dropped || h.What == Resumed || h.What == Left:
		s.Connected = h.What == Resumed
	}
	if h.What == Resumed {
		w.sendUnsent(s)
	}
	w.Rules.Happen(h, s)
	if h.What != Left {
		return
	}
	for i := range w.kinds {
		for _, e := range w.kinds[i].list {
			if e.Owner == s.ID {
				w.Remove(e.ID)
			}
		}
	}
	i := slices.Index(w.seated, s.ID)
	w.Seats, w.seated = slices.Delete(w.Seats, i, i+1), slices.Delete(w.seated, i, i+1)
}

// sendUnsent has a player sent the entities whose predicted copies went with their last connection.
func (w *World) sendUnsent(s *Seat) {
	for _, k := range w.Game.Kinds {
		for _, e := range w.Owned(k) {
			if e.Owner == s.ID && e.Unsent {
				e.Unsent, e.Foreseen = false, false
			}
		}
	}
}

// Resync has a player sent everything from nothing, and cuts the paths of their own entities.
func (w *World) Resync(s *Seat) {
	s.Resync, s.Touched = w.Now, w.Now
	for i := range w.kinds {
		for _, e := range w.kinds[i].list {
			if e.Owner == s.ID {
				w.teleport(e)
			}
		}
	}
}
