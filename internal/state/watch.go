package state

import "github.com/hindcast/hindcast/internal/schema"

// A Watch gathers the entities of a kind that may have come, gone or changed, by a rule or by a rollback.
// It lets an index keep up without a pass over the kind.
type Watch struct {
	kind    *schema.Kind
	stirred []*Entity
	listed  []bool // by Index
}

// WatchKind returns a new watch, in which every entity of the kind is stirred.
func (w *Writer) WatchKind(k *schema.Kind) *Watch {
	watch, p := &Watch{kind: k}, &w.World.kinds[k.Index]
	p.watches = append(p.watches, watch)
	for _, e := range p.all.sorted() {
		watch.stir(e)
	}
	return watch
}

func (w *Watch) stir(e *Entity) {
	if missing := int(e.Index) + 1 - len(w.listed); missing > 0 {
		w.listed = append(w.listed, make([]bool, missing)...)
	}
	if !w.listed[e.Index] {
		w.listed[e.Index] = true
		w.stirred = append(w.stirred, e)
	}
}

// Next takes an entity that has been stirred, and says whether it is now in the world. It is nil at the end.
func (w *Watch) Next() (e *Entity, present bool) {
	n := len(w.stirred)
	if n == 0 {
		return nil, false
	}
	e = w.stirred[n-1]
	w.stirred = w.stirred[:n-1]
	w.listed[e.Index] = false
	return e, e.listed && e.Alive() && e.Kind == w.kind
}

// Stir tells the watches of an entity's kind that it may have changed.
func (w *Writer) Stir(e *Entity) {
	for _, watch := range w.World.kinds[e.Kind.Index].watches {
		watch.stir(e)
	}
}
