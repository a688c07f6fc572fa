package client

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// A Departure is an entity that has left the screen for good, or until it is in interest again.
type Departure struct {
	ID      world.ID
	Kind    *world.Kind
	Removed bool
}

// A roster holds the entities that have been in a frame and have not departed. Going by the frames,
// and not by the server's news, it misses none when frames or the connection stop for a while.
type roster struct {
	kinds   [][]member // each in order of id
	spare   []member
	session *session
	tick    int64 // of the newest snapshot at the last frame
}

type member struct {
	id      world.ID
	missed  bool
	settled int64 // if missed: the snapshot of this tick has the server's word on it
	verdict verdict
}

// A verdict is what a missing entity's visits say of it. Of two, the greater holds.
type verdict uint8

const (
	unknown verdict = iota
	hidden
	awaited // the client predicted that it was removed, and the server has yet to agree
	removed
)

// update takes a frame's picture, and adds the departures to the frame.
func (r *roster) update(f *Frame, s *session) {
	kinds, mirror := s.screen.World.Game.Kinds, s.screen.Mirror
	if r.kinds == nil {
		r.kinds = make([][]member, len(kinds))
	}
	newsLost := r.session != s || mirror.Forgets(r.tick)
	r.session, r.tick = s, mirror.Tick
	missing := false
	for _, k := range kinds {
		missing = r.call(k, f.Picture.Table(k).Items, s.predictor.Log.Last) || missing
	}
	if !missing {
		return
	}
	for _, v := range mirror.Visits {
		members := r.kinds[v.Kind.Index]
		if i, ok := slices.BinarySearchFunc(members, v.ID, func(m member, id world.ID) int { return cmp.Compare(m.id, id) }); ok {
			members[i].verdict = max(members[i].verdict, verdictOf(v, f.Picture.Render))
		}
	}
	for _, k := range kinds {
		r.kinds[k.Index] = slices.DeleteFunc(r.kinds[k.Index], func(m member) bool {
			// One that the server never sent was local, or a prediction that came to nothing.
			if !m.missed || m.verdict == awaited || m.verdict == unknown && !newsLost && mirror.Tick < m.settled {
				return false
			}
			f.Departures = append(f.Departures, Departure{m.id, k, m.verdict == removed || m.verdict == unknown && !newsLost})
			return true
		})
	}
}

// call adds a kind's new entities, marks those that the picture lacks, and reports whether there are any.
func (r *roster) call(k *world.Kind, items []world.Item, predicted int64) (missing bool) {
	old, next := r.kinds[k.Index], r.spare[:0]
	for len(old) > 0 || len(items) > 0 {
		if len(items) > 0 && (len(old) == 0 || items[0].ID <= old[0].id) {
			if len(old) > 0 && old[0].id == items[0].ID {
				old = old[1:]
			}
			next, items = append(next, member{id: items[0].ID}), items[1:]
			continue
		}
		m := member{id: old[0].id, missed: true, settled: predicted}
		if old[0].missed {
			m.settled = min(old[0].settled, predicted)
		}
		next, old, missing = append(next, m), old[1:], true
	}
	r.kinds[k.Index], r.spare = append(r.kinds[k.Index][:0], next...), next
	return missing
}

func verdictOf(v *snapshot.Visit, render clock.Time) verdict {
	predicted := v.Role == snapshot.Predicted || v.Role == snapshot.OwnFlight
	switch {
	case v.Removed && (v.Role == snapshot.Predicted || v.Kind.Latest || render >= clock.At(v.End)):
		return removed
	case v.Removed, predicted && v.Told == world.Never:
		return awaited
	}
	return hidden
}
