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

// maxValues bounds the memory of a client's replicas, at eight bytes each, and replicaValues is what
// one takes besides its samples.
const (
	maxValues     = 1 << 26
	replicaValues = 48
)

// A Mirror is a client's copy of what the server has sent it. It is a wire.EntitySink. It keeps only the
// fields that it is sent, and does nothing about an entity at rest.
type Mirror struct {
	// Tick is that of the last snapshot.
	Tick int64
	// PreviousSample is the oldest tick up to which a moving entity in its last part had samples before it.
	PreviousSample int64

	settings state.Settings
	keep     int64 // ticks for which samples are kept
	reading  struct {
		previous int64 // the tick of the snapshot before
		stamp    int64
		// everyTwin says that a predicted entity's twins come whenever they change.
		everyTwin bool
	}
	mapTick int64 // of the last change of map that the client has heard of, or 0
	shelf   shelf
	kinds   []mirrored
	byID    map[state.ID]*Replica // the newest of each entity
	// moving is those that each frame draws anew, and fresh those with news since the last reconciliation.
	moving, predicted, fresh list
	ended                    []*Replica // in the order in which that was heard
	canvas                   *view.Picture

	row    []int64 // scratch
	memory struct {
		store  history.Store
		values int64 // that are not in the store
	}
	depot       depot
	lateTwinsAt int64 // the last snapshot with the first twins of an entity that had come without them
}

// A shelf holds the two code books.
type shelf struct {
	books [2]*codec.Book
	newer int         // the one that arrived last
	open  *codec.Book // that of the part being read
}

// mirrored is what a mirror has of one kind.
type mirrored struct {
	projections [schema.Server]projection
	slots       [wire.Footings][]*Replica
	all         list
}

// NewMirror returns an empty mirror, which keeps samples for as long as the server could rewind to them.
func NewMirror(game *schema.Game, settings state.Settings, pages *schema.Pages) *Mirror {
	shapes := wire.NewShapes(game, true)
	m := &Mirror{settings: settings, keep: settings.ServerHorizon().Long, kinds: make([]mirrored, len(game.Kinds)), byID: map[state.ID]*Replica{},
		depot: depot{sentKinds: len(game.SentKinds()), pages: pages, shipments: map[berth]shipment{}}, shelf: shelf{books: [2]*codec.Book{codec.NewBook(shapes.List), codec.NewBook(shapes.List)}}}
	m.reading.everyTwin = game.Forecasts
	for _, k := range game.Kinds {
		for a := range schema.Server {
			layout, from := k.Layout.Project(a)
			m.kinds[k.Index].projections[a] = projection{layout: layout, from: from, shape: shapes.Of(k, a)}
		}
	}
	return m
}

// Full reports whether the server has sent more than a client will hold.
func (m *Mirror) Full() bool {
	return m.memory.values+m.memory.store.Values()+m.depot.pages.Values() > maxValues
}

// Find returns the newest replica of an entity, or nil.
func (m *Mirror) Find(id state.ID) *Replica { return m.byID[id] }

// KindOf implements sim.Samples.
func (m *Mirror) KindOf(id state.ID) *schema.Kind {
	if r := m.byID[id]; r != nil {
		return r.Kind
	}
	return nil
}

func (m *Mirror) predicts(id state.ID) bool { return m.byID[id].places[predicted] != 0 }

// AddBook takes a code book.
func (m *Mirror) AddBook(data []byte) error {
	m.shelf.newer = 1 - m.shelf.newer
	return m.shelf.books[m.shelf.newer].Parse(data)
}

// UseBook implements wire.EntitySink.
func (m *Mirror) UseBook(book int) { m.shelf.open = m.shelf.books[book] }

// BeginPart implements wire.EntitySink. The tick must not be before the last.
func (m *Mirror) BeginPart(tick int64, part int) {
	if tick > m.Tick {
		m.reading.previous, m.Tick = m.Tick, tick
	}
	m.PreviousSample = m.reading.previous
	m.reading.stamp = stampOf(tick, part)
	old := 0
	for ; old < len(m.ended) && m.Forgets(m.ended[old].GoneSnapshot) && m.ended[old].places[fresh] == 0; old++ {
		m.forget(m.ended[old])
	}
	m.ended = slices.Delete(m.ended, 0, old)
}

