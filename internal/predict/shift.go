package predict

import (
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A timeline says how an entity is drawn. When that changes, as it is given away or mounts something, it would
// leap by what it moves in a round trip.
type timeline struct {
	predicted bool
	parent    state.Parent
}

const (
	shortestShift = 50 * time.Millisecond
	// usualShift is the least for an entity whose speed says nothing of how fast it may be moved.
	usualShift = 400 * time.Millisecond
	// longestSeating is the most for a change of parent that leaves an entity on its timeline, as a grab among
	// predicted players does. It has no round trip to make up, and so takes no longer than a correction.
	longestSeating = input.MendSpan
	// longestStep is the most that render time moves between two frames that follow on from each other.
	longestStep = 200 * time.Millisecond
)

// A shifter spreads each change of timeline over time. The entity stays where it would have been drawn, and
// closes the gap at a steady rate: about half of its own speed.
type shifter struct {
	shifts map[state.ID]*shift
	handed []*shift // those of kinds that cannot be attached
	free   []*shift
	// excerpts has, for each attachable kind, the columns that a shift remembers.
	excerpts map[*schema.Kind]schema.Excerpt
	whole    []int64 // scratch

	now, last time.Duration // of this frame and the one before
	longest   time.Duration
	frame     int64
	render    clock.Time
	seat      schema.Pose
	// These say that this frame has an attachable entity, and one of a kind of targets, elsewhere than the server can draw it.
	movedRider, movedTarget bool
}

// A shift follows one entity. One that can be attached is followed in every frame, and any other from when
// its owner changes.
type shift struct {
	id       state.ID
	kind     *schema.Kind
	timeline timeline
	present  bool  // it moved with the viewer's own timeline
	frame    int64 // the last that had it
	// row is where it was last drawn: the columns of excerpt, if it can be attached. Its position starts at place.
	row     []int64
	excerpt schema.Excerpt
	place   int
	speed   [3]float64 // how much its position changes in a second
	// gap is what was added to its row at from, and falls to nothing at until.
	gap         []nudge
	from, until time.Duration
	shiftedAt   time.Duration
	settledAt   time.Duration // when the smoother will be done with the corrections that were part of it
	leaving     bool          // row is where it would be drawn on the timeline that it has left
	reseated    bool          // a correction has changed its parent since the last frame
	moved       bool          // the last frame had a gap in it, or in what carries it
}

// A nudge is an amount in one column.
type nudge struct {
	column int
	by     int64
}

// teleported reports whether a whole row has another count of teleports, which is the last column of both.
func (f *shift) teleported(row []int64) bool { return f.row[len(f.row)-1] != row[len(row)-1] }

// lastDrawn returns the whole row of an attachable entity's shift, until the next call.
func (s *shifter) lastDrawn(f *shift) []int64 {
	s.whole = reuse.Zeros(s.whole, f.kind.Layout.Width())
	f.excerpt.Scatter(s.whole, f.row)
	return s.whole
}

func (s *shifter) follow(id state.ID, k *schema.Kind) *shift {
	if s.shifts == nil {
		s.shifts = map[state.ID]*shift{}
		s.excerpts = map[*schema.Kind]schema.Excerpt{}
	}
	if len(s.free) == 0 {
		s.free = append(s.free, new(shift))
	}
	f, width := s.free[len(s.free)-1], k.Layout.Width()
	s.free = s.free[:len(s.free)-1]
	*f = shift{id: id, kind: k, row: f.row, gap: f.gap[:0], shiftedAt: -view.LongestShift}
	if l := k.Layout; l.Mount.Attachable {
		if s.excerpts[k] == nil {
			s.excerpts[k] = schema.ExcerptOf(l, schema.Everyone)
		}
		f.excerpt = s.excerpts[k]
		f.place = slices.Index(f.excerpt, l.Position)
		width = len(f.excerpt)
	}
	f.row = reuse.Zeros(f.row, width)
	s.shifts[id] = f
	return f
}

// leave notes that an entity has changed hands, and returns a row of zeros for where it was being drawn.
func (s *shifter) leave(id state.ID, k *schema.Kind, now time.Duration) []int64 {
	f := s.shifts[id]
	if f == nil || f.kind != k {
		f = s.follow(id, k)
		s.handed = append(s.handed, f)
	}
	f.leaving = true
	f.shiftedAt = now
	clear(f.row)
	return f.row
}

// reseat notes that a correction has changed an entity's parent, which the smoother cannot hide. The frames alone
// may not show it: the parent that it takes away may have come after the last of them.
func (s *shifter) reseat(id state.ID) {
	if f := s.shifts[id]; f != nil {
		f.reseated = true
	}
}

// settling reports whether an entity has lately changed its timeline, so that a correction is part of that.
func (s *shifter) settling(id state.ID, now time.Duration) bool {
	f := s.shifts[id]
	return f != nil && now-f.shiftedAt < s.longest
}

// finish is Picture.Finish for a frame.
func (s *shifter) finish(p *view.Picture, rate clock.Rate, now time.Duration) {
	if rate.Span(p.Render-s.render) > longestStep { // everything has leapt, and the server would not expect an easing so late
		clear(s.shifts)
		s.handed = s.handed[:0]
	}
	s.render = p.Render
	lag := rate.Span(p.Own - p.Render)
	s.last, s.now = s.now, now
	s.frame++
	s.movedRider, s.movedTarget = false, false
	s.longest = min(max(2*lag, usualShift), view.LongestShift)
	p.Sort()
	reuse.Keep(&s.handed, func(f **shift) bool { return s.easeHanded(p, *f) })
	p.Mount(s)
	for id, f := range s.shifts {
		if f.frame != s.frame {
			delete(s.shifts, id)
			s.free = append(s.free, f)
		}
	}
}

// easeHanded moves an entity that has changed hands, and reports whether there is more to do.
func (s *shifter) easeHanded(p *view.Picture, f *shift) bool {
	t := p.Table(f.kind)
	if item := t.Find(f.id); item != nil && !item.Rests() {
		row := t.Row(item)
		if f.leaving {
			f.leaving = false
			f.addGap(f.row, s.now)
			f.begin(f.row, row, true, s.now, s.longest)
		}
		s.noteMoved(f, f.addGap(row, s.now))
		t.Keep(item, row)
	}
	if s.now-f.shiftedAt > view.LongestShift && s.now >= f.until {
		return false
	}
	f.frame = s.frame
	return true
}

// Ease implements view.Easer.
func (s *shifter) Ease(k *schema.Kind, item *view.Item, row []int64, orphan bool) (shown bool) {
	f, on := s.shifts[item.ID], timeline{item.Predicted(), state.ParentIn(k.Layout, row)}
	fresh := f == nil || f.kind != k || f.teleported(row)
	if orphan {
		shown = !fresh && s.hold(f, row)
		if shown {
			s.noteMoved(f, true)
		}
		return shown
	}
	if fresh {
		f = s.follow(item.ID, k)
	}
	seconds := (s.now - s.last).Seconds()
	if !fresh && (on != f.timeline || f.leaving || f.reseated) {
		s.open(f, item, row)
		fresh = true // so that it keeps its speed
	}
	moved := f.addGap(row, s.now)
	carrier := s.shifts[on.parent.ID()]
	s.noteMoved(f, moved || carrier != nil && carrier.moved)
	for i := 0; i < k.Layout.Dims && !fresh && seconds > 0; i++ {
		f.speed[i] = float64(row[k.Layout.Position+i]-f.row[f.place+i]) / seconds
	}
	f.excerpt.Gather(f.row, row)
	f.timeline = on
	f.present = item.InPresent()
	f.leaving = false
	f.reseated = false
	f.frame = s.frame
	return true
}

// open begins to ease an entity from where it would have been drawn to its row.
func (s *shifter) open(f *shift, item *view.Item, row []int64) {
	switched := item.Predicted() != f.timeline.predicted
	span := max(longestSeating, f.until-s.now)
	if switched || f.leaving || item.InPresent() != f.present {
		span = s.longest
		f.shiftedAt = s.now
	}
	if speed := f.moveOn((s.now - s.last).Seconds()); speed > 0 {
		seconds := min(max(2*f.distanceTo(row)/speed, shortestShift.Seconds()), span.Seconds())
		span = time.Duration(seconds * float64(time.Second))
	}
	f.begin(s.lastDrawn(f), row, switched, s.now, span)
}

func (s *shifter) noteMoved(f *shift, moved bool) {
	moved = moved || s.now < f.settledAt
	f.moved = moved
	s.movedRider = s.movedRider || moved && f.kind.Layout.Mount.Attachable
	s.movedTarget = s.movedTarget || moved && f.kind.Forecast()
}

// hold keeps an entity where it was for a while, when its parent has left the screen before it has left its parent.
func (s *shifter) hold(f *shift, row []int64) (shown bool) {
	if !f.leaving {
		f.leaving = true
		f.shiftedAt = s.now
		clear(f.speed[:])
	}
	if s.now-f.shiftedAt > view.LongestShift {
		return false
	}
	was := s.lastDrawn(f)
	for _, i := range f.excerpt {
		if l := f.kind.Layout; l.Posed(i) {
			row[i] = was[i]
			row[max(i, l.Columns[i].Twin)] = was[max(i, l.Columns[i].Twin)]
		}
	}
	f.frame = s.frame
	return true
}

// moveOn takes the row to where it would have been drawn next, and returns its speed in fine steps.
func (f *shift) moveOn(seconds float64) (speed float64) {
	for i := range f.kind.Layout.Dims {
		f.row[f.place+i] += int64(f.speed[i] * min(seconds, shortestShift.Seconds()))
		speed = math.Hypot(speed, f.speed[i])
	}
	return speed
}

func (f *shift) distanceTo(row []int64) (size float64) {
	l := f.kind.Layout
	for i := range l.Dims {
		size = math.Hypot(size, float64(f.row[f.place+i]-row[l.Position+i]))
	}
	return size
}

// begin opens a gap between the row that was drawn and another: in all that blends, or only in the pose.
func (f *shift) begin(was, row []int64, all bool, now, span time.Duration) {
	l := f.kind.Layout
	f.gap = f.gap[:0]
	f.from, f.until = now, now+span
	if f.teleported(row) {
		return
	}
	view.AlignQuats(l, was, row, func(int) {})
	for i := range l.Fields {
		c := &l.Columns[i]
		if by := view.WrapFine(c, was[i]-row[i]); by != 0 && c.Blend && (all && c.Audience == schema.Everyone || l.Posed(i)) {
			f.gap = append(f.gap, nudge{i, by})
		}
	}
}

// addGap adds what is left of the gap to a row, and reports whether there was any.
func (f *shift) addGap(row []int64, now time.Duration) (moved bool) {
	if now >= f.until || f.teleported(row) {
		return false
	}
	left := float64(f.until-now) / float64(f.until-f.from)
	for _, gap := range f.gap {
		view.Nudge(f.kind.Layout, row, gap.column, int64(float64(gap.by)*left))
	}
	return len(f.gap) > 0
}

// noteHandOver looks at a replica with news. If it has changed hands to or from this player, the shifter is
// told where it was being drawn.
func (p *Predictor) noteHandOver(r *Replica, drawn *input.ViewTime, now time.Duration) {
	if r.Kind.Layout.Mount.Attachable || p.options.NoPrediction {
		return
	}
	e := p.sim.Predicted(&r.Arrival)
	switch {
	case r.Kind.Forecast() && !r.Kind.Switches() && r.Owner != p.sim.Me.ID:
		// Its viewer has stopped spectating, which is a cut. An easing would only keep their first shots from being exact.
	case r.Role == view.Predicted && r.live() && r.Older != nil && r.Older.Kind == r.Kind && r.Older.Role != view.Predicted && e == nil:
		if span, shown := p.mirror.spanOf(r.Older, drawn, r.Kind.Latest); shown {
			p.mirror.interpolate(p.shifter.leave(r.ID, r.Kind, now), r.Older, span, drawn.Render)
		}
	case r.Role == view.Predicted && !r.live() && !r.Removed && (!r.Kind.Shared || r.Kind.Switches()) && e != nil && e.Alive() && !p.mirror.predicts(r.ID):
		row := p.shifter.leave(r.ID, r.Kind, now)
		view.Own(row, e, p.sim.Me, drawn)
		p.smoother.apply(e, row)
		p.smoother.mender.apply(e, row, drawn.Own)
	}
}

// noteSeat remembers where a frame has what the player's aim is attached to.
func (p *Predictor) noteSeat(frame *view.Picture) {
	p.shifter.seat = schema.Pose{}
	if e := p.aimedEntity(); e != nil && e.Kind.Layout.ParentOf(e.Row) != 0 {
		p.shifter.seat, _ = frame.PoseOf(state.ParentIn(e.Kind.Layout, e.Row))
	}
}

// InSeat returns a direction of the world, as it was last drawn, in the frame that the player's aim is in.
func (p *Predictor) InSeat(yaw, pitch float64) geom.Angles {
	return p.shifter.seat.Within(geom.Angles{Yaw: yaw, Pitch: pitch})
}
