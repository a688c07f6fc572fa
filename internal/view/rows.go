package view

import (
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A client's table keeps a short row, a schema.Excerpt, of an entity with many values that the client is not sent.
// Those who read it are lent a whole one, whose other columns are always zero.

// A form is how an item's row is kept: whole, or one more than the audience whose excerpt it is.
type form uint8

const whole form = 0

// fewestLeftOut is how many unsent columns make a short row quicker to draw and read than a whole one.
const fewestLeftOut = 16

// A shelf is what a table has for the rows of one form.
type shelf struct {
	excerpt schema.Excerpt
	lent    []int64
	free    []int32 // places in restRows
}

// chooseForms readies a table for a layout.
func (t *Table) chooseForms(l *schema.Layout) {
	t.layout = l
	t.width = l.Width()
	for a := range schema.Server {
		t.forms[a] = whole
		if schema.Unsent(l, a) >= fewestLeftOut {
			t.forms[a] = form(a + 1)
		}
	}
}

// shelfOf returns the shelf of a short form, which is set up when first needed: a server never needs one.
func (t *Table) shelfOf(f form) *shelf {
	s := &t.shelves[f]
	if s.lent == nil {
		s.excerpt = schema.ExcerptOf(t.layout, schema.Audience(f-1))
		s.lent = make([]int64, t.width)
	}
	return s
}

func (t *Table) widthOf(f form) int {
	if f == whole {
		return t.width
	}
	return len(t.shelfOf(f).excerpt)
}

// AddSent is Add for an entity of which there is only what an audience is sent. Its row starts as zeros, and is
// to be given to Keep once it is filled.
func (t *Table) AddSent(id state.ID, owner state.Player, rank int64, a schema.Audience) (*Item, []int64) {
	f := t.forms[a]
	item, row := t.add(id, owner, rank, f, t.widthOf(f))
	clear(row)
	if f != whole {
		row = t.row(item)
	}
	return item, row
}

// place finds room in restRows for an item's row, and free gives it back.
func (t *Table) place(item *Item, f form) {
	s := &t.shelves[f]
	if len(s.free) == 0 {
		s.free = append(s.free, int32(len(t.restRows)))
		t.restRows = append(t.restRows, make([]int64, t.widthOf(f))...)
	}
	item.form = f
	item.at = s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
}

func (t *Table) free(item *Item) {
	s := &t.shelves[item.form]
	s.free = append(s.free, item.at)
}

// widen gives a moving item a whole row of its own.
func (t *Table) widen(item *Item) {
	if item.form != whole {
		at := len(t.rows)
		t.rows = append(t.rows, t.row(item)...)
		item.at = int32(at)
		item.form = whole
	}
}

// Row returns an item's fine row. It lasts until the table is next asked for a row, and a change to it only
// if it is given to Keep.
func (t *Table) Row(item *Item) []int64 {
	t.read |= readBit(item.ID)
	return t.row(item)
}

// Keep makes the changes to an item's row last.
func (t *Table) Keep(item *Item, row []int64) {
	if item.form != whole {
		t.shelves[item.form].excerpt.Gather(t.from(item), row)
	}
}

// Store sets a bound struct from an item's row.
func (t *Table) Store(to *schema.Binder, item *Item) {
	if item.form == whole {
		t.read |= readBit(item.ID)
		to.StoreFine(t.wholeRow(item))
	} else {
		to.StoreExcerpt(t.Row(item), schema.Audience(item.form-1))
	}
}

func (t *Table) row(item *Item) []int64 {
	if item.form == whole {
		return t.wholeRow(item)
	}
	s := &t.shelves[item.form]
	s.excerpt.Scatter(s.lent, t.from(item))
	return s.lent
}

func (t *Table) wholeRow(item *Item) []int64 { return t.from(item)[:t.width] }

// from returns the table's memory from the start of an item's row.
func (t *Table) from(item *Item) []int64 {
	if item.rank == rankResting {
		return t.restRows[item.at:]
	}
	return t.rows[item.at:]
}
