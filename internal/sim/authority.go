package sim

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// What is a type of Happening. Recordings store its values.
type What uint8

// The things that happen to a match from outside.
const (
	Joined What = iota
	Dropped
	Resumed
	Left
	Requested
	Violated
	Uploaded
)

// A Happening reaches the rules at the start of a tick.
type Happening struct {
	What           What
	Who            state.Player
	Name, Identity string        // Joined
	Data           []state.Given // Joined
	Ending         admit.Ending  // Dropped, Left
	Request        int           // Requested, Uploaded: the type, with its value or header in Row
	Row            []int64
	Fault          input.Fault // Violated
	Upload         *Upload     // Uploaded
}

// AppendHappening appends a copy of h, in memory that the list has used before.
func AppendHappening(list *[]Happening, h Happening) {
	slot := reuse.Next(list)
	h.Row = append(slot.Row[:0], h.Row...)
	*slot = h
}

// Outside is all that a tick depends on besides the world and the samples that players held.
type Outside struct {
	Role Role
	// RewindOff makes every shot meet the present.
	RewindOff  bool
	Happenings []Happening
	// Intents has one for each of the world's seats but the bots', before the happenings.
	Intents []input.Intent
}

// An Authority is the server's simulation.
type Authority struct {
	Sim *Sim
	// Ended asks the host to end the match, and EndReason says why.
	Ended     bool
	EndReason string
	// StartedWith is the config's Start.
	StartedWith []state.Given

	screens    Screens
	rewinder   *view.Rewinder
	lastID     state.ID
	lastHidden hiddenSpawn
	mapChanged bool
	roster     roster
}

// NewAuthority returns a server's simulation of an empty world.
func NewAuthority(config Config, screens Screens) *Authority {
	a := &Authority{StartedWith: config.Start, screens: screens, roster: roster{happened: map[uint64]uint64{}, aimed: map[state.Player]state.ID{}}}
	config.Pages = new(schema.Pages)
	a.Sim = newSim(config, config.Settings.ServerHorizon(), serverSide{a}, a)
	config.Pages.Hold(a.Sim.World)
	a.rewinder = view.NewRewinder(a.Sim.World, screens)
	return a
}

// Start runs the rules' start. Of the outside it takes only the role and the switch.
func (a *Authority) Start(out *Outside) {
	s := a.Sim
	s.role = out.Role
	s.Views.rewindOff = out.RewindOff
	s.Scope.start(Cause{scope: scopeOutside, server: true})
	s.rules.Start()
	a.finish()
	s.Output.Clear() // nobody is there to hear it
}

// Run runs the next tick: what happened, each player's turn of the mouse, effects that are due, the
// steps, the catching up of new projectiles, and last the effects that wait for all that. Its output
// lasts until the next.
func (a *Authority) Run(out *Outside) {
	s := a.Sim
	s.role = out.Role
	s.Views.rewindOff = out.RewindOff
	s.Output.Clear()
	s.begin(out.Intents)
	a.meetPlayers(out.Happenings)
	s.turnAims()
	s.Effects.applyDue()
	s.Effects.Keep(func(p *state.Pending) bool { return p.Due > s.World.Now })
	s.runSteps()
	a.finish()
}

// catchUp brings the tick's new projectiles up to the present.
func (a *Authority) catchUp() {
	s := a.Sim
	s.writer.Commit(s.CatchingUp)                // so that projectiles catch up against this tick too
	for i := 0; i < len(s.flights.active); i++ { // flying may add more
		s.fly(s.flights.active[i], s.World.Now)
	}
	s.flights.active = s.flights.active[:0]
}

func (a *Authority) finish() {
	s := a.Sim
	a.catchUp()
	for s.Effects.deferred.waiting() {
		s.Effects.applyDeferred()
		a.catchUp() // an effect may have fired more
	}
	if a.mapChanged {
		a.mapChanged = false
		s.writer.SetMapTick(s.World.Now)
		s.Effects.Keep(func(p *state.Pending) bool { return p.Root == 0 }) // a projectile's came from the old map
		for _, k := range s.World.Game.Kinds {
			for _, e := range s.World.Of(k) {
				s.writer.Teleport(e)
				if e.Origin == state.KeptByOwner {
					s.writer.DisownPrediction(e) // its owner's copy ends with the old map
				}
			}
		}
	}
	s.commit()
	s.writer.Tidy()
	s.World.Pages.Sweep()
}

// End asks for the match to end after this tick.
func (a *Authority) End(reason string) {
	a.Ended = true
	a.EndReason = reason
}

// ChangeMap makes this tick a cut: nothing is interpolated, rewound or pressed across it, and the
// effects that are waiting are dropped.
func (a *Authority) ChangeMap() {
	if w := a.Sim.World; w.Now > w.First {
		a.mapChanged = true
		a.Sim.Effects.Keep(func(*state.Pending) bool { return false })
		a.Sim.Effects.deferred.drop()
	}
}

// Give changes an entity's owner.
func (a *Authority) Give(id state.ID, to state.Player) {
	if a.absent(to) {
		a.Sim.Mistake(errAbsent("Give"))
	} else if e := a.Sim.World.Get(id); e != nil {
		a.Sim.Output.FormerOwners.note(e, a.Sim.World)
		for _, who := range [...]state.Player{e.Owner, to} {
			if e.Owner != to && who != 0 && !e.Kind.Shared && e.Origin != state.Unpredicted && e.Spawned < a.Sim.World.Now {
				a.Sim.Mounts.noteShift(e, who)
			}
		}
		a.Sim.writer.Give(e, to)
		a.Sim.writer.DisownPrediction(e)
	}
}

// Regroup moves an entity to another group.
func (a *Authority) Regroup(id state.ID, to state.Group) {
	if e := a.Sim.World.Get(id); e != nil {
		a.Sim.writer.Regroup(e, to)
	}
}

type serverSide struct{ a *Authority }

func (side serverSide) Seen(p *view.Picture, k *schema.Kind, s *view.Screen) bool {
	exact := side.a.rewinder.Seen(p, k, s)
	if k.IsGrid() {
		side.a.Sim.Grids.patch(p, k, s, side.a.rewinder.Picks())
	}
	return exact && !side.a.Sim.Mounts.changedHands(k, s, side.a.rewinder.Picks())
}

func (side serverSide) Everything(p *view.Picture, k *schema.Kind) { side.a.rewinder.Everything(p, k) }

func (side serverSide) spawnID(keyed state.ID, k *schema.Kind, row []int64, spawn *Spawn) state.ID {
	s := side.a.Sim
	switch {
	case spawn.Local || !s.Scope.cause.server && s.World.Find(keyed) == nil:
		return keyed
	case k.Hideable():
		return side.a.hiddenID(k, row, spawn)
	}
	side.a.lastID++
	return side.a.lastID
}

func (serverSide) fetch(*schema.Kind) {}

func (side serverSide) kindOf(id state.ID) *schema.Kind {
	if e := side.a.Sim.World.Find(id); e != nil {
		return e.Kind
	}
	return nil
}

func (serverSide) makes(e *state.Birth, spawn *Spawn, flight *Flight) bool {
	if flight != nil {
		e.Motion = state.CaughtUp
	}
	return !spawn.Local
}
