package snapshot

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/history"
	"github.com/hindcast/hindcast/internal/world"
)

// Bounds on the visits that a client remembers, ended ones included, and on the values in their
// samples, at eight bytes each.
const (
	maxVisits = 4 * MaxSlots
	maxValues = 1 << 26
)

// A Visit is a client's record of one stay of an entity in its interest.
type Visit struct {
	Arrival
	// Samples holds its row in each snapshot that carried it.
	Samples history.Track
	// First is the tick of the first of those, and Changed of the last that differed.
	First, Changed int64
	// End is the first tick at which it is not shown, and Told the snapshot that said so. Each is
	// world.Never until then.
	End, Told int64
	// Removed says that it ended because the entity was removed, not hidden.
	Removed bool
}

// A Mirror is a client's copy of what the server has sent it.
type Mirror struct {
	// Visits are in order of arrival.
	Visits []*Visit
	// Tick is that of the last snapshot, and Together whether it had all that the client predicts.
	Tick     int64
	Together bool
	// Had is the oldest tick up to which a moving entity in that snapshot had samples before it.
	Had int64

	game   *world.Game
	keep   int64
	shapes *Shapes
	books  [2]*codec.Book
	newer  int // the book that arrived last
	slots  []*Visit
	free   [][]*Visit // by kind
	row    []int64
	store  history.Store
	values int64
}

// NewMirror returns an empty mirror that keeps samples for so many ticks.
func NewMirror(game *world.Game, keep int64) *Mirror {
	shapes := NewShapes(game)
	return &Mirror{game: game, keep: keep, shapes: shapes, free: make([][]*Visit, len(game.Kinds)),
		books: [2]*codec.Book{codec.NewBook(shapes.List), codec.NewBook(shapes.List)}}
}

// AddBook takes a book that Table.NewBook returned.
func (m *Mirror) AddBook(data []byte) error {
	m.newer = 1 - m.newer
	return m.books[m.newer].Parse(data)
}

// Read takes the entities of the snapshot of a tick, which must be later than the last.
func (m *Mirror) Read(r *bits.Reader, tick int64) {
	m.Had, m.Tick, m.Together = m.Tick, tick, r.Bool()
	book, f := m.books[r.Read(1)], refs(0)
	for slot := 0; !r.Failed(); {
		o := readOp(r)
		if o == opEnd {
			break
		}
		end := slot + 1 + r.Count(0, MaxSlots-slot-1)
		if o <= opSame && r.Bool() {
			f = readRefs(r)
		}
		if end > len(m.slots) {
			m.slots = append(m.slots, make([]*Visit, end-len(m.slots))...)
		}
		for ; slot < end && o != opSkip && !r.Failed(); slot++ {
			switch o {
			case opArrive:
				m.arrive(r, slot, book)
			case opGone:
				removed, at := r.Bool(), tick-int64(r.Count(1, 1<<30))
				m.end(slot, at, removed)
			default:
				m.update(r, m.slots[slot], f, book, o == opSame)
			}
		}
		slot = end
	}
	m.forget()
}

func (m *Mirror) end(slot int, at int64, removed bool) {
	if v := m.slots[slot]; v != nil {
		v.End, v.Told, v.Removed, m.slots[slot] = at, m.Tick, removed, nil
	}
}

func (m *Mirror) arrive(r *bits.Reader, slot int, book *codec.Book) {
	a := readArrival(r, m.game, m.Tick)
	if r.Failed() || len(m.Visits) == maxVisits {
		r.Fail()
		return
	}
	m.row = reuse.Zeros(m.row, a.Kind.Layout.Width())
	m.row[a.Kind.Layout.Teleport] = int64(r.Count(0, 255))
	book.Decode(r, m.shapes.Of(a.Kind, a.Audience), m.row, codec.Ref{})
	a.Kind.Layout.Clamp(m.row, a.Audience)
	v := m.slots[slot]
	if v == nil || v.Arrival != a {
		m.end(slot, m.Tick, false)
		free := &m.free[a.Kind.Index]
		if n := len(*free); n > 0 {
			v, *free = (*free)[n-1], (*free)[:n-1]
		} else if m.values += int64(len(m.row)+1) * (m.keep + 2); m.values > maxValues {
			r.Fail()
			return
		} else {
			v = new(Visit)
		}
		*v = Visit{Arrival: a, Samples: v.Samples, First: m.Tick, End: world.Never, Told: world.Never}
		v.Samples.Reset(&m.store, len(m.row), int(m.keep)+2)
		m.slots[slot], m.Visits = v, append(m.Visits, v)
	}
	m.put(v)
}

func (m *Mirror) update(r *bits.Reader, v *Visit, f refs, book *codec.Book, same bool) {
	base := m.Tick - f.age()
	if v == nil || f == 0 || !v.Samples.Has(base) || !v.Samples.Has(base-f.gap()) {
		r.Fail()
		return
	}
	var ref codec.Ref
	f.find(&ref, &v.Samples, m.Tick)
	if same && v.Changed <= base {
		v.Samples.Put(m.Tick, ref.Base)
		return
	}
	m.row = append(m.row[:0], ref.Base...)
	if !same {
		book.Decode(r, m.shapes.Of(v.Kind, v.Audience), m.row, ref)
		v.Kind.Layout.Clamp(m.row, v.Audience)
	}
	m.put(v)
}

func (m *Mirror) put(v *Visit) {
	if last := v.Samples.NewestTick(); !slices.Equal(v.Samples.At(last), m.row) {
		// One that had been at rest was sent seldom, which says nothing of the delay needed.
		if v.Samples.Len() > 0 && v.Changed == last {
			m.Had = min(m.Had, last)
		}
		v.Changed = m.Tick
	}
	v.Samples.Put(m.Tick, m.row)
}

// Forgets reports whether a visit whose end was told at a tick is no longer in Visits.
func (m *Mirror) Forgets(told int64) bool { return told < m.Tick-m.keep }

func (m *Mirror) forget() {
	m.Visits = slices.DeleteFunc(m.Visits, func(v *Visit) bool {
		if !m.Forgets(v.Told) {
			return false
		}
		m.free[v.Kind.Index] = append(m.free[v.Kind.Index], v)
		return true
	})
}
