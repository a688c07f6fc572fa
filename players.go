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

// A Violation reports input that was outside the rules' or the protocol's limits. The server has already clamped or
// ignored it. A stall, an outage or a slow link does not cause one. A stream of violations is gathered into ten
// reports a second.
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

// Players ranges over the players in order of joining, bots and dropped players included. A client knows
// only its own.
func (t *Tick) Players() iter.Seq[PlayerID] {
	return func(yield func(PlayerID) bool) {
		for s := t.live().World.SeatAfter(0); s != nil; s = t.live().World.SeatAfter(s.ID) {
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

// Kick disconnects a player, or removes a bot, after this tick, and tells them why as [Tick.End] does. Like
// the other methods that manage players, it does nothing on a client.
func (t *Tick) Kick(who PlayerID, reason string) {
	t.manage("Kick", who, func(a *sim.Authority, s *state.Seat) { a.Kick(s, reason) })
	t.checkWords("Kick", reason)
}

// Resync sends a player the full state of every entity in their interest. Their own entities snap to it, with no
// smoothing.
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

// Give changes an entity's owner; zero is nobody. It acts only on the server, so a client's rules see the new owner
// a round trip later. A player who is not in the match is a mistake.
func (t *Tick) Give(id ID, to PlayerID) {
	t.writable("Give").OnServer(func(a *sim.Authority) { a.Give(state.ID(id), state.Player(to)) })
}

// Regroup moves an entity to another group.
func (t *Tick) Regroup(id ID, g Group) {
	t.writable("Regroup").OnServer(func(a *sim.Authority) { a.Regroup(state.ID(id), state.Group(g)) })
}

// Sees reports whether a player is sent an entity, so that a request cannot name a target in the fog.
// The answer is as of the player's last snapshot, and true of their own entities. For a player with no
// connection it is whether they would be sent it now. A client answers for its own player by its newest
// snapshot, and false for others. A [Kind.Filter] may not ask.
func (t *Tick) Sees(who PlayerID, id ID) bool {
	if t.phase == filtering {
		panic("hindcast: a Filter called Sees, whose answer depends on the filters")
	}
	return t.live().Sees(state.Player(who), state.ID(id))
}

// MomentOf is like [Tick.Moment] outside a loop over presses, for a given player. The view of a player who is not
// in the match is empty.
func (t *Tick) MomentOf(who PlayerID) Moment {
	if t.phase == filtering {
		panic("hindcast: a Filter called MomentOf, whose view depends on the filters")
	}
	return Moment{t.live().Views.MomentOf(state.Player(who))}
}

// Watch centres a player's interest on an entity, as for a spectator. Zero, or an entity with no
// position, goes back to their own. A player who is not in the match is a mistake, as for [OwnedBy].
func (t *Tick) Watch(who PlayerID, id ID) {
	t.arrange("Watch", who, func(a *sim.Authority, s *state.Seat) { a.Watch(s, state.ID(id)) })
}

// SeeFrom replaces the entities that a player's interest is centred on besides their body or what they
// [Tick.Watch], such as wards or a squad. A kind that is [Within] a radius is sent around each. One that
// has been removed, or has no position, counts for nothing. More than 64 is a mistake, and leaves them as
// they were. So is a player who is not in the match.
func (t *Tick) SeeFrom(who PlayerID, centres ...ID) {
	t.arrange("SeeFrom", who, func(a *sim.Authority, s *state.Seat) {
		if len(centres) > state.MaxCentres {
			a.Sim.Mistake(fmt.Errorf("hindcast: SeeFrom was refused, as a player can see from at most %d entities", state.MaxCentres))
			return
		}
		ids := make([]state.ID, 0, state.MaxCentres)
		for _, id := range centres {
			ids = append(ids, state.ID(id))
		}
		a.SetCentres(s, ids)
	})
}

// A ViewOption is a choice for [Tick.ViewAs].
type ViewOption struct{ private bool }

// WithPrivate also sends a spectator what only the player would be sent: fields tagged owner, [OwnerOnly]
// entities, and events addressed to them alone.
var WithPrivate = ViewOption{private: true}

// ViewAs gives a spectator another player's interest in place of their own: the same centres, groups and
// filters, and the events of those groups. The spectator keeps their own entities, events and messages, and
// is never sent the player's messages or transfers. They predict only their own entities.
//
// It lasts until the player leaves, or is called with zero. If the player is a spectator too, the view is
// that of the end of the chain, and private only if every link is. A circle is a mistake, and is refused.
func (t *Tick) ViewAs(spectator, player PlayerID, options ...ViewOption) {
	private := false
	for _, o := range options {
		private = private || o.private
	}
	t.arrange("ViewAs", spectator, func(a *sim.Authority, s *state.Seat) { a.ViewAs(s, state.Player(player), private) })
}

// ViewingAs is the player whose interest a spectator has, or zero. On a client it is zero.
func (t *Tick) ViewingAs(spectator PlayerID) (player PlayerID) {
	if s := t.live().World.Seat(state.Player(spectator)); s != nil {
		t.sim.OnServer(func(*sim.Authority) { player = PlayerID(s.ViewingAs()) })
	}
	return player
}

// ViewingAs is the player whose interest this screen has by [Tick.ViewAs], or zero.
func (v *View) ViewingAs() PlayerID { return PlayerID(v.picture.ViewingAs) }
