package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxShift is how far a correction may move an event, such as a landing, for it to be the same event.
const maxShift = 250 * time.Millisecond

// maxEntries bounds the predicted events that a ledger follows.
const maxEntries = wire.MaxEventsWaiting

// An entry is one event that the client has predicted, or may yet.
type entry struct {
	view.Delivery
	match  uint64 // the key that it has now, after any shift
	source state.ID
	press  int64
	flown  bool
	prompt bool // it is shown at once, and not at render time
	merged bool // into an orphan
	orphan bool // the prediction that emitted it has been undone
	fresh  bool // not yet checked against the orphans
	shown  bool
	closed bool // nothing more is owed to the game
}

// Verdicts names a tick and a press of the server's.
type Verdicts struct{ Tick, Press int64 }

// A Ledger makes sure that the game hears of each event once, however often it is predicted and
// whatever the server then says. It lasts as long as the match, across connections.
type Ledger struct {
	game     *schema.Game
	rate     clock.Rate
	entries  []entry
	incoming []wire.Event // keyed, and not yet judged
	unkeyed  uint64       // counts the events that came with no key, to give each its own
	news     news
	heard    Verdicts
}

// NewLedger returns an empty ledger.
func NewLedger(game *schema.Game, rate clock.Rate) *Ledger { return &Ledger{game: game, rate: rate} }

// Hear notes how far every event that the client may have predicted has come.
func (l *Ledger) Hear(v Verdicts) { l.heard = v }

// Take takes one of the server's events, and reports false if too many are waiting for a frame.
func (l *Ledger) Take(e *wire.Event) bool {
	if !e.Keyed {
		d := confirmed(e)
		l.unkeyed++
		d.Key = 1<<state.KeyBits + l.unkeyed
		l.tell(d, e.Prompt)
		return l.news.values <= maxNewsValues
	}
	slot := reuse.Next(&l.incoming)
	row := append(slot.Row[:0], e.Row...)
	*slot = *e
	slot.Row = row
	return l.news.values <= maxNewsValues
}

func confirmed(e *wire.Event) view.Delivery {
	return view.Delivery{Type: e.Type, Row: e.Row, Key: e.Key, Tick: e.Tick, Status: view.StatusConfirmed}
}

func (l *Ledger) tell(d view.Delivery, prompt bool) {
	l.news.add(d, prompt, d.Verdict || l.game.Events[d.Type].Reliable)
}

// Resume takes up a new connection. It skips the numbers of the presses that the last one lost, so what
// they led to is retracted like anything else that the server has passed over.
func (l *Ledger) Resume() {
	l.heard = Verdicts{}
	for i := range l.entries {
		l.entries[i].orphan = true
	}
}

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
	if len(l.entries) == maxEntries {
		reuse.Keep(&l.entries, l.needed)
	}
	if len(l.entries) == maxEntries {
		return // it will be told when the server sends it
	}
	slot := reuse.Next(&l.entries)
	e.Row = append(slot.Row[:0], e.Row...)
	*slot = e
}

// needed reports whether a full ledger must keep an entry. What is owed of any other becomes news.
func (l *Ledger) needed(e *entry) bool {
	if e.Status == view.StatusPredicted {
		return e.shown
	}
	if !e.closed {
		e.Verdict = e.shown
		l.tell(e.Delivery, e.prompt || e.shown)
	}
	return false
}

// orphanAfter orphans what was predicted after a tick and a press, as it is about to be predicted again.
func (l *Ledger) orphanAfter(tick, press int64) {
	for i := range l.entries {
		if e := &l.entries[i]; !e.flown && (e.Tick > tick || e.press > press) {
			e.orphan = true
		}
	}
}

// withdraw orphans the events of flights that have been taken back.
func (l *Ledger) withdraw(roots []state.ID) {
	for i := range l.entries {
		if e := &l.entries[i]; e.flown && slices.Contains(roots, e.source) {
			e.orphan = true
		}
	}
}

// collect takes the events that the rules have emitted; from an early tick, only those of presses.
func (l *Ledger) collect(events []state.Event, me *state.Seat, early bool) {
	for i := range events {
		ev := &events[i]
		if !ev.Predicted || ev.To.Reach == state.ToGroup || !ev.Reaches(me) || early && ev.Press == 0 && !ev.Flown {
			continue
		}
		switch e := l.find(ev.Key, ev.Type); {
		case e == nil:
			l.add(entry{Delivery: view.Delivery{Type: ev.Type, Row: ev.Row, Key: ev.Key, Tick: ev.Tick}, match: ev.Key,
				source: ev.Source, press: ev.Press, flown: ev.Flown, prompt: !ev.Flown, fresh: true})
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
func (l *Ledger) shifted(eventType int, source uint16, tick int64, loose func(*entry) bool) (best *entry) {
	nearest := l.rate.Ticks(maxShift) + 1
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
func (l *Ledger) resolve() {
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
		*e = entry{Delivery: view.Delivery{Row: e.Row, Status: view.StatusRetracted}, merged: true}
		merged = true
	}
	if merged {
		reuse.Keep(&l.entries, func(e *entry) bool { return !e.merged })
	}
}

// passed reports whether the server has run what would have led to an event.
func (v Verdicts) passed(e *entry) bool {
	return e.press <= v.Press && (e.Tick <= v.Tick || e.press != 0 && !e.flown)
}

// judge pairs the server's events with the predicted ones, and retracts what it has passed over.
func (l *Ledger) judge(newest Verdicts) {
	loose := func(e *entry) bool { return e.orphan || e.flown || newest.passed(e) }
	// Exact matches go first, so that a shifted event cannot take the place of one.
	reuse.Keep(&l.incoming, func(ev *wire.Event) bool { return !l.find(ev.Key, ev.Type).confirm(ev) })
	for i := range l.incoming {
		if ev := &l.incoming[i]; !l.shifted(ev.Type, ev.Source, ev.Tick, loose).confirm(ev) {
			l.tell(confirmed(ev), ev.Prompt)
			l.add(entry{Delivery: confirmed(ev), match: ev.Key, shown: true, closed: true})
		}
	}
	l.incoming = l.incoming[:0]

	l.news.shed(newest.Tick - l.rate.Ticks(2*state.MaxGap))
	reuse.Keep(&l.entries, func(e *entry) bool {
		if e.Status == view.StatusPredicted && l.heard.Tick != 0 && l.heard.passed(e) {
			if !e.shown {
				return false
			}
			e.orphan = true
			// One that is not tied to a press may yet turn up a little later.
			if e.press != 0 && !e.flown || l.heard.Tick-e.Tick >= l.rate.Ticks(maxShift) {
				e.Status = view.StatusRetracted
			}
		}
		age := newest.Tick - e.Tick
		if !e.shown && e.Status == view.StatusConfirmed && !l.game.Events[e.Type].Reliable {
			e.closed = e.closed || age > l.rate.Ticks(2*state.MaxGap)
		}
		return !e.closed || age <= l.rate.Ticks(input.MaxAhead)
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

// Deliver appends to out the events whose time has come, and the verdicts that are owed. The screen is
// at a render time, and shows every change up to a tick.
func (l *Ledger) Deliver(render clock.Time, shown int64, out *[]view.Delivery) {
	l.news.deliver(shown, out)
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
