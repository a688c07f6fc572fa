package hindcast

import (
	"reflect"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
)

// A Singleton is one value for the whole match, such as the score. The server changes it, and every
// snapshot carries it.
type Singleton[T any] struct {
	kind  *Kind[T]
	first T
}

// NewSingleton adds a singleton to a game, with the value that each match starts with unless
// [ServerConfig.Start] has another.
func NewSingleton[T any](g *Game, first T) *Singleton[T] { return newSingleton(g, false, first) }

func newSingleton[T any](g *Game, setup bool, first T) *Singleton[T] {
	role := "singleton"
	if setup {
		role = "setup"
	}
	p := newPart[T](g, role, schema.State)
	s := &Singleton[T]{&Kind[T]{p, g.addKind(p, role, schema.KindOptions{Singleton: true, Setup: setup, Latest: true, Priority: 1})}, first}
	s.kind.kind.First = reflect.ValueOf(&s.first)
	add(g, &g.on.firsts, func(t *Tick) { s.kind.Spawn(t, s.startValue(t)) })
	return s
}

// Get returns the value. Before a client's first snapshot it is the one given to NewSingleton.
func (s *Singleton[T]) Get(from Source) T {
	if c := s.kind.cursor(from); c.next() {
		return *c.value()
	}
	p := poolOf[T](from.source().pools, s.kind.part)
	p.reader.value = s.first
	p.reader.binder.Unshare()
	return p.reader.value
}

// Edit changes the value on the server, and does nothing on a client.
func (s *Singleton[T]) Edit(t *Tick, edit func(*T)) {
	if list := t.writable("Edit").World.Of(s.kind.kind); len(list) > 0 {
		s.kind.Edit(t, ID(list[0].ID), edit)
	}
}

// A Setup is a small replicated value S, such as a map's name, from which each side builds its own
// R, such as that map's walls. Rules reach R through the Setup rather than a captured variable,
// which every match and client in the process would share.
type Setup[S, R any] struct {
	value *Singleton[S]
	index int
}

type setupRules struct {
	kind *schema.Kind
	// build returns what is built from a row: old, if that will do. With no row it starts from the first value.
	build func(row []int64, pages *schema.Pages, old resource) resource
}

// resource returns what is built from a setup's present value.
func (t *Tick) resource(i int) resource {
	setup := &t.game.setups[i]
	var row []int64
	walk := t.sim.Walk(setup.kind)
	if e := walk.Next(); e != nil {
		row = e.Row
	}
	t.resources[i] = setup.build(row, t.pools.pages, t.resources[i])
	return t.resources[i]
}

// A resource is a built setup. It is replaced, never changed, so a view can keep it.
type resource interface{ builtFrom() []int64 }

// changed reports whether the rules may have changed what a setup built, as it is not what would be built now.
func (t *Tick) changed(setup int) bool {
	old := t.resources[setup]
	return old != nil && !reflect.DeepEqual(old, t.rebuilt(setup))
}

// rebuilt returns a setup's resource built anew.
func (t *Tick) rebuilt(setup int) resource {
	t.resources[setup] = nil
	return t.resource(setup)
}

type built[R any] struct {
	row   []int64
	value R
}

func (b *built[R]) builtFrom() []int64 { return b.row }

// NewSetup adds a setup to a game, with the value that each match starts with. Each server and each
// client calls build once for each value. A client's comes from its server, within the ranges of the
// tags, and build must accept any such value. What it builds must never change: for that there is a [Resource].
func NewSetup[S, R any](g *Game, first S, build func(S) R) *Setup[S, R] {
	s := &Setup[S, R]{value: newSingleton(g, true, first)}
	k := s.value.kind
	s.index = add(g, &g.setups, setupRules{k.kind, func(row []int64, pages *schema.Pages, old resource) resource {
		if old != nil && (row == nil || k.part.layout.SameValue(old.builtFrom(), row)) {
			return old
		}
		p := poolOf[S](newStatePools(g, pages), k.part)
		if row == nil {
			row, _ = p.write(&first)
		}
		return &built[R]{slices.Clone(row), build(*p.read(row))}
	}})
	return s
}

// Get returns the replicated value.
func (s *Setup[S, R]) Get(from Source) S { return s.value.Get(from) }

// Built returns what this side has built from the current value.
func (s *Setup[S, R]) Built(from Source) R {
	src := from.source()
	var r resource
	if src.tick != nil {
		r = src.tick.resource(s.index)
	} else {
		r = src.resources[s.index]
	}
	b, _ := r.(*built[R])
	return b.value
}

// Change sets a new value, on the server, and Built returns what is built from it at once. The tick is
// a barrier: every entity teleports, nothing is rewound across it, input made before a player saw the
// change is void, and so are effects announced before the call. Entities stay, so remove and move
// them in the same step. Only those that are [Local] end with the map.
func (s *Setup[S, R]) Change(t *Tick, to S) {
	simulation := t.writable("Change")
	s.value.Edit(t, func(v *S) { *v = to })
	simulation.OnServer((*sim.Authority).ChangeMap)
}
