package predict

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Draw fills a picture with a client's frame. It reports whether an entity that moves had no newer
// sample to move toward.
func (p *Predictor) Draw(to *view.Picture, at *input.ViewTime, now time.Duration) (starved bool) {
	to.Reset(p.world.Game, at.Own, at.Render, p.sim.Me.ID)
	for _, r := range p.mirror.Replicas {
		if r.Role != view.Predicted {
			starved = p.mirror.draw(to, r, at, r.Kind.Latest) || starved
		}
	}
	if p.options.NoPrediction {
		p.drawUnpredicted(to, at.Look)
	} else {
		p.smoother.decay(now, p.options.HalfLife)
		for _, k := range p.world.Game.Kinds {
			p.sim.DrawFlights(to, k, at.Render)
			p.sim.DrawPredicted(to, k, at, true, p.smoother.apply)
		}
	}
	to.Finish()
	return starved
}

// drawUnpredicted adds what would be predicted as the server last sent it, with only the aim turned.
func (p *Predictor) drawUnpredicted(to *view.Picture, look input.Look) {
	me := p.sim.Me
	for _, r := range p.mirror.Replicas {
		if r.Role != view.Predicted || !r.Current() {
			continue
		}
		last, out := r.Samples.Newest(), r.drawNewest(to)
		if r.Owner == me.ID {
			view.TurnAim(out, r.Kind.Layout, last.Row, me.AppliedAt(last.Tick).Look, look)
		}
	}
}

// DrawNewest fills a picture with every entity as the server last sent it, or if asked, and it is
// predicted, as the newest closed command left it.
func (p *Predictor) DrawNewest(to *view.Picture, predicted bool) {
	w, own := p.world, p.mirror.Tick
	if predicted {
		own = p.log.Last
	}
	to.Reset(w.Game, clock.At(own), clock.At(p.mirror.Tick), p.sim.Me.ID)
	for _, r := range p.mirror.Replicas {
		if r.Current() && (!predicted || r.Role != view.Predicted) {
			r.drawNewest(to)
		}
	}
	for _, k := range w.Game.Kinds {
		for _, e := range w.Of(k) {
			if predicted && e.Simulated() && e.ExistsAt(own) {
				view.Refine(to.Table(k).Add(e.ID, e.Owner, state.Never), k.Layout, e.Track.Nearest(own))
			}
		}
	}
	to.Finish()
}

func (r *Replica) drawNewest(to *view.Picture) []int64 {
	out := to.Table(r.Kind).Add(r.ID, r.Owner, r.Start)
	view.Refine(out, r.Kind.Layout, r.Samples.Newest().Row)
	return out
}

// draw adds a replica at render time, or if latest as the view's newest snapshot had it.
func (m *Mirror) draw(to *view.Picture, r *Replica, at *input.ViewTime, latest bool) (starved bool) {
	if !r.Shown(at) {
		return false
	}
	span := view.Around(&r.Samples, at.Render, at.Newest)
	if latest {
		span = view.Span{At: r.Samples.Sample(r.Samples.Index(at.Newest))}
	}
	if span.At.Row == nil && span.After.Row == nil {
		return false // a view from before the samples kept
	}
	rank := r.Start
	if r.Role == view.OwnFlight && at.Render < clock.At(r.FirstSnapshot) {
		rank = view.RankAwaited
	}
	out := to.Table(r.Kind).Add(r.ID, r.Owner, rank)
	view.Interpolate(out, &m.settings, r.Kind.Layout, span, at.Render)
	r.FromMuzzle(out, at.Render)
	return !latest && span.After.Row == nil && r.Current() && r.changed == span.At.Tick &&
		span.Before.Row != nil && at.Render > clock.At(span.At.Tick)
}

// Seen implements view.Past, for the entities that the client does not predict.
func (m *Mirror) Seen(to *view.Picture, k *schema.Kind, screen *view.Screen) bool {
	at := screen.At
	if screen.Fidelity != view.AsDrawn {
		at.Newest = m.Tick
	}
	for _, r := range m.Replicas {
		switch {
		case r.Kind != k || r.Role == view.Predicted:
		case screen.Fidelity != view.AsPresent:
			m.draw(to, r, &at, k.Latest)
		case r.Current():
			r.drawNewest(to)
		}
	}
	return true
}

// Everything implements view.Past.
func (m *Mirror) Everything(to *view.Picture, k *schema.Kind) {
	at := input.ViewTime{Render: to.Render, Newest: m.Tick}
	for _, r := range m.Replicas {
		if r.Kind == k {
			m.draw(to, r, &at, false) // the server reads its history of a Latest kind too
		}
	}
}
