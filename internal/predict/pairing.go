package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxShift is how far a correction may move an event, such as a landing, for it to be the same event.
const maxShift = 250 * time.Millisecond

// A candidate is an event, from the server or from the rules, that may be one that the ledger has already.
type candidate struct {
	wire.Event
	paired bool

	// Only a predicted one has these.
	source state.ID
	press  int64
	flown  bool
}

// A likeness is how much two events must agree to be taken for one.
type likeness uint8

const (
	sameValue    likeness = iota
	sameButFloat          // a place or a speed differs after almost any correction
	sameNames             // neither names another entity, player or text than the other does
)

// A pairing decides which entry of the ledger a candidate is.
//
// A key alone cannot say. It counts the events of one cause, so when the first of three does not happen
// the other two take its key and each other's. The value therefore goes first, and the key only decides
// among events that differ. Whatever is decided, each entry takes at most one candidate in a round, so a
// wrong guess can repeat a sound but can never lose an event or leave a false one standing.
type pairing struct {
	types      []schema.EventType
	shiftTicks int64
	byMatch    map[uint64]*entry // by the key that each has now
	byName     map[uint64]*entry // by the key that the game knows
	buckets    map[bucket]*entry // the heads of chains, oldest first
	round      uint64
}

// A bucket holds the entries of one value, source and time.
type bucket struct {
	eventType int
	source    uint16
	value     uint64 // a hash
	when      int64  // a tick, or the negative of a short press
}

func newPairing(types []schema.EventType, shiftTicks int64) pairing {
	return pairing{types: types, shiftTicks: shiftTicks, byMatch: map[uint64]*entry{}, byName: map[uint64]*entry{}, buckets: map[bucket]*entry{}}
}

// pairExact begins a round, and joins the candidates that have an entry's key and its value.
func (p *pairing) pairExact(list []candidate, join func(*entry, *candidate)) (left int) {
	p.round++
	return p.pairByKey(list, sameValue, join)
}

// pairRest joins what it can of the others, the surest first. Only a loose entry is taken under another key.
func (p *pairing) pairRest(list []candidate, entries []*entry, loose func(*entry) bool, join func(*entry, *candidate)) {
	p.pairByValue(list, entries, sameValue, loose, join)
	if p.pairByKey(list, sameButFloat, join) == 0 {
		return
	}
	p.pairByValue(list, entries, sameButFloat, loose, join)
	p.pairByKey(list, sameNames, join)
}

func (p *pairing) pairByKey(list []candidate, like likeness, join func(*entry, *candidate)) (left int) {
	for i := range list {
		c := &list[i]
		if c.paired || !c.Keyed {
			continue
		}
		// An event that was moved may move back, to the key that it was first shown under.
		for _, e := range [...]*entry{p.byMatch[c.Key], p.byName[c.Key]} {
			if e != nil && p.free(e) && e.Type == c.Type && alike(&p.types[e.Type], e.Row, c.Row, like) {
				p.take(e, c)
				join(e, c)
				break
			}
		}
		if !c.paired {
			left++
		}
	}
	return left
}

func (p *pairing) pairByValue(list []candidate, entries []*entry, like likeness, loose func(*entry) bool, join func(*entry, *candidate)) {
	for _, e := range slices.Backward(entries) {
		if !p.free(e) || !loose(e) {
			continue
		}
		b := bucket{e.Type, wire.ShortSource(e.source), hashValue(&p.types[e.Type], e.Row, like), e.Tick}
		if e.pressed() {
			b.when = -int64(wire.ShortPress(e.press))
		}
		e.next = p.buckets[b]
		p.buckets[b] = e
	}
	for i := 0; i < len(list) && len(p.buckets) > 0; i++ {
		c := &list[i]
		if c.paired || !c.Keyed {
			continue
		}
		if e := p.nearby(c, hashValue(&p.types[c.Type], c.Row, like)); e != nil {
			p.take(e, c)
			join(e, c)
		}
	}
	clear(p.buckets)
}

// nearby takes from the buckets an entry of the candidate's own press or tick, or else the earliest that a
// correction can have moved. Taking the nearest would pair each of a run of footsteps with the next.
func (p *pairing) nearby(c *candidate, value uint64) (e *entry) {
	if c.Press != 0 {
		e = p.pop(bucket{c.Type, c.Source, value, -int64(c.Press)})
	}
	if e == nil {
		e = p.pop(bucket{c.Type, c.Source, value, c.Tick})
	}
	for tick := max(c.Tick-p.shiftTicks, 0); e == nil && tick <= c.Tick+p.shiftTicks; tick++ {
		e = p.pop(bucket{c.Type, c.Source, value, tick})
	}
	return e
}

func (p *pairing) pop(b bucket) *entry {
	e := p.buckets[b]
	switch {
	case e == nil:
	case e.next == nil:
		delete(p.buckets, b)
	default:
		p.buckets[b] = e.next
	}
	return e
}

func (p *pairing) free(e *entry) bool { return e.open() && e.round != p.round }

// take gives an entry a candidate's key and tick.
func (p *pairing) take(e *entry, c *candidate) {
	if e.match != c.Key && p.byMatch[e.match] == e {
		delete(p.byMatch, e.match)
	}
	p.byMatch[c.Key] = e
	e.match = c.Key
	e.Tick = c.Tick
	e.round = p.round
	c.paired = true
}

// repeats reports whether a prediction's key has been settled, or has come once already in this round.
func (p *pairing) repeats(key uint64) bool {
	if e := p.byMatch[key]; e != nil && !p.free(e) {
		return true
	}
	e := p.byName[key]
	return e != nil && !e.open()
}

func (p *pairing) forget(e *entry) {
	delete(p.byName, e.Key)
	if p.byMatch[e.match] == e {
		delete(p.byMatch, e.match)
	}
}

func alike(t *schema.EventType, a, b []int64, like likeness) bool {
	switch like {
	case sameValue:
		return slices.Equal(a, b)
	case sameNames: // a zero names nothing
		return !slices.ContainsFunc(t.Names, func(i int) bool { return a[i] != b[i] && a[i] != 0 && b[i] != 0 })
	}
	for i := range a {
		if a[i] != b[i] && !t.Layout.Columns[i].IsFloat() {
			return false
		}
	}
	return true
}

func hashValue(t *schema.EventType, row []int64, like likeness) (hash uint64) {
	for i, v := range row {
		if like == sameValue || !t.Layout.Columns[i].IsFloat() {
			hash = (hash ^ uint64(v) + 1) * 0x9e3779b97f4a7c15
			hash ^= hash >> 29
		}
	}
	return hash
}
