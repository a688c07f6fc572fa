package lab

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A frame may rightly differ from the server's rewind in what the client predicts: if the prediction was
// wrong, or a correction was still being smoothed. The books find both for themselves. They copy the rows
// that each frame was drawn from, and they watch for rows that change after they were predicted.

// twoRows are an entity's rows after a tick and after the one before.
type twoRows struct {
	tick int64
	rows [2][]int64
}

func (t *twoRows) take(e *state.Entity, tick int64) {
	t.tick = tick
	for i := range t.rows {
		t.rows[i] = append(t.rows[i][:0], t.rowOf(e, i)...)
	}
}

func (t *twoRows) rowOf(e *state.Entity, i int) []int64 { return e.Track.Nearest(t.tick - int64(i)) }

// A prediction is one entity as a client had predicted it when it drew a frame.
type prediction struct {
	twoRows
	life
	// smoothing bounds what is left of corrections in each column, in steps.
	smoothing []float64
}

// A life says when an entity exists.
type life struct {
	// at is the tick that decides whether it is drawn.
	at                  int64
	born, died, spawned int64
	private, flown      bool
}

func (l *life) exists() bool { return l.born <= l.at && l.at < l.died }

// wrong reports whether the server's entity was otherwise, in a column, at the ticks that were drawn.
func (p *prediction) wrong(truth *state.Entity, column int) bool {
	l := truth.Kind.Layout
	for i, row := range p.rows {
		actual := p.rowOf(truth, i)
		if actual == nil || differs(l, row, actual, column) || l.Cut(row, actual) {
			return true
		}
	}
	return p.flown && p.born != truth.Born
}

// rideMispredicted reports whether the pose of a rider, or of anything that it rides on, was predicted wrongly
// or was being smoothed. Any part of such a pose moves every part of the rider's.
func (f *frameCopy) rideMispredicted(world *state.World, l *schema.Layout, it *item) bool {
	for range state.MaxParents + 1 {
		p, predicted := f.predicted[it.id]
		truth := world.Find(it.id)
		for column := 0; column < l.Fields && predicted && truth != nil; column++ {
			if l.Posed(column) && (p.wrong(truth, column) || p.smooths(&l.Columns[column], column, 0)) {
				return true
			}
		}
		parent := state.ParentIn(l, it.row)
		k := parent.Kind(world.Game)
		if parent == 0 || k == nil {
			return false
		}
		l = k.Layout
		it = f.kinds[k.Index].find(parent.ID())
		if it == nil {
			return false
		}
	}
	return false
}

// followed is an entity that a client predicts now.
type followed struct {
	prediction
	newest twoRows
	// left is the prediction's smoothing as it is now, and not as it was drawn.
	left []float64
	// round is the last call of follow that found it, and onScreen says that its prediction is the last frame's.
	round    int64
	onScreen bool
}

// predictions follows all that one client predicts.
type predictions struct {
	all   map[state.ID]*followed
	round int64
	at    time.Time
}

// follow notes what has been corrected since it was last called, and then takes the rows of the newest tick.
func (p *predictions) follow(s *screen, newest int64) {
	if p.all == nil {
		p.all = map[state.ID]*followed{}
	}
	now := s.auditor.match.now
	keep := 0.0
	if halfLife := s.client.HalfLife(); halfLife > 0 {
		// The bound shrinks at half the rate of the real offset, so that no detail of the smoother matters.
		keep = geom.Exp(float64(-math.Ln2*float64(now.Sub(p.at))) / float64(2*halfLife))
	}
	p.at = now
	p.round++
	s.client.Sim().EachPredicted(func(e *state.Entity) {
		if e.Track.Len() == 0 {
			return
		}
		f := p.all[e.ID]
		if f == nil {
			f = new(followed)
			p.all[e.ID] = f
		}
		f.noteCorrections(e, keep)
		f.newest.take(e, newest)
		f.round = p.round
	})
}

func (f *followed) noteCorrections(e *state.Entity, keep float64) {
	l := e.Kind.Layout
	if len(f.newest.rows[0]) != l.Width() || e.Flies() {
		f.left = reuse.Zeros(f.left, l.Fields)
		return
	}
	for column := range f.left {
		f.left[column] *= keep
	}
	if keep == 0 {
		return
	}
	for i, was := range f.newest.rows {
		is := f.newest.rowOf(e, i)
		for column := range f.left {
			if c := &l.Columns[column]; c.Blend && was[column] != is[column] {
				f.left[column] += 2 * fineGap(c, was[column]<<schema.FineBits, is[column]<<schema.FineBits)
			}
		}
	}
}

// drawn takes the rows that a frame was drawn from. It comes after follow.
func (p *predictions) drawn(s *sim.Sim, picture *view.Picture) {
	maps.DeleteFunc(p.all, func(_ state.ID, f *followed) bool { return f.round != p.round })
	s.EachPredicted(func(e *state.Entity) {
		f := p.all[e.ID]
		if f == nil {
			return
		}
		tick := view.OwnTick(picture.Own)
		f.life = life{at: tick, born: e.Born, died: e.Died, spawned: e.Spawned, private: e.Private(), flown: e.Flies()}
		if f.flown {
			f.at = picture.Render.Tick()
			tick = f.at + 1
		}
		f.take(e, tick)
		f.smoothing = append(f.smoothing[:0], f.left...)
		f.onScreen = true
	})
}

// copy returns the predictions of the last frame.
func (p *predictions) copy() map[state.ID]prediction {
	all := map[state.ID]prediction{}
	for id, f := range p.all {
		if f.onScreen {
			rows := [2][]int64{slices.Clone(f.rows[0]), slices.Clone(f.rows[1])}
			all[id] = prediction{twoRows{f.tick, rows}, f.life, slices.Clone(f.smoothing)}
		}
	}
	return all
}
