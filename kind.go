package hindcast

import (
	"reflect"

	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An ID names one entity for the whole of a match, on every machine. It is never reused, and a
// predicted spawn has from the start the ID that the server will give it. Zero is no entity.
// Do not take the order of IDs for the order of spawns.
type ID uint64

// A Kind is one type of entity, whose state is a T.
//
// A client predicts the entities that its player owns and those of [Shared] kinds. It draws all
// others a little in the past, between two snapshots.
type Kind[T any] struct {
	part *part
	kind *schema.Kind
}

// maxKindColumns is the most values that the codec takes in one row.
const maxKindColumns = 511

// NewKind adds a kind to a game. T is a struct, as the package's documentation describes.
func NewKind[T any](g *Game, options ...KindOption) *Kind[T] {
	o := schema.KindOptions{Priority: 1}
	attachable := false
	for _, option := range options {
		option.apply(g, &o)
		attachable = attachable || option.attachable
	}
	p := g.parsePart(reflect.TypeFor[T](), "kind", schema.State, attachable)
	if o.Grid.CellSize != 0 {
		g.fail("kind %s has CellSize, which is for a grid", p.layout.Name)
	}
	return &Kind[T]{p, g.addKind(p, "kind", o)}
}

func (g *Game) addKind(p *part, role string, o schema.KindOptions) *schema.Kind {
	sent := func() codec.Shape { return wire.Shape(p.layout, schema.Owner) }
	rowBits := func() int { return codec.MaxBits(sent()) + len(p.layout.Lists) }
	if twins := p.layout.SentTwins(); o.Singleton && len(sent())+twins <= maxKindColumns && rowBits()+64*twins <= wire.MaxRowBits {
		p.layout.ShareTwins() // there is only the one, and every step may read it
	}
	k := &schema.Kind{Layout: p.layout, KindOptions: o}
	k.Index = add(g, &g.def.Kinds, k)
	add(g, &g.kinds, kindRules{kind: k, slot: p.slot})
	switch name := p.layout.Name; {
	case p.layout.Dims == 0 && (o.Projectile || o.Radius > 0):
		g.fail("%s %s needs a geom.Vec2 or geom.Vec3 for its position, to be a Projectile or sent Within a radius", role, name)
	case p.layout.Dims == 0 && o.PredictRadius > 0:
		g.fail("%s %s needs a geom.Vec2 or geom.Vec3 for its position, to be predicted within a radius", role, name)
	case o.Shared && (o.Projectile || o.Latest):
		g.fail("%s %s is Shared, so it is predicted, and cannot be a Projectile or Latest too", role, name)
	case o.Audience == schema.Server:
	case len(sent()) > maxKindColumns:
		g.fail("%s %s has %d values that are sent, and the limit is %d; keep some in a slice", role, name, len(sent()), maxKindColumns)
	default:
		p.limit(role, rowBits(), wire.MaxRowBits)
	}
	return k
}

// Step adds a step that runs each tick for each entity, in order of ID: on the server for all, and
// on a client for those that it predicts. An entity's first step is in the tick after its spawn.
func (k *Kind[T]) Step(step func(*Tick, *T)) { k.addStep(false, step) }

// ServerStep is like [Kind.Step], but only the server runs it.
func (k *Kind[T]) ServerStep(step func(*Tick, *T)) { k.addStep(true, step) }

func (k *Kind[T]) addStep(server bool, step func(*Tick, *T)) {
	k.part.game.addStep(schema.Step{Kind: k.kind, Server: server}, func(t *Tick, e *state.Entity) {
		poolOf[T](t.pools, k.part).step(t, e, step)
	})
}

// Filter adds a test that an entity must pass to be sent to a player who does not own it. The server
// runs it for each snapshot, on the entities that are otherwise in that player's interest, or less
// often with [FilterEvery]. It may read the world; a call that would change it panics. The slices in v are
// lent, as by [Tick.Borrowed].
func (k *Kind[T]) Filter(visible func(t *Tick, to PlayerID, id ID, v T) bool) {
	rules := k.rules()
	earlier := rules.filter
	k.kind.Filtered = true
	rules.filter = func(t *Tick, e *state.Entity, to PlayerID) bool {
		return (earlier == nil || earlier(t, e, to)) && visible(t, to, ID(e.ID), *poolOf[T](t.pools, k.part).borrow(t.sim.World.InWorld(e)))
	}
}

// Distance sets how the size of a correction is measured, for [Stats.PredictionDelta]. By default
// it is the distance between the two positions.
func (k *Kind[T]) Distance(between func(a, b T) float64) {
	k.rules().distance = func(t *Tick, a, b []int64) float64 {
		p := poolOf[T](t.pools, k.part)
		first := *p.read(a)
		return between(first, *p.read(b))
	}
}

// rules returns the kind's rules, to be added to.
func (k *Kind[T]) rules() *kindRules {
	k.part.game.mustBeOpen()
	return &k.part.game.kinds[k.kind.Index]
}

// Spawn makes an entity and returns its ID, or zero if the match already has 262,144 or the owner
// is not in it. Unless an option says otherwise it is owned by the player whose entity's step is
// running, if any.
//
// Where a client runs the same code, and will predict the entity, the spawn is predicted: it shows
// at once, and is withdrawn if the server does not make it too. Of what a [Projectile] spawns, only
// other projectiles and [Local] entities are predicted.
func (k *Kind[T]) Spawn(t *Tick, v T, options ...SpawnOption) ID {
	var s sim.Spawn
	for _, o := range options {
		o.apply(&s)
	}
	row, fault := poolOf[T](t.pools, k.part).write(&v)
	id := t.writable("Spawn").Spawn(k.kind, row, s)
	t.checkState(k.part.layout, fault)
	return ID(id)
}

// Edit changes an entity, if this side simulates it, and reports whether it did. So a shot's damage
// to another player is the server's alone, and the shooter's own ammunition is predicted, with no
// test of which side is running.
func (k *Kind[T]) Edit(t *Tick, id ID, edit func(*T)) bool {
	e := t.writable("Edit").Editable(state.ID(id))
	if e == nil || e.Kind != k.kind {
		return false
	}
	outer := t.sim.Scope.EnterEdit(e)
	poolOf[T](t.pools, k.part).change(t, e, edit)
	t.sim.Scope.Leave(outer)
	return true
}

// Recall teleports an entity back to its position in a past view, detaches it, and then edits it as [Kind.Edit]
// does. Use it so that a victim dies where the shooter saw them. If the view lacks the entity or its position, it
// is not moved. If [Kind.SameLife] is false, Recall does nothing and reports false.
func (k *Kind[T]) Recall(t *Tick, seen *View, id ID, edit func(*T)) bool {
	e, was := t.writable("Recall").Editable(state.ID(id)), k.rowOf(seen, id)
	if e == nil || e.Kind != k.kind || was != nil && !e.SameLife(was) {
		return false
	}
	return k.Edit(t, id, func(v *T) {
		if was != nil && !k.part.layout.HidesPosition(was) {
			t.throughRow(e, func() {
				t.sim.Mounts.Detach(e)
				k.part.layout.CopyPosition(e.Row, was)
				t.sim.Recall(e)
				t.sim.Edited(e)
			})
		}
		edit(v)
	})
}

// Each runs a function on every entity that this side simulates, in order of ID, as though it were
// the entity's own step. It is for whole-world steps. A pointer that it gives, like Edit's, is that
// entity's until the rule returns, to read and to write.
func (k *Kind[T]) Each(t *Tick, f func(ID, *T)) {
	p := poolOf[T](t.pools, k.part)
	walk := t.writable("Each").World.Walk(k.kind)
	for e := walk.Next(); e != nil; e = walk.Next() {
		if t.sim.Editable(e.ID) != nil && !p.changing(e) && !t.sim.CatchingUp(e) {
			outer := t.sim.Scope.Enter(e)
			p.change(t, e, func(v *T) { f(ID(e.ID), v) })
			t.sim.Scope.Leave(outer)
		}
	}
}
