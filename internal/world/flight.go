package world

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
)

// A Flight is the timing of a projectile. One fired at tick N by a player whose view is L ticks old
// is born at tick N-L of the world, where that player saw its targets. The server catches it up to
// the present at once; the shooter flies it as render time passes. At world tick T both give its
// step the tick T+L, which is when its shooter lives through that moment.
type Flight struct {
	Flown int64 // the world tick of its row
	Shift int64 // L
	// Press, or if that is 0 the tick Fired, is the command that caused it or its first ancestor, Root.
	Press, Fired int64
	Root         ID
	Muzzle       [3]int64
	Impacted     bool

	// Doubtful marks a client's flight whose cause is being replayed.
	Doubtful bool
	// HandedOver is the tick from which a client has the server's copy, or 0.
	HandedOver int64
}

// Acknowledged reports whether the server had run the flight's cause by a tick and a press.
func (f *Flight) Acknowledged(tick, press int64) bool {
	if f.Press != 0 {
		return f.Press <= press
	}
	return f.Fired <= tick
}

// launch decides whether a spawn flies, and with what timing.
func (w *World) launch(k *Kind, s Spawn) (f Flight, flies bool) {
	c := &w.cause
	if c.seat == nil || s.Owner != c.seat.ID || c.everyone {
		return f, false
	}
	if c.flight != nil {
		parent := &c.flight.Flight
		return Flight{Flown: parent.Flown, Shift: parent.Shift, Press: parent.Press, Fired: parent.Fired, Root: parent.Root},
			k.Projectile && !s.NoCatchUp || s.Local
	}
	if !k.Projectile || s.NoCatchUp {
		return f, false
	}
	m := w.Moment()
	render, _ := w.limit(m.Sight.Render)
	if born := render.Tick(); born < m.Tick {
		return Flight{Flown: born, Shift: m.Tick - born, Press: w.pressNumber(), Fired: w.Now}, true
	}
	return f, false
}

func (w *World) takeOff(e *Entity, f Flight) {
	if f.Root == 0 {
		f.Root = e.ID
	}
	copy(f.Muzzle[:e.Kind.Layout.Dims], e.Row[e.Kind.Layout.Position:])
	e.Flying, e.Flight, e.Born = true, f, f.Flown
	if w.Role == Client && f.Root != e.ID {
		e.Spawned = max(f.Fired, f.Flown)
	}
	e.Track.Put(e.Born, e.Row)
	w.Flights = append(w.Flights, e)
}

// Impact ends the running projectile's catching up, unless it was spawned to go on.
func (w *World) Impact() {
	if f := w.cause.flight; f != nil && !f.PastImpact {
		f.Flight.Impacted = true
	}
}

// CatchingUp reports whether a projectile of this tick has yet to be brought up to the present.
func (w *World) CatchingUp(e *Entity) bool {
	return e.Flying && e.Spawned == w.Now && e.Flight.Flown < w.Now
}

func (w *World) catchUp() {
	for i := 0; i < len(w.Flights); i++ { // flying may add more
		w.Fly(w.Flights[i], w.Now)
	}
	clear(w.Flights)
	w.Flights = w.Flights[:0]
}

// Fly steps a projectile through a world tick, each time against the world as it was then.
func (w *World) Fly(e *Entity, through int64) {
	for e.Alive() && e.Flight.Flown < through {
		e.Flight.Flown++
		if w.Role == Client {
			clear(w.counts)
		}
		at := clock.At(e.Flight.Flown)
		w.past.Reset(w.Game, at, at)
		w.past.painter = w.Seer
		for i, step := range w.Game.Steps {
			stuck := e.Flight.Impacted && e.Flight.Flown <= e.Spawned
			if step.Kind == e.Kind && e.Alive() && !stuck && (!step.Server || w.Role != Client) {
				w.cause, w.picturesUsed = Cause{scope: mix(scopeStep, uint64(i)), server: step.Server, past: true}, 0
				w.Enter(e)
				w.Rules.Step(i, e)
			}
		}
		e.Track.Put(e.Flight.Flown, e.Row)
	}
	w.cause = Cause{}
}

// Behind returns the picture that reads go to while a projectile is behind the present, or nil.
func (w *World) Behind() *Picture {
	if w.cause.past {
		return &w.past
	}
	return nil
}

// WithdrawDoubtful erases the flights whose cause a replay did not repeat.
func (w *World) WithdrawDoubtful() {
	for {
		i := slices.IndexFunc(w.Flights, func(f *Entity) bool { return f.Flight.Doubtful })
		if i < 0 {
			return
		}
		w.withdraw(w.Flights[i].Flight.Root)
	}
}

// withdraw erases a flight with its descendants and the effects that they sent.
func (w *World) withdraw(root ID) {
	w.KeepPending(func(p *Pending) bool { return p.Root != root })
	w.Withdrawn = append(w.Withdrawn, root)
	w.EndFlights(func(f *Entity) bool { return f.Flight.Root == root })
}

// EndFlights erases those of a client's flights for which over is true.
func (w *World) EndFlights(over func(*Entity) bool) {
	w.Flights = slices.DeleteFunc(w.Flights, func(f *Entity) bool {
		if !over(f) {
			return false
		}
		w.Detach(f)
		w.release(f)
		return true
	})
}
