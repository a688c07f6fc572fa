package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Sends reports whether a player is sent another's living entity. The table is nil for a player with no
// connection, and the answer is then whether they would be.
func (x *Interest) Sends(s *state.Seat, to *Table, e *state.Entity) bool {
	if to != nil {
		return to.sends(e)
	}
	return x.sees(s, nil, e)
}

// PickPresent appends what a player with no connection would be sent of one kind, as it is now.
func (x *Interest) PickPresent(picks []view.Pick, k *schema.Kind, s *state.Seat) []view.Pick {
	pick := func(e *state.Entity) {
		if e.Kind == k && e.Alive() && x.sees(s, nil, e) {
			picks = append(picks, view.Pick{Source: view.FromPresent, Arrival: view.Arrival{ID: e.ID, Kind: k, Owner: e.Owner, Audience: e.AudienceOf(s)}})
		}
	}
	if k.Radius == 0 {
		for _, e := range x.world.Of(k) {
			pick(e)
		}
		return picks
	}
	eye, _ := s.Eye()
	owned := func(e *state.Entity) bool { return e.Owner == s.ID || e.Owner == eye.ID }
	for _, e := range x.world.Owned(k) {
		if owned(e) {
			pick(e)
		}
	}
	for _, square := range x.squaresAround(k, eye) {
		c := x.placed.byKey[square]
		for i := 0; c != nil && i < len(c.spots); i++ {
			if e := c.spots[i].entity; !owned(e) {
				pick(e)
			}
		}
	}
	return picks
}

// squaresAround returns each square that may have entities within a player's reach, until the next call.
func (x *Interest) squaresAround(k *schema.Kind, s *state.Seat) []key {
	x.foci = x.appendFoci(x.foci[:0], s)
	x.squares = x.squares[:0]
	for n := range x.foci {
		middle := x.squareOf(k, &x.foci[n])
		for i := range int32(9) {
			if square := middle.around(i); !slices.Contains(x.squares, square) {
				x.squares = append(x.squares, square)
			}
		}
	}
	return x.squares
}
