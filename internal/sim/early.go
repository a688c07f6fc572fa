package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

// ActedAfter reports whether a client has run a tick later than the one shown, for the sake of an action.
func (s *Sim) ActedAfter(shown int64) bool {
	return s.World.Now > shown && slices.ContainsFunc(s.World.Seats[0].Intent.Presses, func(press input.Press) bool {
		_, action := press.Action()
		return action
	})
}

// SnapToPresent gives a fine row the newest values of the fields that are not blended, so that what an action
// does to them shows in the frame of its click. Those that are blended start to move when the tick closes.
func SnapToPresent(out []int64, e *state.Entity) {
	l := e.Kind.Layout
	parent := l.ParentOf(out) // the position is still in its frame
	for i := range l.Fields {
		c := &l.Columns[i]
		if c.Blend {
			continue
		}
		out[i] = e.Row[i]
		if c.Twin > 0 {
			out[c.Twin] = e.Row[c.Twin]
		}
	}
	if l.Mount.Attachable {
		out[l.Mount.Parent] = parent
	}
}
