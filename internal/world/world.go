package world

import (
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/history"
)

// Config is what a world is made with. All but Role and Secret is the same on both sides.
type Config struct {
	Rate clock.Rate
	// First is the tick before the first that is run.
	First  int64
	Seed   uint64
	Secret [32]byte
	Role   Role
	// MaxRewind is the rewind limit, in ticks.
	MaxRewind int64
	// Unclamped says that a shot past the limit is not compensated at all.
	Unclamped bool
	// Extrapolation is how far past its last sample an entity is moved on.
	Extrapolation clock.Time
}

// A World is the state of one match on one side. It is not safe for concurrent use.
type World struct {
	Config
	Game  *Game
	Rules Rules
	Seer  Seer
	// Trace, if set, is given a line for each spawn and random draw.
	Trace func(string)

	// Now is the tick being run, or between ticks the last one run.
	Now int64
	// Seats are in order of id.
	Seats []*Seat
	// RewindOff makes every shot meet the present.
	RewindOff bool
	// Barrier is the tick of the last change of map. Nothing seen before it counts.
	Barrier int64
	// Ended asks the server to end the match, and Reason says why.
	Ended  bool
	Reason string

	// Events and Messages gather until the caller takes them, with ClearOutput.
	Events, Messages []Event
	// Withdrawn gathers likewise the flights that a client has taken back.
	Withdrawn []ID
	// Pending holds effects that wait for their tick.
	Pending []Pending
	// Flights holds the projectiles that the server has still to catch up, or a client's own.
	Flights []*Entity
	// Sighted is set when a step asks what a player saw at this tick.
	Sighted bool

	seated         []Player // the ids of Seats, for a search that stays in the cache
	kinds          []population
	byID           map[ID]*Entity
	dirty, dead    []*Entity
	changedAt      []int64
	history        history.Store
	serial         int64
	lastID         ID
	short, longest int64
	cause          Cause
	counts         map[uint64]uint32
	pictures       []*Picture
	picturesUsed   int
	past           Picture
	secret         rand.ChaCha8
	secretTick     int64
	mapChanged     bool
	applying       []int64
}

// New returns an empty world. The caller sets Rules and Seer.
func New(game *Game, config Config) *World {
	w := &World{Config: config, Game: game, Now: config.First, Barrier: config.First, secretTick: Never,
		kinds: make([]population, len(game.Kinds)), byID: map[ID]*Entity{}, counts: map[uint64]uint32{}}
	gap := config.Rate.Ticks(MaxGap)
	w.short, w.longest = max(gap, config.MaxRewind)+1, gap+config.MaxRewind+1
	if config.Role == Client {
		w.longest = config.Rate.Ticks(command.MaxAhead + time.Second)
		w.short = w.longest
	}
	return w
}

// Horizon is how many ticks of a kind's history are kept.
func (w *World) Horizon(k *Kind) int64 {
	if k.Rewound || k.Shared || k.Projectile {
		return w.longest
	}
	return w.short
}

// Longest is the longest Horizon that a kind could have.
func (w *World) Longest() int64 { return w.longest }

// Start runs the rules' start, on the server.
func (w *World) Start() {
	w.cause = Cause{scope: scopeOutside, server: true}
	w.Rules.Start()
	w.finish()
}

// Run runs the next tick: what happened, each player's turn of the mouse, effects that are due,
// the steps in the order they were registered, and last the catching up of new projectiles.
func (w *World) Run(happenings []Happening) {
	w.Now++
	w.Sighted = false
	clear(w.counts)
	for _, s := range w.Seats {
		s.begin(w.Now)
	}
	for i := range happenings {
		w.cause = Cause{scope: mix(scopeOutside, uint64(i)), when: w.age(), server: true}
		w.picturesUsed = 0
		w.happen(&happenings[i])
	}
	w.turnAims()
	w.applyDue()
	for i, step := range w.Game.Steps {
		switch {
		case step.Server && w.Role == Client:
		case step.Kind == nil:
			w.cause, w.picturesUsed = Cause{scope: mix(scopeStep, uint64(i)), when: w.age(), server: step.Server, everyone: !step.Server}, 0
			w.Rules.Step(i, nil)
		case w.kinds[step.Kind.Index].simulated > 0:
			w.stepKind(i, step)
		}
	}
	w.finish()
}

