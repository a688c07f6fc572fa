package wire

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
)

// Baselines names the two acknowledged samples that a delta is predicted from: how many ticks ago
// the newer was, and how many before that the older. Each is 0 if there is none.
type Baselines uint32

// MaxBaselineAge bounds an age and a gap.
const MaxBaselineAge = 1 << 12

// MakeBaselines packs an age and a gap.
func MakeBaselines(age, gap int64) Baselines { return Baselines(age) | Baselines(gap)<<16 }

// Age is how many ticks ago the newer sample was.
func (b Baselines) Age() int64 { return int64(b & 0xffff) }

// Gap is how many ticks before that the older was.
func (b Baselines) Gap() int64 { return int64(b >> 16) }

func (b Baselines) write(w *bits.Writer) {
	w.Uint(uint64(b.Age()-1), 2)
	w.Uint(uint64(swapFirstTwo(b.Gap())), 0)
}

func readBaselines(r *bits.Reader) Baselines {
	return MakeBaselines(1+int64(r.Count(2, MaxBaselineAge)), swapFirstTwo(int64(r.Count(0, MaxBaselineAge))))
}

// swapFirstTwo gives the commonest gap, 1, the shortest code.
func swapFirstTwo(gap int64) int64 {
	if gap < 2 {
		return 1 - gap
	}
	return gap
}

// Find looks the samples up in a track, and fills in a zero ref.
func (b Baselines) Find(ref *codec.Ref, t *history.Track, tick int64) {
	if b == 0 {
		return
	}
	base, prev := t.Pair(tick-b.Age(), b.Gap())
	if b.Gap() == 0 {
		prev = nil
	}
	ref.Base, ref.Prev = base, prev
	ref.Age, ref.Gap = int(b.Age()), int(b.Gap())
}

// WriteWholeRow codes an arrival's row, which ends with its count of teleports.
func WriteWholeRow(w *bits.Writer, book *codec.Book, shape int, row []int64) {
	w.Uint(uint64(row[len(row)-1]), 0)
	book.Encode(w, shape, row, codec.Ref{})
}

// ReadWholeRow undoes WriteWholeRow, into a row of zeros.
func ReadWholeRow(r *bits.Reader, book *codec.Book, shape int, row []int64) {
	row[len(row)-1] = int64(r.Count(0, 255))
	book.Decode(r, shape, row, codec.Ref{})
}

// Shapes lists the ways in which a game's rows are coded: each kind for each audience, sharing a
// shape where the audiences are sent the same columns.
type Shapes struct {
	List []codec.Shape
	// Private says of each whether some players are not sent all of it.
	Private []bool
	// Lists says of each whether lists follow its rows.
	Lists []bool
	of    [][schema.Server]int
}

// NewShapes works out a game's shapes. A client keeps only what it is sent, and so has projected ones:
// they code the same bits, from other places in the row.
func NewShapes(game *schema.Game, projected bool) *Shapes {
	s := &Shapes{of: make([][schema.Server]int, len(game.Kinds))}
	for _, k := range game.SentKinds() {
		for a := range schema.Server {
			layout := k.Layout
			if projected {
				layout, _ = layout.Project(a)
			}
			if a == schema.Everyone || slices.ContainsFunc(layout.Columns, func(c schema.Column) bool { return c.Audience == a }) {
				s.List = append(s.List, Shape(layout, a))
				s.Private = append(s.Private, a > schema.Everyone || k.Audience > schema.Everyone)
				s.Lists = append(s.Lists, layout.SendsLists(a))
			}
			s.of[k.Index][a] = len(s.List) - 1
		}
	}
	return s
}

// Of returns the place in List of a kind's shape for an audience.
func (s *Shapes) Of(k *schema.Kind, a schema.Audience) int { return s.of[k.Index][a] }

// Shape returns the columns of a layout that an audience is sent, less its lists and the count of teleports: that
// would cost every row a bit, so an entity that teleports arrives again instead.
func Shape(l *schema.Layout, a schema.Audience) (shape codec.Shape) {
	for i, c := range l.Columns {
		if c.Audience <= a && i != l.Teleport && c.List == nil {
			shape = append(shape, codec.Column{Index: i, Wrap: c.Wrap, Smooth: c.Blend || c.Exact,
				Angle: c.Wrap == schema.AngleBits, Joined: c.Joined, Min: c.Min, Max: c.Max})
		}
	}
	return shape
}
