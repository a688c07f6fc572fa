package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A frame holds of each kind only what has changed. That is three counts: of entities that have gone, that are
// new, and that are new or changed. Then for each that has gone comes how many of the last frame's to pass over.
// Then for each of the others comes how many of those left to pass over, whether it is new, and the change.
// In a keyframe all are new. A ledger writes this, and applyChanges reads it.

// A ledger has, by kind, the entities as a reader will have them.
type ledger []account

type account struct {
	// ids are those of the last frame, in order, and entries stand beside them.
	ids     []state.ID
	entries []*entry
	// changed has the entries that are new or were edited since then.
	changed, gone, free []*entry
}

// An entry is one entity in a ledger.
type entry struct {
	Entity
	kind                int
	was                 Entity // in the last frame, if edited
	fresh, edited, gone bool
}

// add returns the entry of a new entity, for the caller to fill before the frame is written.
func (l ledger) add(k *schema.Kind, id state.ID) *entry {
	a := &l[k.Index]
	if len(a.free) == 0 {
		a.free = append(a.free, new(entry))
	}
	e := a.free[len(a.free)-1]
	a.free = a.free[:len(a.free)-1]
	*e = entry{Entity: Entity{ID: id, Row: e.Row[:0], Pages: e.Pages[:0], SentTo: e.SentTo[:0]}, kind: k.Index, was: e.was, fresh: true, edited: true}
	a.changed = append(a.changed, e)
	return e
}

// edit comes before any change to an entry.
func (l ledger) edit(e *entry) {
	if e.edited {
		return
	}
	e.edited = true
	l[e.kind].changed = append(l[e.kind].changed, e)
	was := &e.was
	was.before, was.Row = was.Row, append(was.before[:0], e.Row...)
	was.runsTo = e.runsTo
	was.Standing = e.Standing
	was.Pages = append(was.Pages[:0], e.Pages...)
	was.SentTo = append(was.SentTo[:0], e.SentTo...)
}

// set gives an entry a standing and a row, whose lists are in a store.
func (l ledger) set(e *entry, s Standing, row []int64, layout *schema.Layout, store *schema.Pages) {
	if e.fresh || e.Standing != s || !slices.Equal(e.Row, row) {
		l.edit(e)
		e.Standing = s
		e.Row = append(e.Row[:0], row...)
		e.Pages = capturePages(e.Pages, store, layout, row)
	}
}

// remove takes out an entity that the last frame had.
func (l ledger) remove(e *entry) {
	e.gone = true
	l[e.kind].gone = append(l[e.kind].gone, e)
}

func byID(a, b *entry) int { return cmp.Compare(a.ID, b.ID) }

// placeOf finds an id from a place on. When all of a kind move, it is the very next.
func (a *account) placeOf(id state.ID, from int) int {
	if a.ids[from] == id {
		return from
	}
	i, _ := slices.BinarySearch(a.ids[from:], id)
	return from + i
}

// write writes a kind's changes, or for a keyframe all of it.
func (a *account) write(c coder, l *schema.Layout, tick int64, key bool) {
	if len(a.gone) > 0 {
		a.changed = slices.DeleteFunc(a.changed, func(e *entry) bool { return e.gone })
	}
	slices.SortFunc(a.gone, byID)
	slices.SortFunc(a.changed, byID)
	fresh := 0
	for _, e := range a.changed {
		if e.fresh {
			fresh++
		}
	}
	gone, n := a.gone, len(a.ids)-len(a.gone)+fresh
	counts := [3]int{len(gone), fresh, len(a.changed)}
	if key {
		gone = nil
		counts = [3]int{0, n, n}
	}
	for _, count := range counts {
		c.Count(count, state.MaxEntities)
	}
	c.Charge(heldCost(l, n, counts[2]))
	next := 0
	for _, e := range gone {
		place := a.placeOf(e.ID, next)
		c.Count(place-next, len(a.ids))
		next = place + 1
	}
	a.dropGone()
	a.takeFresh(fresh)
	if key {
		a.changed = append(a.changed[:0], a.entries...)
	}
	a.writeChanged(c, l, tick, key)
}

// heldCost is the memory that a kind's entities take, less the rows of those that have changed.
func heldCost(l *schema.Layout, all, changed int) int {
	return all*stored.ItemCost + (all-changed)*8*l.Width()
}

