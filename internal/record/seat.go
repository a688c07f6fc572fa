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
	// Viewed is the player whose interest a spectator has, at the end of any chain, and Private says
	// whether they are sent what is private to that player.
	Viewed   state.Player
	Private  bool
	Presence state.Presence
}

func (s *Seat) capture(from *state.Seat) {
	_, private := from.Eye()
	*s = Seat{from.ID, from.Name, append(s.Groups[:0], from.Groups...), from.ViewingAs(), private && from.Viewed != nil, from.Presence}
}

// viewer returns as much of the world's seat as decides what the player is sent.
func (s *Seat) viewer(all []Seat) state.Seat {
	var sight state.Sight
	if i := placeOfSeat(all, s.Viewed); i >= 0 {
		sight = state.Sight{Viewed: &state.Seat{ID: s.Viewed, Groups: all[i].Groups}, Private: s.Private}
	}
	return state.Seat{ID: s.ID, Groups: s.Groups, Presence: s.Presence, Sight: sight}
}

// placeOfSeat returns -1 if the player has none.
func placeOfSeat(all []Seat, who state.Player) int {
	return slices.IndexFunc(all, func(s Seat) bool { return s.ID == who })
}

func (h *hash) addSight(s *state.Seat) {
	for _, id := range s.Centres {
		h.add(int64(id))
	}
	if s.Viewed != nil {
		h.add(int64(s.Viewed.ID))
		h.addIf(s.Private)
	}
}

// Answers are those that a tick's rules were given, in order, on whether a player is sent an entity.
type Answers struct {
	words []uint64 // a bit for each
	added int
}

func (a *Answers) reset() { *a = Answers{words: a.words[:0]} }

func (a *Answers) add(sent bool) {
	if a.added%64 == 0 {
		a.words = append(a.words, 0)
	}
	if sent {
		a.words[a.added/64] |= 1 << (a.added % 64)
	}
	a.added++
}

func (a *Answers) get(i int) bool { return i/64 < len(a.words) && a.words[i/64]>>(i%64)&1 != 0 }

func (c coder) answers(a *Answers) {
	if c.version > 2 {
		stored.List(c.Coder, &a.words, maxItems, func(word *uint64) { *word = c.Uint(*word) })
	}
}

func (c coder) seats(seats *[]Seat, old []Seat) {
	unchanged := slices.EqualFunc(*seats, old, func(a, b Seat) bool {
		return a.ID == b.ID && a.Name == b.Name && slices.Equal(a.Groups, b.Groups) &&
			a.Viewed == b.Viewed && a.Private == b.Private && a.Presence == b.Presence
	})
	c.Flags(&unchanged)
	if !unchanged {
		stored.List(c.Coder, seats, maxSeats, func(s *Seat) {
			stored.Number(c.Coder, &s.ID)
			c.Text(&s.Name)
			stored.List(c.Coder, &s.Groups, state.MaxGroups, func(g *state.Group) { stored.Number(c.Coder, g) })
			if c.version > 2 {
				stored.Number(c.Coder, &s.Viewed)
				c.Flags(&s.Private)
				stored.UpTo(c.Coder, &s.Presence, state.Bot)
			}
		})
	} else if c.Reading() {
		*seats = old
	}
}

// givens codes values whose types are places in a list of layouts.
func (c coder) givens(list *[]state.Given, types []*schema.Layout) {
	if c.version < 3 {
		return
	}
	stored.List(c.Coder, list, 2*len(types), func(g *state.Given) { // a client's and a ticket's of each
		stored.UpTo(c.Coder, &g.Type, len(types)-1)
		stored.UpTo(c.Coder, &g.By, state.ByServer)
		if c.Failed() {
			return
		}
		c.row(&g.Row, types[g.Type], nil, nil)
		value := Entity{Row: g.Row, Pages: g.Pages}
		c.lists(&value, &Entity{}, types[g.Type])
		if c.Reading() && !c.Failed() {
			g.Pages = value.Pages
			types[g.Type].Clamp(g.Row, schema.Server) // as the server did, whatever the file holds
		}
	})
}

func (c coder) happening(h *sim.Happening, g *schema.Game) {
	stored.UpTo(c.Coder, &h.What, sim.Uploaded)
	stored.Number(c.Coder, &h.Who)
	switch h.What {
	case sim.Joined:
		c.Text(&h.Name)
		c.Text(&h.Identity)
		c.givens(&h.Data, g.JoinData)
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
