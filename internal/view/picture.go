package view

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Picture is the world as drawn, or as rewound: entities with fine rows.
type Picture struct {
	// Own is when predicted entities are shown, and Render when the others are.
	Own, Render clock.Time
	// Viewer is whose screen it is.
	Viewer state.Player
	Rewound

	tables  []Table
	game    *schema.Game
	painter Painter // if set, fills each table when it is first read
}

// Rewound describes a picture of the past.
type Rewound struct {
	// Age is how old the claimed view was, and Depth how far back the picture really is.
	Age, Depth clock.Time
	// Inexact says that what has been painted may differ from what was claimed.
	Inexact bool
}

// A Painter fills a picture's tables, each when it is first read.
type Painter interface {
	// Paint reports false if the table may differ from what was asked for.
	Paint(p *Picture, k *schema.Kind) (exact bool)
}

// An entity can be added to a picture twice while it passes from one replica or timeline to the
// next. A replica's rank is its start, so the later one wins, and a prediction outranks them all.
const (
	// RankFlight is that of a projectile that its shooter flies.
	RankFlight = -1
	// RankAwaited is that of the server's copy, until render time reaches its first sample.
	RankAwaited = -2
)

// A Table holds a picture's entities of one kind, in order of id.
type Table struct {
	Items   []Item
	rows    []int64
	width   int
	painted bool
}

// An Item is one entity in a picture.
type Item struct {
	ID    state.ID
	Owner state.Player
	at    int32
	rank  int64
}

// Reset empties the picture and keeps its memory.
func (p *Picture) Reset(game *schema.Game, own, render clock.Time, viewer state.Player) {
	if p.tables == nil {
		p.tables = make([]Table, len(game.Kinds))
	}
	*p = Picture{Own: own, Render: render, Viewer: viewer, game: game, tables: p.tables}
	for i, k := range game.Kinds {
		t := &p.tables[i]
		*t = Table{Items: t.Items[:0], rows: t.rows[:0], width: k.Layout.Width()}
	}
}

// PaintWith leaves each table of an empty picture for a painter to fill.
func (p *Picture) PaintWith(painter Painter, r Rewound) {
	p.painter = painter
	p.Rewound = r
}

// Clamped reports whether the picture may differ from what was claimed, in a kind that is Rewound or
// that has been read.
func (p *Picture) Clamped() bool {
	for i := 0; i < len(p.tables) && p.painter != nil && !p.Inexact; i++ {
		if k := p.game.Kinds[i]; k.Rewound {
			p.Table(k)
		}
	}
	return p.Inexact
}

// Table returns a kind's table.
func (p *Picture) Table(k *schema.Kind) *Table {
	t := &p.tables[k.Index]
	if p.painter != nil && !t.painted {
		t.painted = true
		exact := p.painter.Paint(p, k)
		p.Inexact = p.Inexact || !exact
		t.sort()
	}
	return t
}

// Add returns the row of a new item, for the caller to fill. Of two items with one id, Finish
// keeps the one of higher rank.
func (t *Table) Add(id state.ID, owner state.Player, rank int64) []int64 {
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
func (t *Table) Find(id state.ID) *Item {
	if i, ok := slices.BinarySearchFunc(t.Items, id, func(item Item, id state.ID) int { return cmp.Compare(item.ID, id) }); ok {
		return &t.Items[i]
	}
	return nil
}
