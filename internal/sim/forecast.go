package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// IsTarget reports whether the server judges a predicted entity as this client drew it.
func (p *Prediction) IsTarget(e *state.Entity) bool {
	return e.Kind.Forecast() && e.Owner != p.Me.ID && !e.Private()
}

// EachTarget visits the targets that are simulated, or lately were.
func (p *Prediction) EachTarget(visit func(*state.Entity)) {
	w := p.Sim.World
	walk := func(list []*state.Entity) {
		for _, e := range list {
			if e.Simulated() && p.IsTarget(e) && e.Track.Len() > 0 {
				visit(e)
			}
		}
	}
	for _, k := range w.Game.Kinds {
		if k.Forecast() {
			walk(w.Of(k))
		}
	}
	walk(w.Dead())
}

// UseDrawings gives the rules' views the targets of the player's frames.
func (p *Prediction) UseDrawings(all *view.Drawings) { p.drawings = all }

// paintTargets adds a kind's targets as they were drawn, and reports whether that is known.
func (p *Prediction) paintTargets(to *view.Picture, k *schema.Kind, at *input.ViewTime) bool {
	if !k.Forecast() || p.drawings == nil {
		return false
	}
	d := p.drawings.Find(at)
	for i := 0; d != nil && i < len(d.Targets); i++ {
		if t := &d.Targets[i]; t.Kind == k {
			out := to.Table(k).Add(t.ID, t.Owner, state.Never)
			view.PaintTarget(out, t.Row, p.Predicted(&view.Arrival{ID: t.ID, Kind: k}), at.Own)
			view.MaskOwn(out, k.Layout, t.Audience)
		}
	}
	return d != nil
}

// Restart empties the world and makes it another player's, as of a tick. The server keeps one prediction, to
// repeat those of all its clients.
func (p *Prediction) Restart(start Start, mapTick int64) {
	s, w := p.Sim, p.Sim.World
	p.EndFlights(func(*Flight) bool { return true })
	for _, e := range slices.Backward(w.Dead()) {
		p.Drop(e)
	}
	for _, k := range w.Game.Kinds {
		for _, e := range slices.Backward(w.Of(k)) {
			p.Drop(e)
		}
	}
	clear(p.fetched)
	s.Effects.Keep(func(*state.Pending) bool { return false })
	s.Output.Clear()
	s.writer.SetNow(start.Tick)
	s.writer.SetMapTick(mapTick)
	state.Reseat(s.writer, start.Player, start.Applied)
	s.Resources().Forget(state.Never)
	s.Resources().Restore(start.Tick)
}
