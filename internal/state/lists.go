package state

import "github.com/hindcast/hindcast/internal/schema"

// MarkPages implements schema.Holder.
func (w *World) MarkPages(store *schema.Pages) {
	for _, k := range w.Game.Kinds {
		if len(k.Layout.Lists) == 0 {
			continue
		}
		for _, e := range w.Of(k) {
			e.MarkPages(store)
		}
	}
	for _, e := range w.dead.entities {
		e.MarkPages(store)
	}
}

// MarkPages implements schema.Holder.
func (e *Entity) MarkPages(store *schema.Pages) {
	l := e.Kind.Layout
	store.Mark(l, e.Row)
	for i := 0; i < e.Track.Len() && len(l.Lists) > 0; i++ {
		store.Mark(l, e.Track.Sample(i).Row)
	}
}

// ChunkID names a chunk of a grid. It is the same on every side, whichever of them sets a cell there first.
func ChunkID(k *schema.Kind, chunk int) ID { return KeyedID | ID(k.Index*schema.MaxChunks+chunk) }

// ChunkOf undoes ChunkID.
func ChunkOf(id ID) int { return int(id % schema.MaxChunks) }

// drafts are the chunks whose cells this tick has set.
type drafts struct {
	byEntity map[*Entity]*schema.Draft
	order    []*Entity
	free     []*schema.Draft
}

// keptDrafts is how many drafts keep their memory for later ticks.
const keptDrafts = 64

// Draft returns a chunk's cells, to be changed. Its row has them from the commit.
func (w *Writer) Draft(e *Entity) *schema.Draft {
	all := &w.drafts
	if d := all.byEntity[e]; d != nil {
		return d
	}
	if all.byEntity == nil {
		all.byEntity = map[*Entity]*schema.Draft{}
	}
	if len(all.free) == 0 {
		all.free = append(all.free, new(schema.Draft))
	}
	d := all.free[len(all.free)-1]
	all.free = all.free[:len(all.free)-1]
	d.Open(e.Kind.Layout, w.World.Pages, e.Row)
	all.byEntity[e] = d
	all.order = append(all.order, e)
	w.Changed(e)
	return d
}

// Drafted returns a chunk's draft, or nil.
func (w *Writer) Drafted(e *Entity) *schema.Draft { return w.drafts.byEntity[e] }

// CloseDrafts puts the drafts in their rows.
func (w *Writer) CloseDrafts() {
	all := &w.drafts
	for _, e := range all.order {
		d := all.byEntity[e]
		d.Close(w.World.Pages, e.Row)
		delete(all.byEntity, e)
		if len(all.free) < keptDrafts {
			all.free = append(all.free, d)
		}
	}
	all.order = all.order[:0]
}
