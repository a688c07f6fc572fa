// Package sim runs a game's rules on a world. Both sides run the same steps through a [Sim]. What
// differs is in the [Authority], which simulates every entity, and the [Prediction], which simulates
// a client's share and can roll it back. A simulation is made as one or the other.
package sim

import (
	"errors"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Revision counts the changes that make the same rules and input give other results: other keys, ids,
// draws, rounding or order. A recording re-runs only on the revision that made it.
const Revision = 4

// Rules is the typed half of a game's definition, bound to one simulation.
type Rules interface {
	// Step runs Game.Steps[step], on e unless it is a whole-world step.
	Step(step int, e *state.Entity)
	// Apply runs an effect on e.
	Apply(effect int, e *state.Entity, value []int64)
	// Start makes the singletons and the first entities, on the server.
	Start()
	// Happen tells the rules of something from outside. The seat is nil if no player caused it.
	Happen(h *Happening, s *state.Seat)
	// Visible runs a Filtered kind's filter.
	Visible(e *state.Entity, s *state.Seat) bool
	// Distance measures between two rows of a kind.
	Distance(k *schema.Kind, a, b []int64) float64
}

// Config is what a simulation of either side is made with.
type Config struct {
	Game     *schema.Game
	Settings state.Settings
	// Start has, on a server, the singletons that do not start with the game's own values.
	Start []state.Given
	// Bind returns the rules for a new simulation.
	Bind func(*Sim) Rules
	// Trace, if set, is given a line for each spawn and random draw.
	Trace func(string)
	// Mistake, if set, is told of what the rules did that could not be done as they asked.
	Mistake func(error)
	// Probe, if set, is told what the rules do.
	Probe Probe
	// Pages is where a client keeps its lists. A server has its own.
	Pages *schema.Pages
}

// Role is the part that a process plays. Recordings store its values.
type Role uint8

// The roles.
const (
	Client Role = iota
	Dedicated
	Host
	Offline
)

// A side is all that the shared code leaves to the Authority or the Prediction.
type side interface {
	view.Past
	// spawnID turns the id that a spawn's key gives it into the one that it will have.
	spawnID(keyed state.ID, k *schema.Kind, row []int64, s *Spawn) state.ID
	// fetch makes sure that the world has a kind's entities, before the rules read them.
	fetch(k *schema.Kind)
	// sends reports whether a player is sent an entity that they do not own.
	sends(to *state.Seat, id state.ID) bool
	// kindOf returns the kind of an entity that this side knows of, or nil.
	kindOf(id state.ID) *schema.Kind
	// makes reports whether this side makes the entity, and if so gives it its motion.
	makes(e *state.Birth, s *Spawn, flight *Flight) bool
}

// A Sim is what the rules act on. It is not safe for concurrent use.
type Sim struct {
	World   *state.World
	Scope   Scope
	Effects Effects
	Views   Views
	Output  Output
	Grids   Grids
	Lookups Lookups
	Mounts  Mounts

	writer    *state.Writer
	rules     Rules
	mistake   func(error)
	side      side
	authority *Authority // nil on a client
	role      Role
	steps     []step // those that this side runs
	flights   flights
	outside   outsideChanges
	spawning  struct {
		birth   state.Birth
		options Spawn
	}
}

type step struct {
	schema.Step
	index int
	scope uint64
}

func newSim(config Config, horizon state.Horizon, side side, authority *Authority) *Sim {
	writer := state.New(config.Game, config.Settings, horizon, config.Pages)
	s := &Sim{World: writer.World, writer: writer, mistake: config.Mistake, side: side, authority: authority}
	s.Scope = Scope{sim: s, counts: map[uint64]uint32{}, trace: config.Trace, secret: newSecret(config.Settings.Secret)}
	s.outside = newOutsideChanges(config.Game)
	s.Effects = Effects{sim: s}
	s.Views = Views{sim: s}
	s.Grids = Grids{sim: s}
	s.Lookups = Lookups{sim: s}
	s.Mounts = newMounts(s)
	s.Output = Output{sim: s, direct: map[direct]int{}}
	var shared, serverOnly uint64 // counted apart, so that a step which clients lack shifts none of their keys
	for i, declared := range config.Game.Steps {
		if declared.OnClients() {
			s.steps = append(s.steps, step{declared, i, mix(scopeStep, shared)})
			shared++
		} else if authority != nil {
			s.steps = append(s.steps, step{declared, i, mix(mix(scopeStep, scopeServer), serverOnly)})
			serverOnly++
		}
	}
	s.rules = config.Bind(s)
	s.Scope.probe = config.Probe
	if config.Probe != nil {
		config.Probe.Bound(s)
	}
	return s
}

// Role is the part that this process plays in the running tick.
func (s *Sim) Role() Role { return s.role }

// OnServer calls f if this is the server.
func (s *Sim) OnServer(f func(*Authority)) {
	if s.authority != nil {
		f(s.authority)
	}
}

// begin starts the next tick. There is an intent for each seat but a bot's.
func (s *Sim) begin(intents []input.Intent) {
	s.Resources().Prepare()
	s.writer.SetNow(s.World.Now + 1)
	s.Views.askedViewTime = false
	s.Views.Screens = s.Views.Screens[:0]
	s.Views.forget()
	clear(s.Scope.counts)
	for _, seat := range s.World.Seats {
		if seat.Presence == state.Bot {
			s.writer.SetDriven(seat, seat.Intent.Command, nil)
			continue
		}
		s.writer.SetIntent(seat, intents[0])
		intents = intents[1:]
	}
}

// runSteps runs the steps in the order in which they were registered.
func (s *Sim) runSteps() {
	for _, step := range s.steps {
		scope := step.scope
		if step.Kind == nil {
			s.Scope.start(Cause{scope: scope, when: s.Scope.age(), server: step.Server, everyone: !step.Server})
			s.rules.Step(step.index, nil)
		} else if s.World.Simulates(step.Kind) {
			s.stepKind(step, scope)
		}
	}
}

func (s *Sim) stepKind(step step, scope uint64) {
	walk := s.World.Walk(step.Kind)
	for e := walk.Next(); e != nil; e = walk.Next() {
		if e.Simulated() && e.Spawned < s.World.Now { // a new entity waits for the next tick
			s.Scope.start(Cause{scope: scope, server: step.Server})
			s.Scope.enter(e)
			s.rules.Step(step.index, e)
		}
	}
}

// commit ends the tick. Nothing changes the world from here until the next.
func (s *Sim) commit() {
	s.Effects.endTick()
	s.Mounts.follow()
	s.writer.Commit(s.CatchingUp)
	s.writer.Forget()
	s.Views.forget()
	s.Scope.start(Cause{})
}

// ErrOverload says that the rules have reached one of a match's limits, as load alone can make them.
var ErrOverload = errors.New("the match is overloaded")

// Mistake reports something that the rules did, and that could not be done as they asked.
func (s *Sim) Mistake(err error) {
	if s.mistake != nil {
		s.mistake(err)
	}
}

// Get returns the living entity of a kind with an id, for the rules to read, or nil.
func (s *Sim) Get(k *schema.Kind, id state.ID) *state.Entity {
	e := s.World.Get(id)
	if e == nil || !e.Simulated() {
		s.side.fetch(k)
		e = s.World.Get(id)
		s.noteRead(k)
	} else if s.role != Client && (!e.PredictedBy(s.Scope.Who()) || k.Switches()) {
		s.noteRead(k)
	}
	if e == nil || e.Kind != k {
		return nil
	}
	return e
}

// Read readies a kind for the rules to read all of.
func (s *Sim) Read(k *schema.Kind) {
	s.side.fetch(k)
	if !k.Shared || k.Switches() {
		s.noteRead(k)
	}
}

// Walk returns a cursor over a kind, for the rules to read.
func (s *Sim) Walk(k *schema.Kind) state.Cursor {
	s.Read(k)
	return s.World.Walk(k)
}

// noteRead notes that the running code depends on an entity that a client that runs it does not simulate.
func (s *Sim) noteRead(k *schema.Kind) {
	s.outside.read[k.Index] = s.outside.read[k.Index] || !s.Scope.cause.server
	if s.Scope.probe != nil {
		s.Scope.probe.Read(k)
	}
}

// WasRead reports whether a prediction has ever depended on an entity of a kind that it does not simulate.
func (s *Sim) WasRead(k *schema.Kind) bool { return s.outside.read[k.Index] }
