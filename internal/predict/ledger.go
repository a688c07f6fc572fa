package predict

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// crowdedEntries is the size past which a ledger keeps only the events that await a verdict.
	crowdedEntries = wire.MaxEventsWaiting
	// maxEntries bounds the predicted events that a ledger follows. Any more wait for the server.
	maxEntries = 2 * crowdedEntries
)

// An entry is one event that the client has predicted, or may yet. Once it is shown, its row stays as
// the game saw it until the server confirms another.
type entry struct {
	view.Delivery
	match  uint64 // the key that it has now, after any shift
	source state.ID
	press  int64
	flown  bool
	prompt bool // it is shown at once, and not at render time
	orphan bool // the prediction that emitted it has been undone
	shown  bool
	closed bool // nothing more is owed to the game

	round uint64 // the last in which it was paired
	next  *entry // in its bucket
}

// open reports whether the server has yet to confirm or retract the event.
func (e *entry) open() bool { return e.Status == view.StatusPredicted }

// pressed reports whether the event comes with a press, in whichever tick that is run.
func (e *entry) pressed() bool { return e.press != 0 && !e.flown }

// Verdicts names a tick and a press of the server's.
type Verdicts struct{ Tick, Press int64 }

// passed reports whether the server has run what would have led to an event.
func (v Verdicts) passed(e *entry) bool {
	return e.press <= v.Press && (e.Tick <= v.Tick || e.pressed())
}

// A Ledger makes sure that the game hears of each event once, however often it is predicted and
// whatever the server then says. It lasts as long as the match, across connections.
type Ledger struct {
	game    *schema.Game
	rate    clock.Rate
	entries []*entry
	pairing pairing
	news    news
	spare   uint64 // counts the keys made up for events that had none, or a taken one

	predicted      []candidate // from the rules, and not yet paired
	incoming       []candidate // from the server's lane, in order, and not yet judged
	incomingValues int
	newest, heard  Verdicts
	whole          int64 // a tick up to which every event of the lane has come
}

// NewLedger returns an empty ledger.
func NewLedger(game *schema.Game, rate clock.Rate) *Ledger {
	return &Ledger{game: game, rate: rate, pairing: newPairing(game.Events, rate.Ticks(maxShift))}
}

// Hear notes how far every event that the client may have predicted has come.
func (l *Ledger) Hear(v Verdicts) {
	l.heard = v
	l.whole = max(l.whole, v.Tick)
}

// Take takes one of the server's events, and reports false if too many are waiting for a frame.
func (l *Ledger) Take(e *wire.Event) bool {
	onLane := e.Keyed || l.game.Events[e.Type].Reliable
	if onLane {
		l.whole = max(l.whole, e.Tick-1)
	}
	if e.Keyed || onLane && len(l.incoming) > 0 {
		push(&l.incoming, candidate{Event: *e})
		l.incomingValues += len(e.Row) + itemValues
	} else {
		l.tell(confirmed(e, l.spareKey()), e.Prompt)
	}
	return l.news.values+l.incomingValues <= maxNewsValues
}

func push(list *[]candidate, c candidate) {
	slot := reuse.Next(list)
	c.Row = append(slot.Row[:0], c.Row...)
	*slot = c
}

func confirmed(e *wire.Event, key uint64) view.Delivery {
	return view.Delivery{Type: e.Type, Row: e.Row, Key: key, Tick: e.Tick, Status: view.StatusConfirmed}
}

func (l *Ledger) spareKey() uint64 {
	l.spare++
	return 1<<state.KeyBits + l.spare
}

func (l *Ledger) tell(d view.Delivery, prompt bool) {
	l.news.add(&d, prompt, d.Verdict || l.game.Events[d.Type].Reliable)
}

// Resume takes up a new connection. It skips the numbers of the presses that the last one lost, so what
// they led to is retracted like anything else that the server has passed over.
func (l *Ledger) Resume() {
	l.heard = Verdicts{}
	for _, e := range l.entries {
		e.orphan = true
	}
}

// add makes an entry of a candidate that has none, or returns nil if the ledger is full.
func (l *Ledger) add(c *candidate) *entry {
	if len(l.entries) == maxEntries {
		return nil
	}
	slot := reuse.Next(&l.entries)
	if *slot == nil {
		*slot = new(entry)
	}
	e := *slot
	*e = entry{Delivery: view.Delivery{Type: c.Type, Row: append(e.Row[:0], c.Row...), Was: e.Was[:0], Key: c.Key},
		match: c.Key, source: c.source, press: c.press, flown: c.flown, prompt: c.Prompt}
	if l.pairing.byName[e.Key] != nil { // the game knows another event by that key
		e.Key = l.spareKey()
	}
	l.pairing.byName[e.Key] = e
	l.pairing.take(e, c)
	return e
}

// orphanAfter orphans what was predicted after a tick and a press, as it is about to be predicted again.
func (l *Ledger) orphanAfter(tick, press int64) {
	for _, e := range l.entries {
		if !e.flown && (e.Tick > tick || e.press > press) {
			e.orphan = true
		}
	}
}

