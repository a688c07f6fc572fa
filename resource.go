package hindcast

import (
	"reflect"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/sim"
)

// A Resource is mutable state outside the entities that the rules work on, such as a physics world. Each simulation
// has its own R: the server, each connection of a client, and each re-run. No [View] has one, so it is never shared
// with the goroutine that draws. Keep in a [Setup] only what never changes.
type Resource[R any] struct {
	game  *Game
	index int
}

// ResourceConfig says how to make an R, and how to keep it in step with a client's rollbacks. S is what it
// saves of one tick. Only New is required.
type ResourceConfig[R, S any] struct {
	// New makes one.
	New func() R
	// Correct brings it into line with the entities, which it may read and not change. It is called before a
	// simulation's first tick, and on a client before the first tick after each rollback.
	Correct func(t *Tick, r R)
	// Save copies out what the entities do not hold, after each tick that a client predicts. The S has
	// been saved into before, so reuse its slices.
	Save func(r R, to *S)
	// Restore goes back to a save: before a replay, and after a tick that was run early or only tried. Correct
	// follows. It may be given the same save again, and must not keep its memory.
	Restore func(r R, from *S)
}

// NewResource adds a resource to a game.
func NewResource[R, S any](g *Game, config ResourceConfig[R, S]) *Resource[R] {
	switch name := reflect.TypeFor[R]().String(); {
	case config.New == nil:
		g.fail("resource %s needs a New", name)
	case (config.Save == nil) != (config.Restore == nil):
		g.fail("resource %s needs both Save and Restore, or neither", name)
	}
	return &Resource[R]{g, add(g, &g.resources, func() keeper {
		return &kept[R, S]{holder: holder[R]{config.New()}, config: &config, outdated: true}
	})}
}

// Of returns the running simulation's R. Do not keep it past the rule.
func (r *Resource[R]) Of(t *Tick) R {
	t.live()
	if t.game != r.game {
		panic("hindcast: a resource was defined for another Game than the one being run")
	}
	h, _ := t.keeper(r.index).held().(*holder[R])
	return h.value
}

// A keeper has one simulation's value of one resource, and its saves.
type keeper interface {
	held() anyHolder
	prepare(t *Tick)
	save(tick int64)
	restore(tick int64)
	forget(before int64)
}

type anyHolder interface{ held() anyHolder }

type holder[R any] struct{ value R }

func (h *holder[R]) held() anyHolder { return h }

func (t *Tick) keeper(i int) keeper {
	if t.keepers[i] == nil {
		t.keepers[i] = t.game.resources[i]()
	}
	return t.keepers[i]
}

type kept[R, S any] struct {
	holder[R]
	config   *ResourceConfig[R, S]
	saves    []saved[S] // in order of tick
	outdated bool
}

type saved[S any] struct {
	tick  int64
	value S
}

func (k *kept[R, S]) prepare(t *Tick) {
	if !k.outdated {
		return
	}
	k.outdated = false
	if k.config.Correct != nil {
		t.phase = correcting
		k.config.Correct(t, k.value)
		rules{t}.end()
	}
	if t.sim.Role() == sim.Client {
		k.save(t.sim.World.Now) // a tick that is only tried comes back to this
	}
}

func (k *kept[R, S]) save(tick int64) {
	if k.config.Save == nil {
		return
	}
	k.dropAfter(tick - 1)
	s := reuse.Next(&k.saves)
	s.tick = tick
	k.config.Save(k.value, &s.value)
}

func (k *kept[R, S]) dropAfter(tick int64) {
	for n := len(k.saves); n > 0 && k.saves[n-1].tick > tick; n-- {
		k.saves = k.saves[:n-1]
	}
}

// restore leaves it all to Correct if there is no save, as when the resource has none, or ticks were passed over.
func (k *kept[R, S]) restore(tick int64) {
	k.dropAfter(tick)
	if n := len(k.saves); n > 0 && k.saves[n-1].tick == tick {
		k.config.Restore(k.value, &k.saves[n-1].value)
	}
	k.outdated = true
}

func (k *kept[R, S]) forget(before int64) {
	reuse.Keep(&k.saves, func(s *saved[S]) bool { return s.tick >= before })
}

// Prepare implements sim.Keeper, as do the three after it.
func (r rules) Prepare() {
	for i := range r.keepers {
		r.keeper(i).prepare(r.Tick)
	}
}

func (r rules) Save(tick int64)     { r.eachKeeper(func(k keeper) { k.save(tick) }) }
func (r rules) Restore(tick int64)  { r.eachKeeper(func(k keeper) { k.restore(tick) }) }
func (r rules) Forget(before int64) { r.eachKeeper(func(k keeper) { k.forget(before) }) }

func (r rules) eachKeeper(visit func(keeper)) {
	for _, k := range r.keepers {
		if k != nil {
			visit(k)
		}
	}
}
