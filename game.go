package hindcast

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"sync"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// A Game is a definition: types and rules, with no match state. Any number of servers and clients
// may share one, and once the first is made it can no longer be added to.
type Game struct {
	def      schema.Game
	identity admit.Game // once sealed
	errs     []error
	seal     sync.Once
	sealed   bool

	parts     []*part
	kinds     []kindRules
	steps     []func(*Tick, *state.Entity)
	effects   []*effectRules
	requests  []func(*Tick, PlayerID, []int64)
	transfers transferRules
	setups    []setupRules
	resources []func() keeper
	guess     func(t *Tick, row []int64, ticks int64)
	indexes   int
	joinData  []joinDataRules
	outboxes  []*schema.Layout
	on        hooks
}

// hooks are the rules that the server runs when something happens.
type hooks struct {
	firsts    []func(*Tick) // make the singletons
	start     []func(*Tick)
	restore   []func(*Tick)
	join      []func(*Tick, Join)
	resume    []func(*Tick, Join)
	drop      []func(*Tick, Leave)
	leave     []func(*Tick, Leave)
	violation []func(*Tick, Violation)
}

type kindRules struct {
	kind      *schema.Kind
	slot      int // of its part
	filter    func(*Tick, *state.Entity, PlayerID) bool
	predicted func(*Tick, *state.Entity, PlayerID) bool
	distance  func(t *Tick, a, b []int64) float64
}

// A GameOption is a choice for [NewGame].
type GameOption struct{ version string }

// Version declares the version of a game's rules. A client with another is refused. Differences in
// types and tags are found without it; differences in what the steps do are not. Parts that only the server uses
// may differ between builds with no new version: server steps, [NeverSent] kinds with their steps and effects,
// fields tagged server, and outboxes.
func Version(v string) GameOption { return GameOption{version: v} }

// NewGame returns an empty definition.
func NewGame(name string, options ...GameOption) *Game {
	g := &Game{def: schema.Game{Name: name}}
	for _, o := range options {
		g.def.Version = o.version
	}
	return g
}

// Step adds a step for the whole world, which the server and every client run each tick, such as
// one step of a physics engine. Steps of all sorts run in the order in which they were added.
func (g *Game) Step(step func(*Tick)) {
	g.addStep(schema.Step{}, func(t *Tick, _ *state.Entity) { step(t) })
}

// ServerStep adds a step for the whole world that only the server runs, for waves, rounds and AI.
func (g *Game) ServerStep(step func(*Tick)) {
	g.addStep(schema.Step{Server: true}, func(t *Tick, _ *state.Entity) { step(t) })
}

func (g *Game) addStep(s schema.Step, run func(*Tick, *state.Entity)) {
	add(g, &g.def.Steps, s)
	add(g, &g.steps, run)
}

// OnStart adds a function that the server runs once, before the first tick.
func (g *Game) OnStart(f func(*Tick)) { add(g, &g.on.start, f) }

// OnJoin adds a function that the server runs at the start of a tick for each new player. For a bot it
// runs inside [Tick.AddBot].
func (g *Game) OnJoin(f func(*Tick, Join)) { add(g, &g.on.join, f) }

// OnDrop adds a function that the server runs when a player's connection is lost. Their entities
// stay, with no input but that of [Input.Drive], until they resume or [ServerConfig.Grace] runs out and they leave.
func (g *Game) OnDrop(f func(*Tick, Leave)) { add(g, &g.on.drop, f) }

// OnResume adds a function that the server runs when a player comes back to their own entities. If the
// server had yet to miss them, no [Game.OnDrop] has come before it.
func (g *Game) OnResume(f func(*Tick, Join)) { add(g, &g.on.resume, f) }

// OnLeave adds a function that the server runs once when a player is gone for good, and for
// each who is left when the match ends, however it does. In a match that goes on, the entities that they
// still own after it are removed. A match that is saved as its server stops has not ended.
func (g *Game) OnLeave(f func(*Tick, Leave)) { add(g, &g.on.leave, f) }

// OnViolation adds a function that the server runs when it has clamped or ignored a client's input; see
// [Violation].
func (g *Game) OnViolation(f func(*Tick, Violation)) { add(g, &g.on.violation, f) }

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

// newPart reads T. role is what the game declared it as.
func newPart[T any](g *Game, role string, use schema.Use) *part {
	return g.parsePart(reflect.TypeFor[T](), role, use, false)
}

// parsePart is not generic, so that a program has one copy of it.
func (g *Game) parsePart(t reflect.Type, role string, use schema.Use, attachable bool) *part {
	asked := special
	asked.Attachable = attachable
	layout, err := schema.Parse(t, use, asked)
	if err != nil {
		g.fail("%s %w", role, err)
		layout, _ = schema.Parse(reflect.TypeFor[struct{}](), use, special)
	}
	p := &part{game: g, layout: layout}
	p.slot = add(g, &g.parts, p)
	return p
}

// limit refuses a part that may take more than limitBits.
func (p *part) limit(role string, bits, limitBits int) {
	if bits > limitBits {
		p.game.fail("%s %s may take %d bytes, and the limit is %d; lower the max of its slices and strings, "+
			"give its floats a step and its numbers a min and max, or split it",
			role, p.layout.Name, (bits+7)/8, limitBits/8)
	}
}

// putUnsentLast numbers the kinds that are never sent, and their effects, after all others. Clients that lack them
// then agree on the numbers of the rest.
func (g *Game) putUnsentLast() {
	// Package slices would add a sort for each type to a browser's download.
	before := func(a, b *schema.Kind) bool { return a.Audience < schema.Server && b.Audience == schema.Server }
	sort.SliceStable(g.kinds, func(i, j int) bool { return before(g.kinds[i].kind, g.kinds[j].kind) })
	for i, rules := range g.kinds {
		rules.kind.Index = i
		g.def.Kinds[i] = rules.kind
	}
	types := slices.Clone(g.def.Effects)
	sort.SliceStable(g.effects, func(i, j int) bool { return before(types[g.effects[i].index].Kind, types[g.effects[j].index].Kind) })
	for i, rules := range g.effects {
		g.def.Effects[i] = types[rules.index]
		rules.index = i
	}
}

// finish checks the definition as a whole, and closes it.
func (g *Game) finish() error {
	g.seal.Do(func() {
		if g.def.Input == nil {
			NewInput[struct{}](g)
		}
		if len(g.parts) > schema.MaxParts {
			g.fail("it has %d kinds, events and other parts, and the limit is %d", len(g.parts), schema.MaxParts)
		}
		g.checkOutboxes()
		g.putUnsentLast()
		g.def.Relays = slices.ContainsFunc(g.def.Kinds, func(k *schema.Kind) bool { return k.Relayed })
		g.def.Forecasts = slices.ContainsFunc(g.def.Kinds, (*schema.Kind).Forecast)
		if !g.def.Relays && (g.guess != nil || len(g.def.RelayedActions) > 0) {
			g.fail("it has Guess, Fade or Relay, but no kind is Relayed")
		}
		g.identity = wire.Identity(&g.def)
		aimed := slices.IndexFunc(g.def.Kinds, func(k *schema.Kind) bool { return k.Layout.Aim >= 0 })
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
