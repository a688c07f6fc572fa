package snapshot

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/world"
)

// An Encoder holds what all of a match's tables share: the code books, and this tick's coded rows.
// Clients with the same baselines for an entity are sent the same bits, coded once.
type Encoder struct {
	// FieldBits, once Itemize has been called, counts the bits sent of each kind's columns.
	FieldBits [][]int64
	scratch   bits.Writer

	world   *world.World
	shapes  *Shapes
	tables  []*Table
	maxAge  int64
	trainer *codec.Trainer
	builtIn *book
	current *book
	spare   *book
	books   []*book
	wire    []byte // current, as it is sent
	written int    // snapshots this tick

	// marks finds an entity's slot in the table being written, by the entity's Index.
	marks []mark
	stamp uint32

	coder    codec.Coder
	prepared uint64 // the recipe that coder is for, or 0

	changed []int64
	rows    bits.Writer
	heads   []int32 // by Index: one more than the place in coded of the entity's latest coding
	coded   []coding
	entries []entry
	ranked  []rank
	ahead   ahead
}

type mark struct {
	stamp uint32
	slot  int32
}

// A book is numbered, to tell its codings from another's.
type book struct {
	*codec.Book
	number uint16
}

type coding struct {
	recipe     uint64 // all that it depends on besides the entity: samples, shape and book
	next       int32
	from, size int32 // in rows
	op         op
	sent       bool
}

// NewEncoder returns the encoder for a world.
func NewEncoder(w *world.World) *Encoder {
	shapes := NewShapes(w.Game)
	first := &book{Book: codec.NewBook(shapes.List)}
	return &Encoder{world: w, shapes: shapes, maxAge: w.Rate.Ticks(world.MaxGap), trainer: codec.NewTrainer(shapes.List),
		builtIn: first, current: first}
}

// Itemize starts counting FieldBits, which costs about as much as coding each row for each client.
func (enc *Encoder) Itemize() {
	for _, k := range enc.world.Game.Kinds[len(enc.FieldBits):] {
		enc.FieldBits = append(enc.FieldBits, make([]int64, k.Layout.Width()))
	}
}

// BeginTick drops the last tick's coded rows, and adopts a better book if one has been learned.
func (enc *Encoder) BeginTick() {
	if grow := enc.world.Indexes() - len(enc.marks); grow > 0 {
		enc.marks, enc.heads = append(enc.marks, make([]mark, grow)...), append(enc.heads, make([]int32, grow)...)
	}
	clear(enc.heads)
	enc.changed = enc.world.ChangedAt()
	enc.rows.Reset()
	enc.coded, enc.prepared = enc.coded[:0], 0
	if enc.written == 0 {
		return
	}
	if enc.spare == nil {
		enc.spare = enc.unusedBook()
	}
	if enc.trainer.Propose(enc.current.Book, enc.spare.Book, enc.written) {
		enc.current, enc.spare = enc.spare, nil
		enc.wire = enc.current.AppendTo(enc.wire[:0])
	}
	enc.written = 0
}

func (enc *Encoder) unusedBook() *book {
	for _, b := range enc.books {
		if b != enc.current && !slices.ContainsFunc(enc.tables, func(t *Table) bool { return t.books[0] == b || t.books[1] == b }) {
			return b
		}
	}
	enc.books = append(enc.books, &book{codec.NewBook(enc.shapes.List), uint16(len(enc.books) + 1)})
	return enc.books[len(enc.books)-1]
}

// NewBook returns a book that the client lacks, or nil. Send it reliably, and call UseBook when it
// has arrived. A client holds two books, so one bit of a snapshot says which it is coded in.
func (t *Table) NewBook() []byte {
	if t.books[t.book] == t.enc.current || t.books[1-t.book] != nil {
		return nil
	}
	t.books[1-t.book] = t.enc.current
	return t.enc.wire
}

// UseBook switches to the book that NewBook last returned.
func (t *Table) UseBook() { t.books[t.book], t.book = nil, 1-t.book }

// observeEvery is how many snapshots share one look by the trainer at rows that were already coded.
const observeEvery = 17

func recipeOf(s *slot, f refs, b *book) uint64 {
	return uint64(f) | uint64(s.shape)<<32 | uint64(b.number)<<48
}

// code returns an entity's row coded against the given samples, valid until the next call.
func (enc *Encoder) code(s *slot, f refs, b *book) *coding {
	var c *coding
	recipe := recipeOf(s, f, b)
	for i := enc.heads[s.index]; ; i = c.next {
		if i == 0 {
			c = enc.add(s, f, b)
			break
		}
		if c = &enc.coded[i-1]; c.recipe == recipe {
			break
		}
	}
	switch {
	case c.op == opSame:
	case !c.sent:
		if c.sent = true; enc.trainer.Count(int(s.shape), 1) {
			enc.sample(s, f, c.op)
		}
	case c.op == opDelta && enc.stamp%observeEvery == 0 && enc.trainer.Count(int(s.shape), observeEvery):
		enc.sample(s, f, c.op)
	}
	return c
}

// add codes a row in a way that it has not been in this tick.
func (enc *Encoder) add(s *slot, f refs, b *book) *coding {
	e, head, shape, recipe := s.entity, &enc.heads[s.index], int(s.shape), recipeOf(s, f, b)
	enc.coded = append(enc.coded, coding{recipe: recipe, next: *head, from: int32(enc.rows.Len()), op: opDelta})
	c := &enc.coded[len(enc.coded)-1]
	*head = int32(len(enc.coded))

	var base, prev []int64
	if f != 0 {
		base, prev = e.Track.Pair(enc.world.Now-f.age(), f.gap())
	}
	switch last := len(e.Row) - 1; { // the count of teleports
	case base == nil || base[last] != e.Row[last]:
		c.op = opArrive
		enc.rows.Uint(uint64(e.Row[last]), 0)
		b.Encode(&enc.rows, shape, e.Row, codec.Ref{})
	case e.Kind.Layout.Differs(e.Row, base, s.audience) < 0:
		c.op = opSame
		return c
	case prev == nil || f.gap() == 0:
		b.Encode(&enc.rows, shape, e.Row, codec.Ref{Base: base, Age: int(f.age())})
	default:
		if recipe != enc.prepared {
			enc.prepared = recipe
			b.Prepare(&enc.coder, shape, int(f.age()), int(f.gap()))
		}
		enc.coder.Encode(&enc.rows, e.Row, base, prev)
	}
	c.size = int32(enc.rows.Len()) - c.from
	return c
}

func (enc *Encoder) sample(s *slot, f refs, as op) {
	var ref codec.Ref
	if as == opDelta {
		f.find(&ref, &s.entity.Track, enc.world.Now)
	}
	enc.trainer.Sample(int(s.shape), s.entity.Row, &ref)
}
