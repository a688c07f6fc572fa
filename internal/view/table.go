package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Table holds a picture's entities of one kind. Those at rest are kept from one frame to the next, so
// that a frame costs only what moves.
type Table struct {
	// Moving holds what has been added since the picture was reset, in order of id.
	Moving []Item
	// Woken holds the ids that have stopped resting since then.
	Woken []state.ID

	count  int // one more than Len, or 0 if that must be counted again
	rows   []int64
	width  int
	layout *schema.Layout
	// A painter has begun on it, has finished, and what is attached has been carried.
	painted, whole, mounted bool
	read                    uint64 // a bit for each row that has been asked for

	resting  []Item // the first sorted of them in order of id
	sorted   int
	awake    int // of resting, that only keep their place
	restRows []int64

	forms   [schema.Server]form      // by audience
	shelves [schema.Server + 1]shelf // by form
}

// An Item is one entity in a picture.
type Item struct {
	ID       state.ID
	Owner    state.Player
	at       int32
	rank     int64
	form     form
	mounting mounting
	// inPresent says, once it is mounted, that the end of its chain of parents is predicted.
	inPresent bool
}

// The ranks of the items in Table.resting.
const (
	rankResting = math.MinInt64 + iota
	rankAwake
)

func (t *Table) reset(l *schema.Layout) {
	t.Moving = t.Moving[:0]
	t.Woken = t.Woken[:0]
	t.rows = t.rows[:0]
	if t.layout != l {
		t.chooseForms(l)
	}
	t.painted = false
	t.whole = false
	t.mounted = false
	t.read = 0
	t.count = 0
}

// Add returns the row of a new item, for the caller to fill. Of two items with one id, Finish
// keeps the one of higher rank.
func (t *Table) Add(id state.ID, owner state.Player, rank int64) []int64 {
	_, row := t.add(id, owner, rank, whole, t.width)
	return row
}

func (t *Table) add(id state.ID, owner state.Player, rank int64, f form, width int) (*Item, []int64) {
	at := len(t.rows)
	t.Moving = append(t.Moving, Item{ID: id, Owner: owner, at: int32(at), rank: max(rank, RankAwaited), form: f})
	t.rows = slices.Grow(t.rows, width)[:at+width]
	return &t.Moving[len(t.Moving)-1], t.rows[at:]
}

// Amend returns the row of an item that has been added since the last sorting, or adds one of zeros. It needs no Keep.
func (t *Table) Amend(id state.ID) []int64 {
	for i := range slices.Backward(t.Moving) {
		if item := &t.Moving[i]; item.ID == id {
			t.widen(item)
			return t.Row(item)
		}
	}
	row := t.Add(id, 0, 0)
	clear(row)
	return row
}

// Rest is AddSent for an item that stays until Wake, and that any other with its id outranks.
func (t *Table) Rest(id state.ID, owner state.Player, a schema.Audience) (*Item, []int64) {
	item, f := find(t.resting[:t.sorted], id), t.forms[a]
	if item == nil {
		t.resting = append(t.resting, Item{ID: id, rank: rankResting})
		item = &t.resting[len(t.resting)-1]
		t.place(item, f)
	} else if item.form != f {
		t.free(item)
		t.place(item, f)
	}
	if item.rank == rankAwake {
		t.awake--
	}
	item.Owner = owner
	item.rank = rankResting
	clear(t.from(item)[:t.widthOf(f)])
	return item, t.row(item)
}

// Wake undoes Rest. The item keeps its place for a while, as it will probably rest again.
func (t *Table) Wake(id state.ID) {
	if item := find(t.resting[:t.sorted], id); item != nil && item.rank == rankResting {
		item.rank = rankAwake
		t.awake++
		t.Woken = append(t.Woken, id)
	}
}

// WakeAll is Wake for every item.
func (t *Table) WakeAll() {
	for _, item := range t.resting {
		t.Wake(item.ID)
	}
}

func byIDThenRank(a, b Item) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(b.rank, a.rank)) }

// Len is how many entities a finished table has.
func (t *Table) Len() int {
	if t.count == 0 {
		t.count = 1
		for c := new(Cursor); t.Next(c) != nil; {
			t.count++
		}
	}
	return t.count - 1
}

func (t *Table) sort() {
	t.count = 0
	slices.SortFunc(t.Moving, byIDThenRank)
	t.Moving = slices.CompactFunc(t.Moving, func(a, b Item) bool { return a.ID == b.ID })
	if t.sorted < len(t.resting) {
		t.mergeResting()
	}
	if t.awake > len(t.resting)/2 {
		t.resting = slices.DeleteFunc(t.resting, func(item Item) bool {
			if item.rank == rankAwake {
				t.free(&item)
			}
			return item.rank == rankAwake
		})
		t.awake = 0
	}
	t.sorted = len(t.resting)
}

// mergeResting moves the new items at the end of resting to their places, by way of Moving's spare room.
func (t *Table) mergeResting() {
	moving := len(t.Moving)
	t.Moving = append(t.Moving, t.resting[t.sorted:]...)
	added := t.Moving[moving:]
	t.Moving = t.Moving[:moving]
	slices.SortFunc(added, byIDThenRank)
	old := t.sorted
	for n, item := range slices.Backward(added) { // n more belong before it
		i, _ := slices.BinarySearchFunc(t.resting[:old], item.ID, byID)
		copy(t.resting[i+n+1:], t.resting[i:old])
		t.resting[i+n] = item
		old = i
	}
}

func byID(item Item, id state.ID) int { return cmp.Compare(item.ID, id) }

func find(items []Item, id state.ID) *Item {
	if i, ok := slices.BinarySearchFunc(items, id, byID); ok {
		return &items[i]
	}
	return nil
}

// Find returns the item with an id, or nil.
func (t *Table) Find(id state.ID) *Item {
	if item := find(t.Moving, id); item != nil {
		return item
	}
	if item := find(t.resting, id); item != nil && item.rank == rankResting {
		return item
	}
	return nil
}

// A Cursor is a place in a table. The zero Cursor is the start.
type Cursor struct{ moving, resting int }

// Next returns the next item in order of id, or nil.
func (t *Table) Next(c *Cursor) *Item {
	for ; c.resting < len(t.resting); c.resting++ {
		item := &t.resting[c.resting]
		moves := c.moving < len(t.Moving) && t.Moving[c.moving].ID <= item.ID
		if moves && t.Moving[c.moving].ID < item.ID {
			break
		}
		if !moves && item.rank == rankResting {
			c.resting++
			return item
		}
	}
	if c.moving == len(t.Moving) {
		return nil
	}
	c.moving++
	return &t.Moving[c.moving-1]
}
