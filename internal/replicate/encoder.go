package replicate

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Encoder holds what all of a match's tables share: the code books, and this tick's coded rows.
// Clients with the same baselines for an entity are sent the same bits, coded once.
type Encoder struct {
	world   *state.World
	rules   Reader
	shapes  *wire.Shapes
	maxAge  int64 // of a baseline
	library library

	changes *state.Changes

	// The snapshot being made.
	plan   wire.Plan
	extras bits.Writer
	looks  int // counts snapshots, up to observeEvery

	coder    codec.Coder
	prepared uint64 // the recipe that coder is for, or 0
	rows     bits.Writer
	heads    []int32 // by Index: one more than the place in coded of the entity's latest coding
	coded    []coding
	expected expected

	fieldBits [][]int64
	scratch   bits.Writer
}

type coding struct {
	recipe      uint64 // all that it depends on besides the entity: samples, shape and book
	index, next int32
	from, size  int32 // in rows
	op          wire.Op
	sent        bool
	tooLong     bool // for its lists, so that it has no bits
}

// A Reader knows which kinds the rules read in steps that a client predicts.
type Reader interface{ WasRead(*schema.Kind) bool }

// NewEncoder returns the encoder for a world.
func NewEncoder(w *state.World, rules Reader) *Encoder {
	shapes := wire.NewShapes(w.Game, false)
	return &Encoder{world: w, changes: w.Changes(), rules: rules, shapes: shapes, maxAge: w.Rate.Ticks(state.MaxGap), library: newLibrary(shapes.List)}
}

// FieldBits returns the bits sent of each kind's columns since it was first called. Counting them
// costs about as much as coding each row for each client.
func (enc *Encoder) FieldBits() [][]int64 {
	for _, k := range enc.world.Game.Kinds[len(enc.fieldBits):] {
		enc.fieldBits = append(enc.fieldBits, make([]int64, k.Layout.Width()))
	}
	return enc.fieldBits
}

// BeginTick drops the last tick's coded rows, and adopts a better book if one has been learned.
func (enc *Encoder) BeginTick() {
	if grow := enc.world.Indexes() - len(enc.heads); grow > 0 {
		enc.heads = append(enc.heads, make([]int32, grow)...)
	}
	for i := range enc.coded {
		enc.heads[enc.coded[i].index] = 0
	}
	enc.rows.Reset()
	enc.coded = enc.coded[:0]
	enc.prepared = 0
	enc.library.review()
}

// observeEvery is how many snapshots share one look by the trainer at rows that were already coded.
const observeEvery = 17

func recipeOf(s *slot, from wire.Baselines, b *book) uint64 {
	return uint64(from) | uint64(s.shape)<<32 | uint64(b.number)<<48
}

// code returns an entity's row coded against the given samples, valid until the next call.
func (enc *Encoder) code(s *slot, from wire.Baselines, b *book) *coding {
	var c *coding
	recipe := recipeOf(s, from, b)
	for i := enc.heads[s.index]; ; i = c.next {
		if i == 0 {
			c = enc.add(s, from, b)
			break
		}
		c = &enc.coded[i-1]
		if c.recipe == recipe {
			break
		}
	}
	switch {
	case c.tooLong:
	case enc.shapes.Private[s.shape]: // every client is sent the book
	case !c.sent:
		c.sent = true
		if enc.library.trainer.Count(int(s.shape), 1) {
			enc.sample(s, from, c.op)
		}
	case c.op == wire.OpDelta && enc.looks == 0 && enc.library.trainer.Count(int(s.shape), observeEvery):
		enc.sample(s, from, c.op)
	}
	return c
}

// add codes a row in a way that it has not been in this tick.
func (enc *Encoder) add(s *slot, from wire.Baselines, b *book) *coding {
	e := s.entity
	shape, recipe := int(s.shape), recipeOf(s, from, b)
	enc.coded = append(enc.coded, coding{recipe: recipe, index: s.index, next: enc.heads[s.index], from: int32(enc.rows.Len()), op: wire.OpDelta})
	enc.heads[s.index] = int32(len(enc.coded))
	c := &enc.coded[len(enc.coded)-1]

	var base, prev []int64
	if from != 0 {
		base, prev = e.Track.Pair(enc.world.Now-from.Age(), from.Gap())
	}
	switch teleports := len(e.Row) - 1; {
	case base == nil || base[teleports] != e.Row[teleports]:
		c.op = wire.OpArrive
		wire.WriteWholeRow(&enc.rows, b.Book, shape, e.Row)
	case prev == nil || from.Gap() == 0:
		b.Encode(&enc.rows, shape, e.Row, codec.Ref{Base: base, Age: int(from.Age())})
	default:
		if recipe != enc.prepared {
			enc.prepared = recipe
			b.Prepare(&enc.coder, shape, int(from.Age()), int(from.Gap()))
		}
		enc.coder.Encode(&enc.rows, e.Row, base, prev)
	}
	if len(e.Kind.Layout.Lists) > 0 && !enc.writeLists(s, e.Row, base, wire.FromBaseline, int(c.from)) {
		c.tooLong = true
		enc.rows.Truncate(int(c.from))
	}
	c.size = int32(enc.rows.Len()) - c.from
	return c
}

func (enc *Encoder) sample(s *slot, from wire.Baselines, as wire.Op) {
	var ref codec.Ref
	if as == wire.OpDelta {
		from.Find(&ref, &s.entity.Track, enc.world.Now)
	}
	enc.library.trainer.Sample(int(s.shape), s.entity.Row, &ref)
}
