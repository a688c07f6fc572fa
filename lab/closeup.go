package lab

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/tools/closeup"
	"github.com/hindcast/hindcast/internal/view"
)

// closeUpFrames is how many frames a close-up has on either side of its correction.
const closeUpFrames = 100

// A closeUp finds a [closeup.CloseUp].
type closeUp struct {
	recent, shown []pose
	layout        *schema.Layout
	size          float64
	wait          int // frames until the largest correction is in the middle of recent
}

type pose struct {
	seconds                  float64
	id                       state.ID
	teleports                int64
	server, predicted, drawn [3]float64
}

func (c *closeUp) frame(s *screen) {
	e := ownBody(s.shown.World, s.frame.Picture.Viewer)
	if e == nil {
		return
	}
	l, table := e.Kind.Layout, s.frame.Picture.Table(e.Kind)
	item, truth := table.Find(e.ID), s.auditor.server.World.Find(e.ID)
	if item == nil || truth == nil || l.ParentOf(e.Row) != 0 || l.ParentOf(truth.Row) != 0 {
		c.recent = nil
		c.wait = 0
		return
	}
	drawn := make([]int64, l.Width())
	l.CopyPosition(drawn, table.Row(item))
	now := pose{s.auditor.match.now.Sub(start).Seconds(), e.ID, e.Row[l.Teleport],
		l.Place(truth.Row), l.Place(e.Track.Nearest(view.OwnTick(s.frame.Picture.Own))), l.Place(drawn)}
	if n := len(c.recent); n > 0 && (c.recent[n-1].id != now.id || c.recent[n-1].teleports != now.teleports) {
		c.recent = nil
		c.wait = 0
	}
	c.recent = append(c.recent[max(len(c.recent)-2*closeUpFrames, 0):], now)
	// The frames before it show that the correction is not the teleport itself, which is told of until
	// the next snapshot.
	if size := s.client.Counters.Prediction.Delta; len(c.recent) > closeUpFrames && (size > c.size || c.shown == nil) {
		c.size = size
		c.layout = l
		c.wait = closeUpFrames
	}
	if c.wait > 0 {
		c.wait--
		c.shown = c.recent
	}
}

// ownBody returns the first entity with a position that a player owns and predicts, or nil.
func ownBody(w *state.World, me state.Player) *state.Entity {
	for _, k := range w.Game.Kinds {
		if k.Layout.Dims == 0 || k.Projectile {
			continue
		}
		owned := w.Owned(k)
		if i := slices.IndexFunc(owned, func(e *state.Entity) bool { return e.Owner == me && e.Simulated() && e.Track.Len() > 0 }); i >= 0 {
			return owned[i]
		}
	}
	return nil
}

// result shows the axis along which the frames strayed furthest from the prediction.
func (c *closeUp) result() (r closeup.CloseUp) {
	if c.shown == nil {
		return r
	}
	axis, furthest := 0, 0.0
	for _, p := range c.shown {
		for i := range c.layout.Dims {
			if gap := math.Abs(p.drawn[i] - p.predicted[i]); gap > furthest {
				axis, furthest = i, gap
			}
		}
	}
	r = closeup.CloseUp{Field: fieldOf(c.layout, c.layout.Position+axis).String(), Size: c.size}
	for _, p := range c.shown {
		r.Frames = append(r.Frames, closeup.Position{Seconds: p.seconds, Server: p.server[axis], Predicted: p.predicted[axis], Drawn: p.drawn[axis]})
	}
	return r
}
