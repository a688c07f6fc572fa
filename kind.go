package hindcast

import (
	"fmt"
	"iter"

	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// An ID names one entity for the whole of a match, on every machine. It is never reused, and a
// predicted spawn has from the start the ID that the server will give it. Zero is no entity.
type ID uint64

// A Kind is one type of entity, whose state is a T.
//
// A client predicts the entities that its player owns and those of [Shared] kinds. It draws all
// others a little in the past, between two snapshots.
type Kind[T any] struct {
	part *part
	kind *world.Kind
}

// maxKindColumns is the most values that the codec takes in one row.
const maxKindColumns = 512

// NewKind adds a kind to a game. T is a struct, as the package's documentation describes.
func NewKind[T any](g *Game, options ...KindOption) *Kind[T] {
	o := world.KindOptions{Priority: 1}
	for _, option := range options {
		option.apply(g, &o)
	}
	return newKind[T](g, "kind", o)
}

func newKind[T any](g *Game, role string, o world.KindOptions) *Kind[T] {
	p := newPart[T](g, role, schema.State, fmt.Sprint(o.Rewound, o.Shared, o.Latest, o.Projectile))
	k := &world.Kind{Layout: p.layout, KindOptions: o}
	k.Index = add(g, &g.def.Kinds, k)
	add(g, &g.kinds, kindRules{})
	switch name := p.layout.Name; {
	case p.layout.Width() > maxKindColumns:
		g.fail("%s %s has %d values, and the limit is %d", role, name, p.layout.Width(), maxKindColumns)
	case p.layout.Dims == 0 && (o.Projectile || o.Radius > 0):
		g.fail("%s %s needs a geom.Vec2 or geom.Vec3 for its position, to be a Projectile or sent Within a radius", role, name)
	case o.Shared && (o.Projectile || o.Latest):
		g.fail("%s %s is Shared, so it is predicted, and cannot be a Projectile or Latest too", role, name)
	default:
		p.limit(role, codec.MaxBits(snapshot.Shape(p.layout, schema.Owner)), snapshot.MaxRowBits)
	}
	return &Kind[T]{p, k}
}

// Step adds a step that runs each tick for each entity, in order of ID: on the server for all, and
// on a client for those that it predicts. An entity's first step is in the tick after its spawn.
func (k *Kind[T]) Step(step func(*Tick, *T)) { k.addStep(false, step) }

// ServerStep is Step for code that only the server runs.
func (k *Kind[T]) ServerStep(step func(*Tick, *T)) { k.addStep(true, step) }

func (k *Kind[T]) addStep(server bool, step func(*Tick, *T)) {
	k.part.game.addStep(world.Step{Kind: k.kind, Server: server}, func(t *Tick, e *world.Entity) {
		p := poolOf[T](t.pools, k.part)
		s := p.push(e.Row, e)
		step(t, &s.value)
		if p.pop(); s.binder.Load(e.Row) || e.Flying {
			t.world.Changed(e)
		}
	})
}

// Filter sets a further test that an entity must pass to be sent to a player who does not own it.
// The server runs it for each snapshot, on the entities that are otherwise in that player's
// interest. It may read the world, and must not change it.
func (k *Kind[T]) Filter(visible func(t *Tick, to PlayerID, id ID, v T) bool) {
	k.kind.Filtered = true
	k.part.game.kinds[k.kind.Index].filter = func(t *Tick, e *world.Entity, to PlayerID) bool {
		return visible(t, to, ID(e.ID), *poolOf[T](t.pools, k.part).read(e.Row))
	}
}

// Distance sets how the size of a correction is measured, for [Stats.PredictionDelta]. By default
// it is the distance between the two positions.
func (k *Kind[T]) Distance(between func(a, b T) float64) {
	k.part.game.kinds[k.kind.Index].distance = func(t *Tick, a, b []int64) float64 {
		p := poolOf[T](t.pools, k.part)
		first := *p.read(a)
		return between(first, *p.read(b))
	}
}

// Spawn makes an entity and returns its ID, or zero if the match already has 262,144. Unless an
// option says otherwise it is owned by the player whose entity's step is running, if any.
//
// Where a client runs the same code, and will predict the entity, the spawn is predicted: it shows
// at once, and is withdrawn if the server does not make it too.
func (k *Kind[T]) Spawn(t *Tick, v T, options ...SpawnOption) ID {
	var s world.Spawn
	for _, o := range options {
		o.apply(&s)
	}
	return ID(t.world.Spawn(k.kind, poolOf[T](t.pools, k.part).write(&v), s))
}

// Edit changes an entity, if this side simulates it, and reports whether it did. So a shot's damage
// to another player is the server's alone, and the shooter's own ammunition is predicted, with no
// test of which side is running.
func (k *Kind[T]) Edit(t *Tick, id ID, edit func(*T)) bool {
	e := t.world.Editable(world.ID(id))
	if e == nil || e.Kind != k.kind {
		return false
	}
	outer := t.world.EnterEdit(e)
	k.change(t, e, edit)
	t.world.Leave(outer)
	return true
}

func (k *Kind[T]) change(t *Tick, e *world.Entity, edit func(*T)) {
	p := poolOf[T](t.pools, k.part)
	if s := p.opened(e); s != nil {
		edit(&s.value)
		t.world.Edited(e)
		return
	}
	s := p.push(e.Row, e)
	edit(&s.value)
	if p.pop(); s.binder.Load(e.Row) {
		t.world.Edited(e)
	}
}

// Recall is Edit after moving the entity back to its position in a past view, as a teleport. With
// it something that is killed in the past dies where it was hit.
func (k *Kind[T]) Recall(t *Tick, seen *View, id ID, edit func(*T)) bool {
	table := seen.picture.Table(k.kind)
	item := table.Find(world.ID(id))
	return k.Edit(t, id, func(v *T) {
		if item != nil {
			p := poolOf[T](t.pools, k.part)
			row := p.write(v)
			k.part.layout.CopyPosition(row, table.Row(item))
			*v = *p.read(row)
			t.Teleport(id)
		}
		edit(v)
	})
}

// Each runs a function on every entity that this side simulates, in order of ID, as though it were
// the entity's own step. It is for whole-world steps.
func (k *Kind[T]) Each(t *Tick, f func(ID, *T)) {
	p := poolOf[T](t.pools, k.part)
	for c := t.world.Walk(k.kind); ; {
		e := c.Next()
		if e == nil {
			return
		}
		if t.world.Editable(e.ID) != nil && p.opened(e) == nil {
			outer := t.world.Enter(e)
			k.change(t, e, func(v *T) { f(ID(e.ID), v) })
			t.world.Leave(outer)
		}
	}
}

// Get returns an entity's state, and whether there is such an entity of this kind.
func (k *Kind[T]) Get(s Source, id ID) (T, bool) {
	src := s.source()
	p := poolOf[T](src.pools, k.part)
	if src.picture != nil {
		table := src.picture.Table(k.kind)
		if item := table.Find(world.ID(id)); item != nil {
			return *p.readFine(table.Row(item)), true
		}
	} else if e := src.get(k.kind, id); e != nil {
		return *p.current(e), true
	}
	var zero T
	return zero, false
}

// All ranges over the kind's entities in order of ID.
func (k *Kind[T]) All(s Source) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for c := k.cursor(s); c.next(); {
			if !yield(c.id, *c.value()) {
				return
			}
		}
	}
}

