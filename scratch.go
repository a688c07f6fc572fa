package hindcast

import (
	"reflect"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A scratch is a value whose fields are bound, through which rows become structs and back.
type scratch[T any] struct {
	value  T
	binder *schema.Binder

	buttons []*Button // of an input
	look    *Look
}

// A pool holds one part's scratches for one goroutine.
type pool[T any] struct {
	layout *schema.Layout
	reader *scratch[T]
	row    []int64
	driven *drivenControls[T] // of an input
	// The memory of the slices that are lent: to a step, to the loans, and to the last borrowed read.
	stepArena, loanArena, readArena schema.Arena

	// stepper holds the entity whose own step is running.
	stepper  *scratch[T]
	stepping *state.Entity
	// loans hold the entities that the running rule has been given a pointer to. Each keeps its own
	// value until the rule returns, so that a pointer that is kept never turns into another entity.
	loans  []*loan[T]
	lent   int
	loanOf []int32 // by Index: a place in loans, which counts only if it is that entity's
}

type loan[T any] struct {
	value  T
	entity *state.Entity
	id     state.ID
	depth  int // of the calls that are changing it
}

// pools holds a pool for each part of a game, made when first needed.
type pools struct {
	game *Game
	list []any // each a *pool of its part's type; an interface with methods would link them for every part
	// lenders has, in the same places, those that have ever given a rule a pointer.
	lenders []anyLender
	// pages has the contents of the lists in the rows that they read.
	pages *schema.Pages
}

// A lender is the pool of a kind. Its methods are apart from the pool's so that they are not linked for
// every event, message and input too, which a browser would download. The pool is not embedded, or every package
// that uses a kind would compile each of its methods twice more.
type lender[T any] struct{ pool *pool[T] }

type anyLender interface {
	// recall ends the loans, and keeps what was written through them.
	recall(t *Tick)
	// save puts in an entity's row the value that the running rule has a pointer to, if any, and restore undoes it.
	save(t *Tick, e *state.Entity)
	restore(e *state.Entity)
}

// newPools returns pools for values, which have no lists.
func newPools(g *Game) *pools { return &pools{game: g, list: make([]any, len(g.parts))} }

// newStatePools returns pools that can read entities too.
func newStatePools(g *Game, pages *schema.Pages) *pools {
	p := newPools(g)
	p.pages = pages
	p.lenders = make([]anyLender, len(g.parts))
	return p
}

func poolOf[T any](s *pools, p *part) *pool[T] {
	if p.game != s.game {
		panic(p.ofAnotherGame())
	}
	found, ok := s.list[p.slot].(*pool[T])
	if !ok {
		found = &pool[T]{layout: p.layout, reader: newScratch[T](p.layout), row: p.layout.Zero()}
		found.reader.binder.UsePages(s.pages)
		s.list[p.slot] = found
	}
	return found
}

func (p *part) ofAnotherGame() string {
	return "hindcast: " + p.layout.Name + " was defined for another Game than the one being run"
}

func newScratch[T any](l *schema.Layout) *scratch[T] {
	s := new(scratch[T])
	s.binder = l.Bind(reflect.ValueOf(&s.value))
	s.buttons, s.look = schema.Controls[Button, Look](s.binder)
	return s
}

// read returns a row's value, valid until the pool's next read or write. Its slices are the caller's.
func (p *pool[T]) read(row []int64) *T { return p.readInto(row, nil) }

func (p *pool[T]) readInto(row []int64, arena *schema.Arena) *T {
	p.reader.binder.UseArena(arena)
	p.reader.binder.Store(row)
	return &p.reader.value
}

// borrow is read with slices that last only until the next borrowed read.
func (p *pool[T]) borrow(row []int64) *T { return p.readInto(row, p.arenaFor(true)) }

func (p *pool[T]) arenaFor(borrowed bool) *schema.Arena {
	if !borrowed {
		return nil
	}
	p.readArena.Reset()
	return &p.readArena
}

// readFine is read or borrow for an item of a picture.
func (p *pool[T]) readFine(table *view.Table, item *view.Item, borrowed bool) *T {
	p.reader.binder.UseArena(p.arenaFor(borrowed))
	table.Store(p.reader.binder, item)
	return &p.reader.value
}

// inHand returns the value that the running rule has a pointer to, or nil.
func (p *pool[T]) inHand(e *state.Entity) *T {
	if e == p.stepping {
		return &p.stepper.value
	}
	if l := p.loan(e); l != nil {
		return &l.value
	}
	return nil
}

// current is read or borrow for an entity, in the world's frame, with the changes of a step or edit that is under way.
func (p *pool[T]) current(t *Tick, e *state.Entity, borrowed bool) *T {
	v := p.inHand(e)
	switch {
	case p.layout.ParentOf(e.Row) != 0:
		t.saveAncestors(e)
		return p.readInto(t.sim.World.InWorld(e), p.arenaFor(borrowed))
	case v == nil:
		return p.readInto(e.Row, p.arenaFor(borrowed))
	case borrowed || len(p.layout.Lists) == 0:
		return v
	}
	p.reader.value = *v
	p.reader.binder.Unshare()
	return &p.reader.value
}

func (by lender[T]) save(t *Tick, e *state.Entity) {
	p := by.pool
	v := p.inHand(e)
	if v == nil {
		return
	}
	p.reader.value = *v
	if changed := p.reader.binder.Load(e.Row); !changed {
		return
	}
	if e == p.stepping {
		t.sim.Stepped(e)
	} else {
		t.edited(e)
	}
}

func (by lender[T]) restore(e *state.Entity) {
	p := by.pool
	if e == p.stepping {
		p.stepper.binder.Store(e.Row)
	} else if l := p.loan(e); l != nil {
		l.value = *p.readInto(e.Row, &p.loanArena)
	}
}

// edited notes that the running rule has changed an entity through a pointer that it was lent.
func (t *Tick) edited(e *state.Entity) {
	outer := t.sim.Scope.EnterEdit(e)
	t.sim.Edited(e)
	t.sim.Scope.Leave(outer)
}

// write returns a value's row, valid until the pool's next write, and what of it could not be kept.
func (p *pool[T]) write(v *T) ([]int64, schema.Fault) {
	p.reader.value = *v
	clear(p.row)
	p.reader.binder.Load(p.row)
	p.layout.Clamp(p.row, schema.Server)
	return p.row, p.reader.binder.Fault()
}

// step runs an entity's own step.
func (p *pool[T]) step(t *Tick, e *state.Entity, step func(*Tick, *T)) {
	if p.stepper == nil {
		p.stepper = newScratch[T](p.layout)
		p.stepper.binder.UsePages(t.pools.pages)
		p.stepper.binder.UseArena(&p.stepArena)
		*t.lenderOf(e) = lender[T]{p}
	}
	s := p.stepper
	p.stepArena.Reset()
	s.binder.Store(e.Row)
	p.stepping = e
	defer func() { p.stepping = nil }()
	step(t, &s.value)
	if s.binder.Load(e.Row) || e.Flies() {
		t.sim.Stepped(e)
	}
	t.checkState(p.layout, s.binder.Fault())
}

// changing reports whether a call that is under way has the entity in its hands.
func (p *pool[T]) changing(e *state.Entity) bool {
	l := p.loan(e)
	return e == p.stepping || l != nil && l.depth > 0
}

// change runs an edit.
func (p *pool[T]) change(t *Tick, e *state.Entity, edit func(*T)) {
	if p.changing(e) {
		edit(p.inHand(e))
		t.sim.Edited(e)
		return
	}
	l := p.lend(t, e)
	l.depth++
	edit(&l.value)
	l.depth--
	if p.keep(t, l) {
		t.sim.Edited(e)
	}
	l.value = *p.readInto(e.Row, &p.loanArena) // rounded and clamped, as any other reader would have it
}

func (p *pool[T]) loan(e *state.Entity) *loan[T] {
	if int(e.Index) >= len(p.loanOf) || int(p.loanOf[e.Index]) >= p.lent {
		return nil
	}
	if l := p.loans[p.loanOf[e.Index]]; l.entity == e && l.id == e.ID {
		return l
	}
	return nil
}

func (p *pool[T]) lend(t *Tick, e *state.Entity) *loan[T] {
	if l := p.loan(e); l != nil {
		return l
	}
	if p.lent == 0 {
		t.lenders = append(t.lenders, lender[T]{p})
		p.loanArena.Reset()
	}
	if p.lent == len(p.loans) {
		p.loans = append(p.loans, new(loan[T]))
		*t.lenderOf(e) = lender[T]{p}
	}
	if missing := int(e.Index) + 1 - len(p.loanOf); missing > 0 {
		p.loanOf = append(p.loanOf, make([]int32, missing)...)
	}
	l := p.loans[p.lent]
	*l = loan[T]{value: *p.readInto(e.Row, &p.loanArena), entity: e, id: e.ID}
	p.loanOf[e.Index] = int32(p.lent)
	p.lent++
	return l
}

// keep puts a loan's value in its entity's row, and reports whether that changed it.
func (p *pool[T]) keep(t *Tick, l *loan[T]) (changed bool) {
	p.reader.value = l.value
	changed = p.reader.binder.Load(l.entity.Row)
	t.checkState(p.layout, p.reader.binder.Fault())
	return changed
}

func (by lender[T]) recall(t *Tick) {
	p := by.pool
	loans := p.loans[:p.lent]
	p.lent = 0
	for _, l := range loans {
		if e := l.entity; e.ID == l.id && p.keep(t, l) {
			t.edited(e)
		}
	}
}
