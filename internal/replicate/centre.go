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
	entity state.ID
	seenAt int64 // the last tick at which they had that entity
	at     [3]float64
	placed bool
}

// follow moves the centre after a tick, given what the player owns.
func (c *centre) follow(w *state.World, owned []*state.Entity) {
	var body *state.Entity
	bodies := false
	for _, e := range owned {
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
		*c = centre{cmp.Or(c.kind, body.Kind), body.ID, w.Now, body.Kind.Layout.Place(body.Row), true}
	}
}

func (c *centre) prefers(a, b *state.Entity) bool {
	if usual := a.Kind == c.kind; usual != (b.Kind == c.kind) {
		return usual
	}
	if aimed := a.Kind.Layout.Aim >= 0; aimed != (b.Kind.Layout.Aim >= 0) {
		return aimed
	}
	return a.Spawned < b.Spawned
}
