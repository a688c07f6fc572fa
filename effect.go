package hindcast

import (
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Effect is a change to an entity, described by a V, that its owner can predict although it
// comes from outside: a blast, a shove, a stun.
//
// Put the cause in V, such as where the blast was, and work out the push in the effect's function.
// That runs at the right tick on both sides, with the entity where it then is.
type Effect[V any] struct {
	*effectRules
	part *part
}

type effectRules struct {
	index int // which may change until the game is sealed
	apply func(*Tick, *state.Entity, []int64)
}

// An EffectOption is a choice for [NewEffect].
type EffectOption struct{ afterSteps bool }

// AfterSteps applies an effect after every step of its tick, so that two players who strike each other
// in one tick both land their blow. Effects from one sender to one target keep their order. Otherwise the order is
// random, but the same on server and client. Effects that are sent by these effects run after all of them.
var AfterSteps = EffectOption{afterSteps: true}

// NewEffect adds to a kind's game a type of effect on that kind. If apply needs the target's ID, put it in V.
func NewEffect[T, V any](on *Kind[T], apply func(t *Tick, target *T, v V), options ...EffectOption) *Effect[V] {
	g := on.part.game
	p := newPart[V](g, "effect", schema.Value)
	p.limit("effect", p.layout.MaxBits(), wire.MaxValueBits)
	rules := &effectRules{apply: func(t *Tick, e *state.Entity, row []int64) {
		v := *poolOf[V](t.pools, p).read(row)
		poolOf[T](t.pools, on.part).change(t, e, func(target *T) { apply(t, target, v) })
	}}
	rules.index = add(g, &g.effects, rules)
	t := schema.EffectType{Layout: p.layout, Kind: on.kind}
	for _, o := range options {
		t.AfterSteps = t.AfterSteps || o.afterSteps
	}
	add(g, &g.def.Effects, t)
	return &Effect[V]{rules, p}
}

// Send applies the effect where this side simulates the target, as [Kind.Edit] does: at once, or with [AfterSteps]
// at the end of the tick. The exception is an effect from a [Projectile] on an entity of its own shooter. That
// waits for the tick at which the shooter sees it happen, so a rocket jump is predicted exactly. The shooter will
// have moved by then, so send it to them at any distance, and test the range in the effect's function.
func (e *Effect[V]) Send(t *Tick, to ID, v V) {
	t.writable("Effect.Send").Effects.Send(e.index, state.ID(to), valueRow(t, e.part, &v))
}

// Announce applies the effect as soon as the target's owner can predict it, and returns that tick. It is about one
// of their round trips from now, and at most a second after the next tick. An owner who cannot see the entity that
// announced it is not told, and is corrected instead. It returns zero and does nothing on a client, if there is no
// such target, or if 4,096 effects are waiting.
func (e *Effect[V]) Announce(t *Tick, to ID, v V) (tick int64) {
	t.writable("Announce").OnServer(func(a *sim.Authority) { tick = a.Announce(e.index, state.ID(to), valueRow(t, e.part, &v)) })
	return tick
}
