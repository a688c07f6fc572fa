package state

import "github.com/hindcast/hindcast/internal/schema"

// A Sighting says that a player has begun or ceased to be sent an entity, of a kind that MayHide.
type Sighting struct {
	Who Player
	ID  ID
	// Index is the one that the entity had, which another may have taken since.
	Index int32
	Sent  bool
}

// MayHide reports whether a player may be without an entity of a kind, for its own sake or its parent's.
func MayHide(k *schema.Kind) bool { return k.Hideable() || k.Layout.Mount.Attachable }

// DependsOnSight reports whether an event reaches only those who are sent some entity.
func (e *Event) DependsOnSight() bool { return e.To.Reach == ToWitnesses || e.Veil != Veil{} }
