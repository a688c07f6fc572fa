package world

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
)

// A Picture is the world as drawn, or as rewound: entities with fine rows.
type Picture struct {
	// Own is when predicted entities are shown, and Render when the others are.
	Own, Render clock.Time
	// Viewer is whose screen it is.
	Viewer Player
	// For a rewound picture: how old the claimed view was, how far back the picture really is,
	// and whether it differs from what was claimed.
	Age, Depth clock.Time
	Clamped    bool

	game    *Game
	tables  []Table
	painter Seer // if set, fills each table when it is first read
}

// A Table holds a picture's entities of one kind, in order of id.
type Table struct {
	Items   []Item
	rows    []int64
	width   int
	painted bool
}

// An Item is one entity in a picture.
type Item struct {
	ID    ID
	Owner Player
	at    int32
	rank  int64
}

// Reset empties the picture and keeps its memory.
func (p *Picture) Reset(game *Game, own, render clock.Time) {
	if p.tables == nil {
		p.tables = make([]Table, len(game.Kinds))
	}
	*p = Picture{Own: own, Render: render, game: game, tables: p.tables}
	for i, k := range game.Kinds {
		t := &p.tables[i]
		*t = Table{Items: t.Items[:0], rows: t.rows[:0], width: k.Layout.Width()}
	}
}

// Table returns a kind's table.
func (p *Picture) Table(k *Kind) *Table {
	t := &p.tables[k.Index]
	if p.painter != nil && !t.painted {
		t.painted = true
		p.painter.Paint(p, k)
		t.sort()
	}
	return t
}

// Add returns the row of a new item, for the caller to fill. Of two items with one id, Finish
// keeps the one of higher rank.
func (t *Table) Add(id ID, owner Player, rank int64) []int64 {
	at := len(t.rows)
	t.Items = append(t.Items, Item{id, owner, int32(at), rank})
	t.rows = slices.Grow(t.rows, t.width)[:at+t.width]
	return t.rows[at:]
}

// Finish puts the picture in order.
func (p *Picture) Finish() {
	for i := range p.tables {
		p.tables[i].sort()
	}
}

func (t *Table) sort() {
	slices.SortFunc(t.Items, func(a, b Item) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Compare(b.rank, a.rank)
	})
	t.Items = slices.CompactFunc(t.Items, func(a, b Item) bool { return a.ID == b.ID })
}

// Row returns an item's fine row.
func (t *Table) Row(item *Item) []int64 { return t.rows[item.at : int(item.at)+t.width] }

// Find returns the item with an id, or nil.
func (t *Table) Find(id ID) *Item {
	if i, ok := slices.BinarySearchFunc(t.Items, id, func(item Item, id ID) int { return cmp.Compare(item.ID, id) }); ok {
		return &t.Items[i]
	}
	return nil
}