// Len is the number of entities of the kind.
func (k *Kind[T]) Len(s Source) (n int) {
	for c := k.cursor(s); c.next(); {
		n++
	}
	return n
}

// Of returns the first entity of the kind that a player owns. Its ID is zero if there is none.
func (k *Kind[T]) Of(s Source, who PlayerID) (ID, T) {
	for c := k.cursor(s); c.next(); {
		if c.owner == who && who != 0 {
			return c.id, *c.value()
		}
	}
	var zero T
	return 0, zero
}

// Owner returns the player who owns an entity, or zero.
func (k *Kind[T]) Owner(s Source, id ID) PlayerID {
	if src := s.source(); src.picture != nil {
		if item := src.picture.Table(k.kind).Find(world.ID(id)); item != nil {
			return PlayerID(item.Owner)
		}
	} else if e := src.get(k.kind, id); e != nil {
		return PlayerID(e.Owner)
	}
	return 0
}

// Departure is why an entity has left a player's screen.
type Departure uint8

// The departures.
const (
	Removed Departure = iota + 1 // it is gone for good
	Hidden                       // it is no longer sent to this player, and may return
)

// Departures ranges over the entities that leave the screen with this frame, on the server's word.
// A predicted removal is not among them until the server confirms it.
func (k *Kind[T]) Departures(v *View) iter.Seq2[ID, Departure] {
	return func(yield func(ID, Departure) bool) {
		for _, d := range v.frame.Departures {
			why := Hidden
			if d.Removed {
				why = Removed
			}
			if d.Kind == k.kind && !yield(ID(d.ID), why) {
				return
			}
		}
	}
}

// A cursor walks a kind in a picture or in the live world.
type cursor[T any] struct {
	pool   *pool[T]
	table  *world.Table
	index  int
	live   world.Cursor
	entity *world.Entity
	id     ID
	owner  PlayerID
}

func (k *Kind[T]) cursor(s Source) cursor[T] {
	src := s.source()
	c := cursor[T]{pool: poolOf[T](src.pools, k.part)}
	if src.picture != nil {
		c.table = src.picture.Table(k.kind)
	} else if c.live = src.world.Walk(k.kind); !k.kind.Shared {
		src.world.Read(k.kind)
	}
	return c
}

func (c *cursor[T]) next() bool {
	if c.table == nil {
		if c.entity = c.live.Next(); c.entity != nil {
			c.id, c.owner = ID(c.entity.ID), PlayerID(c.entity.Owner)
		}
		return c.entity != nil
	}
	if c.index == len(c.table.Items) {
		return false
	}
	item := &c.table.Items[c.index]
	c.id, c.owner, c.index = ID(item.ID), PlayerID(item.Owner), c.index+1
	return true
}

func (c *cursor[T]) value() *T {
	if c.table == nil {
		return c.pool.current(c.entity)
	}
	return c.pool.readFine(c.table.Row(&c.table.Items[c.index-1]))
}
