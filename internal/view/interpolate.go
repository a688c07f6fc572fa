// Package view turns samples and a time into a picture. A client's frame and the server's rewind
// both go through Interpolate and Own, in integer arithmetic, which is why a shot is judged
// against what was drawn bit for bit.
package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
)

// A Span is an entity's nearest samples to a render time: the last at or before it, the one before
// that, and the first after it. Any may be missing, but not both At and After.
type Span struct{ Before, At, After history.Sample }

// Around returns the span of a track at render, using only samples up to newest.
func Around(t *history.Track, render clock.Time, newest int64) Span {
	i := t.Index(min(render.Tick(), newest))
	s := Span{At: t.Sample(i)}
	if after := t.Sample(i + 1); after.Row != nil && after.Tick <= newest {
		s.After = after
	} else {
		s.Before = t.Sample(i - 1)
	}
	return s
}

// Since leaves out the samples from before a change of map, and reports whether any is left.
func (s *Span) Since(mapTick int64) bool {
	for _, sample := range [...]*history.Sample{&s.Before, &s.At, &s.After} {
		if sample.Tick < mapTick {
			sample.Row = nil
		}
	}
	return s.At.Row != nil || s.After.Row != nil
}

// dense returns the span at render of a track that has every change up to and including newest.
func dense(t *history.Track, render clock.Time, newest int64) Span {
	tick := min(render.Tick(), newest)
	s := Span{At: history.Sample{Tick: tick, Row: t.Nearest(tick)}}
	if tick < newest {
		s.After = history.Sample{Tick: tick + 1, Row: t.Nearest(tick + 1)}
	}
	return s
}

// Interpolate fills a fine row with an entity's state at render. Between two samples it blends;
// past the last, what moves carries on for a bounded time; and it never crosses a cut or a long gap.
func Interpolate(out []int64, w *state.Settings, l *schema.Layout, s Span, render clock.Time) {
	maxGap := w.Rate.Ticks(state.MaxGap)
	switch a, b := s.At, s.After; {
	case b.Row != nil && (a.Row == nil || b.Tick-a.Tick > maxGap):
		Refine(out, l, b.Row)
	case b.Row != nil:
		blend(out, l, a.Row, b.Row, a.Row, render-clock.At(a.Tick), clock.At(b.Tick-a.Tick))
	case s.Before.Row != nil && a.Tick-s.Before.Tick <= maxGap:
		gap := clock.At(a.Tick - s.Before.Tick)
		blend(out, l, s.Before.Row, a.Row, a.Row, gap+min(render-clock.At(a.Tick), w.Extrapolation), gap)
	default:
		Refine(out, l, a.Row)
	}
}

// Refine copies a row into a fine row.
func Refine(out []int64, l *schema.Layout, row []int64) {
	for i, v := range row {
		if l.Columns[i].Blend {
			v <<= schema.FineBits
		}
		out[i] = v
	}
}

// blend goes part of the way from a to b. What snaps, and everything across a cut, is as in
// snapped.
func blend(out []int64, l *schema.Layout, a, b, snapped []int64, part, whole clock.Time) {
	if l.Cut(a, b) {
		Refine(out, l, snapped)
		return
	}
	between := func(from, diff int64) int64 {
		if diff == 0 {
			return from << schema.FineBits
		}
		return from<<schema.FineBits + diff<<schema.FineBits*int64(part)/int64(whole)
	}
	for i := range l.Columns {
		switch c := &l.Columns[i]; {
		case !c.Blend:
			out[i] = snapped[i]
		case part > whole && !c.Onward:
			out[i] = b[i] << schema.FineBits
		case c.Wrap != 0:
			out[i] = between(a[i], c.Diff(a[i], b[i])) & (1<<(c.Wrap+schema.FineBits) - 1)
		default:
			out[i] = min(max(between(a[i], b[i]-a[i]), min(c.Min<<schema.FineBits, a[i]<<schema.FineBits)), max(c.Max<<schema.FineBits, a[i]<<schema.FineBits))
		}
	}
	for i := range l.Fields {
		if c := &l.Columns[i]; c.Twin > 0 && c.Blend && a[i] != b[i] {
			out[c.Twin] = 0 // it is on its way between two steps
		}
	}
	for _, q := range l.Quats { // q and -q are one rotation: go the short way
		if a[q]*b[q]+a[q+1]*b[q+1]+a[q+2]*b[q+2]+a[q+3]*b[q+3] < 0 {
			for i := q; i < q+4; i++ {
				out[i] = between(a[i], -b[i]-a[i])
			}
		}
	}
}

// MaskOwn is Mask for an entity that the viewer predicts, and so has every bit of.
func MaskOwn(out []int64, l *schema.Layout, a schema.Audience) {
	for i := range l.Fields {
		if c := &l.Columns[i]; c.Audience > a {
			out[i] = 0
			out[max(i, c.Twin)] = 0
		}
	}
}

// Mask zeroes what an audience is not sent.
func Mask(out []int64, l *schema.Layout, a schema.Audience) {
	for i := range l.Columns {
		if l.Columns[i].Audience > a {
			out[i] = 0
		}
	}
}
