package predict

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Draw fills a picture with a client's frame. It reports whether an entity that moves had no newer
// sample to move toward.
func (p *Predictor) Draw(to *view.Picture, at *input.ViewTime, now time.Duration) (starved bool) {
	to.Reset(p.world.Game, at.Own, at.Render, p.sim.Me.ID)
	starved = p.mirror.drawFrame(to, p.world.Game, at)
	if p.options.NoPrediction {
		p.drawUnpredicted(to, at.Look)
	} else {
		p.smoother.decay(now, p.options.HalfLife)
		mender := &p.smoother.mender
		if p.world.Game.Forecasts {
			mender.begin(at)
		}
		for _, k := range p.world.Game.Kinds {
			p.sim.DrawFlights(to, k, at.Render)
			p.sim.DrawPredicted(to, k, at, p.early != 0, func(e *state.Entity, out []int64) {
				p.showEarlyLists(e, out)
				if p.sim.IsTarget(e) {
					mender.draw(e, out, at.Own)
				} else {
					p.smoother.apply(e, out)
				}
				if e.Owner != p.sim.Me.ID { // its steps may have written fields that this player is never sent
					view.MaskOwn(out, k.Layout, e.AudienceOf(p.sim.Me))
				}
			})
		}
	}
	p.shifter.finish(to, p.world.Rate, now)
	at.Forecast = input.Forecast{} // a lost connection's last view time is drawn again
	if p.shifter.movedRider {
		at.Forecast.NoteEased()
	}
	if !p.options.NoPrediction {
		p.smoother.mender.finish(at, p.shifter.movedTarget)
	}
	p.noteSeat(to)
	return starved
}

// drawUnpredicted adds what would be predicted as the server last sent it, with only the aim turned.
func (p *Predictor) drawUnpredicted(to *view.Picture, look input.Look) {
	me := p.sim.Me
	for _, r := range p.mirror.predicted {
		if p.mirror.stale(r) {
			continue
		}
		last := r.samples.Newest()
		item, out := p.mirror.drawNewest(to, r)
		if r.Owner == me.ID {
			view.TurnAim(out, r.Kind.Layout, p.mirror.wholeRow(r, last), me.AppliedAt(last.Tick).Look, look)
			to.Table(r.Kind).Keep(item, out)
		}
	}
}

// DrawNewest fills a picture with every entity as the server last sent it, or if asked, and it is
// predicted, as the newest closed command left it.
func (p *Predictor) DrawNewest(to *view.Picture, predicted bool) {
	w, own := p.world, p.mirror.Tick
	if predicted {
		own = p.present
	}
	to.Reset(w.Game, clock.At(own), clock.At(p.mirror.Tick), p.sim.Me.ID)
	for _, k := range w.Game.Kinds {
		for _, r := range p.mirror.kinds[k.Index].all {
			if r.live() && !p.mirror.stale(r) && (!predicted || r.Role != view.Predicted) {
				p.mirror.drawNewest(to, r)
			}
		}
		for _, e := range w.Of(k) {
			if predicted && e.Simulated() && e.ExistsAt(own) {
				view.Refine(to.Table(k).Add(e.ID, e.Owner, state.Never), k.Layout, e.Track.Nearest(own))
			}
		}
	}
	to.Finish()
}
