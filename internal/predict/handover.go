package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// adoptEffects replaces the waiting effects with the server's, keeping those that the client's own
// projectiles have sent and the server cannot know of yet. It reports whether a tick already
// predicted is affected.
func (p *Predictor) adoptEffects(effects []world.Pending) (changed bool) {
	w, r := p.World, &p.receipt
	has := func(list []world.Pending, e *world.Pending) bool {
		return slices.ContainsFunc(list, func(o world.Pending) bool {
			return o.Key == e.Key && o.Due == e.Due && slices.Equal(o.Row, e.Row)
		})
	}
	for i := range effects {
		changed = changed || effects[i].Due <= w.Now && !has(w.Pending, &effects[i])
	}
	w.KeepPending(func(e *world.Pending) bool {
		if root := w.Find(e.Root); e.Root != 0 && (e.Found > r.Tick || root != nil && root.Flying && !root.Flight.Acknowledged(r.Tick, r.Press)) {
			return true
		}
		changed = changed || e.Due > r.Tick && e.Due <= w.Now && !has(effects, e)
		return false
	})
	for i := range effects {
		w.AddPending(&effects[i])
	}
	if changed {
		p.disturbed = r.Tick
	}
	return changed
}

// handOver ends each flight that the server has now accounted for. It flies on to the server's first
// sample, so that the two paths meet; if they do not, the drawn path bends toward the server's.
func (p *Predictor) handOver(render clock.Time) {
	w, r := p.World, &p.receipt
	if len(w.Flights) == 0 {
		return
	}
	p.fly(func(f *world.Flight) int64 {
		if f.Acknowledged(r.Tick, r.Press) {
			return r.Tick
		}
		return f.Flown
	})
	for _, v := range p.Mirror.Visits {
		f := w.Find(v.ID)
		if v.Role == snapshot.Predicted || f == nil || !f.Flying || f.Kind != v.Kind {
			continue
		}
		theirs := v.Samples.Sample(0)
		var ours []int64
		if f.ExistsAt(theirs.Tick) {
			ours = f.Track.At(theirs.Tick)
		}
		w.Detach(f)
		if ours == nil || v.Kind.Layout.Differs(ours, theirs.Row, v.Audience) >= 0 {
			p.mispredicted(v.ID, v.Kind, ours, theirs.Row, v.Audience)
			f.Track.Truncate(max(render.Ceil(), f.Born))
			f.Track.Put(theirs.Tick, theirs.Row)
			f.Died = world.Never
		}
		f.Flight.HandedOver, f.Flight.Doubtful = theirs.Tick, false
	}
}

// endFlights erases the flights that are no longer drawn, and those that the server does not have.
func (p *Predictor) endFlights(render clock.Time) {
	r := &p.receipt
	p.World.EndFlights(func(f *world.Entity) bool {
		switch {
		case f.Flight.HandedOver != 0:
			return render.Tick() >= f.Flight.HandedOver
		case !f.Flight.Acknowledged(r.Tick, r.Press):
			return false
		case f.Died <= r.Tick:
			return render.Tick() >= f.Died
		case f.Private() || f.Born > r.Tick || !p.Mirror.Together:
			return f.Born < p.World.Barrier
		}
		p.mispredicted(f.ID, f.Kind, f.Row, nil, schema.Owner)
		return true
	})
}
