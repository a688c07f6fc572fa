package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// maxDeliveredValues bounds the rows of the events and messages of one Draw, together.
const maxDeliveredValues = stored.MaxCost / 8

// deliver adds the events, messages and departures after one instant, up to and including another.
func (s *Screen) deliver(out *view.Frame, last, now instant) {
	passed := func(tick int64, own bool) bool {
		if own {
			return last.own < clock.At(tick) && clock.At(tick) <= now.own
		}
		return last.render < clock.At(tick) && clock.At(tick) <= now.render
	}
	room := maxDeliveredValues
	wanted := func(e *state.Event, a *adapter, overheard bool) bool {
		if a.index < 0 || now.who != 0 && !e.Reaches(&s.viewer) && !(overheard && s.viewer.Overhears(e)) {
			return false
		}
		room -= a.to.Width() + stored.ItemCost/8
		return room >= 0
	}
	for tick := last.render.Tick() + 1; tick <= now.own.Tick(); tick++ {
		before, f := s.frame(s.past, tick-1), s.frame(s.past, tick)
		for i := range f.Events {
			e, a := &f.Events[i], &s.events[f.Events[i].Type]
			when, own := tick, now.who != 0 && (e.Cause == now.who || e.Shared)
			if own && e.Flown { // the shooter sees it when render time reaches that point of the flight
				when, own = e.Tick, false
			}
			if passed(when, own) && wanted(e, a, true) {
				d := reuse.Next(&out.Events)
				*d = view.Delivery{Type: a.index, Row: a.row(d.Row, e.Row), Tick: when, Status: view.StatusConfirmed,
					Key: uint64(tick)*sim.MaxEvents + uint64(i)}
			}
		}
		for i := range f.Messages {
			if e, a := &f.Messages[i], &s.messages[f.Messages[i].Type]; passed(tick, false) && wanted(e, a, false) {
				m := reuse.Next(&out.Messages)
				whole := a.row(nil, a.from.Unpack(nil, e.Row))
				*m = view.Message{Type: a.index, Row: a.to.Pack(m.Row[:0], whole)}
			}
		}
		if passed(tick, false) {
			s.depart(out, before, f)
		}
	}
}

func (s *Screen) depart(out *view.Frame, before, after *Frame) {
	for i, a := range s.kinds {
		if a.index < 0 {
			continue
		}
		for _, e := range before.Kinds[i] {
			_, stays := slices.BinarySearchFunc(after.Kinds[i], e.ID, func(e Entity, id state.ID) int { return cmp.Compare(e.ID, id) })
			if !stays && len(out.Departures) < state.MaxEntities {
				out.Departures = append(out.Departures, view.Departure{ID: e.ID, Kind: s.game.Kinds[a.index], Removed: true})
			}
		}
	}
}
