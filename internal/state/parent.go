package state

import "github.com/hindcast/hindcast/internal/schema"

// MaxParents bounds the chain above an attached entity.
const MaxParents = 32

// A Parent is what a row's column of the parent holds: an id and its kind, or 0.
type Parent int64

// ParentIn returns the parent that a row names.
func ParentIn(l *schema.Layout, row []int64) Parent { return Parent(l.ParentOf(row)) }

// AsParent returns what names an entity in its children's rows.
func AsParent(k *schema.Kind, id ID) Parent { return Parent(k.Index)<<schema.ParentBits | Parent(id) }

// ID is the parent's.
func (p Parent) ID() ID { return ID(p) & (1<<schema.ParentBits - 1) }

// Kind is the parent's, or nil if a peer or a file has named none that there is.
func (p Parent) Kind(game *schema.Game) *schema.Kind {
	if i := int(p >> schema.ParentBits); p != 0 && i < len(game.Kinds) && game.Kinds[i].Layout.Dims > 0 {
		return game.Kinds[i]
	}
	return nil
}

// Parent returns the entity that one is attached to, alive or lately dead, or nil.
func (w *World) Parent(e *Entity) *Entity {
	p := ParentIn(e.Kind.Layout, e.Row)
	if p == 0 {
		return nil
	}
	if parent := w.Find(p.ID()); parent != nil && parent.Kind == p.Kind(w.Game) {
		return parent
	}
	return nil
}

// Carry takes a row of an entity's from its parent's frame to the world's.
func (w *World) Carry(e *Entity, row []int64) {
	var chain [2 * MaxParents]*Entity
	n := 0
	for parent := w.Parent(e); parent != nil && n < len(chain); parent = w.Parent(parent) {
		chain[n] = parent
		n++
	}
	if n == 0 {
		return
	}
	pose := schema.Numbers{Layout: chain[n-1].Kind.Layout, Row: chain[n-1].Row}.Pose()
	for n--; n > 0; n-- {
		w.carried = append(w.carried[:0], chain[n-1].Row...)
		link := schema.Numbers{Layout: chain[n-1].Kind.Layout, Row: w.carried}
		pose.Carry(link)
		pose = link.Pose()
	}
	pose.Carry(schema.Numbers{Layout: e.Kind.Layout, Row: row})
}

// InWorld returns an entity's row in the world's frame, until the next call.
func (w *World) InWorld(e *Entity) []int64 {
	if e.Kind.Layout.ParentOf(e.Row) == 0 {
		return e.Row
	}
	w.placed = append(w.placed[:0], e.Row...)
	w.Carry(e, w.placed)
	return w.placed
}

// Place returns where an entity is in the world.
func (w *World) Place(e *Entity) [3]float64 { return e.Kind.Layout.Place(w.InWorld(e)) }
