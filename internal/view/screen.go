package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// A Screen builds a client's pictures: its frames, and as a world.Seer the same frames again when a
// predicted step asks what was seen.
type Screen struct {
	World  *world.World
	Mirror *snapshot.Mirror
}

// Others adds the entities that are drawn at render time, and reports whether one that moves had
// no newer sample to move toward.
func (s *Screen) Others(p *world.Picture, sight *command.Sight) (starved bool) {
	for _, v := range s.Mirror.Visits {
		if v.Role != snapshot.Predicted {
			starved = s.visit(p, v, sight, v.Kind.Latest) || starved
		}
	}
	return starved
}

func (s *Screen) visit(p *world.Picture, v *snapshot.Visit, sight *command.Sight, latest bool) (starved bool) {
	if !shown(&v.Arrival, v.First, v.End, v.Told, sight) {
		return false
	}
	span := Around(&v.Samples, sight.Render, sight.Newest)
	if latest {
		span = Span{At: v.Samples.Sample(v.Samples.Index(sight.Newest))}
	}
	if span.At.Row == nil && span.After.Row == nil {
		return false // a sight from before the samples kept
	}
	// Until render time reaches the first sample, the shooter's own flight outranks it.
	rank := v.Start
	if v.Role == snapshot.OwnFlight && sight.Render < clock.At(v.First) {
		rank = -2
	}
	out := p.Table(v.Kind).Add(v.ID, v.Owner, rank)
	Interpolate(out, s.World, v.Kind.Layout, span, sight.Render)
	launch(out, &v.Arrival, sight.Render)
	return !latest && span.After.Row == nil && v.Told == world.Never && v.Changed == span.At.Tick &&
		span.Before.Row != nil && sight.Render > clock.At(span.At.Tick)
}

// Flights adds the client's own projectiles that the server's copies have not yet replaced.
func (s *Screen) Flights(p *world.Picture, render clock.Time) {
	for _, f := range s.World.Flights {
		handedOver := f.Flight.HandedOver != 0 && render >= clock.At(f.Flight.HandedOver)
		unborn := f.Flight.Root != f.ID && render.Tick() < f.Born
		if !handedOver && !unborn && render.Tick() < f.Died {
			Interpolate(p.Table(f.Kind).Add(f.ID, f.Owner, -1), s.World, f.Kind.Layout, flightSpan(f, render, world.Never), render)
		}
	}
}

// Own adds the predicted entities, and passes each fine row to adjust if that is not nil. With
// ahead set it includes those that a press has spawned in a tick not yet shown.
func (s *Screen) Own(p *world.Picture, sight *command.Sight, ahead bool, adjust func(*world.Entity, []int64)) {
	w, tick := s.World, OwnTick(sight.Own)
	add := func(list []*world.Entity) {
		for _, e := range list {
			if e.Simulated && (e.ExistsAt(tick) || ahead && e.Born > tick && e.Flight.Press != 0) && e.Track.Len() > 0 {
				out := p.Table(e.Kind).Add(e.ID, e.Owner, world.Never)
				if Predicted(out, e, w.Seats[0], sight); adjust != nil {
					adjust(e, out)
				}
			}
		}
	}
	for _, k := range w.Game.Kinds {
		add(w.Of(k))
	}
	add(w.Dead())
}

// Unpredicted adds what would be predicted as the server last sent it, with only the aim turned.
func (s *Screen) Unpredicted(p *world.Picture, look command.Look) {
	me := s.World.Seats[0]
	for _, v := range s.Mirror.Visits {
		if v.Role == snapshot.Predicted && v.Told == world.Never {
			last := v.Samples.Newest()
			if out := newest(p, v); v.Owner == me.ID {
				aim(out, v.Kind.Layout, last.Row, me.AppliedAt(last.Tick).Look, look)
			}
		}
	}
}

// Newest adds the entities as the server last sent them, with or without those that are predicted.
func (s *Screen) Newest(p *world.Picture, predicted bool) {
	for _, v := range s.Mirror.Visits {
		if v.Told == world.Never && (predicted || v.Role != snapshot.Predicted) {
			newest(p, v)
		}
	}
}

// Simulated adds the predicted entities as they were after a tick.
func (s *Screen) Simulated(p *world.Picture, tick int64) {
	for _, k := range s.World.Game.Kinds {
		for _, e := range s.World.Of(k) {
			if e.Simulated && e.ExistsAt(tick) {
				Refine(p.Table(k).Add(e.ID, e.Owner, world.Never), k.Layout, e.Track.Nearest(tick))
			}
		}
	}
}

func newest(p *world.Picture, v *snapshot.Visit) []int64 {
	out := p.Table(v.Kind).Add(v.ID, v.Owner, v.Start)
	Refine(out, v.Kind.Layout, v.Samples.Newest().Row)
	return out
}

// Seen implements world.Seer.
func (s *Screen) Seen(p *world.Picture, _ *world.Seat, sight command.Sight, f world.Fidelity) bool {
	if f != world.AsDrawn {
		sight.Newest = s.Mirror.Tick
	}
	for _, v := range s.Mirror.Visits {
		switch {
		case v.Role == snapshot.Predicted:
		case f != world.AsPresent && v.Kind.Rewound:
			s.visit(p, v, &sight, v.Kind.Latest)
		case v.Told == world.Never:
			newest(p, v)
		}
	}
	s.Flights(p, sight.Render)
	me := s.World.Seats[0]
	s.Own(p, &sight, false, func(e *world.Entity, out []int64) { mask(out, e.Kind.Layout, e.AudienceOf(me)) })
	return true
}

// Paint implements world.Seer.
func (s *Screen) Paint(p *world.Picture, k *world.Kind) {
	sight := command.Sight{Render: p.Render, Newest: s.Mirror.Tick}
	for _, v := range s.Mirror.Visits {
		if v.Kind == k {
			s.visit(p, v, &sight, false) // the server reads its history of a Latest kind too
		}
	}
}