func (m *Mirror) part() uint8 { return uint8(m.reading.stamp & (1<<partBits - 1)) }

// Forgets reports whether a replica that was gone in the snapshot of a tick may have been forgotten.
func (m *Mirror) Forgets(gone int64) bool { return gone < m.Tick-m.keep }

func (m *Mirror) forget(r *Replica) {
	m.kinds[r.Kind.Index].all.remove(ofKind, r)
	m.moving.remove(moving, r)
	if r.painted {
		m.canvas = nil // no frame has been drawn since it ended
	}
	switch newer := m.byID[r.ID]; {
	case newer != r:
		for newer.Older != r {
			newer = newer.Older
		}
		newer.Older = r.Older
	case r.Older != nil:
		m.byID[r.ID] = r.Older
	default:
		delete(m.byID, r.ID)
	}
	r.projection.free = append(r.projection.free, r)
}

func (m *Mirror) slotsOf(s wire.Section) *[]*Replica {
	sent := m.depot.sentKinds
	return &m.kinds[int(s)%sent].slots[int(s)/sent]
}

// stir notes that there is news of a replica.
func (m *Mirror) stir(r *Replica) {
	m.fresh.add(fresh, r)
	if r.Role != view.Predicted {
		m.moving.add(moving, r)
	}
}

// Drain calls visit for each replica with news since it was last called.
func (m *Mirror) Drain(visit func(*Replica)) {
	for _, r := range m.fresh {
		r.places[fresh] = 0
		visit(r)
	}
	m.fresh = m.fresh[:0]
}

// End implements wire.EntitySink.
func (m *Mirror) End(s wire.Section, slot int, at int64, removed bool) {
	slots := *m.slotsOf(s)
	if slot >= len(slots) || slots[slot] == nil {
		return
	}
	r := slots[slot]
	slots[slot] = nil
	r.EndAt(at, removed)
	r.Gone(m.Tick, m.part())
	m.predicted.remove(predicted, r)
	m.ended = append(m.ended, r)
	m.stir(r)
}

// Arrive implements wire.EntitySink.
func (m *Mirror) Arrive(from *bits.Reader, s wire.Section, slot int, h wire.Head, a view.Arrival) {
	slots, p := m.slotsOf(s), &m.kinds[a.Kind.Index].projections[a.Audience]
	if grow := slot + 1 - len(*slots); grow > 0 {
		*slots = append(*slots, make([]*Replica, grow)...)
		m.memory.values += int64(grow)
	}
	r := (*slots)[slot]
	if r == nil || r.Arrival != a {
		m.End(s, slot, m.Tick, false)
		r = m.newReplica(a, p)
		(*slots)[slot] = r
	}
	var baseline []int64
	if h.Baselines != 0 && !h.Late {
		m.endRest(r, h.Baselines)
		baseline = r.samples.At(m.Tick - h.Baselines.Age())
	}
	m.row = reuse.Zeros(m.row, p.layout.Width())
	wire.ReadWholeRow(from, m.shelf.open, p.shape, m.row)
	p.layout.Clamp(m.row, a.Audience)
	m.readLists(from, s, slot, p, baseline)
	if tick := h.SampleTick(m.Tick); r.samples.Len() == 0 || tick >= r.samples.NewestTick() {
		m.put(from, r, tick, h.Twins)
	}
	if m.Full() {
		from.Fail()
	}
}

func (m *Mirror) newReplica(a view.Arrival, p *projection) *Replica {
	if len(p.free) == 0 {
		m.memory.values += replicaValues + 4*int64(p.layout.Width()+1)
		p.free = append(p.free, new(Replica))
	}
	r := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	*r = Replica{Replica: view.NewReplica(a), Older: m.byID[a.ID], projection: p, samples: r.samples, exact: r.exact[:0]}
	r.Sampled(m.Tick, m.part())
	r.samples.Reset(&m.memory.store, p.layout.Width(), int(m.keep)+3)
	if older := r.Older; older != nil {
		older.superseded = true
		m.predicted.remove(predicted, older)
		m.stir(older)
	}
	m.byID[a.ID] = r
	m.kinds[a.Kind.Index].all.add(ofKind, r)
	if a.Role == view.Predicted {
		m.predicted.add(predicted, r)
	}
	return r
}

