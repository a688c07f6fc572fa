package record

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// A Seat is a player in the match.
type Seat struct {
	ID     state.Player
	Name   string
	Groups []state.Group
}

func (c coder) seats(seats *[]Seat, old []Seat) {
	unchanged := slices.EqualFunc(*seats, old, func(a, b Seat) bool {
		return a.ID == b.ID && a.Name == b.Name && slices.Equal(a.Groups, b.Groups)
	})
	c.Flags(&unchanged)
	if !unchanged {
		stored.List(c.Coder, seats, maxSeats, func(s *Seat) {
			stored.Number(c.Coder, &s.ID)
			c.Text(&s.Name)
			stored.List(c.Coder, &s.Groups, state.MaxGroups, func(g *state.Group) { stored.Number(c.Coder, g) })
		})
	} else if c.Reading() {
		*seats = old
	}
}

func (c coder) happening(h *sim.Happening, g *schema.Game) {
	stored.UpTo(c.Coder, &h.What, sim.Uploaded)
	stored.Number(c.Coder, &h.Who)
	switch h.What {
	case sim.Joined:
		c.Text(&h.Name)
		c.Text(&h.Identity)
	case sim.Dropped, sim.Left:
		stored.Number(c.Coder, &h.Ending.Reason)
		c.Text(&h.Ending.Detail)
	case sim.Requested:
		stored.UpTo(c.Coder, &h.Request, len(g.Requests)-1)
		if !c.Failed() {
			c.row(&h.Row, g.Requests[h.Request], nil, nil)
		}
	case sim.Uploaded:
		c.upload(h, g)
	case sim.Violated:
		stored.Number(c.Coder, &h.Fault)
	}
}
