package view

import (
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
	// ViewingAs is the player whose interest a spectator has, or 0.
	ViewingAs state.Player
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

// Reset empties the picture, but for the entities that have been put to Rest, and keeps its memory.
func (p *Picture) Reset(game *schema.Game, own, render clock.Time, viewer state.Player) {
	if p.tables == nil {
		p.tables = make([]Table, len(game.Kinds))
	}
	*p = Picture{Own: own, Render: render, Viewer: viewer, game: game, tables: p.tables}
	for i, k := range game.Kinds {
		p.tables[i].reset(k.Layout)
	}
}

// ViewAs sets [Picture.ViewingAs], until the next Reset.
func (p *Picture) ViewAs(who state.Player) { p.ViewingAs = who }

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
	t := p.paint(k)
	if t.whole {
		p.mount(k, nil)
	}
	return t
}

func (p *Picture) paint(k *schema.Kind) *Table {
	t := &p.tables[k.Index]
	if p.painter != nil && !t.painted {
		t.painted = true
		exact := p.painter.Paint(p, k)
		p.Inexact = p.Inexact || !exact
		t.sort()
		t.whole = true
	}
	return t
}

// Finish puts the picture in order, and what is attached in its place.
func (p *Picture) Finish() {
	p.Sort()
	p.Mount(nil)
}

// Mount is the second half of Finish. The easer may be nil.
func (p *Picture) Mount(easer Easer) {
	for _, k := range p.game.Kinds {
		p.mount(k, easer)
	}
}

// Sort is the first half of Finish.
func (p *Picture) Sort() {
	for i := range p.tables {
		p.tables[i].sort()
	}
}

// MarkPages implements schema.Holder.
func (p *Picture) MarkPages(store *schema.Pages) {
	for i := range p.tables {
		var c Cursor
		l, t := p.game.Kinds[i].Layout, &p.tables[i]
		for item := t.Next(&c); item != nil && len(l.Lists) > 0; item = t.Next(&c) {
			store.Mark(l, t.row(item))
		}
	}
}
