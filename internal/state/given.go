package state

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
)

// Giver says who gave the match a value from outside. Recordings store its values.
type Giver uint8

// The givers.
const (
	Nobody Giver = iota
	ByClient
	ByTicket
	ByServer // its config, or its rules for a bot
)

// A Given is what a player brought to the match, or what a singleton starts with. It never changes.
type Given struct {
	// Type is a place among the game's types of join data, or among its kinds.
	Type int
	Row  []int64
	// Pages has the contents of each of the row's lists.
	Pages []*schema.Page
	By    Giver
}

// RowIn returns the row, after adding its lists to a store.
func (g *Given) RowIn(store *schema.Pages, l *schema.Layout) []int64 {
	row := slices.Clone(g.Row)
	for n, column := range l.Lists {
		row[column] = addPage(store, l.Columns[column].List, g.Pages[n])
	}
	return row
}

func addPage(store *schema.Pages, l *schema.List, p *schema.Page) (handle int64) {
	if p == nil {
		return 0
	}
	values := slices.Clone(p.Values)
	for i := range p.Len() {
		for n, nested := range l.Nested {
			values[i*l.Width()+l.Element.Width()+n] = addPage(store, nested, p.NestedIn(l, i, n))
		}
	}
	return store.Add(l, p.Len(), values)
}

// FindGiven returns the last of a type in a list, or the zero Given.
func FindGiven(list []Given, index int) (found Given) {
	for _, g := range list {
		if g.Type == index {
			found = g
		}
	}
	return found
}

// SetJoinData sets [Seat.JoinData].
func (w *Writer) SetJoinData(s *Seat, data []Given) { s.JoinData = data }
