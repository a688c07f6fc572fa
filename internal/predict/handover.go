package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// adoptEffects replaces the waiting effects with the server's, keeping those that the client's own
// projectiles have sent and the server cannot know of yet. It reports whether a tick already
// predicted is affected.
func (p *Predictor) adoptEffects(theirs []state.Pending) (changed bool) {
	w, r := p.world, &p.receipt
	ours := &p.sim.Sim.Effects
	has := func(list []state.Pending, e *state.Pending) bool {
		return slices.ContainsFunc(list, func(o state.Pending) bool {
			return o.Key == e.Key && o.Due == e.Due && slices.Equal(o.Row, e.Row)
		})
	}
	for i := range theirs {
		changed = changed || theirs[i].Due <= w.Now && !has(ours.Pending, &theirs[i])
	}
	ours.Keep(func(e *state.Pending) bool {
		root := p.sim.Sim.FlightOf(w.Find(e.Root))
		if e.Root != 0 && (e.Found > r.Tick || root != nil && !root.Acknowledged(r.Tick, r.Press)) {
			return true
		}
		changed = changed || e.Due > r.Tick && e.Due <= w.Now && !has(theirs, e)
		return false
	})
	for i := range theirs {
		ours.Add(&theirs[i])
	}
	if changed {
		p.disturbed = r.Tick
	}
	return changed
}

// handOver ends each flight that the server has now accounted for. It flies on to the server's first
// sample, so that the two paths meet; if they do not, the drawn path bends toward the server's.
func (p *Predictor) handOver(render clock.Time) {
	receipt := &p.receipt
	if len(p.sim.Flights()) == 0 {
		return
	}
	p.sim.Fly(func(f *sim.Flight) int64 {
		if f.Acknowledged(receipt.Tick, receipt.Press) {
			return receipt.Tick
		}
		return f.Flown
	})
	for _, f := range p.sim.Flights() {
		r := p.mirror.Find(f.Entity.ID)
		if r == nil || r.Role == view.Predicted || f.HandedOver != 0 || f.Entity.Kind != r.Kind {
			continue
		}
		theirs := r.samples.Sample(0)
		theirs.Row = p.mirror.wholeRow(r, theirs)
		var ours []int64
		if f.Entity.ExistsAt(theirs.Tick) {
			ours = f.Entity.Track.At(theirs.Tick)
		}
		wrong := ours == nil || r.Kind.Layout.Differs(ours, theirs.Row, r.Audience) >= 0
		if wrong {
			p.mispredicted(r.ID, r.Kind, ours, theirs.Row, r.Audience)
		}
		p.sim.HandOver(f, theirs, wrong, render)
	}
}

// endFlights erases the flights that are no longer drawn, and those that the server does not have, or has as something
// that they could not be handed over to.
func (p *Predictor) endFlights(render clock.Time, known int64) {
	r := &p.receipt
	p.sim.EndFlights(func(f *sim.Flight) bool {
		e := f.Entity
		switch {
		case f.HandedOver != 0:
			return render.Tick() >= f.HandedOver
		case !f.Acknowledged(r.Tick, r.Press):
			return false
		case e.Died <= r.Tick:
			return render.Tick() >= e.Died
		case e.Private() || e.Born > r.Tick || known < r.Tick && !p.overdue(f, known) && p.mirror.Find(e.ID) == nil:
			return e.Born < p.world.MapTick
		}
		p.mispredicted(e.ID, e.Kind, e.Row, nil, schema.Owner)
		return true
	})
}

// overdue reports whether the server must have spawned a flight by a tick, if it did at all.
func (p *Predictor) overdue(f *sim.Flight, known int64) bool {
	if f.Entity.Press != 0 && p.sim.Me.AppliedAt(known).Press < f.Entity.Press {
		return false
	}
	return known >= max(f.Fired, f.Entity.Born)+p.world.Rate.Ticks(maxShift)
}
