package predict

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A mender hides corrections to targets, which the server must be able to draw too. The smoother will not do, as
// it decays by the frame's clock and remembers every correction. A mend is the difference between the predictions
// from two snapshots, at one own time, and falls to nothing in a fixed span of own time.
type mender struct {
	sim      *sim.Prediction
	mends    []mend // oldest first
	drawings view.Drawings
	drawing  *view.Drawing // of the frame being drawn
	after    []int64       // scratch
}

type mend struct {
	from, to int64
	at       clock.Time
	gaps     []gap
}

type gap struct {
	id state.ID
	// before is the target by the earlier prediction, and left its view.Gap from the later, if there is some.
	before, left []int64
	some         bool
}

// open comes before a replay. One that follows closely on the last is made part of it, which bounds their number.
func (m *mender) open(from, to int64, own clock.Time) {
	m.expire(own, to)
	if n := len(m.mends); n == input.MaxMends || n > 0 && (own-m.mends[n-1].at < m.spacing() || from == to) {
		m.mends[n-1].to = to
		return
	}
	next := reuse.Next(&m.mends)
	*next = mend{from: from, to: to, at: own, gaps: next.gaps[:0]}
	m.sim.EachTarget(func(e *state.Entity) {
		if e.ExistsAt(view.OwnTick(own)) {
			g := reuse.Next(&next.gaps)
			g.id = e.ID
			m.pose(&g.before, e, own)
		}
	})
}

// spacing is the least own time between two mends.
func (m *mender) spacing() clock.Time {
	return m.sim.Sim.World.Rate.Time(input.MendSpan) / input.MaxMends
}

func (m *mender) pose(out *[]int64, e *state.Entity, own clock.Time) {
	*out = reuse.Zeros(*out, len(e.Row))
	view.Own(*out, e, m.sim.Me, &input.ViewTime{Own: own})
	view.MaskOwn(*out, e.Kind.Layout, e.AudienceOf(m.sim.Me))
}

// close comes after the replay.
func (m *mender) close() {
	last := &m.mends[len(m.mends)-1]
	for i := range last.gaps {
		g := &last.gaps[i]
		e := m.sim.Sim.World.Find(g.id)
		g.some = e != nil && e.Simulated() && e.Track.Len() > 0 && len(e.Row) == len(g.before) && e.ExistsAt(view.OwnTick(last.at))
		if g.some {
			m.pose(&m.after, e, last.at)
			g.left = append(g.left[:0], g.before...)
			g.some = view.Gap(g.left, e.Kind.Layout, m.after)
		}
	}
	if !slices.ContainsFunc(last.gaps, func(g gap) bool { return g.some }) {
		m.mends = m.mends[:len(m.mends)-1]
	}
}

// redoGuesses replays from the last snapshot, if the screen has yet to pass the new one and a tick between them was
// run with the wrong input. Targets are then drawn there by the input that was really given, whenever the snapshot
// came, and so the server can draw them too.
func (m *mender) redoGuesses(p *Predictor, drawn input.ViewTime) {
	w := p.world
	passed := view.OwnTick(drawn.Own-m.spacing()) > p.receipt.Tick
	if !w.Game.Forecasts || passed || p.options.NoReplay || p.receipt.MapTick > w.MapTick {
		return
	}
	if wrong, _ := p.sim.Misguessed(p.confirmed, min(p.present, p.receipt.Tick)); !wrong {
		return
	}
	p.disturbed = p.receipt.Tick
	p.rememberPoses(drawn)
	p.rollBack(p.confirmed, p.sim.Me.AppliedAt(p.confirmed))
	for p.world.Now < p.present {
		p.run(p.log.Find(p.world.Now+1), false)
	}
	p.smoothPoses(drawn, 0)
}

// expire drops the mends that are over, or that a view could not name.
func (m *mender) expire(own clock.Time, newest int64) {
	span := m.sim.Sim.World.Rate.Time(input.MendSpan)
	reuse.Keep(&m.mends, func(old *mend) bool { return own >= old.at && own-old.at < span && newest-old.from <= math.MaxUint8 })
}

// begin starts a frame.
func (m *mender) begin(at *input.ViewTime) {
	m.expire(at.Own, at.Newest)
	m.drawings.Forget(at.Own - m.sim.Sim.World.Rate.Time(input.MaxPressAge))
	m.drawing = m.drawings.Begin()
}

// apply adds what is left of the mends to a target's fine row.
func (m *mender) apply(e *state.Entity, row []int64, own clock.Time) {
	for i := range m.mends {
		mend := &m.mends[i]
		if n := slices.IndexFunc(mend.gaps, func(g gap) bool { return g.id == e.ID }); n >= 0 && mend.gaps[n].some {
			view.AddGap(row, e.Kind.Layout, mend.gaps[n].left, own-mend.at, m.sim.Sim.World.Rate)
		}
	}
}

// draw is apply for a frame, which it notes the target for.
func (m *mender) draw(e *state.Entity, row []int64, own clock.Time) {
	m.apply(e, row, own)
	if m.drawing != nil {
		m.drawing.Add(view.Target{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: e.AudienceOf(m.sim.Me), Row: row})
	}
}

// finish names the frame's targets in its view time. If one has been eased since, the hash is made wrong, so that
// the server does not take the view for exact. It cannot know of an easing over a change of parent that was only guessed.
func (m *mender) finish(at *input.ViewTime, eased bool) {
	if m.drawing == nil {
		return
	}
	hash := m.drawing.Hash()
	if eased {
		hash = hash%(1<<input.HashBits-1) + 1 // never 0, which is no forecast
	}
	at.Forecast.Digest |= hash
	at.Forecast.Count = uint8(len(m.mends))
	for i, mend := range m.mends {
		at.Forecast.Mends[i] = input.Mend{Ago: uint16(at.Own - mend.at), From: uint8(at.Newest - mend.from), To: uint8(at.Newest - mend.to)}
	}
	m.drawing.Name(at, true)
}
