package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// Flights returns the client's own projectiles.
func (p *Prediction) Flights() []*Flight { return p.Sim.flights.active }

// Fly steps each of the client's own projectiles through the world tick that it is given.
func (p *Prediction) Fly(through func(*Flight) int64) {
	s := p.Sim
	s.Scope.trace = p.trace
	for i := 0; i < len(s.flights.active); i++ { // flying may add more
		f := s.flights.active[i]
		if f.inDoubt || f.HandedOver != 0 {
			continue
		}
		// One that has fallen further behind than prediction ever runs ahead is given up.
		if to := through(f); to-f.Flown <= s.World.Horizon.Long+s.World.MaxRewind {
			s.fly(f, to)
		} else if f.Entity.Alive() {
			f.inDoubt = true
		}
	}
	s.Scope.trace = nil
}

// refire meets an entity that a replay spawns again, and reports whether to replace it. A flight
// that is fired just as before is kept, with all the way that it has flown.
func (p *Prediction) refire(old *state.Entity, again *state.Birth, flight *Flight) bool {
	s := p.Sim
	was := s.FlightOf(old)
	if was == nil || !was.inDoubt {
		return false
	}
	if flight == nil || old.Born != flight.Flown || was.Shift != flight.Shift || !slices.Equal(old.Track.Sample(0).Row, again.Row) {
		p.withdraw(old.ID)
		return true
	}
	was.inDoubt = false
	was.Fired = flight.Fired
	s.writer.SetSpawned(old, s.World.Now)
	return false
}

// HandOver gives a flight's place in the world to the server's copy, whose first sample is theirs.
// The flight is drawn until render time gets there. If it was wrong, its path bends toward that
// sample from the render time given.
func (p *Prediction) HandOver(f *Flight, theirs history.Sample, wrong bool, render clock.Time) {
	e := f.Entity
	p.Sim.writer.Detach(e)
	if wrong {
		p.Sim.writer.Bend(e, max(render.Ceil(), e.Born), theirs.Tick, theirs.Row)
	}
	f.HandedOver = theirs.Tick
	f.inDoubt = false
}

// WithdrawInDoubt erases the flights whose cause a replay did not repeat.
func (p *Prediction) WithdrawInDoubt() {
	for {
		i := slices.IndexFunc(p.Flights(), func(f *Flight) bool { return f.inDoubt })
		if i < 0 {
			return
		}
		p.withdraw(p.Flights()[i].Root)
	}
}

// withdraw erases a flight with its descendants and the effects that they sent.
func (p *Prediction) withdraw(root state.ID) {
	s := p.Sim
	s.Effects.Keep(func(e *state.Pending) bool { return e.Root != root })
	s.Output.Withdrawn = append(s.Output.Withdrawn, root)
	p.EndFlights(func(f *Flight) bool { return f.Root == root })
}

// EndFlights erases the flights for which over is true.
func (p *Prediction) EndFlights(over func(*Flight) bool) {
	s := p.Sim
	s.flights.active = slices.DeleteFunc(s.flights.active, func(f *Flight) bool {
		if !over(f) {
			return false
		}
		s.writer.Detach(f.Entity)
		s.writer.Release(f.Entity)
		return true
	})
}

// DrawFlights adds the client's own projectiles of a kind that the server's copies have not yet replaced.
func (p *Prediction) DrawFlights(to *view.Picture, k *schema.Kind, render clock.Time) {
	for _, f := range p.Flights() {
		e := f.Entity
		replaced := f.HandedOver != 0 && render >= clock.At(f.HandedOver)
		unborn := f.Root != e.ID && render.Tick() < e.Born
		if e.Kind != k || replaced || unborn || render.Tick() >= e.Died {
			continue
		}
		span := view.Around(&e.Track, render, state.Never)
		span.Before = history.Sample{} // a flight is stepped up to render time, and never extrapolated
		if span.At.Row == nil && span.After.Row == nil {
			span.At = e.Track.Sample(0)
		}
		out := to.Table(k).Add(e.ID, e.Owner, view.RankFlight)
		view.Interpolate(out, &p.Sim.World.Settings, k.Layout, span, render)
		k.Layout.DropTwins(out) // as the server's copy will be drawn
	}
}
