package hindcast

import (
	"reflect"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A scratch is a value whose fields are bound, through which rows become structs and back.
type scratch[T any] struct {
	value  T
	binder *schema.Binder
	open   *state.Entity // the entity that a step or an edit has in it

	buttons []*Button // of an input
	look    *Look
}

// A pool holds one part's scratches for one goroutine.
type pool[T any] struct {
	layout *schema.Layout
	reader *scratch[T]
	stack  []*scratch[T]
	depth  int
	row    []int64
}

// pools holds a pool for each part of a game, made when first needed.
type pools struct {
	game *Game
	list []anyPool
}

type anyPool interface{ isPool() }

func (*pool[T]) isPool() {}

func newPools(g *Game) *pools { return &pools{game: g, list: make([]anyPool, len(g.parts))} }

func poolOf[T any](s *pools, p *part) *pool[T] {
	if p.game != s.game {
		panic("hindcast: " + p.layout.Name + " was defined for another Game than the one being run")
	}
	found, ok := s.list[p.slot].(*pool[T])
	if !ok {
		found = &pool[T]{layout: p.layout, reader: newScratch[T](p.layout), row: p.layout.Zero()}
		s.list[p.slot] = found
	}
	return found
}

func newScratch[T any](l *schema.Layout) *scratch[T] {
	s := new(scratch[T])
	s.binder = l.Bind(reflect.ValueOf(&s.value))
	s.buttons, s.look = schema.Controls[Button, Look](s.binder)
	return s
}

// read returns a row's value, valid until the pool's next read or write.
func (p *pool[T]) read(row []int64) *T {
	p.reader.binder.Store(row)
	return &p.reader.value
}

// readFine is read for a row of a picture.
func (p *pool[T]) readFine(row []int64) *T {
	p.reader.binder.StoreFine(row)
	return &p.reader.value
}

// current returns an entity's value, with the changes of a step or edit that is under way.
func (p *pool[T]) current(e *state.Entity) *T {
	if s := p.opened(e); s != nil {
		return &s.value
	}
	return p.read(e.Row)
}

// write returns a value's row, valid until the pool's next write.
func (p *pool[T]) write(v *T) []int64 {
	p.reader.value = *v
	clear(p.row)
	p.reader.binder.Load(p.row)
	p.layout.Clamp(p.row, schema.Server)
	return p.row
}

func (p *pool[T]) opened(e *state.Entity) *scratch[T] {
	for _, s := range p.stack[:p.depth] {
		if s.open == e {
			return s
		}
	}
	return nil
}

// push returns a scratch that holds row, and that nothing else uses until pop.
func (p *pool[T]) push(row []int64, e *state.Entity) *scratch[T] {
	if p.depth == len(p.stack) {
		p.stack = append(p.stack, newScratch[T](p.layout))
	}
	s := p.stack[p.depth]
	p.depth++
	s.open = e
	s.binder.Store(row)
	return s
}

func (p *pool[T]) pop() { p.depth-- }
