package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Encoder holds what all of a match's tables share: the code books, and this tick's coded rows.
// Clients with the same baselines for an entity are sent the same bits, coded once.
type Encoder struct {
	world    *state.World
	rules    Reader
	shapes   *wire.Shapes
	maxAge   int64 // of a baseline
	library  library
	changes  *state.Changes
	hasLists bool

	ahead   precoder
	benches []*bench // by worker

	fieldBits [][]int64
	scratch   bits.Writer
}

// A bench is where one worker codes. A row's bits are the same at any, so it is no matter who gets which table.
type bench struct {
	*Encoder
	// The snapshot being made, and the bits of its entries.
	plan    wire.Plan
	entries bits.Writer

	coder    codec.Coder
	prepared uint64 // the recipe that coder is for, or 0
	// rows has the codings that were not made ahead, and long those that were and are too long for a word.
	rows, long bits.Writer
	heads      []int32 // by Index: one more than the place in coded of the entity's latest coding
	coded      []coding
}

type coding struct {
	recipe      uint64 // all that it depends on besides the entity: samples, shape and book
	index, next int32
	from, size  int32 // in rows
	op          wire.Op
	tooLong     bool // for its lists, so that it has no bits
}

// A Reader knows which kinds the rules read in steps that a client predicts.
type Reader interface{ WasRead(*schema.Kind) bool }

// NewEncoder returns the encoder for a world.
func NewEncoder(w *state.World, rules Reader) *Encoder {
	shapes := wire.NewShapes(w.Game, false)
	return &Encoder{world: w, changes: w.Changes(), rules: rules, shapes: shapes, maxAge: w.Rate.Ticks(state.MaxGap), library: newLibrary(shapes.List),
		hasLists: slices.ContainsFunc(w.Game.Kinds, func(k *schema.Kind) bool { return len(k.Layout.Lists) > 0 })}
}

// FieldBits returns the bits sent of each kind's columns since it was first called. Counting them
// costs about as much as coding each row for each client.
func (enc *Encoder) FieldBits() [][]int64 {
	for _, k := range enc.world.Game.Kinds[len(enc.fieldBits):] {
		enc.fieldBits = append(enc.fieldBits, make([]int64, k.Layout.Width()))
	}
	return enc.fieldBits
}

// Parallel reports whether several tables may Plan at once.
func (enc *Encoder) Parallel() bool { return enc.fieldBits == nil }

// BeginTick drops the last tick's coded rows, readies so many workers, and adopts a better book if one has been learned.
func (enc *Encoder) BeginTick(workers int) {
	for len(enc.benches) < workers {
		enc.benches = append(enc.benches, &bench{Encoder: enc})
	}
	for _, b := range enc.benches {
		for i := range b.coded {
			b.heads[b.coded[i].index] = 0
		}
		b.rows.Reset()
		b.long.Reset()
		b.coded = b.coded[:0]
		b.prepared = 0
	}
	enc.ahead.begin(enc)
	enc.library.review()
}

func recipeOf(shape uint16, from wire.Baselines, in *book) uint64 {
	return uint64(from) | uint64(shape)<<32 | uint64(in.number)<<48
}

// code returns an entity's row coded against the given samples, valid until the next call.
func (b *bench) code(s *slot, from wire.Baselines, in *book) *coding {
	if grow := b.world.Indexes() - len(b.heads); grow > 0 {
		b.heads = append(b.heads, make([]int32, grow)...)
	}
	recipe := recipeOf(s.shape, from, in)
	for i := b.heads[s.index]; i != 0; i = b.coded[i-1].next {
		if c := &b.coded[i-1]; c.recipe == recipe {
			return c
		}
	}
	e := s.entity
	b.coded = append(b.coded, coding{recipe: recipe, index: s.index, next: b.heads[s.index], from: int32(b.rows.Len()), op: wire.OpDelta})
	b.heads[s.index] = int32(len(b.coded))
	c := &b.coded[len(b.coded)-1]

	base := b.writeDelta(&b.rows, e, s.shape, from, in)
	if base == nil {
		c.op = wire.OpArrive
		wire.WriteWholeRow(&b.rows, in.Book, int(s.shape), e.Row)
		if from != 0 {
			base = e.Track.At(b.world.Now - from.Age())
		}
	}
	if !b.writeLists(&b.rows, s, e.Row, base, wire.FromBaseline, int(c.from)) {
		c.tooLong = true
		b.rows.Truncate(int(c.from))
	}
	c.size = int32(b.rows.Len()) - c.from
	return c
}

// writeDelta codes a row against its samples, and returns the newer. If there is none, or the entity has
// teleported since, it writes nothing and returns nil.
func (b *bench) writeDelta(w *bits.Writer, e *state.Entity, shape uint16, from wire.Baselines, in *book) (base []int64) {
	if from == 0 {
		return nil
	}
	base, prev := e.Track.Pair(b.world.Now-from.Age(), from.Gap())
	switch {
	case !follows(e.Row, base):
		return nil
	case prev == nil || from.Gap() == 0:
		in.Encode(w, int(shape), e.Row, codec.Ref{Base: base, Age: int(from.Age())})
	default:
		b.coderFor(shape, from, in).Encode(w, e.Row, base, prev)
	}
	return base
}

// follows reports whether there is a sample, and the entity has not teleported between it and a row.
func follows(row, sample []int64) bool {
	teleports := len(row) - 1
	return sample != nil && sample[teleports] == row[teleports]
}

// coderFor returns the worker's coder, ready for rows that have both baselines.
func (b *bench) coderFor(shape uint16, from wire.Baselines, in *book) *codec.Coder {
	if recipe := recipeOf(shape, from, in); recipe != b.prepared {
		b.prepared = recipe
		in.Prepare(&b.coder, int(shape), int(from.Age()), int(from.Gap()))
	}
	return &b.coder
}
