package replicate

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/wire"
)

// Most of what a client is sent changes in every tick, and so has the client's last two acknowledged snapshots
// for its baselines. Those rows are coded first, in the order in which they lie in memory, and once for all
// clients with such baselines. A snapshot then only gathers them. That changes no bit of it.

const (
	// It pays if so many entities have changed, or one in so many.
	precodeFrom  = 1024
	precodeShare = 32
	// The ways of one tick are bounded in number, and in the codes that they have room for together.
	mostWays, leastWays = 64, 8
	mostCodes           = 1 << 21
	// jobWords is how many words of a set make one job.
	jobWords = 8
)

// A way is a pair of baselines and a book, with the public rows that have been coded so.
type way struct {
	from  wire.Baselines
	book  *book
	rows  set    // by Index: those that are wanted, and after Precode those that it has
	codes []code // by Index
}

// A code is a row's size in its lowest bits, and above them the row. If that is too long, they say instead
// where a worker has put it.
type code uint64

const (
	sizeBits   = 6
	mostInline = 64 - sizeBits
	longMark   = 1<<sizeBits - 1
)

func longCode(worker, from, size int) code {
	return longMark | code(worker)<<sizeBits | code(size)<<16 | code(from)<<32
}

// copyLong appends a row that has the longMark, and returns its size.
func (enc *Encoder) copyLong(w *bits.Writer, c code) (size int) {
	size = int(uint16(c >> 16))
	w.Copy(&enc.benches[uint16(c)>>sizeBits].long, int(c>>32), size)
	return size
}

// A precoder is the task of coding a tick's ways.
type precoder struct {
	enc   *Encoder
	ways  []*way // those past the length keep their memory
	words int
	pays  bool
}

func (p *precoder) begin(enc *Encoder) {
	changed, all := len(enc.changes.Touched), enc.world.Indexes()
	*p = precoder{enc: enc, ways: p.ways[:0], words: (all + 63) / 64, pays: changed >= precodeFrom || changed*precodeShare >= all}
}

// Expect says, between Select and Precode, that the table is about to be planned.
func (t *Table) Expect() {
	t.way = nil
	from := t.baselines(t.acks.last, t.acks.before)
	if !t.enc.ahead.pays || t.skipped == t.previous || from == 0 {
		return
	}
	t.way = t.enc.ahead.find(from, t.books.book())
	if t.way == nil {
		return
	}
	wanted, asleep := t.way.rows, t.byIndex.asleep
	for i, sent := range t.byIndex.sent {
		if t.byIndex.sleepers > 0 {
			sent &^= asleep[i]
		}
		wanted[i] |= sent
	}
}

// find returns a way, or nil if there are too many.
func (p *precoder) find(from wire.Baselines, in *book) *way {
	for _, w := range p.ways {
		if w.from == from && w.book == in {
			return w
		}
	}
	if len(p.ways) >= min(max(mostCodes/(64*p.words+1), leastWays), mostWays) {
		return nil
	}
	next := reuse.Next(&p.ways)
	if *next == nil {
		*next = new(way)
	}
	w := *next
	w.from, w.book = from, in
	w.rows = reuse.Zeros(w.rows, p.words)
	if len(w.codes) < 64*p.words {
		w.codes = make([]code, 64*cap(w.rows))
	}
	return w
}

// Precode codes the rows that the tables expect to need.
func (enc *Encoder) Precode(crew jobs.Crew, workers int) {
	if p := &enc.ahead; len(p.ways) > 0 {
		crew.Run(p, (p.words+jobWords-1)/jobWords, workers)
	}
}

// Do implements jobs.Task. It takes 64 entities at a time through every way, while they are in the cache.
func (p *precoder) Do(worker, job int) {
	enc, b := p.enc, p.enc.benches[worker]
	changed, now := enc.changes.Steps[schema.Everyone], enc.world.Now
	for word := job * jobWords; word < min((job+1)*jobWords, p.words); word++ {
		for _, w := range p.ways {
			var done uint64
			for wanted := w.rows[word]; wanted != 0; wanted &= wanted - 1 {
				bit := mathbits.TrailingZeros64(wanted)
				if index := word<<6 + bit; changed[index] == now && b.precode(w, index, worker) {
					done |= 1 << bit
				}
			}
			w.rows[word] = done
		}
	}
}

// precode codes one entity in one way, unless it is no plain delta.
func (b *bench) precode(w *way, index, worker int) (done bool) {
	e := b.changes.ByIndex[index]
	shape, from := b.shapes.Of(e.Kind, schema.Everyone), b.long.Len()
	if b.shapes.Lists[shape] || e.Kind.Audience != schema.Everyone || b.writeDelta(&b.long, e, uint16(shape), w.from, w.book) == nil {
		return false
	}
	size := b.long.Len() - from
	if size > mostInline {
		w.codes[index] = longCode(worker, from, size)
	} else {
		w.codes[index] = code(b.long.Take(size))<<sizeBits | code(size)
	}
	return true
}

// A gatherer takes a section's entries from its table's way.
type gatherer struct {
	way             *way // nil if it can take none
	base, prev, now int64
	shape           uint16
	next            int // the slot after the last that it took
}

func (c *section) gatherer() gatherer {
	t := c.table
	if c.twinned || c.shipments != nil {
		return gatherer{}
	}
	return gatherer{t.way, t.acks.last, t.acks.before, t.now, uint16(t.enc.shapes.Of(c.kind, schema.Everyone)), 0}
}

// has reports whether a slot is due, and would be coded just as the way has it.
func (g *gatherer) has(s *slot) bool {
	return g.way != nil && s.base == g.base && s.prev == g.prev && s.phase == active && s.shape == g.shape && s.sent < g.now &&
		g.way.rows.has(int(s.index))
}

// gather does as plan, for a slot that the gatherer has.
func (g *gatherer) gather(c *section, i int, w *bits.Writer) (used int) {
	code, from := g.way.codes[c.slots[i].index], w.Len()
	size := int(code & longMark)
	if size == longMark {
		size = c.table.enc.copyLong(w, code)
	} else {
		w.Write(uint64(code>>sizeBits), uint(size))
	}
	n := len(c.entries)
	c.entries = append(c.entries, wire.Entry{})
	e := &c.entries[n]
	e.Baselines, e.Slot = g.way.from, int32(i) // and the zero Op is a delta
	e.From, e.Size = int32(from), int32(size)
	c.publicRows++
	follows := g.next == i && i > 0
	g.next = i + 1
	if follows {
		return size
	}
	return size + runBits
}
