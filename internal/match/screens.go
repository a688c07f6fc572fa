package match

import (
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// screens tells the simulation what players have been sent, and the journals what it was told.
type screens struct {
	match  *Match
	picked map[view.Part]bool // what the journals have of this tick's
	picks  []view.Pick        // scratch

	observers observers
	camera    Camera

	tapes      tapes
	forecaster forecaster
}

// tableOf returns what a player is being sent, or nil if they have no connection.
func (x *screens) tableOf(seat *state.Seat) *replicate.Table {
	if p := x.match.player(seat.ID); p != nil && seat.Presence == state.Connected {
		return p.table
	}
	return nil
}

// Pick implements sim.Screens.
func (x *screens) Pick(picks []view.Pick, k *schema.Kind, s *view.Screen) (all []view.Pick, exact bool) {
	return x.pick(picks, k, s, true)
}

// pick runs a client's prediction again only for a kind that is read, so that recording a match costs its players nothing.
func (x *screens) pick(picks []view.Pick, k *schema.Kind, s *view.Screen, read bool) (all []view.Pick, exact bool) {
	if table := x.tableOf(s.Seat); table != nil {
		picks, exact = table.Pick(picks, k, s)
		if read && k.Forecast() && s.Fidelity == view.AsDrawn {
			var sure bool
			picks, sure = x.forecaster.amend(picks, x.match.player(s.Seat.ID), k, &s.At)
			exact = exact && sure
		}
	} else if s.Seat.ID != 0 {
		picks = x.match.interest.PickPresent(picks, k, s.Seat)
		exact = true
	}
	for _, j := range x.match.journals {
		part := view.Part{Screen: s.Number, Kind: k.Index}
		x.picked[part] = true
		j.Picked(part, picks, exact)
	}
	return picks, exact
}

// Sends implements sim.Screens.
func (x *screens) Sends(to *state.Seat, e *state.Entity) bool {
	sent := x.match.interest.Sends(to, x.tableOf(to), e)
	for _, j := range x.match.journals {
		j.Answered(sent)
	}
	return sent
}

// pickUnread gives the journals the targets that the rules did not look at, so that whoever inspects
// a shot in a re-run can.
func (x *screens) pickUnread() {
	asked := x.match.Authority.Sim.Views.Screens
	for i := range asked {
		for _, k := range x.match.World.Game.Kinds {
			if (k.Rewound || k.Shared) && !x.picked[view.Part{Screen: i, Kind: k.Index}] {
				x.picks, _ = x.pick(x.picks[:0], k, &asked[i], false)
			}
		}
	}
}

// eachOverhearing visits the spectators who are sent an event only for the sake of the player whom they view as.
func (m *Match) eachOverhearing(e *state.Event, visit func(*Player)) {
	for _, p := range m.spectators {
		if m.interest.Overhears(e, p.seat, p.table) && !m.interest.Reaches(e, p.seat, p.table) {
			visit(p)
		}
	}
}
