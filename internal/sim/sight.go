package sim

import (
	"errors"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

var errCircle = errors.New("hindcast: ViewAs was refused, as it would have players view as each other in a circle")

// Screens knows what players have been sent. That depends on the network, so a recording keeps its answers.
type Screens interface {
	view.Picker
	// Sends reports whether a player is sent a living entity that they do not own.
	Sends(to *state.Seat, e *state.Entity) bool
}

// Sees reports whether a player is sent an entity. A client knows that only of its own player.
func (s *Sim) Sees(who state.Player, id state.ID) bool {
	seat, e := s.World.Seat(who), s.World.Get(id)
	switch {
	case seat == nil:
		return false
	case e != nil && e.Owner == who:
		return e.Kind.Audience != schema.Server
	}
	return s.side.sends(seat, id)
}

func (side serverSide) sends(to *state.Seat, id state.ID) bool {
	s := side.a.Sim
	s.Views.excuse(s.Scope.cause.seat) // a client answers by a snapshot that is a round trip older
	e := s.World.Get(id)
	return e != nil && side.a.screens.Sends(to, e)
}

func (side clientSide) sends(_ *state.Seat, id state.ID) bool {
	if e := side.p.Sim.World.Find(id); e != nil && e.Simulated() {
		return e.Alive()
	}
	return side.p.samples.Has(id)
}

// Visible runs the filter of an entity's kind, for one player. That may be in the middle of a rule which
// has asked what the player sees, and a re-run will not repeat it, so it leaves no trace there.
func (a *Authority) Visible(e *state.Entity, to *state.Seat) bool {
	scope, views := &a.Sim.Scope, &a.Sim.Views
	outer, used := scope.cause, views.used
	scope.cause = Cause{scope: mix(scopeFilter, uint64(to.ID)), when: scope.age(), server: true}
	visible := a.Sim.rules.Visible(e, to)
	scope.cause = outer
	if inRule := outer.scope != 0; inRule {
		views.used = used
	} else {
		views.nextRule()
	}
	return visible
}

// Watch centres a player's interest on an entity.
func (a *Authority) Watch(seat *state.Seat, id state.ID) { a.Sim.writer.Watch(seat, id) }

// SetCentres replaces the entities that a player sees from besides.
func (a *Authority) SetCentres(seat *state.Seat, ids []state.ID) { a.Sim.writer.SetCentres(seat, ids) }

// ViewAs gives a spectator another player's interest, or with nobody or themselves their own.
func (a *Authority) ViewAs(spectator *state.Seat, who state.Player, private bool) {
	a.CheckPresent("ViewAs", who)
	viewed := a.Sim.World.Seat(who)
	if viewed == spectator {
		viewed = nil
	}
	for s := viewed; s != nil; s = s.Viewed {
		if s == spectator {
			a.Sim.Mistake(errCircle)
			return
		}
	}
	a.Sim.writer.ViewAs(spectator, viewed, private)
}

// ViewAs follows the server's choice of the player whom this client views as, or 0.
func (p *Prediction) ViewAs(who state.Player) {
	var viewed *state.Seat
	if who != 0 {
		viewed = &state.Seat{ID: who, Groups: p.Me.Groups}
	}
	p.Sim.writer.ViewAs(p.Me, viewed, false)
}
