package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
)

// drawFrame adds to a frame's picture the entities that the client does not predict. Those that have come
// to rest stay in it for later frames. It reports whether one that moves had no newer sample to move toward.
func (m *Mirror) drawFrame(to *view.Picture, game *schema.Game, at *input.ViewTime) (starved bool) {
	if to != m.canvas {
		m.canvas = to
		for _, k := range game.Kinds {
			to.Table(k).WakeAll()
			for _, r := range m.kinds[k.Index].all {
				r.painted = false
				if r.Role != view.Predicted {
					m.moving.add(moving, r)
				}
			}
		}
	}
	for i := 0; i < len(m.moving); i++ {
		r := m.moving[i]
		if r.painted {
			r.painted = false
			to.Table(r.Kind).Wake(r.ID)
		}
		if !m.rests(r, at) {
			starved = m.draw(to, r, at, r.Kind.Latest) || starved
			continue
		}
		r.samples.Shrink()
		table := to.Table(r.Kind)
		item, out := table.Rest(r.ID, r.Owner, r.Audience)
		m.refine(out, r)
		table.Keep(item, out)
		r.painted = true
		m.moving.remove(moving, r)
		i--
	}
	return starved
}

// rests reports whether every later frame would draw a replica alike, and no replay needs its past.
func (m *Mirror) rests(r *Replica, at *input.ViewTime) bool {
	t := &r.samples
	if r.changed == t.NewestTick() && t.Len() > 1 || !r.live() || r.Older != nil || t.Len() > 3 && !m.Forgets(r.changed) {
		return false
	}
	// One that is attached moves with its parent, and one that lately was may still be shifting.
	if l := r.projection.layout; m.stale(r) || l.Mount.Attachable && (l.ParentOf(t.Newest().Row) != 0 || t.Len() > 1 && !m.Forgets(r.changed)) {
		return false
	}
	still := t.Sample(min(t.Index(r.changed)+1, t.Len()-1))
	return held(still, at) && at.Render >= clock.At(max(still.Tick, r.Start+r.Warp))
}

// refine puts a replica's newest sample in a fine row of zeros.
func (m *Mirror) refine(out []int64, r *Replica) {
	p := r.projection
	m.row = slices.Grow(m.row[:0], p.layout.Width())[:p.layout.Width()]
	view.Refine(m.row, p.layout, r.samples.Newest().Row)
	p.expand(out, m.row)
}

func (m *Mirror) drawNewest(to *view.Picture, r *Replica) (*view.Item, []int64) {
	table := to.Table(r.Kind)
	item, out := table.AddSent(r.ID, r.Owner, r.Start, r.Audience)
	m.refine(out, r)
	table.Keep(item, out)
	return item, out
}

// spanOf returns the samples of a replica at render time, or if latest as the view's newest snapshot had it.
func (m *Mirror) spanOf(r *Replica, at *input.ViewTime, latest bool) (span view.Span, shown bool) {
	if !r.Shown(at) {
		return span, false
	}
	span = r.span(at.Render, at)
	if latest {
		span = view.Span{At: r.span(clock.At(at.Newest), at).At}
	}
	if m.mapTick > 0 && !r.Kind.Singleton {
		return span, span.Since(m.mapTick)
	}
	return span, span.At.Row != nil || span.After.Row != nil // or it is a view from before the samples kept
}

// interpolate puts a replica's state at render time in a fine row of zeros.
func (m *Mirror) interpolate(out []int64, r *Replica, span view.Span, render clock.Time) {
	p := r.projection
	m.row = slices.Grow(m.row[:0], p.layout.Width())[:p.layout.Width()]
	view.Interpolate(m.row, &m.settings, p.layout, span, render)
	p.expand(out, m.row)
	r.FromMuzzle(out, render)
}

// draw adds a replica as spanOf finds it.
func (m *Mirror) draw(to *view.Picture, r *Replica, at *input.ViewTime, latest bool) (starved bool) {
	span, shown := m.spanOf(r, at, latest)
	if !shown {
		return false
	}
	rank := r.Start
	if r.Role == view.OwnFlight && at.Render < clock.At(r.FirstSnapshot) {
		rank = view.RankAwaited
	}
	table := to.Table(r.Kind)
	item, out := table.AddSent(r.ID, r.Owner, rank, r.Audience)
	m.interpolate(out, r, span, at.Render)
	table.Keep(item, out)
	return !latest && span.After.Row == nil && r.Current() && r.changed == span.At.Tick &&
		span.Before.Row != nil && at.Render > clock.At(span.At.Tick)
}

// Seen implements view.Past, for the entities that the client does not predict.
func (m *Mirror) Seen(to *view.Picture, k *schema.Kind, screen *view.Screen) bool {
	at := screen.At
	if screen.Fidelity != view.AsDrawn {
		at.Newest = m.Tick
		at.Lacking = 0
	}
	for _, r := range m.kinds[k.Index].all {
		switch {
		case r.Role == view.Predicted:
		case screen.Fidelity != view.AsPresent:
			m.draw(to, r, &at, k.Latest)
		case r.live() && !m.stale(r):
			m.drawNewest(to, r)
		}
	}
	return true
}

// Everything implements view.Past.
func (m *Mirror) Everything(to *view.Picture, k *schema.Kind) {
	at := input.ViewTime{Render: to.Render, Newest: m.Tick}
	for _, r := range m.kinds[k.Index].all {
		m.draw(to, r, &at, false) // the server reads its history of a Latest kind too
	}
}

// Newest implements sim.Samples.
func (m *Mirror) Newest(k *schema.Kind, visit func(*view.Arrival, []int64)) {
	for _, r := range m.kinds[k.Index].all {
		if r.live() && r.Role != view.Predicted && !m.stale(r) {
			row, _ := m.best(r, nil)
			visit(&r.Arrival, row)
		}
	}
}