// endRest gives a replica that wakes a sample at the end of its rest, which its baseline names.
func (m *Mirror) endRest(r *Replica, b wire.Baselines) {
	if until := m.Tick - b.Age(); b != 0 && r.samples.Len() > 0 && until > r.samples.NewestTick() {
		m.row = append(m.row[:0], r.samples.Newest().Row...)
		m.repeat(r, until)
	}
}

// Update implements wire.EntitySink.
func (m *Mirror) Update(from *bits.Reader, run wire.Run) {
	slots := *m.slotsOf(run.Section)
	if int(run.To) > len(slots) || run.Op == wire.OpDelta && run.Baselines == 0 || m.Full() {
		from.Fail()
		return
	}
	for i, r := range slots[run.From:run.To] {
		if r == nil && run.Op == wire.OpSame && !run.Twins {
			continue // such a run may pass over free slots
		}
		if from.Failed() || r == nil || run.Op == wire.OpDelta && !m.decode(from, r, &run, i) {
			from.Fail()
			return
		}
		if run.Op == wire.OpSame {
			m.row = append(m.row[:0], r.samples.Newest().Row...)
		}
		m.put(from, r, m.Tick, run.Twins)
	}
}

// decode reads the i-th delta of a run into m.row, and reports whether the replica had its baselines.
func (m *Mirror) decode(from *bits.Reader, r *Replica, run *wire.Run, i int) bool {
	b := run.Baselines
	m.endRest(r, b)
	var ref codec.Ref
	b.Find(&ref, &r.samples, m.Tick)
	if ref.Base == nil || ref.Prev == nil && b.Gap() != 0 {
		return false
	}
	m.row = append(m.row[:0], ref.Base...)
	m.shelf.open.Decode(from, r.projection.shape, m.row, ref)
	r.projection.layout.Clamp(m.row, r.Audience)
	m.readLists(from, run.Section, int(run.From)+i, r.projection, ref.Base)
	return true
}

// put gives a replica m.row as its sample of a tick, and then reads its twins if it has them.
func (m *Mirror) put(from *bits.Reader, r *Replica, tick int64, twins bool) {
	if last := r.samples.Newest(); last.Row != nil && last.Row[0] == m.row[0] && sameValues(last.Row, m.row) {
		m.repeat(r, tick)
	} else {
		// One that had been at rest was sent seldom, which says nothing of the delay needed.
		if last.Row != nil && r.changed == last.Tick {
			m.PreviousSample = min(m.PreviousSample, last.Tick)
		}
		r.changed = tick
		r.late = tick < m.Tick
		m.stir(r)
		m.append(r, tick)
	}
	if twins {
		m.readTwins(from, r)
	}
}

// repeat adds a sample like the last. Of a run of them only the first two and the last tell anything.
func (m *Mirror) repeat(r *Replica, tick int64) {
	t := &r.samples
	if tick == t.NewestTick() {
		return
	}
	if third := t.Sample(t.Len() - 3); third.Row != nil && third.Tick >= r.changed {
		t.Truncate(t.NewestTick() - 1)
	}
	m.append(r, tick)
}

func (m *Mirror) append(r *Replica, tick int64) {
	m.row[len(m.row)-2] = m.reading.stamp
	r.samples.Spare(m.Tick - m.keep)
	r.samples.Put(tick, m.row)
}

// wholeRow returns a sample's row in its kind's own layout, until the next call.
func (m *Mirror) wholeRow(r *Replica, s history.Sample) []int64 {
	p := r.projection
	p.whole = reuse.Zeros(p.whole, r.Kind.Layout.Width())
	p.expand(p.whole, s.Row)
	return p.whole
}
