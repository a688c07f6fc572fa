package client

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A roster holds the entities that have been in a frame, and have not departed or come to rest. Going by the frames,
// and not by the server's news, it misses none when frames or the connection stop for a while.
type roster struct {
	kinds   [][]member // each in order of id
	spare   []member
	session *session
	tick    int64 // on screen in the last frame: what it showed had not ended before then
}

type member struct {
	id     state.ID
	missed bool
	// If it is missed: the tick that had been predicted when it went. Once the snapshot of that tick
	// has come, the server has said all that it will.
	missedAt int64
}

// A fate is what a missing entity's replicas say of it. Of two, the greater holds.
type fate uint8

const (
	unknown fate = iota
	hidden
	awaited // the client predicted that it was removed, and the server has yet to agree
	removed
)

// update takes a frame's picture, and adds the departures to the frame.
func (r *roster) update(f *view.Frame, s *session) {
	kinds, mirror := s.sim.Sim.World.Game.Kinds, s.mirror
	if r.kinds == nil {
		r.kinds = make([][]member, len(kinds))
	}
	newsLost := r.session != s || mirror.Forgets(r.tick)
	r.session = s
	r.tick = min(mirror.Tick, f.Picture.Render.Tick())
	for _, k := range kinds {
		if !r.merge(k, f.Picture.Table(k), s.log.Last) {
			continue
		}
		r.kinds[k.Index] = slices.DeleteFunc(r.kinds[k.Index], func(m member) bool {
			if !m.missed {
				return false
			}
			said, returns := unknown, false
			for replica := mirror.Find(m.id); replica != nil; replica = replica.Older {
				if replica.Kind == k {
					said = max(said, fateOf(&replica.Replica, f.Picture.Render))
					returns = returns || yetToShow(&replica.Replica, f.Picture.Render)
				}
			}
			// One that the server never sent was local, or a prediction that came to nothing.
			neverSent := said == unknown && !newsLost
			if said == awaited || said == removed && returns || neverSent && mirror.Tick < m.missedAt {
				return false
			}
			f.Departures = append(f.Departures, view.Departure{ID: m.id, Kind: k, Removed: said == removed || neverSent})
			return true
		})
	}
}

// merge adds a kind's new entities, marks those that the picture lacks, and reports whether there are any.
func (r *roster) merge(k *schema.Kind, table *view.Table, predicted int64) (missing bool) {
	old := r.kinds[k.Index]
	if len(table.Woken) > 0 {
		old = r.addWoken(old, table.Woken)
		r.kinds[k.Index] = old
	}
	items, next := table.Moving, r.spare[:0]
	for len(old) > 0 || len(items) > 0 {
		if len(items) > 0 && (len(old) == 0 || items[0].ID <= old[0].id) {
			if len(old) > 0 && old[0].id == items[0].ID {
				old = old[1:]
			}
			next = append(next, member{id: items[0].ID})
			items = items[1:]
			continue
		}
		m := member{id: old[0].id, missed: true, missedAt: predicted}
		if old[0].missed {
			m.missedAt = min(old[0].missedAt, predicted)
		}
		if table.Find(m.id) == nil {
			next = append(next, m)
			missing = true
		}
		old = old[1:]
	}
	r.kinds[k.Index] = append(r.kinds[k.Index][:0], next...)
	r.spare = next
	return missing
}

// yetToShow reports whether render time has yet to reach a replica. One that was given to the player is
// predicted at once, and so may be seen to be removed before its earlier life is drawn.
func yetToShow(r *view.Replica, render clock.Time) bool {
	return r.Role != view.Predicted && !r.Kind.Latest && render < clock.At(r.Start)
}

func fateOf(r *view.Replica, render clock.Time) fate {
	predicted := r.Role == view.Predicted || r.Role == view.OwnFlight
	switch {
	case r.Removed && (r.Role == view.Predicted || r.Kind.Latest || render >= clock.At(r.End)):
		return removed
	case r.Removed, predicted && r.Current():
		return awaited
	}
	return hidden
}

// addWoken merges ids, which it sorts, into members.
func (r *roster) addWoken(members []member, woken []state.ID) []member {
	slices.Sort(woken)
	all, rest := r.spare[:0], members
	for _, id := range woken {
		for len(rest) > 0 && rest[0].id <= id {
			all = append(all, rest[0])
			rest = rest[1:]
		}
		if len(all) == 0 || all[len(all)-1].id != id {
			all = append(all, member{id: id})
		}
	}
	all = append(all, rest...)
	r.spare = all
	return append(members[:0], all...)
}
