package state

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
)

// reviewEvery is how many commits an entity's memory must go unused before another kind may have it. By
// then nothing still takes it for one of its old kind.
const reviewEvery = 128

// spares is the memory of entities that no kind has needed lately, so that a world holds about the most that
// it has had at once, and not the sum of each kind's most.
type spares struct {
	list    []*Entity
	commits int
}

// obtain returns memory for an entity, with a row of its kind's width.
func (s *spares) obtain(world *World, k *schema.Kind) *Entity {
	width := k.Layout.Width()
	p := &world.kinds[k.Index]
	if n := len(p.free) - 1; n >= 0 {
		e := p.free[n]
		p.free = p.free[:n]
		p.idle = min(p.idle, n)
		return e
	}
	if n := len(s.list) - 1; n >= 0 {
		e := s.list[n]
		s.list = s.list[:n]
		e.Row = slices.Grow(e.Row[:0], width)[:width]
		return e
	}
	return indexNewEntity(world, width, 0)
}

// indexNewEntity makes an entity at the world's next index, marked as last changed at a time.
func indexNewEntity(world *World, width int, changed int64) *Entity {
	e := &Entity{Index: int32(world.Indexes()), Row: make([]int64, width)}
	world.changes.ByIndex = append(world.changes.ByIndex, e)
	for a := range schema.Server {
		world.changes.Steps[a] = append(world.changes.Steps[a], changed)
		world.changes.Exact[a] = append(world.changes.Exact[a], changed)
	}
	return e
}

// Release lets a detached entity's memory be reused.
func (w *Writer) Release(e *Entity) {
	p := &w.World.kinds[e.Kind.Index]
	e.ID = 0
	e.dirty = false
	e.Track.Shrink()
	p.free = append(p.free, e)
}

// review follows a commit. Now and then it takes what each kind has not needed.
func (s *spares) review(world *World, rings *history.Store) {
	s.commits++
	if s.commits%reviewEvery != 0 {
		return
	}
	for i := range world.kinds {
		p := &world.kinds[i]
		s.list = append(s.list, p.free[:p.idle]...)
		p.free = slices.Delete(p.free, 0, p.idle)
		p.idle = len(p.free)
	}
	rings.Trim()
}
