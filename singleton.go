package hindcast

import (
	"slices"

	"github.com/hindcast/hindcast/internal/world"
)

// A Singleton is one value for the whole match, such as the score. The server changes it, and every
// snapshot carries it.
type Singleton[T any] struct {
	kind  *Kind[T]
	first T
}

// NewSingleton adds a singleton to a game, with the value that each match starts with.
func NewSingleton[T any](g *Game, first T) *Singleton[T] { return newSingleton(g, "singleton", first) }

func newSingleton[T any](g *Game, role string, first T) *Singleton[T] {
	s := &Singleton[T]{newKind[T](g, role, world.KindOptions{Singleton: true, Latest: true, Priority: 1}), first}
	add(g, &g.firsts, func(t *Tick) { s.kind.Spawn(t, first) })
	return s
}

// Get returns the value. Before a client's first snapshot it is the value that matches start with.
func (s *Singleton[T]) Get(from Source) T {
	if c := s.kind.cursor(from); c.next() {
		return *c.value()
	}
	return s.first
}

// Edit changes the value on the server, and does nothing on a client.
func (s *Singleton[T]) Edit(t *Tick, edit func(*T)) {
	if list := t.world.Of(s.kind.kind); len(list) > 0 {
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

// A resource is a built setup. It is replaced, never changed, so a view can keep it.
type resource interface{ builtFrom() []int64 }

type built[R any] struct {
	row   []int64
	value R
}

func (b *built[R]) builtFrom() []int64 { return b.row }

// NewSetup adds a setup to a game, with the value that each match starts with. Each server and each
// client calls build once for each value. A client's comes from its server, within the ranges of the
// tags, and build must accept any such value.
func NewSetup[S, R any](g *Game, first S, build func(S) R) *Setup[S, R] {
	s := &Setup[S, R]{value: newSingleton(g, "setup", first)}
	k := s.value.kind
	s.index = add(g, &g.setups, func(w *world.World, old resource) resource {
		var row []int64
		if w != nil && len(w.Of(k.kind)) > 0 {
			w.Read(k.kind)
			row = w.Of(k.kind)[0].Row
		} else if old != nil {
			return old
		}
		if old != nil && k.part.layout.SameValue(old.builtFrom(), row) {
			return old
		}
		p := poolOf[S](newPools(g), k.part)
		if row == nil {
			row = p.write(&first)
		}
		return &built[R]{slices.Clone(row), build(*p.read(row))}
	})
	return s
}

// Get returns the replicated value.
func (s *Setup[S, R]) Get(from Source) S { return s.value.Get(from) }

// Built returns what was built from it.
func (s *Setup[S, R]) Built(from Source) R {
	src := from.source()
	resources := src.resources
	if t := src.tick; t != nil {
		t.resources[s.index] = t.game.setups[s.index](t.world, t.resources[s.index])
		resources = t.resources
	}
	b, _ := resources[s.index].(*built[R])
	return b.value
}

// Change sets a new value, on the server, and Built returns what is built from it at once. The tick is
// a barrier: every entity teleports, nothing is rewound across it, input made before a player saw the
// change is void, and so are effects announced before the call. Entities stay, so remove and move
// them in the same step.
func (s *Setup[S, R]) Change(t *Tick, to S) {
	s.value.Edit(t, func(v *S) { *v = to })
	t.world.ChangeMap()
}