// withdraw orphans the events of flights that have been taken back. It sorts their roots.
func (l *Ledger) withdraw(roots []state.ID) {
	if len(roots) == 0 {
		return
	}
	slices.Sort(roots)
	for _, e := range l.entries {
		if _, found := slices.BinarySearch(roots, e.source); found && e.flown {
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
		c := candidate{Event: wire.KeyedEvent(ev), source: ev.Source, press: ev.Press, flown: ev.Flown}
		c.Prompt = !ev.Flown
		push(&l.predicted, c)
	}
}

// resolve finds which of the collected events were predicted before, and enters the others.
func (l *Ledger) resolve() {
	if l.pairing.pairExact(l.predicted, (*entry).predictAgain) > 0 {
		l.pairing.pairRest(l.predicted, l.entries, func(e *entry) bool { return e.orphan }, (*entry).predictAgain)
	}
	for i := range l.predicted {
		if c := &l.predicted[i]; !c.paired && !l.pairing.repeats(c.Key) {
			l.add(c)
		}
	}
	l.predicted = l.predicted[:0]
}

func (e *entry) predictAgain(c *candidate) {
	e.orphan = false
	e.press = c.press
	if !e.shown {
		copy(e.Row, c.Row)
	}
}

func (e *entry) confirm(c *candidate) {
	e.Status = view.StatusConfirmed
	if e.shown && !slices.Equal(e.Row, c.Row) {
		e.Was = append(e.Was, e.Row...)
	}
	copy(e.Row, c.Row)
}

// judge pairs the server's events with the predicted ones, and retracts what it has passed over.
func (l *Ledger) judge(newest Verdicts) {
	l.newest = newest
	l.judgeIncoming(l.whole)
	l.news.shed(newest.Tick - l.rate.Ticks(2*state.MaxGap))
	crowded := len(l.entries) > crowdedEntries
	reuse.Keep(&l.entries, func(e **entry) bool {
		keep := l.review(*e) && (!crowded || l.needed(*e))
		if !keep {
			l.pairing.forget(*e)
		}
		return keep
	})
}

// judgeIncoming confirms at once what was predicted exactly. Any other event waits until the rest of its
// tick has come, since one of those may be the better match for a prediction.
func (l *Ledger) judgeIncoming(whole int64) {
	ready := len(l.incoming)
	for ready > 0 && l.incoming[ready-1].Tick > whole {
		ready--
	}
	if l.pairing.pairExact(l.incoming, (*entry).confirm) > 0 {
		l.pairMoved(l.incoming[:ready])
	}
	waiting := false
	reuse.Keep(&l.incoming, func(c *candidate) bool {
		waiting = waiting || ready <= 0 && c.Keyed && !c.paired
		ready--
		if waiting && !c.paired {
			return true
		}
		if !c.paired {
			l.tellUnpredicted(c)
		}
		l.incomingValues -= len(c.Row) + itemValues
		return false
	})
}

// pairMoved lets the server's events take the entries that the prediction no longer stands behind.
func (l *Ledger) pairMoved(list []candidate) {
	// An event that is not prompt comes from an entity that the client has ceased to predict.
	var ceased [1 << wire.SourceBits]bool
	for i := range list {
		if c := &list[i]; c.Keyed && !c.Prompt {
			ceased[c.Source] = true
		}
	}
	loose := func(e *entry) bool {
		return e.orphan || e.flown || l.newest.passed(e) || ceased[wire.ShortSource(e.source)]
	}
	l.pairing.pairRest(list, l.entries, loose, (*entry).confirm)
}

// tellUnpredicted passes on an event that matched nothing. It is entered too, in case it is predicted late.
func (l *Ledger) tellUnpredicted(c *candidate) {
	var e *entry
	if c.Keyed {
		e = l.add(c)
	}
	if e == nil {
		l.tell(confirmed(&c.Event, l.spareKey()), c.Prompt)
		return
	}
	e.Status = view.StatusConfirmed
	e.shown = true
	e.closed = true
	l.tell(e.Delivery, c.Prompt)
}

// review retracts an entry if the server has passed it over, and reports whether it is still of use.
func (l *Ledger) review(e *entry) bool {
	if e.open() && l.heard.Tick != 0 && l.heard.passed(e) {
		if !e.shown {
			return false
		}
		e.orphan = true
		// One that is not tied to a press may yet turn up a little later.
		if e.pressed() || l.heard.Tick-e.Tick >= l.pairing.shiftTicks {
			e.Status = view.StatusRetracted
		}
	}
	age := l.newest.Tick - e.Tick
	if !e.shown && e.Status == view.StatusConfirmed && !l.game.Events[e.Type].Reliable {
		e.closed = e.closed || age > l.rate.Ticks(2*state.MaxGap)
	}
	// Its key is taken for as long as an event of the server's may yet come with it, however far behind the lane is.
	return !e.closed || min(l.newest.Tick, l.whole)-e.Tick <= l.rate.Ticks(input.MaxAhead)
}

// needed reports whether a crowded ledger must keep an entry. What is owed of any other becomes news.
func (l *Ledger) needed(e *entry) bool {
	if e.open() {
		return true
	}
	if !e.closed {
		e.Verdict = e.shown
		l.tell(e.Delivery, e.prompt || e.shown)
	}
	return false
}

// HoldAfter keeps back the events of the player's own timeline that come after a tick, as an input delay may have
// the client run ticks before it draws them. Zero keeps back none.
func (l *Ledger) HoldAfter(tick int64) { l.news.holdAfter = tick }

// Deliver appends to out the events whose time has come, and the verdicts that are owed. The screen is
// at a render time, and shows every change up to a tick: the greatest of all, if no more is coming.
func (l *Ledger) Deliver(render clock.Time, shown int64, out *[]view.Delivery) {
	if shown == math.MaxInt64 {
		l.judgeIncoming(shown)
		l.HoldAfter(0)
	}
	l.news.deliver(shown, out)
	for _, e := range l.entries {
		awaitsVerdict := e.open() && (e.shown || e.orphan)
		awaitsRender := !e.shown && (!e.prompt && render < clock.At(e.Tick) || e.prompt && l.news.holds(e.Tick))
		if e.closed || awaitsVerdict || awaitsRender {
			continue
		}
		e.Verdict = e.shown
		reuse.Next(out).Set(&e.Delivery)
		e.shown = true
		e.closed = !e.open()
	}
}
