package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
)

// Fidelity is how closely a rewound picture can follow a player's screen.
type Fidelity uint8

// The fidelities.
const (
	AsDrawn   Fidelity = iota // from the very samples that the client held
	AsItWas                   // from every tick of history, at the view's render time
	AsPresent                 // not rewound
)

// A Past builds pictures of earlier ticks, on each side from what it has.
type Past interface {
	Painter
	// Seen fills p with what a player saw. It reports false if it could not be exact.
	Seen(p *Picture, s *state.Seat, at input.ViewTime, f Fidelity) (exact bool)
}

// Source is where a rewound entity's row comes from. Recordings store its values.
type Source uint8

// The sources.
const (
	FromSamples Source = iota // the snapshots that the client held
	FromOwn                   // the client's own timeline
	FromHistory               // every tick of history
	FromPresent
)

// A Pick names one entity on a player's screen and the samples that it was drawn from. Picks depend
// on the network; all the rest of a rewind depends only on the world.
type Pick struct {
	Arrival
	Source Source
	// For FromSamples, the ticks of a Span, or -1.
	Before, At, After int64
}

// A Picker says what was on a player's screen.
type Picker interface {
	// Pick appends to picks, and reports false if the client may have drawn something else.
	Pick(picks []Pick, s *state.Seat, at input.ViewTime, f Fidelity) (all []Pick, exact bool)
}

// A Rewinder is the server's Past. It moves nothing back: it builds a separate picture from the one
// shared history of rows.
type Rewinder struct {
	world  *state.World
	picker Picker
	picks  []Pick
}

// NewRewinder returns the rewinder of a server's world.
func NewRewinder(w *state.World, picker Picker) *Rewinder { return &Rewinder{world: w, picker: picker} }

// Seen implements Past.
func (r *Rewinder) Seen(p *Picture, s *state.Seat, at input.ViewTime, f Fidelity) (exact bool) {
	r.picks, exact = r.picker.Pick(r.picks[:0], s, at, f)
	for i := range r.picks {
		pick := &r.picks[i]
		e := r.world.Find(pick.ID)
		if e == nil || e.Kind != pick.Kind {
			continue
		}
		rank := pick.Start
		if pick.Source == FromOwn {
			rank = state.Never
		}
		out := p.Table(e.Kind).Add(e.ID, pick.Owner, rank)
		switch {
		case pick.Source == FromPresent || e.Track.Len() == 0:
			Refine(out, e.Kind.Layout, e.Row)
		case pick.Source == FromOwn:
			Own(out, e, s, &at)
		default:
			Interpolate(out, &r.world.Settings, e.Kind.Layout, r.span(e, pick, at.Render), at.Render)
			pick.FromMuzzle(out, at.Render)
		}
		Mask(out, e.Kind.Layout, pick.Audience)
	}
	return exact
}

func (r *Rewinder) span(e *state.Entity, pick *Pick, render clock.Time) Span {
	if pick.Source == FromHistory {
		return dense(&e.Track, render, r.world.Now-1)
	}
	span := Span{sample(e, pick.Before), sample(e, pick.At), sample(e, pick.After)}
	if span.At.Row == nil && span.After.Row == nil {
		span.At.Row = e.Row
	}
	return span
}

func sample(e *state.Entity, tick int64) history.Sample {
	if tick < 0 {
		return history.Sample{}
	}
	return history.Sample{Tick: tick, Row: e.Track.Nearest(tick)}
}

// Paint implements Painter.
func (r *Rewinder) Paint(p *Picture, k *schema.Kind) {
	w, table := r.world, p.Table(k)
	for _, list := range [2][]*state.Entity{w.Of(k), w.Dead()} {
		for _, e := range list {
			if e.Kind == k && e.ExistsAt(p.Render.Tick()) && e.Track.Len() > 0 {
				Interpolate(table.Add(e.ID, e.Owner, 0), &w.Settings, k.Layout, dense(&e.Track, p.Render, p.Render.Ceil()), p.Render)
			}
		}
	}
}

// Present fills a picture with every entity of a world as it is now.
func Present(p *Picture, w *state.World) {
	p.Reset(w.Game, clock.At(w.Now), clock.At(w.Now), 0)
	for _, k := range w.Game.Kinds {
		for _, e := range w.Of(k) {
			Refine(p.Table(k).Add(e.ID, e.Owner, 0), k.Layout, e.Row)
		}
	}
}
