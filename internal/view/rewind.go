package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/history"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// Source is where a rewound entity's row comes from.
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
	snapshot.Arrival
	Source Source
	// For FromSamples, the ticks of a Span, or -1.
	Before, At, After int64
}

// A Picker says what was on a player's screen.
type Picker interface {
	// Pick appends to picks, and reports false if the client may have drawn something else.
	Pick(picks []Pick, s *world.Seat, sight command.Sight, f world.Fidelity) (all []Pick, exact bool)
}

// Rewinder is the server's world.Seer. It moves nothing back: it builds a separate picture from the
// one shared history of rows.
type Rewinder struct {
	World  *world.World
	Picker Picker
	picks  []Pick
}

// Seen implements world.Seer.
func (r *Rewinder) Seen(p *world.Picture, s *world.Seat, sight command.Sight, f world.Fidelity) (exact bool) {
	w := r.World
	r.picks, exact = r.Picker.Pick(r.picks[:0], s, sight, f)
	for i := range r.picks {
		pick := &r.picks[i]
		e := w.Find(pick.ID)
		if e == nil || e.Kind != pick.Kind {
			continue
		}
		l := e.Kind.Layout
		rank := pick.Start
		if pick.Source == FromOwn {
			rank = world.Never
		}
		out := p.Table(e.Kind).Add(e.ID, pick.Owner, rank)
		switch {
		case pick.Source == FromPresent || e.Track.Len() == 0:
			Refine(out, l, e.Row)
		case pick.Source == FromOwn:
			Predicted(out, e, s, &sight)
		case pick.Source == FromHistory:
			Interpolate(out, w, l, Dense(&e.Track, sight.Render, w.Now-1), sight.Render)
			launch(out, &pick.Arrival, sight.Render)
		default:
			span := Span{sample(e, pick.Before), sample(e, pick.At), sample(e, pick.After)}
			if span.At.Row == nil && span.After.Row == nil {
				span.At.Row = e.Row
			}
			Interpolate(out, w, l, span, sight.Render)
			launch(out, &pick.Arrival, sight.Render)
		}
		mask(out, l, pick.Audience)
	}
	return exact
}

func sample(e *world.Entity, tick int64) history.Sample {
	if tick < 0 {
		return history.Sample{}
	}
	return history.Sample{Tick: tick, Row: e.Track.Nearest(tick)}
}

// mask zeroes what an audience is not sent.
func mask(out []int64, l *schema.Layout, a schema.Audience) {
	for i := range l.Columns {
		if l.Columns[i].Audience > a {
			out[i] = 0
		}
	}
}

// Paint implements world.Seer.
func (r *Rewinder) Paint(p *world.Picture, k *world.Kind) {
	w, table := r.World, p.Table(k)
	for _, list := range [2][]*world.Entity{w.Of(k), w.Dead()} {
		for _, e := range list {
			if e.Kind == k && e.ExistsAt(p.Render.Tick()) && e.Track.Len() > 0 {
				Interpolate(table.Add(e.ID, e.Owner, 0), w, k.Layout, Dense(&e.Track, p.Render, p.Render.Ceil()), p.Render)
			}
		}
	}
}

// PickFrom is a Picker's work for a client whose table the server has.
func PickFrom(t *snapshot.Table, w *world.World, picks []Pick, sight command.Sight, f world.Fidelity) (all []Pick, exact bool) {
	maxGap := w.Rate.Ticks(world.MaxGap)
	exact = t.Vague < 0 || t.Vague < sight.Render.Tick()-maxGap
	for _, list := range [2][]snapshot.Replica{t.Replicas, t.Retired} {
		for i := range list {
			r := &list[i]
			if r.Entity == nil || r.Entity.ID != r.ID {
				continue
			}
			pick, e := Pick{Arrival: r.Arrival}, r.Entity
			var there bool
			switch {
			case r.Role == snapshot.Predicted:
				tick := OwnTick(sight.Own)
				pick.Source, there = FromOwn, e.ExistsAt(tick) && (e.Foreseen || r.First <= sight.Newest) && (tick < r.End || r.Told > sight.Newest)
			case f == world.AsPresent || !r.Kind.Rewound:
				pick.Source, there = FromPresent, e.Alive() && r.End == world.Never
			case f == world.AsItWas:
				pick.Source, there = FromHistory, e.ExistsAt(sight.Render.Tick()) && sight.Render.Tick() < r.End
			case r.Role == snapshot.OwnFlight && (r.First > sight.Newest || sight.Render < clock.At(r.First)):
				pick.Source, there = FromHistory, e.ExistsAt(sight.Render.Tick()) && e.Spawned <= OwnTick(sight.Own)+1
			case shown(&r.Arrival, r.First, r.End, r.Told, &sight):
				there, exact = true, pick.samples(t, r, &sight, maxGap) && exact
			}
			if there {
				picks = append(picks, pick)
			}
		}
	}
	return picks, exact
}

// samples finds the pick's span, and reports whether history still has what was drawn from.
func (p *Pick) samples(t *snapshot.Table, r *snapshot.Replica, sight *command.Sight, maxGap int64) bool {
	tick := sight.Render.Tick()
	if r.Kind.Latest {
		tick = sight.Newest
	}
	p.Before, p.At, p.After = t.Samples(r, tick, sight.Newest)
	if r.Kind.Latest || p.At-p.Before > maxGap {
		p.Before = -1
	}
	if p.After >= 0 && p.After-p.At > maxGap {
		p.At = -1
	}
	if p.At < 0 && p.After < 0 {
		p.Source = FromHistory
		return false
	}
	oldest := r.Entity.Track.Sample(0).Tick
	return (p.Before < 0 || p.Before >= oldest) && (p.At < 0 || p.At >= oldest)
}

// Present adds every entity of a world as it is now.
func Present(p *world.Picture, w *world.World) {
	for _, k := range w.Game.Kinds {
		for _, e := range w.Of(k) {
			Refine(p.Table(k).Add(e.ID, e.Owner, 0), k.Layout, e.Row)
		}
	}
}
