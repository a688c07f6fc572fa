package predict

import (
	"math"
	"slices"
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
	places  map[state.ID]int // of the first so many offsets, when there are many
	at      time.Duration
	poses   []pose
	after   []int64 // scratch, for a pose after the replay
	mender  mender  // for targets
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
	clear(s.places)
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
	const fewOffsets = 16
	if len(s.offsets) > fewOffsets {
		return s.lookUp(id)
	}
	for i := range s.offsets {
		if s.offsets[i].id == id {
			return &s.offsets[i]
		}
	}
	return nil
}

func (s *smoother) lookUp(id state.ID) *offset {
	if s.places == nil {
		s.places = map[state.ID]int{}
	}
	for i := len(s.places); i < len(s.offsets); i++ {
		s.places[s.offsets[i].id] = i
	}
	if i, ok := s.places[id]; ok {
		return &s.offsets[i]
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
	view.AlignQuats(l, before, after, func(i int) { o.fine[i] = -o.fine[i] })
	for i := range l.Columns {
		if c := &l.Columns[i]; c.Blend && (l.Aim < 0 || e.Owner != s.mender.sim.Me.ID || i != l.Aim && i != l.Aim+1) {
			o.fine[i] += float64(view.WrapFine(c, before[i]-after[i]))
		}
	}
}

// fits reports whether no cut lies between the offset and a row.
func (o *offset) fits(l *schema.Layout, row []int64) bool {
	return len(o.fine) == len(row) && o.teleports == row[l.Teleport] && o.parent == l.ParentOf(row)
}

// apply adds an entity's offset to its fine row.
func (s *smoother) apply(e *state.Entity, row []int64) {
	if o := s.find(e.ID); o != nil && o.fits(e.Kind.Layout, row) {
		for i, v := range o.fine {
			view.Nudge(e.Kind.Layout, row, i, int64(v))
		}
	}
}

// rememberPoses notes where each predicted entity is, before a replay.
func (p *Predictor) rememberPoses(drawn input.ViewTime) {
	if p.world.Game.Forecasts && p.options.HalfLife > 0 {
		p.smoother.mender.open(p.confirmed, p.receipt.Tick, drawn.Own)
	}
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
func (p *Predictor) smoothPoses(drawn input.ViewTime, slack int64) {
	s, agreed := &p.smoother, !p.wrong
	if p.world.Game.Forecasts && p.options.HalfLife > 0 {
		s.mender.close()
	}
	for i := range s.poses {
		before := &s.poses[i]
		e := p.world.Get(before.id)
		if e == nil || !e.Simulated() || e.Kind != before.kind {
			continue
		}
		if e.Owner == p.sim.Me.ID && !e.Kind.Projectile && e.Kind.Layout.ParentOf(before.row) == e.Kind.Layout.ParentOf(e.Row) {
			p.tally.Delta = max(p.tally.Delta, p.sim.Distance(e.Kind, before.row, e.Row))
		}
		if agreed && !e.Private() {
			p.reports.noteMoved(p, e, before.row, slack)
		}
		if p.options.HalfLife > 0 && !before.teleported {
			s.hide(e, before.drawn, &drawn, &p.shifter)
		}
	}
	s.poses = s.poses[:0]
}

// hide keeps an entity drawn where it was before a replay.
func (s *smoother) hide(e *state.Entity, before []int64, drawn *input.ViewTime, shifts *shifter) {
	l, ours := e.Kind.Layout, s.mender.sim
	s.after = reuse.Zeros(s.after, len(e.Row))
	view.Own(s.after, e, ours.Me, drawn)
	switch {
	case l.ParentOf(before) != l.ParentOf(s.after):
		shifts.reseat(e.ID)
	case ours.IsTarget(e): // the mender has it
	case shifts.settling(e.ID, s.at):
		s.add(e, before, s.after, s.at+shifts.longest)
		if o := s.find(e.ID); o != nil && slices.ContainsFunc(o.fine, func(v float64) bool { return v != 0 }) {
			shifts.shifts[e.ID].settledAt = o.until
		}
	default:
		s.add(e, before, s.after, 0)
	}
}
