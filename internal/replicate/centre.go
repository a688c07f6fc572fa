package replicate

import (
	"cmp"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A centre is where a player's interest lies. It follows their body, and not what they leave lying
// about: the body's kind is that of the first entity with a position that they own.
type centre struct {
	kind   *schema.Kind
	body   *state.Entity
	entity state.ID
	seenAt int64 // the last tick at which they had that entity
	at     [3]float64
	placed bool
}

// follow moves the centre after a tick, given the cell of what the player owns, or nil.
func (c *centre) follow(w *state.World, owned *cell) {
	if owned == nil {
		c.placed = false
		return
	}
	if owned.altered < w.Now {
		if c.seenAt == w.Now-1 && c.body != nil {
			c.seenAt = w.Now
			c.at = w.Place(c.body)
		}
		return
	}
	var body *state.Entity
	bodies := false
	for i := range owned.spots {
		e := owned.spots[i].entity
		if e.Kind.Layout.Dims == 0 || e.Kind.Projectile {
			continue
		}
		bodies = true
		// Without a body of the usual kind, one that has taken over from it will do, as a ghost does.
		takesOver := c.kind == nil || e.Spawned > c.seenAt || e.ID == c.entity || e.Kind.Layout.Aim >= 0
		if (e.Kind == c.kind || takesOver) && (body == nil || c.prefers(e, body)) {
			body = e
		}
	}
	c.placed = c.placed && bodies // with only mines left, it stays where the body was
	if body != nil {
		*c = centre{cmp.Or(c.kind, body.Kind), body, body.ID, w.Now, w.Place(body), true}
	}
}

func (c *centre) prefers(a, b *state.Entity) bool {
	if usual := a.Kind == c.kind; usual != (b.Kind == c.kind) {
		return usual
	}
	if aimed := a.Kind.Layout.Aim >= 0; aimed != (b.Kind.Layout.Aim >= 0) {
		return aimed
	}
	return cmp.Or(cmp.Compare(a.Spawned, b.Spawned), cmp.Compare(a.Kind.Index, b.Kind.Index), cmp.Compare(a.ID, b.ID)) < 0
}

// placeOf returns where a living entity is, if it has a position.
func (x *Interest) placeOf(id state.ID) (at [3]float64, placed bool) {
	if id == 0 {
		return at, false
	}
	if e := x.world.Get(id); e != nil && e.Kind.Layout.Dims > 0 {
		return x.world.Place(e), true
	}
	return at, false
}

// focus is where the entity that a player watches is, or else their body.
func (x *Interest) focus(s *state.Seat) (at [3]float64, placed bool) {
	if watched, ok := x.placeOf(s.Watch); ok {
		return watched, true
	}
	if c := x.centres[s.ID]; c != nil {
		return c.at, c.placed
	}
	return at, false
}

// appendFoci appends every point that a player sees from.
func (x *Interest) appendFoci(foci [][3]float64, s *state.Seat) [][3]float64 {
	if at, placed := x.focus(s); placed {
		foci = append(foci, at)
	}
	for _, id := range s.Centres {
		if at, placed := x.placeOf(id); placed {
			foci = append(foci, at)
		}
	}
	return foci
}

// near reports whether a player sees from within a squared distance of a point.
func (x *Interest) near(s *state.Seat, point *[3]float64, within float64) bool {
	if at, placed := x.focus(s); placed && squared(point, &at) <= within {
		return true
	}
	for _, id := range s.Centres {
		if at, placed := x.placeOf(id); placed && squared(point, &at) <= within {
			return true
		}
	}
	return false
}
