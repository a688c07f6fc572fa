package codec

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// Time is counted in calls of Propose that follow an observation.
const (
	firstFitTicks   = 24  // the wait triples after each fit,
	maxFitTicks     = 512 // up to this
	minHorizonTicks = 256 // a book is expected to last twice as long as the last one has, within these
	maxHorizonTicks = 4096
	workPerTick     = 8192 // in samples of one column; one step may go over it
	minFitRows      = 56
	maxJudgedRows   = 512
	winMargin       = 64     // a new plan must win by one part in this, as recent samples favour it
	envelopeBits    = 8 * 16 // allowed for the message around a book
)

// A Trainer watches the rows that are sent and proposes better books. It is not safe for
// concurrent use.
type Trainer struct {
	book   *Book // the layouts and the built-in plans
	pools  []pool
	random uint64

	wait, interval int   // ticks until the next fit, and between fits
	since          int   // ticks since the last book was proposed
	span           int64 // ticks that the pools' served counts cover

	fitting  bool
	progress fitProgress
	fitter   fitter

	trial       plan
	trialModels modelPool
	scratch     bits.Writer
	data        []byte
	row, prev   []int64
}

// A fit takes many ticks. It goes through the slots in order, and through each one's columns.
type fitProgress struct {
	slot     int
	column   int // -1 before the slot's samples are gathered
	lastSlot int // the last that is in the draft
	saving   int64
	draft    bits.Writer // the book so far
	planBits bits.Writer // the slot's plan so far
	judged   []int32     // the slot's held-out samples
}

// NewTrainer returns a trainer for books of the given shapes.
func NewTrainer(shapes []Shape) *Trainer {
	t := &Trainer{book: NewBook(shapes), wait: firstFitTicks, interval: firstFitTicks}
	for _, l := range t.book.shapes {
		t.pools = append(t.pools, newPool(l.columns, len(shapes)))
	}
	t.row, t.prev = make([]int64, len(t.book.zeros)), make([]int64, len(t.book.zeros))
	return t
}

// makeRoomToFit allocates what a fit of a pool of so many rows needs, and keeps that of one under way.
func (t *Trainer) makeRoomToFit(rows int) {
	f := &t.fitter
	f.members = slices.Grow(f.members, max(rows-len(f.members), 0))
	f.points = slices.Grow(f.points, max(rows-len(f.points), 0))
	t.progress.judged = slices.Grow(t.progress.judged, max(2*rows/holdOut-len(t.progress.judged), 0))
	if rows > firstPoolRows {
		t.data = slices.Grow(t.data[:0], MaxBookBytes)
	}
}

// Propose is called once a tick, with the number of clients that the rows observed since the last
// call went to. It fills next and returns true when a new book would save a client more than it
// takes to send. Otherwise next is untouched. The work of a fit is spread over many calls.
func (t *Trainer) Propose(current, next *Book, clients int) bool {
	active := false
	for i := range t.pools {
		active = t.pools[i].endTick(clients) || active
	}
	if !active {
		return false
	}
	t.span++
	t.since = min(t.since+1, maxHorizonTicks)
	if !t.fitting {
		t.wait--
		if t.wait > 0 {
			return false
		}
		t.fitting = true
		t.progress.slot = 0
		t.progress.column = -1
		t.progress.lastSlot = -1
		t.progress.saving = 0
		t.progress.draft.Reset()
	}
	for work := 0; t.progress.slot < len(t.book.plans); work += t.step(current) {
		if work >= workPerTick {
			return false
		}
	}
	return t.finish(next)
}

// step does the next piece of a fit and returns roughly what it cost.
func (t *Trainer) step(current *Book) int {
	p := &t.pools[t.progress.slot/classes]
	switch {
	case t.progress.column < 0:
		p.frozen = true
		t.gather(p)
		t.progress.planBits.Reset()
		t.progress.column = 0
		if len(t.fitter.members) < minFitRows {
			t.progress.column = len(p.columns)
		}
		return 1 + p.filled/32
	case t.progress.column < len(p.columns):
		t.progress.column++
		return t.fitter.fit(&t.progress.planBits, p, t.progress.column-1)
	}
	t.choose(p, current)
	p.frozen = len(p.columns) == 0
	t.progress.slot, t.progress.column = t.progress.slot+1, -1
	return len(t.progress.judged) * len(p.columns) / 2
}

