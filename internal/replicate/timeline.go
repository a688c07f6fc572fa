package replicate

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// leastStay is how long an entity keeps its timeline, so that one switch has been blended before the next.
const leastStay = 500 * time.Millisecond

// A Chooser is a simulation that can say which players predict an entity.
type Chooser interface {
	Predicts(e *state.Entity, to *state.Seat) bool
}

// predicts decides whether a table's client is to predict an entity, given its present replica or nil.
func (x *Interest) predicts(t *Table, e *state.Entity, r *replica) bool {
	k := e.Kind
	if predicts := t.seat.Predicts(e); !predicts || !k.Switches() || e.Owner == t.seat.ID {
		return predicts
	}
	already := r != nil && r.Role == view.Predicted
	if r != nil && r.follows != 0 && t.now-r.added < x.world.Rate.Ticks(leastStay) {
		return already
	}
	if radius := k.PredictRadius; radius > 0 {
		if already {
			radius *= linger
		}
		if at := x.world.Place(e); !x.near(t.seat, &at, float64(radius*radius)) {
			return false
		}
	}
	chooser, ok := t.enc.rules.(Chooser)
	return !k.PredictFiltered || !ok || chooser.Predicts(e, t.seat)
}

// Predicted reports whether the last snapshot had a table's client predict an entity.
func Predicted(t *Table, e *state.Entity) bool {
	h := t.byIndex.get(e.Index)
	return t.sends(e) && t.sectionOf(h).replicas[h.slot()].Role == view.Predicted
}

// shifting reports whether a screen may have shown a replica on its way from the other timeline, or from another parent.
func (c *section) shifting(r *replica, at *input.ViewTime) bool {
	hashed := c.kind.Forecast() && at.Forecast.Hash() != 0 // which then settles it
	if c.kind.Layout.Mount.Attachable && at.Forecast.Eased() && !hashed {
		return true
	}
	eases := c.kind.Switches() || !c.kind.Shared // by PredictWithin, or by Give
	return eases && r.Known(at) && r.stillShifts(at.Newest, c.table.enc.world.Rate)
}

// stillShifts reports whether a client with the snapshot of a tick may be easing a replica from the other timeline.
func (r *replica) stillShifts(tick int64, rate clock.Rate) bool {
	return r.switched && tick-rate.Ticks(view.ShiftAllowance) < r.FirstSnapshot
}

// AppendRelays appends, in order, the players who own a Relayed entity that a table's client predicts. Each relay
// starts when the client began to, as what came before may have been done in the fog.
func AppendRelays(relays []input.Relay, t *Table) []input.Relay {
	game := t.enc.world.Game
	for _, k := range game.Kinds {
		c := t.sections[wire.SectionOf(game, wire.Shared, k)]
		for i := 0; k.Relayed && c != nil && i < len(c.slots); i++ {
			r := &c.replicas[i]
			if c.slots[i].entity == nil || c.slots[i].phase == ended || r.Owner == 0 {
				continue
			}
			n, found := slices.BinarySearchFunc(relays, r.Owner, func(a input.Relay, who state.Player) int { return int(a.Who) - int(who) })
			if !found {
				relays = slices.Insert(relays, n, input.Relay{Who: uint32(r.Owner), From: r.added})
			}
			relays[n].From = min(relays[n].From, r.added)
		}
	}
	return relays
}
