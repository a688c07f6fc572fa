package replicate

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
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
	from   wire.Baselines
	book   *book
	wishes []wish
	rows   set    // by Index: those that are wanted
	codes  []code // by Index, of those
}

// A code is a row as a bits.Piece. If the row is too long for one, it says instead where a worker has put it.
type code bits.Piece

const (
	notCoded code = 0
	longMark code = 1<<bits.PieceLengthBits - 1
)

func longCode(worker, from, size int) code {
	return longMark | code(worker)<<bits.PieceLengthBits | code(size)<<16 | code(from)<<32
}

func (c code) long() bool { return c&longMark == longMark }

// copyLong appends a row that has the longMark.
func (enc *Encoder) copyLong(w *bits.Writer, c code) {
	w.Copy(&enc.benches[uint16(c)>>bits.PieceLengthBits].long, int(c>>32), int(uint16(c>>16)))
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
	wish := wish{sent: t.byIndex.sent}
	if t.byIndex.sleepers > 0 {
		wish.asleep = t.byIndex.asleep
	}
	t.way.wishes = append(t.way.wishes, wish)
}

// A wish is the entities that one table has awake.
type wish struct{ sent, asleep set }

// gatherWishes finds the rows that are wanted, in some words of the sets.
func (w *way) gatherWishes(from, to int) {
	rows := w.rows[from:to]
	clear(rows)
	for _, wish := range w.wishes {
		sent := wish.sent[from:][:len(rows)]
		if wish.asleep == nil {
			for i := range rows {
				rows[i] |= sent[i]
			}
			continue
		}
		for i, asleep := range wish.asleep[from:to] {
			rows[i] |= sent[i] &^ asleep
		}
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
	w.wishes = w.wishes[:0]
	if len(w.rows) < p.words {
		w.rows = make(set, p.words+p.words/4)
		w.codes = make([]code, 64*len(w.rows))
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
	b := p.enc.benches[worker]
	var subjects [64]subject
	from, to := job*jobWords, min((job+1)*jobWords, p.words)
	for _, w := range p.ways {
		w.gatherWishes(from, to)
	}
	for word := from; word < to; word++ {
		var wanted uint64
		for _, w := range p.ways {
			wanted |= w.rows[word]
		}
		for ; wanted != 0; wanted &= wanted - 1 {
			bit := mathbits.TrailingZeros64(wanted) & 63
			subjects[bit] = b.subject(word<<6 + bit)
		}
		for _, w := range p.ways {
			b.precodeAll(w, &subjects, word, worker)
		}
	}
}

// precodeAll codes, in one way, those of 64 entities that it wants.
func (b *bench) precodeAll(w *way, subjects *[64]subject, word, worker int) {
	codes := (*[64]code)(w.codes[word<<6:])
	age, gap := int(w.from.Age()), int(w.from.Gap())
	var coder *codec.Coder
	shape := none // that the coder is for
	for wanted := w.rows[word]; wanted != 0; wanted &= wanted - 1 {
		bit := mathbits.TrailingZeros64(wanted) & 63
		s, from := &subjects[bit], b.long.Len()
		e := s.entity
		switch {
		case e == nil:
		case gap == 0 || age+gap > s.unbroken:
			b.writeDelta(&b.long, e, uint16(s.shape), w.from, w.book)
			shape = none
		default:
			base := e.Track.Back(age)
			if !follows(e.Row, base) {
				break
			}
			if s.shape != shape {
				shape = s.shape
				coder = b.coderFor(uint16(shape), w.from, w.book)
			}
			if piece := coder.Piece(&b.long, e.Row, base, e.Track.Back(age+gap)); piece != 0 {
				codes[bit] = code(piece)
				continue
			}
		}
		codes[bit] = b.written(from, worker)
	}
}

// A subject is an entity that may be coded ahead, or nil, and its public shape.
type subject struct {
	entity *state.Entity
	shape  int
	// unbroken is how many ticks back its history has a sample for each, so that none need be searched for.
	unbroken int
}

func (enc *Encoder) subject(index int) subject {
	if enc.changes.Steps[schema.Everyone][index] != enc.world.Now {
		return subject{}
	}
	e := enc.changes.ByIndex[index]
	shape := enc.shapes.Of(e.Kind, schema.Everyone)
	if e.Kind.Audience != schema.Everyone || enc.shapes.Lists[shape] {
		return subject{}
	}
	if e.Track.NewestTick() != enc.world.Now {
		return subject{entity: e, shape: shape}
	}
	return subject{e, shape, e.Track.Unbroken()}
}

// written returns the code of the row that a worker has put among its long ones, from a bit on. With no bits that is notCoded.
func (b *bench) written(from, worker int) code {
	size := b.long.Len() - from
	if size > bits.MaxPieceBits {
		return longCode(worker, from, size)
	}
	return code(bits.NewPiece(b.long.Take(size), uint(size)))
}