func (w *World) age() uint64 { return uint64(w.Now - w.First) }

func (w *World) stepKind(i int, step Step) {
	for c := w.Walk(step.Kind); ; {
		e := c.Next()
		if e == nil {
			return
		}
		if w.Steps(e) {
			w.cause, w.picturesUsed = Cause{scope: mix(scopeStep, uint64(i)), server: step.Server}, 0
			w.Enter(e)
			w.Rules.Step(i, e)
		}
	}
}

// Steps reports whether this tick's steps visit e: a new entity waits for the next tick.
func (w *World) Steps(e *Entity) bool { return e.Simulated && e.Spawned < w.Now }

func (w *World) turnAims() {
	for _, k := range w.Game.Kinds {
		if k.Layout.Aim < 0 || w.kinds[k.Index].simulated == 0 {
			continue
		}
		for _, e := range w.Owned(k) {
			if s := w.Seat(e.Owner); s != nil && e.Simulated && s.before != s.applied.Look {
				command.Turn(e.Row[k.Layout.Aim:], s.before, s.applied.Look)
				w.Changed(e)
			}
		}
	}
}

func (w *World) finish() {
	if w.Role != Client {
		w.commit()
		w.catchUp()
	}
	if w.mapChanged {
		w.mapChanged, w.Barrier = false, w.Now
		w.KeepPending(func(p *Pending) bool { return p.Root == 0 }) // a projectile's came from the old map
		for i := range w.kinds {
			for _, e := range w.kinds[i].list {
				w.teleport(e)
			}
		}
	}
	w.commit()
	w.forget()
	w.cause = Cause{}
}

// ChangeMap makes this tick a barrier: nothing is interpolated, rewound or pressed across it, and
// the effects that are waiting are dropped.
func (w *World) ChangeMap() {
	if w.mapChanged = w.Role != Client && w.Now > w.First; w.mapChanged {
		w.Pending = w.Pending[:0]
	}
}

// Read notes that a step looked at an entity that this world does not simulate.
func (w *World) Read(k *Kind) { w.kinds[k.Index].read = true }

// WasRead reports whether a step has ever looked at an unsimulated entity of a kind.
func (w *World) WasRead(k *Kind) bool { return w.kinds[k.Index].read }

// Rewind takes a client's predicted entities back to how they were after tick. Flights that the
// server has not yet accounted for become doubtful, until the replay spawns them again.
func (w *World) Rewind(tick int64, applied Applied) {
	w.Now = tick
	w.Seats[0].SetApplied(tick, applied)
	for i := len(w.dead) - 1; i >= 0; i-- {
		if e := w.dead[i]; e.Simulated && e.Died > tick {
			w.Revive(e)
		}
	}
	for i := range w.kinds {
		for j := len(w.kinds[i].list) - 1; j >= 0 && w.kinds[i].simulated > 0; j-- {
			switch e := w.kinds[i].list[j]; {
			case !e.Simulated:
			case e.Born > tick:
				w.Drop(e)
			default:
				copy(e.Row, e.Track.Nearest(tick))
				if e.Track.Truncate(tick); e.Track.Len() == 0 {
					e.Track.Put(tick, e.Row)
				}
			}
		}
	}
	for _, f := range w.Flights {
		f.Flight.Doubtful = f.Flight.Doubtful || f.Flight.Root == f.ID && !f.Flight.Acknowledged(tick, applied.Press)
	}
}

// Revive brings back an entity that a client wrongly removed.
func (w *World) Revive(e *Entity) {
	if !e.listed {
		w.Detach(e)
		w.byID[e.ID] = e
		w.list(e)
	}
	e.Died = Never
}
