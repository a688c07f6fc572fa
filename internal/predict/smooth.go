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
	parent    int64
	fine      []float64
	// until is set if it is part of a change of timeline, and so falls at a steady rate to nothing by then.
	until time.Duration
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
	last := s.at
	s.at = now
	reuse.Keep(&s.offsets, func(o *offset) (visible bool) {
		keep := keep
		if o.until > last {
			keep = float64(max(o.until-now, 0)) / float64(o.until-last)
		}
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
func (s *smoother) add(e *state.Entity, before, after []int64, until time.Duration) {
	l, o := e.Kind.Layout, s.find(e.ID)
	if l.Cut(before, after) {
		return
	}
	if o == nil {
		o = reuse.Next(&s.offsets)
		*o = offset{id: e.ID, teleports: -1, fine: o.fine}
	}
	if !o.fits(l, after) {
		*o = offset{id: e.ID, teleports: after[l.Teleport], parent: l.ParentOf(after), fine: reuse.Zeros(o.fine, len(after))}
	}
	o.until = max(o.until, until)
	alignQuats(l, before, after, func(i int) { o.fine[i] = -o.fine[i] })
	for i := range l.Columns {
		if c := &l.Columns[i]; c.Blend && (l.Aim < 0 || i != l.Aim && i != l.Aim+1) {
			o.fine[i] += float64(wrapFine(c, before[i]-after[i]))
		}
	}
}

// fits reports whether no cut lies between the offset and a row.
func (o *offset) fits(l *schema.Layout, row []int64) bool {
	return len(o.fine) == len(row) && o.teleports == row[l.Teleport] && o.parent == l.ParentOf(row)
}

// alignQuats negates each of a row's quaternions that would go the long way to another's: q and -q are one
// rotation. It calls negated with each column that it changes.
func alignQuats(l *schema.Layout, row, to []int64, negated func(column int)) {
	for _, q := range l.Quats {
		if row[q]*to[q]+row[q+1]*to[q+1]+row[q+2]*to[q+2]+row[q+3]*to[q+3] < 0 {
			for i := q; i < q+4; i++ {
				row[i] = -row[i]
				negated(i)
			}
		}
	}
}

// nudge adds to one column of a fine row, within its range.
func nudge(l *schema.Layout, row []int64, column int, by int64) {
	if by == 0 {
		return
	}
	c := &l.Columns[column]
	row[column] += by
	if c.Wrap == 0 {
		row[column] = min(max(row[column], c.Min<<schema.FineBits), c.Max<<schema.FineBits)
	}
	if c.Twin > 0 {
		row[c.Twin] = 0 // or it would be drawn in place of the steps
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
	if o := s.find(e.ID); o != nil && o.fits(e.Kind.Layout, row) {
		for i, v := range o.fine {
			nudge(e.Kind.Layout, row, i, int64(v))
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
		if e.Owner == p.sim.Me.ID && !e.Kind.Projectile && e.Kind.Layout.ParentOf(before.row) == e.Kind.Layout.ParentOf(e.Row) {
			p.tally.Delta = max(p.tally.Delta, p.sim.Distance(e.Kind, before.row, e.Row))
		}
		if p.options.HalfLife > 0 && !before.teleported {
			s.after = reuse.Zeros(s.after, len(e.Row))
			view.Own(s.after, e, p.sim.Me, &drawn)
			var until time.Duration
			if p.shifter.settling(e.ID, s.at) {
				until = s.at + p.shifter.longest
			}
			s.add(e, before.drawn, s.after, until)
		}
	}
	s.poses = s.poses[:0]
}
