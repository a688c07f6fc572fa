package hindcast

import (
	"errors"
	"fmt"
	"hash/fnv"
	"reflect"
	"slices"
	"sync"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/world"
)

// maxParts bounds a game's kinds, events and other definitions together.
const maxParts = 1024

// A Game is a definition: types and rules, with no match state. Any number of servers and clients
// may share one, and once the first is made it can no longer be added to.
type Game struct {
	def    world.Game
	errs   []error
	seal   sync.Once
	sealed bool

	parts     []*part
	kinds     []kindRules
	steps     []func(*Tick, *world.Entity)
	effects   []func(*Tick, *world.Entity, []int64)
	requests  []func(*Tick, PlayerID, []int64)
	setups    []func(*world.World, resource) resource
	firsts    []func(*Tick) // make the singletons
	start     []func(*Tick)
	join      []func(*Tick, Join)
	resume    []func(*Tick, Join)
	drop      []func(*Tick, Leave)
	leave     []func(*Tick, Leave)
	violation []func(*Tick, Violation)
}

type kindRules struct {
	filter   func(*Tick, *world.Entity, PlayerID) bool
	distance func(t *Tick, a, b []int64) float64
}

// A GameOption is a choice for [NewGame].
type GameOption struct{ version string }

// Version declares the version of a game's rules. A client with another is refused. Differences in
// types and tags are found without it; differences in what the steps do are not.
func Version(v string) GameOption { return GameOption{version: v} }

// NewGame returns an empty definition.
func NewGame(name string, options ...GameOption) *Game {
	g := &Game{def: world.Game{Name: name}}
	for _, o := range options {
		g.def.Version = o.version
	}
	return g
}

// Step adds a step for the whole world, which the server and every client run each tick, such as
// one step of a physics engine. Steps of all sorts run in the order in which they were added.
func (g *Game) Step(step func(*Tick)) {
	g.addStep(world.Step{}, func(t *Tick, _ *world.Entity) { step(t) })
}

// ServerStep adds a step for the whole world that only the server runs, for waves, rounds and AI.
func (g *Game) ServerStep(step func(*Tick)) {
	g.addStep(world.Step{Server: true}, func(t *Tick, _ *world.Entity) { step(t) })
}

func (g *Game) addStep(s world.Step, run func(*Tick, *world.Entity)) {
	add(g, &g.def.Steps, s)
	add(g, &g.steps, run)
}

// OnStart adds a function that the server runs once, before the first tick.
func (g *Game) OnStart(f func(*Tick)) { add(g, &g.start, f) }

// OnJoin adds a function that the server runs at the start of a tick for each new player.
func (g *Game) OnJoin(f func(*Tick, Join)) { add(g, &g.join, f) }

// OnDrop adds a function that the server runs when a player's connection is lost. Their entities
// stay, with no input, until they resume or [ServerConfig.Grace] runs out and they leave.
func (g *Game) OnDrop(f func(*Tick, Leave)) { add(g, &g.drop, f) }

// OnResume adds a function that the server runs when a player comes back to their own entities.
func (g *Game) OnResume(f func(*Tick, Join)) { add(g, &g.resume, f) }

// OnLeave adds a function that the server runs when a player is gone for good. The entities that
// they still own after it are removed.
func (g *Game) OnLeave(f func(*Tick, Leave)) { add(g, &g.leave, f) }

// OnViolation adds a function that the server runs when it has had to bound a client's input.
func (g *Game) OnViolation(f func(*Tick, Violation)) { add(g, &g.violation, f) }

func add[T any](g *Game, list *[]T, v T) (index int) {
	g.mustBeOpen()
	*list = append(*list, v)
	return len(*list) - 1
}

func (g *Game) mustBeOpen() {
	if g.sealed {
		panic("hindcast: game " + g.def.Name + " was added to after a server or client was made from it")
	}
}

func (g *Game) fail(format string, args ...any) { add(g, &g.errs, fmt.Errorf(format, args...)) }

// A part is one struct type of a game.
type part struct {
	game   *Game
	slot   int
	layout *schema.Layout
}

var special = schema.Special{Button: reflect.TypeFor[Button](), Look: reflect.TypeFor[Look]()}

// newPart reads T. What it is called and its options go into what the two sides compare.
func newPart[T any](g *Game, role string, use schema.Use, options string) *part {
	layout, err := schema.Parse(reflect.TypeFor[T](), use, special)
	if err != nil {
		g.fail("%s %w", role, err)
		layout, _ = schema.Parse(reflect.TypeFor[struct{}](), use, special)
	}
	p := &part{game: g, layout: layout}
	p.slot = add(g, &g.parts, p)
	h := fnv.New64a()
	fmt.Fprint(h, role, layout.Hash, options)
	add(g, &g.def.Parts, admit.Part{Name: role + " " + layout.Name, Hash: h.Sum64()})
	return p
}

// limit refuses a part that may take more than limitBits.
func (p *part) limit(role string, bits, limitBits int) {
	if bits > limitBits {
		p.game.fail("%s %s may take %d bytes, and the limit is %d; give its numbers a min and max, or split it",
			role, p.layout.Name, (bits+7)/8, limitBits/8)
	}
}

// finish checks the definition as a whole, and closes it.
func (g *Game) finish() error {
	g.seal.Do(func() {
		if g.def.Input == nil {
			NewInput[struct{}](g)
		}
		if len(g.parts) > maxParts {
			g.fail("it has %d kinds, events and other parts, and the limit is %d", len(g.parts), maxParts)
		}
		h := fnv.New64a()
		for _, s := range g.def.Steps {
			if fmt.Fprint(h, s.Server); s.Kind != nil {
				fmt.Fprint(h, s.Kind.Index)
			}
		}
		g.def.Parts = append(g.def.Parts, admit.Part{Name: "the order of steps", Hash: h.Sum64()})
		aimed := slices.IndexFunc(g.def.Kinds, func(k *world.Kind) bool { return k.Layout.Aim >= 0 })
		if aimed >= 0 && !g.def.Input.HasLook {
			g.fail("kind %s has a field tagged aim, but the input has no hindcast.Look to turn it", g.def.Kinds[aimed].Layout.Name)
		}
		g.sealed = true
	})
	if err := errors.Join(g.errs...); err != nil {
		return fmt.Errorf("hindcast: game %s: %w", g.def.Name, err)
	}
	return nil
}
