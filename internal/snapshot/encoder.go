package snapshot

import (
	"slices"

	"github.com/hindcast/hindcast/internal/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/world"
)

// An Encoder holds what all of a match's tables share: the code books, and this tick's coded rows.
// Clients with the same baselines for an entity are sent the same bits, coded once.
type Encoder struct {
	// Meter, if set, is told of each row that is sent, with its size.
	Meter func(e *world.Entity, shape codec.Shape, ref codec.Ref, bits int)

	world   *world.World
	shapes  *Shapes
	tables  []*Table
	maxAge  int64
	trainer *codec.Trainer
	builtIn *codec.Book
	current *codec.Book
	spare   *codec.Book
	books   []*codec.Book
	wire    []byte // current, as it is sent
	written int    // snapshots this tick

	// marks finds an entity's slot in the table being written, by the entity's Index.
	marks []mark
	stamp uint32

	rows    bits.Writer
	heads   []int32 // by Index: one more than the place in coded of the entity's latest coding
	coded   []coding
	entries []entry
	ranked  []rank
}

type mark struct {
	stamp uint32
	slot  int32
}

type coding struct {
	refs
	book        *codec.Book
	shape, next int32
	from, size  int32 // in rows; size is -1 for a row that is unchanged
}

// NewEncoder returns the encoder for a world.
func NewEncoder(w *world.World) *Encoder {
	shapes := NewShapes(w.Game)
	book := codec.NewBook(shapes.List)
	return &Encoder{world: w, shapes: shapes, maxAge: w.Rate.Ticks(world.MaxGap), trainer: codec.NewTrainer(shapes.List),
		builtIn: book, current: book}
}

// BeginTick drops the last tick's coded rows, and adopts a better book if one has been learned.
func (enc *Encoder) BeginTick() {
	if grow := enc.world.Indexes() - len(enc.marks); grow > 0 {
		enc.marks, enc.heads = append(enc.marks, make([]mark, grow)...), append(enc.heads, make([]int32, grow)...)
	}
	clear(enc.heads)
	enc.rows.Reset()
	enc.coded = enc.coded[:0]
	if enc.written == 0 {
		return
	}
	if enc.spare == nil {
		enc.spare = enc.unusedBook()
	}
	if enc.trainer.Propose(enc.current, enc.spare, enc.written) {
		enc.current, enc.spare = enc.spare, nil
		enc.wire = enc.current.AppendTo(enc.wire[:0])
	}
	enc.written = 0
}

func (enc *Encoder) unusedBook() *codec.Book {
	for _, b := range enc.books {
		if b != enc.current && !slices.ContainsFunc(enc.tables, func(t *Table) bool { return t.books[0] == b || t.books[1] == b }) {
			return b
		}
	}
	enc.books = append(enc.books, codec.NewBook(enc.shapes.List))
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

// code returns where an entity's row is, coded against the given samples.
func (enc *Encoder) code(r *Replica, f refs, book *codec.Book) (from, size int32) {
	head := &enc.heads[r.index]
	for i := *head; i != 0; i = enc.coded[i-1].next {
		if c := &enc.coded[i-1]; c.refs == f && c.shape == r.shape && c.book == book {
			if c.size > 0 && enc.stamp%observeEvery == 0 {
				enc.trainer.Observe(int(r.shape), r.Entity.Row, enc.ref(r.Entity, f), observeEvery)
			}
			return c.from, c.size
		}
	}
	e, ref := r.Entity, enc.ref(r.Entity, f)
	from, size = int32(enc.rows.Len()), -1
	if ref.Base == nil || r.Kind.Layout.Differs(e.Row, ref.Base, r.Audience) >= 0 {
		book.Encode(&enc.rows, int(r.shape), e.Row, ref)
		enc.trainer.Observe(int(r.shape), e.Row, ref, 1)
		size = int32(enc.rows.Len()) - from
	}
	enc.coded = append(enc.coded, coding{f, book, r.shape, *head, from, size})
	*head = int32(len(enc.coded))
	return from, size
}

// observeEvery is how many snapshots share one look by the trainer at rows that were already coded.
const observeEvery = 17

func (enc *Encoder) ref(e *world.Entity, f refs) codec.Ref {
	if f.base == none {
		return codec.Ref{}
	}
	i := e.Track.Index(f.base)
	base := e.Track.Sample(i)
	prev := base
	if f.prev != none && base.Tick > f.prev {
		if prev = e.Track.Sample(i - 1); prev.Tick > f.prev {
			prev = e.Track.Sample(e.Track.Index(f.prev))
		}
	}
	return f.ref(enc.world.Now, base.Row, prev.Row)
}
