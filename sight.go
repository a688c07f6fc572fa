package hindcast

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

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

// MomentOf is [Tick.Moment] for any player, outside their presses. The view of a player who is not in the
// match is empty.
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
