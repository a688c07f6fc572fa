package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// maxShift is how far a correction may move an event, such as a landing, for it to be the same event.
const maxShift = 250 * time.Millisecond

// Status is what is known of an event.
type Status uint8

// The statuses.
const (
	Predicted Status = iota
	Confirmed
	Retracted
)

// A Delivery is an event, or the verdict on one, as a frame hands it to the game.
type Delivery struct {
	Type    int
	Row     []int64
	Key     uint64
	Tick    int64
	Status  Status
	Verdict bool // it was delivered before, as Predicted
}

type entry struct {
	Delivery
	match  uint64 // the key that it has now, after any shift
	source world.ID
	press  int64
	flown  bool
	prompt bool
	keyed  bool
	orphan bool // the prediction that emitted it has been undone
	fresh  bool // not yet checked against the orphans
	shown  bool
	closed bool // nothing more is owed to the game
}

// A Ledger makes sure that the game hears of each event once, however often it is predicted and
// whatever the server then says.
type Ledger struct {
	// Silent drops predicted events, so that they all wait for the server.
	Silent bool

	world   *world.World
	entries []entry
}

// NewLedger returns the ledger for a client's world.
func NewLedger(w *world.World) *Ledger { return &Ledger{world: w} }

// find returns the entry that has a key now, or else the one that the game knows by it: an event
// that was moved may move back, and must not then be new.
func (l *Ledger) find(key uint64, eventType int) (first *entry) {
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

func (l *Ledger) add(e entry) {
	if len(l.entries) == snapshot.MaxEventsWaiting {
		n := 0
		reuse.Keep(&l.entries, func(*entry) bool { n++; return n > snapshot.MaxEventsWaiting/8 })
	}
	slot := reuse.Next(&l.entries)
	e.Row = append(slot.Row[:0], e.Row...)
	*slot = e
}

// doubt orphans what was predicted after a tick and a press, as it is about to be predicted again.
func (l *Ledger) doubt(tick, press int64) {
	for i := range l.entries {
		if e := &l.entries[i]; !e.flown && (e.Tick > tick || e.press > press) {
			e.orphan = true
		}
	}
}

// collect takes the events that the world has emitted; from a speculative tick, only those of presses.
func (l *Ledger) collect(w *world.World, speculative bool) {
	for i := range l.entries {
		if e := &l.entries[i]; e.flown && slices.Contains(w.Withdrawn, e.source) {
			e.orphan = true
		}
	}
	for i := range w.Events {
		ev := &w.Events[i]
		if l.Silent || !ev.Predicted || ev.To.Reach == world.ToGroup || !ev.Reaches(w.Seats[0]) || speculative && ev.Press == 0 && !ev.Flown {
			continue
		}
		switch e := l.find(ev.Key, ev.Type); {
		case e == nil:
			l.add(entry{Delivery: Delivery{Type: ev.Type, Row: ev.Row, Key: ev.Key, Tick: ev.Tick}, match: ev.Key,
				source: ev.Source, press: ev.Press, flown: ev.Flown, prompt: !ev.Flown, keyed: true, fresh: true})
		case e.Status == Predicted:
			e.orphan, e.match, e.Tick = false, ev.Key, ev.Tick
			copy(e.Row, ev.Row)
		}
	}
	w.ClearOutput()
}

// shifted returns the nearest unconfirmed event that a correction may have turned into this one.
func (l *Ledger) shifted(eventType int, source uint16, tick int64, loose func(*entry) bool) (best *entry) {
	nearest := l.world.Rate.Ticks(maxShift) + 1
	for i := range l.entries {
		e := &l.entries[i]
		if gap := max(e.Tick-tick, tick-e.Tick); gap < nearest && e.Status == Predicted && e.Type == eventType &&
			(e.press == 0 || e.flown) && snapshot.ShortSource(e.source) == source && loose(e) {
			best, nearest = e, gap
		}
	}
	return best
}

// resolve merges each newly predicted event that is an orphan in a new place into that orphan.
func (l *Ledger) resolve() {
	merged := false
	for i := range l.entries {
		e := &l.entries[i]
		if !e.fresh {
			continue
		}
		e.fresh = false
		if old := l.shifted(e.Type, snapshot.ShortSource(e.source), e.Tick, func(o *entry) bool { return o.orphan }); old != nil {
			old.match, old.Tick, old.press, old.orphan = e.match, e.Tick, e.press, false
			e.closed, e.keyed, e.Status, merged = true, false, Retracted, true
		}
	}
	if merged {
		reuse.Keep(&l.entries, func(e *entry) bool { return e.keyed || !e.closed })
	}
}

// judge takes the server's events, as of a tick and a press, and retracts what it has passed over.
func (l *Ledger) judge(in *snapshot.Inbox, tick, press int64) {
	passed := func(e *entry) bool { return e.press <= press && (e.Tick <= tick || e.press != 0 && !e.flown) }
	reuse.Keep(&in.Notices, func(n *snapshot.Notice) bool { return !n.Keyed || !l.confirm(l.find(n.Key, n.Type), n) })
	for i := range in.Notices {
		n := &in.Notices[i]
		if !n.Keyed || !l.confirm(l.shifted(n.Type, n.Source, n.Tick, func(e *entry) bool { return e.orphan || e.flown || passed(e) }), n) {
			l.add(entry{Delivery: Delivery{Type: n.Type, Row: n.Row, Key: n.Key, Tick: n.Tick, Status: Confirmed},
				match: n.Key, prompt: n.Prompt, keyed: n.Keyed})
		}
	}
	in.Notices = in.Notices[:0]

	rate := l.world.Rate
	reuse.Keep(&l.entries, func(e *entry) bool {
		if e.Status == Predicted && in.Complete && passed(e) {
			if !e.shown {
				return false
			}
			// One that is not tied to a press may yet turn up a little later.
			if e.orphan = true; e.press != 0 && !e.flown || tick-e.Tick >= rate.Ticks(maxShift) {
				e.Status = Retracted
			}
		}
		if !e.shown && e.Status == Confirmed && !l.world.Game.Events[e.Type].Reliable {
			e.closed = e.closed || tick-e.Tick > rate.Ticks(2*world.MaxGap)
		}
		return !e.closed || e.keyed && tick-e.Tick <= rate.Ticks(command.MaxAhead)
	})
}

func (l *Ledger) confirm(e *entry, n *snapshot.Notice) bool {
	if e != nil && e.Status == Predicted {
		e.Status, e.match, e.Tick = Confirmed, n.Key, n.Tick
		copy(e.Row, n.Row)
	}
	return e != nil
}

// Deliver appends to out the events whose time has come, and the verdicts that are owed.
func (l *Ledger) Deliver(render clock.Time, out *[]Delivery) {
	for i := range l.entries {
		e := &l.entries[i]
		switch {
		case e.closed, e.Status == Predicted && (e.shown || e.orphan), !e.shown && !e.prompt && render < clock.At(e.Tick):
			continue
		}
		d := reuse.Next(out)
		row := append(d.Row[:0], e.Row...)
		*d = e.Delivery
		d.Row, d.Verdict = row, e.shown
		e.shown, e.closed = true, e.Status != Predicted
	}
}
