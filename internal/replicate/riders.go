package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/state"
)

// A client can draw an attached entity only with its parent. So nobody is sent one without the other, and a
// player is always sent their vehicles: all that their own entities are attached to.

// riders follows the attached entities that have owners.
type riders struct {
	all      map[*state.Entity]struct{}
	vehicles map[state.Player][]state.ID // in order
}

func (r *riders) sort(e *state.Entity) {
	if !e.Kind.Layout.Mount.Attachable {
		return
	}
	if r.all == nil {
		*r = riders{map[*state.Entity]struct{}{}, map[state.Player][]state.ID{}}
	}
	if e.Alive() && e.Owner != 0 && e.Kind.Layout.ParentOf(e.Row) != 0 {
		r.all[e] = struct{}{}
	} else {
		delete(r.all, e)
	}
}

// findVehicles follows the calls of sort for a tick.
func (r *riders) findVehicles(w *state.World) {
	for who, ids := range r.vehicles {
		r.vehicles[who] = ids[:0]
		if len(ids) == 0 {
			delete(r.vehicles, who)
		}
	}
	for e := range r.all {
		for parent := w.Parent(e); parent != nil && parent.Owner != e.Owner; parent = w.Parent(parent) {
			r.vehicles[e.Owner] = append(r.vehicles[e.Owner], parent.ID)
		}
	}
	for who, ids := range r.vehicles {
		slices.Sort(ids)
		r.vehicles[who] = slices.Compact(ids)
	}
}

func (r *riders) rides(who state.Player, on *state.Entity) bool {
	if len(r.vehicles) == 0 {
		return false
	}
	_, found := slices.BinarySearch(r.vehicles[who], on.ID)
	return found
}

// reviewVehicles reviews what a player rides on now, and what they did at the last choice. Those may since have
// been removed, out of the reach of any other search.
func (s *search) reviewVehicles() {
	o := &s.table.outlook
	earlier := len(o.vehicles)
	for _, who := range [...]state.Player{s.seat.ID, o.eye} {
		for _, id := range s.riders.vehicles[who] {
			if e := s.world.Get(id); e != nil {
				o.vehicles = append(o.vehicles, e)
			}
		}
	}
	for _, e := range o.vehicles {
		s.review(e)
	}
	o.vehicles = slices.Delete(o.vehicles, 0, earlier)
}

// reviewChildren follows the review of an entity, as they come and go with it.
func (s *search) reviewChildren(e *state.Entity) {
	from := len(s.children)
	s.children = s.rules.AppendChildren(s.children, e.ID)
	for i, end := from, len(s.children); i < end; i++ {
		s.review(s.children[i])
	}
	s.children = s.children[:from]
}
