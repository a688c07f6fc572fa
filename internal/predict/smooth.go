package predict

import (
	"math"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A smoother hides corrections. Each moves a display offset, which then decays; the simulated state
// is never bent. The aim is left alone, and a teleport clears the offset.
type smoother struct {
	offsets []offset
	at      time.Duration
	poses   []pose
	after   []int64 // scratch, for a pose after the replay
}

type offset struct {
	id        state.ID
	teleports int64
	fine      []float64
}

// A pose is a predicted entity before a replay.
type pose struct {
	id         state.ID
	kind       *schema.Kind
	row, drawn []int64
	teleported bool // since the last snapshot, so that the same count after the replay may be another teleport
}

// decay shrinks the offsets for the time since it was last called, and drops those under half a step.
func (s *smoother) decay(now, halfLife time.Duration) {
	keep := 0.0
	if halfLife > 0 && len(s.offsets) > 0 {
		keep = geom.Exp(float64(-math.Ln2*float64(now-s.at)) / float64(halfLife))
	}
	s.at = now
	reuse.Keep(&s.offsets, func(o *offset) (visible bool) {
		for i := range o.fine {
			o.fine[i] *= keep
			visible = visible || math.Abs(o.fine[i]) >= 1<<schema.FineBits/2
		}
		return visible
	})
}

func (s *smoother) find(id state.ID) *offset {
	for i := range s.offsets {
		if s.offsets[i].id == id {
			return &s.offsets[i]
		}
	}
	return nil
}

// add keeps an entity drawn where it was, before, although it is now at after.
func (s *smoother) add(e *state.Entity, before, after []int64) {
	l, o := e.Kind.Layout, s.find(e.ID)
	if before[l.Teleport] != after[l.Teleport] {
		return
	}
	if o == nil {
		o = reuse.Next(&s.offsets)
		*o = offset{id: e.ID, teleports: -1, fine: o.fine}
	}
	if o.teleports != after[l.Teleport] || len(o.fine) != len(after) {
		o.teleports = after[l.Teleport]
		o.fine = reuse.Zeros(o.fine, len(after))
	}
	for _, q := range l.Quats { // q and -q are one rotation: go the short way
		if before[q]*after[q]+before[q+1]*after[q+1]+before[q+2]*after[q+2]+before[q+3]*after[q+3] < 0 {
			for i := q; i < q+4; i++ {
				before[i] = -before[i]
				o.fine[i] = -o.fine[i]
			}
		}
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

// apply adds an entity's offset to its fine row.
func (s *smoother) apply(e *state.Entity, row []int64) {
	if o := s.find(e.ID); o != nil && len(o.fine) == len(row) && o.teleports == row[e.Kind.Layout.Teleport] {
		for i, v := range o.fine {
			c := &e.Kind.Layout.Columns[i]
			if int64(v) == 0 {
				continue
			}
			row[i] += int64(v)
			if c.Wrap == 0 {
				row[i] = min(max(row[i], c.Min<<schema.FineBits), c.Max<<schema.FineBits)
			}
			if c.Twin > 0 {
				row[c.Twin] = 0 // or it would be drawn in place of the steps
			}
		}
	}
}

// rememberPoses notes where each predicted entity is, before a replay.
func (p *Predictor) rememberPoses(drawn input.ViewTime) {
	for _, k := range p.world.Game.Kinds {
		if !p.world.Simulates(k) {
			continue
		}
		for _, e := range p.world.Of(k) {
			if e.Simulated() && e.Alive() {
				b := reuse.Next(&p.smoother.poses)
				*b = pose{e.ID, e.Kind, append(b.row[:0], e.Row...), reuse.Zeros(b.drawn, len(e.Row)), false}
				if confirmed := e.Track.Nearest(p.confirmed); confirmed != nil {
					b.teleported = confirmed[k.Layout.Teleport] != e.Row[k.Layout.Teleport]
				}
				view.Own(b.drawn, e, p.sim.Me, &drawn)
			}
		}
	}
}

// smoothPoses measures what a replay changed, and hands it to the smoother.
func (p *Predictor) smoothPoses(drawn input.ViewTime) {
	s := &p.smoother
	for i := range s.poses {
		before := &s.poses[i]
		e := p.world.Get(before.id)
		if e == nil || !e.Simulated() || e.Kind != before.kind {
			continue
		}
		if e.Owner == p.sim.Me.ID && !e.Kind.Projectile {
			p.tally.Delta = max(p.tally.Delta, p.sim.Distance(e.Kind, before.row, e.Row))
		}
		if p.options.HalfLife > 0 && !before.teleported {
			s.after = reuse.Zeros(s.after, len(e.Row))
			view.Own(s.after, e, p.sim.Me, &drawn)
			s.add(e, before.drawn, s.after)
		}
	}
	s.poses = s.poses[:0]
}
