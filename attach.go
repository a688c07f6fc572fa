package hindcast

import "github.com/hindcast/hindcast/internal/state"

// Attach has an entity ride on another, and reports whether it did: not if this side does not simulate the
// child, or if either has gone. The child's kind must be [Attachable].
//
// The child stays where it is. From then on the position, facing and aim that its steps and edits are given are
// in the parent's frame, so set them after the call to take a seat. Whatever reads it, such as [Kind.Get], gives
// them in the world's frame, with the parent where that source has it. A parent turns its frame by its field
// tagged facing, if it has one.
//
// A child is sent only to those who are sent its parent, and its owner always is. If the parent is removed, the
// child is detached at the end of that tick. A cycle, or a chain of over 32 parents, is a mistake.
func (t *Tick) Attach(child, parent ID) (attached bool) {
	s := t.writable("Attach")
	e, to := s.Editable(state.ID(child)), s.Mounts.Find(state.ID(parent))
	if e == nil || to == nil {
		return false
	}
	t.throughRow(e, func() {
		t.saveAncestors(to)
		attached = s.Mounts.Attach(e, to)
	})
	return attached
}

// Detach undoes [Tick.Attach], if this side simulates the entity, and leaves it where it is in the world.
func (t *Tick) Detach(child ID) {
	s := t.writable("Detach")
	if e := s.Editable(state.ID(child)); e != nil && e.Kind.Layout.ParentOf(e.Row) != 0 {
		t.throughRow(e, func() { s.Mounts.Detach(e) })
	}
}

// Parent returns the entity that one is attached to, or zero.
func (k *Kind[T]) Parent(s Source, id ID) ID {
	if row := k.rowOf(s, id); row != nil {
		return ID(state.ParentIn(k.part.layout, row).ID())
	}
	return 0
}

// throughRow changes an entity's row, although a step or an edit may have its value in hand.
func (t *Tick) throughRow(e *state.Entity, change func()) {
	t.saveAncestors(e)
	change()
	if p := *t.lenderOf(e); p != nil {
		p.restore(e)
	}
}

// saveAncestors brings the rows of an entity, and of all that it is attached to, up to date with the running rule.
func (t *Tick) saveAncestors(e *state.Entity) {
	t.sim.Mounts.Fetch(e)
	for n := 0; e != nil && n <= state.MaxParents; n++ {
		if p := *t.lenderOf(e); p != nil {
			p.save(t, e)
		}
		e = t.sim.World.Parent(e)
	}
}

// lenderOf returns the place of the lender of an entity's kind, which holds nil until it first lends.
func (t *Tick) lenderOf(e *state.Entity) *anyLender {
	return &t.pools.lenders[t.game.kinds[e.Kind.Index].slot]
}