func (a *account) dropGone() {
	if len(a.gone) == 0 {
		return
	}
	kept := a.placeOf(a.gone[0].ID, 0)
	from := kept + 1
	for i := range a.gone {
		to := len(a.ids)
		if i+1 < len(a.gone) {
			to = a.placeOf(a.gone[i+1].ID, from)
		}
		copy(a.ids[kept:], a.ids[from:to])
		kept += copy(a.entries[kept:], a.entries[from:to])
		from = to + 1
	}
	a.ids = a.ids[:kept]
	a.entries = a.entries[:kept]
	a.free = append(a.free, a.gone...)
	a.gone = a.gone[:0]
}

// takeFresh merges in the n new entries.
func (a *account) takeFresh(n int) {
	old := len(a.ids)
	a.ids = slices.Grow(a.ids, n)[:old+n]
	a.entries = slices.Grow(a.entries, n)[:old+n]
	for j := len(a.changed) - 1; n > 0; j-- {
		e := a.changed[j]
		if !e.fresh {
			continue
		}
		i, _ := slices.BinarySearch(a.ids[:old], e.ID)
		copy(a.ids[i+n:], a.ids[i:old])
		copy(a.entries[i+n:], a.entries[i:old])
		n--
		a.ids[i+n] = e.ID
		a.entries[i+n] = e
		old = i
	}
}

var noEntity Entity

func (a *account) writeChanged(c coder, l *schema.Layout, tick int64, key bool) {
	next := 0
	for _, e := range a.changed {
		place, was := a.placeOf(e.ID, next), &e.was
		head := 2 * (place - next)
		next = place + 1
		if !e.fresh && !key {
			c.Uint(uint64(head))
		} else {
			c.Uint(uint64(head + 1))
			c.Uint(uint64(e.ID - a.idBefore(place)))
			was = &noEntity
		}
		c.change(&e.Entity, was, l, tick)
		e.fresh = false
		e.edited = false
	}
	a.changed = a.changed[:0]
}

func (a *account) idBefore(place int) state.ID {
	if place == 0 {
		return 0
	}
	return a.ids[place-1]
}

// A holding is one kind's entities, as a reader has them.
type holding struct {
	entities []Entity
	// private says that no frame which is kept has them, so that they can be changed where they are.
	private bool
}

// applyChanges reads a kind's changes, and returns how much of the memory that it charged is the last frame's too.
func (c coder) applyChanges(h *holding, l *schema.Layout, tick int64) (shared int) {
	gone := c.Count(0, len(h.entities))
	kept := len(h.entities) - gone
	fresh := c.Count(0, state.MaxEntities-kept)
	changed := c.Count(0, kept+fresh)
	cost := heldCost(l, kept+fresh, changed)
	if !c.Charge(cost) || !c.Require(fresh <= changed && gone+changed <= len(c.Data())) || gone+changed == 0 {
		return cost
	}
	if !h.private {
		h.entities = append(make([]Entity, 0, max(len(h.entities), kept+fresh)), h.entities...)
		h.private = true
	}
	all := c.dropGone(h.entities, gone)
	if fresh > 0 && !c.Failed() { // those that are left move to the end, and back as they are passed
		all = slices.Grow(all, fresh)[:kept+fresh]
		copy(all[fresh:], all[:kept])
	}
	to, from := 0, fresh
	for ; changed > 0 && !c.Failed(); changed-- {
		head := c.Count(0, 2*(len(all)-from)+1)
		if to < from {
			copy(all[to:], all[from:][:head/2])
		}
		to += head / 2
		from += head / 2
		var was Entity
		if head%2 == 0 && c.Require(from < len(all)) {
			was = all[from]
			from++
		} else if c.Require(to < from) {
			was.ID = c.freshID(all[:to], all[from:])
		}
		if !c.Failed() {
			all[to] = was
			c.change(&all[to], &was, l, tick)
			to++
		}
	}
	c.Require(to == from)
	h.entities = all
	return cost - len(all)*stored.ItemCost
}

func (c coder) dropGone(all []Entity, gone int) []Entity {
	to, from := 0, 0
	for ; gone > 0; gone-- {
		skip := c.Count(0, len(all)-from-1)
		if c.Failed() {
			return nil
		}
		to += copy(all[to:], all[from:][:skip])
		from += skip + 1
	}
	if to == from {
		return all
	}
	return all[:to+copy(all[to:], all[from:])]
}

// freshID reads an id that must lie between two lists of entities.
func (c coder) freshID(before, after []Entity) state.ID {
	var last state.ID
	if len(before) > 0 {
		last = before[len(before)-1].ID
	}
	id := last + state.ID(c.Uint(0))
	c.Require(id > last && (len(after) == 0 || id < after[0].ID))
	return id
}
