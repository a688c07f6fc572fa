package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxShift is how far a correction may move an event, such as a landing, for it to be the same event.
const maxShift = 250 * time.Millisecond

// An entry is one event that the client has predicted or been sent.
type entry struct {
	view.Delivery
	match  uint64 // the key that it has now, after any shift
	source state.ID
	press  int64
	flown  bool
	prompt bool // it is shown at once, and not at render time
	keyed  bool
	orphan bool // the prediction that emitted it has been undone
	fresh  bool // not yet checked against the orphans
	shown  bool
	closed bool // nothing more is owed to the game
}

// A ledger makes sure that the game hears of each event once, however often it is predicted and
// whatever the server then says.
type ledger struct {
	world   *state.World
	entries []entry
}

// find returns the entry that has a key now, or else the one that the game knows by it: an event
// that was moved may move back, and must not then be new.
func (l *ledger) find(key uint64, eventType int) (first *entry) {
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.Type != eventType:
		case e.match == key:
			return e
		case e.Key == key:
			first = e
		}
	}
	return first
}

func (l *ledger) add(e entry) {
	if len(l.entries) == wire.MaxEventsWaiting {
		n := 0
		reuse.Keep(&l.entries, func(*entry) bool {
			n++
			return n > wire.MaxEventsWaiting/8
		})
	}
	slot := reuse.Next(&l.entries)
	e.Row = append(slot.Row[:0], e.Row...)
	*slot = e
}

// orphanAfter orphans what was predicted after a tick and a press, as it is about to be predicted again.
func (l *ledger) orphanAfter(tick, press int64) {
	for i := range l.entries {
		if e := &l.entries[i]; !e.flown && (e.Tick > tick || e.press > press) {
			e.orphan = true
		}
	}
}

// withdraw orphans the events of flights that have been taken back.
func (l *ledger) withdraw(roots []state.ID) {
	for i := range l.entries {
		if e := &l.entries[i]; e.flown && slices.Contains(roots, e.source) {
			e.orphan = true
		}
	}
}

// collect takes the events that the rules have emitted; from an early tick, only those of presses.
func (l *ledger) collect(events []state.Event, me *state.Seat, early bool) {
	for i := range events {
		ev := &events[i]
		if !ev.Predicted || ev.To.Reach == state.ToGroup || !ev.Reaches(me) || early && ev.Press == 0 && !ev.Flown {
			continue
		}
		switch e := l.find(ev.Key, ev.Type); {
		case e == nil:
			l.add(entry{Delivery: view.Delivery{Type: ev.Type, Row: ev.Row, Key: ev.Key, Tick: ev.Tick}, match: ev.Key,
				source: ev.Source, press: ev.Press, flown: ev.Flown, prompt: !ev.Flown, keyed: true, fresh: true})
		case e.Status == view.StatusPredicted:
			e.orphan = false
			e.move(ev.Key, ev.Tick, ev.Row)
		}
	}
}

func (e *entry) move(key uint64, tick int64, row []int64) {
	e.match = key
	e.Tick = tick
	copy(e.Row, row)
}

// shifted returns the nearest unconfirmed event that a correction may have turned into this one.
func (l *ledger) shifted(eventType int, source uint16, tick int64, loose func(*entry) bool) (best *entry) {
	nearest := l.world.Rate.Ticks(maxShift) + 1
	for i := range l.entries {
		e := &l.entries[i]
		gap := max(e.Tick-tick, tick-e.Tick)
		if gap < nearest && e.Status == view.StatusPredicted && e.Type == eventType &&
			(e.press == 0 || e.flown) && wire.ShortSource(e.source) == source && loose(e) {
			best, nearest = e, gap
		}
	}
	return best
}

// resolve merges each newly predicted event that is an orphan in a new place into that orphan.
func (l *ledger) resolve() {
	merged := false
	for i := range l.entries {
		e := &l.entries[i]
		if !e.fresh {
			continue
		}
		e.fresh = false
		old := l.shifted(e.Type, wire.ShortSource(e.source), e.Tick, func(o *entry) bool { return o.orphan })
		if old == nil {
			continue
		}
		old.move(e.match, e.Tick, nil)
		old.press = e.press
		old.orphan = false
		*e = entry{Delivery: view.Delivery{Row: e.Row, Status: view.StatusRetracted}, closed: true}
		merged = true
	}
	if merged {
		reuse.Keep(&l.entries, func(e *entry) bool { return e.keyed || !e.closed })
	}
}

// judge takes the server's events, as of a tick and a press, and retracts what it has passed over.
// complete says that no predicted event was left out for want of room.
func (l *ledger) judge(events []wire.Event, complete bool, tick, press int64) {
	passed := func(e *entry) bool { return e.press <= press && (e.Tick <= tick || e.press != 0 && !e.flown) }
	loose := func(e *entry) bool { return e.orphan || e.flown || passed(e) }
	// Exact matches go first, so that a shifted event cannot take the place of one.
	reuse.Keep(&events, func(ev *wire.Event) bool { return !ev.Keyed || !l.find(ev.Key, ev.Type).confirm(ev) })
	for i := range events {
		ev := &events[i]
		if !ev.Keyed || !l.shifted(ev.Type, ev.Source, ev.Tick, loose).confirm(ev) {
			l.add(entry{Delivery: view.Delivery{Type: ev.Type, Row: ev.Row, Key: ev.Key, Tick: ev.Tick, Status: view.StatusConfirmed},
				match: ev.Key, prompt: ev.Prompt, keyed: ev.Keyed})
		}
	}

	rate := l.world.Rate
	reuse.Keep(&l.entries, func(e *entry) bool {
		if e.Status == view.StatusPredicted && complete && passed(e) {
			if !e.shown {
				return false
			}
			e.orphan = true
			// One that is not tied to a press may yet turn up a little later.
			if e.press != 0 && !e.flown || tick-e.Tick >= rate.Ticks(maxShift) {
				e.Status = view.StatusRetracted
			}
		}
		if !e.shown && e.Status == view.StatusConfirmed && !l.world.Game.Events[e.Type].Reliable {
			e.closed = e.closed || tick-e.Tick > rate.Ticks(2*state.MaxGap)
		}
		return !e.closed || e.keyed && tick-e.Tick <= rate.Ticks(input.MaxAhead)
	})
}

// confirm pairs an entry with the server's event, and reports whether there is such an entry.
func (e *entry) confirm(ev *wire.Event) bool {
	if e != nil && e.Status == view.StatusPredicted {
		e.Status = view.StatusConfirmed
		e.move(ev.Key, ev.Tick, ev.Row)
	}
	return e != nil
}

func (l *ledger) deliver(render clock.Time, out *[]view.Delivery) {
	for i := range l.entries {
		e := &l.entries[i]
		awaitsVerdict := e.Status == view.StatusPredicted && (e.shown || e.orphan)
		awaitsRender := !e.shown && !e.prompt && render < clock.At(e.Tick)
		if e.closed || awaitsVerdict || awaitsRender {
			continue
		}
		d := reuse.Next(out)
		*d = view.Delivery{Type: e.Type, Row: append(d.Row[:0], e.Row...), Key: e.Key, Tick: e.Tick, Status: e.Status, Verdict: e.shown}
		e.shown = true
		e.closed = e.Status != view.StatusPredicted
	}
}
