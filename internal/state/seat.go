package state

import (
	"slices"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
)

// A Seat is a player as the rules know them. Their connection and its life are the host's business.
type Seat struct {
	ID             Player
	Name, Identity string
	JoinData       []Given
	Groups         []Group
	Presence       Presence
	Sight
	// Intent is the input of the tick being run.
	Intent input.Intent
	// Driver supplies it for a bot, or for a dropped player whom the rules drive. Otherwise it is nil.
	Driver *input.Driver

	// Touched is the last tick at which something that this player does not predict changed an
	// entity that they do.
	Touched int64
	// Resynced is the last tick at which the rules asked for the player to be sent everything anew.
	Resynced int64
	// Kicked asks the host to remove the player, and KickReason says why.
	Kicked     bool
	KickReason string

	before  input.Look // the look as of the previous tick
	applied Applied
	log     history.Track
}

// Presence says who is behind a seat. Recordings store its values.
type Presence uint8

// The presences.
const (
	Connected Presence = iota
	Dropped            // the seat waits for its player to resume
	Bot                // there is no connection, and never was
)

// Applied is how much of a player's input the world has run.
type Applied struct {
	Look  input.Look
	Press int64
}

// AppliedAt returns what had been run after tick.
func (s *Seat) AppliedAt(tick int64) Applied {
	row := s.log.Nearest(tick)
	return Applied{input.Look{Yaw: uint16(row[0]), Pitch: uint16(row[1])}, row[2]}
}

// Applied returns what has been run so far.
func (s *Seat) Applied() Applied { return s.applied }

// Looks returns the player's look before this tick and after it.
func (s *Seat) Looks() (before, after input.Look) {
	// A driver counts its turns apart, so a player who resumes carries on from their own count.
	if s.Driver != nil {
		return s.Driver.Before, s.Driver.After
	}
	return s.before, s.applied.Look
}

// Audience is the narrowest audience that the player belongs to, of an entity with that owner and group.
func (s *Seat) Audience(owner Player, group Group) schema.Audience {
	switch eye, private := s.Eye(); {
	case owner == s.ID, private && owner == eye.ID:
		return schema.Owner
	case group != 0 && slices.Contains(eye.Groups, group):
		return schema.Group
	}
	return schema.Everyone
}

// AddSeat seats a player who has none.
func (w *Writer) AddSeat(who Player, name, identity string, applied Applied) *Seat {
	world := w.World
	s := &Seat{ID: who, Name: name, Identity: identity}
	s.Intent.Command = &input.Command{Row: world.Game.Input.Zero()}
	s.log.Reset(nil, 3, int(world.Horizon.Long)+2)
	w.SetApplied(s, world.Now-1, applied)
	i, _ := slices.BinarySearch(world.seated, who)
	world.Seats = slices.Insert(world.Seats, i, s)
	world.seated = slices.Insert(world.seated, i, who)
	return s
}

// RemoveSeat undoes AddSeat.
func (w *Writer) RemoveSeat(s *Seat) {
	world := w.World
	i := slices.Index(world.seated, s.ID)
	world.Seats = slices.Delete(world.Seats, i, i+1)
	world.seated = slices.Delete(world.seated, i, i+1)
	for _, other := range world.Seats {
		if other.Viewed == s {
			w.ViewAs(other, nil, false)
		}
	}
}

// SetApplied records what had been run after tick, and forgets anything later.
func (w *Writer) SetApplied(s *Seat, tick int64, a Applied) {
	s.applied = a
	s.log.Put(tick, []int64{int64(a.Look.Yaw), int64(a.Look.Pitch), a.Press})
}

// SetIntent gives a seat its input for this tick.
func (w *Writer) SetIntent(s *Seat, in input.Intent) {
	s.Intent = in
	s.before = s.applied.Look
	a := Applied{in.Command.Look, s.applied.Press}
	if n := len(in.Presses); n > 0 {
		a.Press = in.Presses[n-1].Number
	}
	w.SetApplied(s, w.World.Now, a)
}

// SetDriver sets [Seat.Driver].
func (w *Writer) SetDriver(s *Seat, d *input.Driver) { s.Driver = d }

// SetDriven replaces this tick's command and presses, and leaves alone the count of what the player's
// own client has had run.
func (w *Writer) SetDriven(s *Seat, c *input.Command, presses []input.Press) {
	s.Intent.Command = c
	s.Intent.Presses = presses
}

// SeatAfter returns the seat of the first player whose id is greater than one, or nil.
func (w *World) SeatAfter(who Player) *Seat {
	if i, _ := slices.BinarySearch(w.seated, who+1); i < len(w.Seats) && w.seated[i] > who {
		return w.Seats[i]
	}
	return nil
}

// SetGroups replaces the groups that a player is in.
func (w *Writer) SetGroups(s *Seat, groups []Group) { s.Groups = append(s.Groups[:0], groups...) }

// SetPresence sets [Seat.Presence].
func (w *Writer) SetPresence(s *Seat, p Presence) { s.Presence = p }

// Touch sets [Seat.Touched] to this tick. The seat may be nil.
func (w *Writer) Touch(s *Seat) {
	if s != nil {
		s.Touched = w.World.Now
	}
}

// Resync sets [Seat.Resynced] to this tick.
func (w *Writer) Resync(s *Seat) { s.Resynced = w.World.Now }

// Kick sets [Seat.Kicked].
func (w *Writer) Kick(s *Seat, reason string) {
	s.Kicked = true
	s.KickReason = reason
}

// A StandIn is another player's seat on a client. It is in no world, and has only their relayed input.
type StandIn struct {
	Seat  Seat
	Entry input.Entry
}

// Play gives the seat its player, and the entry as its input.
func (s *StandIn) Play(who Player) {
	s.Seat.ID = who
	s.Seat.Intent = input.Intent{Command: &s.Entry.Command, Presses: s.Entry.Presses}
	s.Seat.applied.Look = s.Entry.Turn
}

// Reseat gives the one seat of a client's world to another player, who has had so much run by now.
func Reseat(w *Writer, who Player, applied Applied) {
	s := w.World.Seats[0]
	s.ID = who
	w.World.seated[0] = who
	s.log.Truncate(-1)
	w.SetApplied(s, w.World.Now, applied)
}
