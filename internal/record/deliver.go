package record

import (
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

// deliver adds the events and messages after one instant, up to and including another.
func (s *Screen) deliver(out *view.Frame, last, now *instant) {
	passed := func(tick int64, line timeline) bool {
		return last.on(line) < clock.At(tick) && clock.At(tick) <= now.on(line)
	}
	room := maxDeliveredValues
	wanted := func(f *Frame, item int, a *adapter) bool {
		if a.index < 0 || !s.told(f, item) {
			return false
		}
		room -= a.to.Width() + stored.ItemCost/8
		return room >= 0
	}
	for tick := last.render.Tick() + 1; tick <= now.own.Tick(); tick++ {
		f := s.frame(s.past, tick)
		for i := range f.Events {
			e, a := &f.Events[i], &s.events[f.Events[i].Type]
			if when, line := s.timeOf(e, tick); passed(when, line) && wanted(f, i, a) {
				d := reuse.Next(&out.Events)
				*d = view.Delivery{Type: a.index, Row: a.row(d.Row, e.Row), Tick: when, Status: view.StatusConfirmed,
					Key: uint64(tick)*sim.MaxEvents + uint64(i)}
			}
		}
		for i := range f.Messages {
			if e, a := &f.Messages[i], &s.messages[f.Messages[i].Type]; passed(tick, atRender) && wanted(f, len(f.Events)+i, a) {
				m := reuse.Next(&out.Messages)
				whole := a.row(nil, a.from.Unpack(nil, e.Row))
				*m = view.Message{Type: a.index, Row: a.to.Pack(m.Row[:0], whole)}
			}
		}
	}
}

// told reports whether one of a frame's events or messages reached the viewer.
func (s *Screen) told(f *Frame, item int) bool {
	if s.knowsSight() {
		return f.reached(item, &s.viewer)
	}
	return s.viewer.ID == 0 || f.addressed(item, &s.viewer)
}

// timeOf returns when the viewer's screen had an event of a tick.
func (s *Screen) timeOf(e *state.Event, tick int64) (int64, timeline) {
	switch who := s.viewer.ID; {
	case who == 0 || e.Cause != who && !e.Shared:
		return tick, atRender
	case e.Flown: // the shooter sees it when render time reaches that point of the flight
		return e.Tick, atRender
	case !e.Predicted && s.file.version > 2:
		return tick, atNewest
	}
	return tick, atOwn
}

// finishMap delivers what a player had yet to be told of the map that an instant is on, and returns its end.
func (s *Screen) finishMap(out *view.Frame, last, now *instant) instant {
	end := max(s.endOfMap(last, now.newest), last.own)
	rest := instant{last.who, now.asked, end, end, end, last.mapTick}
	s.deliver(out, last, &rest)
	return rest
}

// departFromWorld adds the entities that ended between two instants, whoever was sent them.
func (s *Screen) departFromWorld(out *view.Frame, last, now *instant) {
	for tick := last.render.Tick() + 1; tick <= now.render.Tick(); tick++ {
		before, after := s.frame(s.past, tick-1), s.frame(s.past, tick)
		for i, a := range s.kinds {
			if a.index < 0 {
				continue
			}
			for _, e := range before.Kinds[i] {
				if findIn(after.Kinds[i], e.ID) == nil && len(out.Departures) < state.MaxEntities {
					out.Departures = append(out.Departures, view.Departure{ID: e.ID, Kind: s.game.Kinds[a.index], Removed: !after.hides(e.ID)})
				}
			}
		}
	}
}

func (f *Frame) hides(id state.ID) bool {
	_, hidden := slices.BinarySearch(f.Hidden, id)
	return hidden
}

// departFromScreen adds the entities that a player's last picture had, and this one lacks.
func (s *Screen) departFromScreen(out *view.Frame, last, now *instant) {
	for i, ids := range s.roster {
		for _, id := range ids {
			if k := s.game.Kinds[s.kinds[i].index]; out.Picture.Table(k).Find(id) == nil {
				out.Departures = append(out.Departures, view.Departure{ID: id, Kind: k, Removed: s.removed(i, id, last, now)})
			}
		}
	}
}

// removed reports whether an entity that has left the screen ended before it was hidden.
func (s *Screen) removed(kind int, id state.ID, last, now *instant) bool {
	seen := false
	for tick := last.render.Tick(); tick <= now.own.Tick(); tick++ {
		f := s.frame(s.past, tick)
		e := findIn(f.Kinds[kind], id)
		if seen && (e == nil || !s.sent(kind, e)) {
			return e == nil && !f.hides(id)
		}
		seen = e != nil && s.sent(kind, e)
	}
	return !seen // if no frame has it, it was a projectile that ended in its catching up
}

// callRoll notes what a picture has.
func (s *Screen) callRoll(p *view.Picture) {
	for i, a := range s.kinds {
		s.roster[i] = s.roster[i][:0]
		if a.index < 0 || s.viewer.ID == 0 {
			continue
		}
		for _, item := range p.Table(s.game.Kinds[a.index]).Moving {
			s.roster[i] = append(s.roster[i], item.ID)
		}
	}
}