// gather picks out the slot's samples.
func (t *Trainer) gather(p *pool) {
	members, judged := t.fitter.members[:0], t.progress.judged[:0]
	for i := range p.heads[:p.filled] {
		switch {
		case int(p.heads[i].class) != t.progress.slot%classes:
		case heldOut(i):
			judged = append(judged, int32(i))
		default:
			members = append(members, int32(i))
		}
	}
	t.progress.judged = judged
	t.fitter.begin(members, t.future(p)*256/int64(max(p.filled, 1)))
}

// future is the number of rows of a shape that one client is expected to be sent with a new book.
func (t *Trainer) future(p *pool) int64 {
	return p.served / t.span * int64(min(max(2*t.since, minHorizonTicks), maxHorizonTicks)) >> 8
}

// choose puts into the draft whichever of the built-in, the current and the fitted plan will cost
// a client least, its own bits included.
func (t *Trainer) choose(p *pool, current *Book) {
	held, builtIn := current.plans[t.progress.slot], t.book.builtIn(t.progress.slot)
	room := 8*MaxBookBytes - t.progress.draft.Len() - bits.UintLen(uint64(t.progress.slot-t.progress.lastSlot), 0) - 1
	if held.size == 0 && t.progress.planBits.Len() == 0 {
		return
	}
	heldCost := t.cost(p, held)
	cost, size := heldCost, 0
	var winner bits.Reader
	if held.size > 0 {
		cost = t.cost(p, builtIn)
		// With too few samples to fit a plan, the current one cannot be judged either, so it is kept.
		// With none at all it is unused, and may go.
		unproven := t.progress.planBits.Len() == 0 && len(t.fitter.members) > 0
		if held.size <= room && (unproven || heldCost+int64(held.size) < cost) {
			cost, size = heldCost, held.size
			winner.Reset(current.data)
			winner.Skip(uint(held.from))
		}
	}
	if n := t.progress.planBits.Len(); n > 0 && n <= room {
		var r bits.Reader
		t.data = t.progress.planBits.AppendTo(t.data[:0])
		r.Reset(t.data)
		start := r
		t.trialModels.used = 0
		t.trial.read(&r, t.book.shapes[t.progress.slot/classes], &t.trialModels)
		if c := t.cost(p, &t.trial); c+c/winMargin+int64(n) < cost+int64(size) {
			cost = c
			size = n
			winner = start
		}
	}
	t.progress.saving += heldCost - cost
	if size > 0 {
		t.progress.draft.Uint(uint64(t.progress.slot-t.progress.lastSlot), 0)
		t.progress.lastSlot = t.progress.slot
	}
	for ; size > 0; size -= 32 {
		n := uint(min(size, 32))
		t.progress.draft.Write(winner.Read(n), n)
	}
}

// cost encodes the held-out samples with a plan, and scales their bits to the number of rows that a
// client is expected to be sent.
func (t *Trainer) cost(p *pool, with *plan) int64 {
	var total, rows int64
	for j := 0; j < len(t.progress.judged); j += 1 + (len(t.progress.judged)-1)/maxJudgedRows {
		i := int(t.progress.judged[j])
		for k, c := range p.row(i) {
			at := p.columns[k].index
			t.row[at], t.prev[at] = int64(c.after), -int64(c.before)
		}
		t.scratch.Reset()
		with.encode(&t.scratch, &job{t.row, t.book.zeros, t.prev, p.heads[i].reach})
		total += int64(t.scratch.Len())
		rows++
	}
	if rows == 0 {
		return 0
	}
	return t.future(p) * int64(len(t.progress.judged)+len(t.fitter.members)) / int64(p.filled) * total / rows
}

// finish ends a fit, and fills next if the draft saves more bits than it takes to send.
func (t *Trainer) finish(next *Book) bool {
	t.fitting = false
	t.interval = min(3*t.interval, maxFitTicks)
	t.wait = t.interval
	t.span -= t.span / 2
	for i := range t.pools {
		t.pools[i].served /= 2
	}
	t.progress.draft.Uint(0, 0)
	if t.progress.saving <= int64(t.progress.draft.Len()+envelopeBits) {
		return false
	}
	t.since = 0
	t.data = t.progress.draft.AppendTo(t.data[:0])
	return next.Parse(t.data) == nil
}
