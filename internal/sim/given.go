package sim

import (
	"maps"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

// formerOwnerFor is how long after losing an entity a player may still have predicted it: as far as a
// client runs ahead, and as long again for the news to be left out of snapshots.
const formerOwnerFor = 2 * input.MaxAhead

// FormerOwners remembers who has lately lost an entity that they were predicting. They have run its steps
// past the change, so they need the keys of its events to know which they have shown already.
type FormerOwners struct{ until map[formerOwner]int64 }

type formerOwner struct {
	of  state.ID
	who state.Player
}

// note comes just before an entity is given away.
func (f *FormerOwners) note(e *state.Entity, w *state.World) {
	if e.Owner == 0 || e.Origin == state.Unpredicted {
		return
	}
	if f.until == nil {
		f.until = map[formerOwner]int64{}
	}
	f.until[formerOwner{e.ID, e.Owner}] = w.Now + w.Rate.Ticks(formerOwnerFor)
}

func (f *FormerOwners) expire(now int64) {
	maps.DeleteFunc(f.until, func(_ formerOwner, until int64) bool { return until < now })
}

// MayHavePredicted reports whether an event comes from an entity that a player has lately lost.
func (f *FormerOwners) MayHavePredicted(e *state.Event, who state.Player) bool {
	if len(f.until) == 0 || e.Press != 0 && !e.Flown { // nobody predicts another's press
		return false
	}
	return f.until[formerOwner{e.Source, who}] != 0 || f.until[formerOwner{e.Edited, who}] != 0
}
