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

// A Screen names what one player saw.
type Screen struct {
	Seat     *state.Seat
	At       input.ViewTime
	Fidelity Fidelity
	// Number counts the screens that the rules asked for earlier in the tick.
	Number int
}

// A Part names one kind on one of a tick's screens.
type Part struct{ Screen, Kind int }

// A Past builds pictures of earlier ticks, a kind at a time, on each side from what it has.
type Past interface {
	// Seen adds what a player saw. It reports false if it could not be exact.
	Seen(p *Picture, k *schema.Kind, s *Screen) (exact bool)
	// Everything adds all that there was at p.Render, whoever was sent it.
	Everything(p *Picture, k *schema.Kind)
}

// Source is where a rewound entity's row comes from. Recordings store its values.
type Source uint8

// The sources.
const (
	FromSamples Source = iota // the snapshots that the client held
	FromOwn                   // the client's own timeline
	FromHistory               // every tick of history
	FromPresent
	FromForecast // the client's prediction of another's entity, run again
)

// A Pick names one entity on a player's screen and the samples that it was drawn from. Picks depend
// on the network; all the rest of a rewind depends only on the world.
type Pick struct {
	Arrival
	Source Source
	// For FromSamples, the ticks of a Span, or -1.
	Before, At, After int64
	// For FromForecast, the row of a Target.
	Row []int64
}

// Tick is that of the newest state that went into the pick.
func (p *Pick) Tick(s *Screen) int64 {
	switch p.Source {
	case FromSamples:
		return max(p.At, p.After)
	case FromPresent:
		return state.Never
	}
	return s.At.Render.Tick()
}

// A Picker says what was on a player's screen.
type Picker interface {
	// Pick appends one kind to picks, and reports false if the client may have drawn something else.
	Pick(picks []Pick, k *schema.Kind, s *Screen) (all []Pick, exact bool)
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

// Picks returns what the last call of Seen painted from.
func (r *Rewinder) Picks() []Pick { return r.picks }

// Seen implements Past.
func (r *Rewinder) Seen(p *Picture, k *schema.Kind, s *Screen) (exact bool) {
	r.picks, exact = r.picker.Pick(r.picks[:0], k, s)
	for i := range r.picks {
		pick := &r.picks[i]
		e := r.world.Find(pick.ID)
		if e == nil || e.Kind != k {
			exact = false
			continue
		}
		if r.ofLastMap(pick, s) {
			continue
		}
		rank := pick.Start
		if pick.Source == FromOwn || pick.Source == FromForecast {
			rank = state.Never
		}
		out := p.Table(e.Kind).Add(e.ID, pick.Owner, rank)
		switch {
		case pick.Source == FromForecast:
			PaintTarget(out, pick.Row, e, s.At.Own)
			MaskOwn(out, k.Layout, pick.Audience)
			continue
		case pick.Source == FromPresent || e.Track.Len() == 0:
			Refine(out, e.Kind.Layout, e.Row)
		case pick.Source == FromOwn:
			Own(out, e, s.Seat, &s.At)
			MaskOwn(out, k.Layout, pick.Audience)
			continue
		default:
			span := r.span(e, pick, s.At.Render)
			if pick.Source == FromSamples && pick.Tick(s) >= r.world.MapTick {
				span.Since(r.world.MapTick)
			}
			Interpolate(out, &r.world.Settings, k.Layout, span, s.At.Render)
			pick.FromMuzzle(out, s.At.Render)
		}
		Mask(out, k.Layout, pick.Audience)
	}
	if k.Projectile && s.Fidelity != AsPresent {
		r.addUnsentFlights(p, k, s)
	}
	return exact
}

// addUnsentFlights adds the player's own projectiles that have since ended. One that ended before it
// could be sent has no pick, though its shooter flew it on screen. A pick outranks what is added here.
func (r *Rewinder) addUnsentFlights(p *Picture, k *schema.Kind, s *Screen) {
	for _, e := range r.world.Dead() {
		flown := e.Kind == k && e.Owner == s.Seat.ID && e.Flies() && e.SpawnPredicted()
		if flown && e.ExistsAt(s.At.Render.Tick()) && e.Spawned <= OwnTick(s.At.Own)+1 && e.Track.Len() > 0 {
			out := p.Table(k).Add(e.ID, e.Owner, RankFlight)
			Interpolate(out, &r.world.Settings, k.Layout, dense(&e.Track, s.At.Render, r.world.Now-1), s.At.Render)
			Mask(out, k.Layout, schema.Owner)
		}
	}
}

// ofLastMap reports whether a client that was drawing the present map had an entity only as it was on the last.
func (r *Rewinder) ofLastMap(pick *Pick, s *Screen) bool {
	cut := r.world.MapTick
	return pick.Source == FromSamples && cut > r.world.First && pick.Tick(s) < cut && !pick.Kind.Singleton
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

// Everything implements Past. It has floats in their steps, because that is all that a client has of
// them when it flies a projectile against the same picture.
func (r *Rewinder) Everything(p *Picture, k *schema.Kind) {
	w, table := r.world, p.Table(k)
	for _, list := range [2][]*state.Entity{w.Of(k), w.Dead()} {
		for _, e := range list {
			if e.Kind == k && e.ExistsAt(p.Render.Tick()) && e.Track.Len() > 0 {
				out := table.Add(e.ID, e.Owner, 0)
				Interpolate(out, &w.Settings, k.Layout, dense(&e.Track, p.Render, p.Render.Ceil()), p.Render)
				k.Layout.DropTwins(out)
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
	p.Mount(nil)
}
