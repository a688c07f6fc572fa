package input

// MaxAimOffsets is how many of a player's entities can have an AimOffset at once.
const MaxAimOffsets = 4

// An AimOffset says how far an entity's aim was drawn from where the mouse alone would have it: back at a
// limit, or only part of the way through a kick. Only the client can work that out, as it takes running the
// rules on a tick that has not closed. A view may name any look, so this gives a liar nothing more.
type AimOffset struct {
	// Entity is the low bits of its id, which are enough to tell one player's few aims apart.
	Entity     uint16
	Yaw, Pitch int16
}

// Zero reports whether the offset moves nothing. Such offsets come last in a view.
func (o AimOffset) Zero() bool { return o.Yaw == 0 && o.Pitch == 0 }

// OffsetAim applies a view's offset for an entity, if it has one, to the two columns of its aim.
func (v *ViewTime) OffsetAim(aim []int64, entity uint16) {
	for _, o := range v.Aims {
		if o.Entity == entity && !o.Zero() {
			Turn(aim, Look{}, Look{uint16(o.Yaw), uint16(o.Pitch)})
			return
		}
	}
}
