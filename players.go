package hindcast

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// A PlayerID names one player for the whole of a match, across reconnections. Zero is nobody.
type PlayerID uint32

// A Group is a set of players, such as a team or those in one room, under a number that the rules
// choose. Zero is no group. Only the server knows who is in one.
type Group uint32

// Join describes a player who has joined or resumed.
type Join struct {
	Who PlayerID
	// Name is the player's own choice unless a ticket gave it: valid UTF-8, of at most 64 bytes.
	Name string
	// Identity is the subject of the player's ticket, or empty without one.
	Identity string
}

// Leave describes a player who has gone.
type Leave struct {
	Who PlayerID
	Why Disconnect
}

// A Violation is input that the server has bounded. It has had no effect beyond the bounds. A stall
// on an honest player's machine can cause a FalseView, so act on patterns and not on single ones.
// A stream of violations is gathered into ten reports a second.
type Violation struct {
	Who PlayerID
	// OutOfRange: a field was outside its tags, and was clamped.
	OutOfRange bool
	// TooEarly: commands were more than 3 s ahead, and were ignored.
	TooEarly bool
	// TooManyPresses: presses and releases beyond 300 a second were ignored.
	TooManyPresses bool
	// FalseView: a claimed view did not fit what the server sent and measured, and was replaced.
	FalseView bool
	// TooManyRequests: over 2,048 requests or 1 MB were waiting, and the player was disconnected.
	TooManyRequests bool
	// Malformed: a packet could not be read, and the player was disconnected.
	Malformed bool
}

// Players ranges over the players in order of joining. A client knows only its own.
func (t *Tick) Players() iter.Seq[PlayerID] {
	return func(yield func(PlayerID) bool) {
		for _, s := range t.live().World.Seats {
			if !yield(PlayerID(s.ID)) {
				return
			}
		}
	}
}

// manage calls f on the server, if there is such a player.
func (t *Tick) manage(call string, who PlayerID, f func(*sim.Authority, *state.Seat)) {
	if s := t.writable(call).World.Seat(state.Player(who)); s != nil {
		t.sim.OnServer(func(a *sim.Authority) { f(a, s) })
	}
}

// arrange is manage for a call whose purpose is lost if there is no such player.
func (t *Tick) arrange(call string, who PlayerID, f func(*sim.Authority, *state.Seat)) {
	t.writable(call).OnServer(func(a *sim.Authority) { a.CheckPresent(call, state.Player(who)) })
	t.manage(call, who, f)
}

// Kick disconnects a player after this tick and tells them why, as [Tick.End] does. Like the other
// methods that manage players, it does nothing on a client.
func (t *Tick) Kick(who PlayerID, reason string) {
	t.manage("Kick", who, func(a *sim.Authority, s *state.Seat) { a.Kick(s, reason) })
	t.checkWords("Kick", reason)
}

// Resync sends a player afresh every entity that they are sent, and has them take their own with no smoothing.
func (t *Tick) Resync(who PlayerID) { t.manage("Resync", who, (*sim.Authority).Resync) }

// SetGroups replaces the groups that a player is in. Zero is no group. More than 16 is a mistake,
// and leaves them as they were. So is a player who is not in the match, as for [OwnedBy].
func (t *Tick) SetGroups(who PlayerID, groups ...Group) {
	t.arrange("SetGroups", who, func(a *sim.Authority, s *state.Seat) {
		kept := make([]state.Group, 0, state.MaxGroups)
		for _, g := range groups {
			if g != 0 && !slices.Contains(kept, state.Group(g)) {
				kept = append(kept, state.Group(g))
			}
			if len(kept) > state.MaxGroups {
				a.Sim.Mistake(fmt.Errorf("hindcast: SetGroups was refused, as a player can be in at most %d groups", state.MaxGroups))
				return
			}
		}
		a.SetGroups(s, kept)
	})
}

// InGroup reports whether a player is in a group. On a client it is false.
func (t *Tick) InGroup(who PlayerID, g Group) (in bool) {
	if s := t.live().World.Seat(state.Player(who)); s != nil {
		t.sim.OnServer(func(*sim.Authority) { in = slices.Contains(s.Groups, state.Group(g)) })
	}
	return in
}

// Give changes an entity's owner; zero is nobody. A player who is not in the match is a mistake.
func (t *Tick) Give(id ID, to PlayerID) {
	t.writable("Give").OnServer(func(a *sim.Authority) { a.Give(state.ID(id), state.Player(to)) })
}

// Regroup moves an entity to another group.
func (t *Tick) Regroup(id ID, g Group) {
	t.writable("Regroup").OnServer(func(a *sim.Authority) { a.Regroup(state.ID(id), state.Group(g)) })
}
