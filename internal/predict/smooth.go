package predict

import (
	"math"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

// A Smoother hides corrections. Each moves a display offset, which then decays; the simulated state
// is never bent. The aim is left alone, and a teleport clears the offset.
type Smoother struct {
	// HalfLife is how long an offset takes to halve. Zero shows corrections at once.
	HalfLife time.Duration

	offsets []offset
	at      time.Duration
}

type offset struct {
	id        world.ID
	teleports int64
	fine      []float64
}

// Decay shrinks the offsets for the time since it was last called, and drops those under half a step.
func (s *Smoother) Decay(now time.Duration) {
	elapsed, keep := now-s.at, 0.0
	if s.at = now; s.HalfLife > 0 && len(s.offsets) > 0 {
		keep = geom.Exp(float64(-math.Ln2*float64(elapsed)) / float64(s.HalfLife))
	}
	reuse.Keep(&s.offsets, func(o *offset) (visible bool) {
		for i := range o.fine {
			o.fine[i] *= keep
			visible = visible || math.Abs(o.fine[i]) >= 1<<schema.FineBits/2
		}
		return visible
	})
}

func (s *Smoother) find(id world.ID) *offset {
	for i := range s.offsets {
		if s.offsets[i].id == id {
			return &s.offsets[i]
		}
	}
	return nil
}

// add keeps an entity drawn where it was, before, although it is now at after.
func (s *Smoother) add(e *world.Entity, before, after []int64) {
	l, o := e.Kind.Layout, s.find(e.ID)
	if s.HalfLife <= 0 || before[l.Teleport] != after[l.Teleport] {
		return
	}
	if o == nil {
		o = reuse.Next(&s.offsets)
		o.id, o.teleports = e.ID, -1
	}
	if o.teleports != after[l.Teleport] || len(o.fine) != len(after) {
		o.teleports, o.fine = after[l.Teleport], reuse.Zeros(o.fine, len(after))
	}
	for i := range l.Columns {
		if c := &l.Columns[i]; c.Blend && (l.Aim < 0 || i != l.Aim && i != l.Aim+1) {
			o.fine[i] += float64(wrapFine(c, before[i]-after[i]))
		}
	}
}

func wrapFine(c *schema.Column, v int64) int64 {
	if c.Wrap == 0 {
		return v
	}
	return v << (64 - schema.FineBits - c.Wrap) >> (64 - schema.FineBits - c.Wrap)
}

// Apply adds an entity's offset to its fine row.
func (s *Smoother) Apply(e *world.Entity, row []int64) {
	if o := s.find(e.ID); o != nil && len(o.fine) == len(row) && o.teleports == row[e.Kind.Layout.Teleport] {
		for i, v := range o.fine {
			row[i] += int64(v)
		}
	}
}

// A pose is a predicted entity before a replay.
type pose struct {
	id          world.ID
	kind        *world.Kind
	row         []int64
	drawn, then []int64
}

func (p *Predictor) remember(drawn command.Sight) {
	p.simulated(func(e *world.Entity) {
		b := reuse.Next(&p.before)
		*b = pose{e.ID, e.Kind, append(b.row[:0], e.Row...), reuse.Zeros(b.drawn, len(e.Row)), reuse.Zeros(b.then, len(e.Row))}
		view.Predicted(b.drawn, e, p.World.Seats[0], &drawn)
	})
}

// settle measures what a replay changed, and hands it to the smoother.
func (p *Predictor) settle(drawn command.Sight) {
	w := p.World
	for i := range p.before {
		b := &p.before[i]
		e := w.Get(b.id)
		if e == nil || !e.Simulated || e.Kind != b.kind {
			continue
		}
		if e.Owner == w.Seats[0].ID && !e.Kind.Projectile {
			p.Delta = max(p.Delta, w.Rules.Distance(e.Kind, b.row, e.Row))
		}
		view.Predicted(b.then, e, w.Seats[0], &drawn)
		p.Smoother.add(e, b.drawn, b.then)
	}
}
