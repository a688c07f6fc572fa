package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// Bounds on the replicas that a client remembers, ended ones included, and on the values in their
// samples, at eight bytes each.
const (
	maxReplicas = 4 * wire.MaxSlots
	maxValues   = 1 << 26
)

// A Replica is a client's record of one stay of an entity in its interest.
type Replica struct {
	view.Replica
	// Samples holds its row in each snapshot that carried it.
	Samples history.Track

	changed int64 // the tick of the last sample that differed
	// exact is its row with the twins, as of the snapshot exactAt. The samples have none.
	exact   []int64
	exactAt int64
	rough   bool // its prediction started from a row whose twins were not known
}

// A Mirror is a client's copy of what the server has sent it. It is a wire.EntitySink.
type Mirror struct {
	// Replicas are in order of arrival.
	Replicas []*Replica
	// Tick is that of the last snapshot.
	Tick int64
	// PreviousSample is the oldest tick up to which a moving entity in that snapshot had samples before it.
	PreviousSample int64

	settings state.Settings
	keep     int64 // ticks for which samples are kept
	together bool  // the last snapshot had all that the client predicts
	shapes   *wire.Shapes
	books    [2]*codec.Book
	newer    int         // the book that arrived last
	book     *codec.Book // of the snapshot being read
	slots    []*Replica
	free     [][]*Replica // by kind
	row      []int64
	store    history.Store
	values   int64

	lateTwinsAt int64 // the last snapshot with the first twins of an entity that had come without them
}

// NewMirror returns an empty mirror, which keeps samples for as long as the server could rewind to them.
func NewMirror(game *schema.Game, settings state.Settings) *Mirror {
	shapes := wire.NewShapes(game)
	return &Mirror{settings: settings, keep: settings.ServerHorizon().Long, shapes: shapes, free: make([][]*Replica, len(game.Kinds)),
		books: [2]*codec.Book{codec.NewBook(shapes.List), codec.NewBook(shapes.List)}}
}

// AddBook takes a code book.
func (m *Mirror) AddBook(data []byte) error {
	m.newer = 1 - m.newer
	return m.books[m.newer].Parse(data)
}

// BeginSnapshot implements wire.EntitySink. The tick must be later than the last.
func (m *Mirror) BeginSnapshot(tick int64, together bool, book int) {
	m.PreviousSample = m.Tick
	m.Tick = tick
	m.together = together
	m.book = m.books[book]
	m.Replicas = slices.DeleteFunc(m.Replicas, func(r *Replica) bool {
		if !m.Forgets(r.GoneSnapshot) {
			return false
		}
		m.free[r.Kind.Index] = append(m.free[r.Kind.Index], r)
		return true
	})
}

// Forgets reports whether a replica that was gone in the snapshot of a tick is no longer in Replicas.
func (m *Mirror) Forgets(gone int64) bool { return gone < m.Tick-m.keep }

// End implements wire.EntitySink.
func (m *Mirror) End(slot int, at int64, removed bool) {
	if slot < len(m.slots) && m.slots[slot] != nil {
		m.slots[slot].EndAt(at, removed)
		m.slots[slot].Gone(m.Tick)
		m.slots[slot] = nil
	}
}

// Arrive implements wire.EntitySink.
func (m *Mirror) Arrive(from *bits.Reader, slot int, a view.Arrival) {
	if slot >= len(m.slots) {
		m.slots = append(m.slots, make([]*Replica, slot+1-len(m.slots))...)
	}
	m.row = reuse.Zeros(m.row, a.Kind.Layout.Width())
	wire.ReadWholeRow(from, m.book, m.shapes.Of(a.Kind, a.Audience), m.row)
	a.Kind.Layout.Clamp(m.row, a.Audience)
	if r := m.slots[slot]; r == nil || r.Arrival != a {
		m.End(slot, m.Tick, false)
		m.slots[slot] = m.newReplica(a)
	}
	if m.slots[slot] == nil {
		from.Fail()
		return
	}
	m.put(m.slots[slot])
}

// newReplica returns nil if the client has no room for another.
func (m *Mirror) newReplica(a view.Arrival) *Replica {
	if len(m.Replicas) == maxReplicas {
		return nil
	}
	free, width := &m.free[a.Kind.Index], a.Kind.Layout.Width()
	if len(*free) == 0 {
		m.values += int64(width+1) * (m.keep + 2)
		if m.values > maxValues {
			return nil
		}
		*free = append(*free, new(Replica))
	}
	r := (*free)[len(*free)-1]
	*free = (*free)[:len(*free)-1]
	*r = Replica{Replica: view.NewReplica(a), Samples: r.Samples, exact: r.exact[:0]}
	r.Sampled(m.Tick)
	r.Samples.Reset(&m.store, width, int(m.keep)+2)
	m.Replicas = append(m.Replicas, r)
	return r
}

// Update implements wire.EntitySink.
func (m *Mirror) Update(from *bits.Reader, slot, end int, baselines wire.Baselines, changed bool) {
	if end > len(m.slots) || baselines == 0 {
		from.Fail()
		return
	}
	base := m.Tick - baselines.Age()
	for _, r := range m.slots[slot:end] {
		if from.Failed() || r == nil || !r.Samples.Has(base) || !r.Samples.Has(base-baselines.Gap()) {
			from.Fail()
			return
		}
		var ref codec.Ref
		baselines.Find(&ref, &r.Samples, m.Tick)
		if !changed && r.changed <= base {
			r.Samples.Put(m.Tick, ref.Base)
			continue
		}
		m.row = append(m.row[:0], ref.Base...)
		if changed {
			m.book.Decode(from, m.shapes.Of(r.Kind, r.Audience), m.row, ref)
			r.Kind.Layout.Clamp(m.row, r.Audience)
		}
		m.put(r)
	}
}

func (m *Mirror) put(r *Replica) {
	if last := r.Samples.NewestTick(); !slices.Equal(r.Samples.At(last), m.row) {
		// One that had been at rest was sent seldom, which says nothing of the delay needed.
		if r.Samples.Len() > 0 && r.changed == last {
			m.PreviousSample = min(m.PreviousSample, last)
		}
		r.changed = m.Tick
	}
	r.Samples.Put(m.Tick, m.row)
}
