package wire

import (
	"math"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Each stay of an entity in a client's interest is a replica, and has a slot: a small number that only
// that client uses. Slots are counted within a section, which is one kind on one footing. A snapshot
// walks the slots in runs, and says nothing of those at rest. Joining, coming back into interest,
// teleporting and losing the baseline are all one thing, an arrival, which is a delta from nothing.

// MaxSlots bounds a section, with room for a whole world beside one that is on its way out.
const MaxSlots = 2 * state.MaxEntities

// A Footing is how a client stands to an entity. Sections are sent in its order.
type Footing uint8

// The footings.
const (
	Own    Footing = iota // its player's, which it predicts
	Shared                // predicted, and not its player's
	Drawn
	Footings
)

// A Section is a footing and a kind as one number.
type Section uint16

// SectionOf returns the section of a kind on a footing. Those of the kinds that are never sent, which a client may
// lack, come after all others.
func SectionOf(game *schema.Game, f Footing, k *schema.Kind) Section {
	sent := len(game.SentKinds())
	if k.Index >= sent {
		return Section(int(Footings)*k.Index + int(f))
	}
	return Section(int(f)*sent + k.Index)
}

// An Op is what a snapshot says of a slot.
type Op uint8

// The operations.
const (
	OpDelta Op = iota // changed since its baseline
	OpSame            // as in the newest sample
	opSkip
	opEnd
	OpArrive // its identity, and its row from nothing
	OpGone
)

// writeOp gives the three commonest operations two bits each.
func writeOp(w *bits.Writer, o Op) {
	switch o {
	case OpDelta, opSkip, opEnd:
		w.Write(uint64(o), 2)
	default:
		w.Write(uint64(OpSame), 2)
		if w.Bool(o != OpSame) {
			w.Bool(o == OpGone)
		}
	}
}

func readOp(r *bits.Reader) Op {
	switch o := Op(r.Read(2)); {
	case o != OpSame || !r.Bool():
		return o
	case r.Bool():
		return OpGone
	}
	return OpArrive
}

// A Head is what the slots of a run have in common.
type Head struct {
	// Baselines are those of a delta. An arrival has the first, if the entity had rested until then.
	Baselines Baselines
	Op        Op
	// Twins says that each row is followed by its twins.
	Twins bool
	// Late says that an arrival's row is not of the snapshot's tick, but of its baseline's. So goes an entity
	// whose lists change faster than they can be shipped.
	Late bool
}

// SampleTick is the tick of the rows in the snapshot of a tick.
func (h Head) SampleTick(tick int64) int64 {
	if h.Late {
		return tick - h.Baselines.Age()
	}
	return tick
}

// An Entry is what a snapshot has for a slot and the More that follow it: Size bits, from From, of a Plan's Bits.
type Entry struct {
	Head
	Slot, More int32
	From, Size int32
}

// End is the slot after the entry's last.
func (e *Entry) End() int32 { return e.Slot + e.More + 1 }

// A Run is slots that one part carried.
type Run struct {
	Head
	Section  Section
	From, To int32
}

// Entries are those of one section, in order of slot.
type Entries struct {
	Section Section
	Kind    *schema.Kind
	List    []Entry
}

// A Plan is a snapshot's entities, chosen and coded. Writing uses it up.
type Plan struct {
	// Book is which of the client's two code books the rows are in.
	Book     int
	Sections []Entries
	// Bits holds what the entries say.
	Bits *bits.Writer
	// Runs is what the last Write wrote.
	Runs []Run

	written int // sections
}

// runBits is the most that a run takes before its entries, with the start and end of its section.
const runBits = 160

// Start readies the plan for another snapshot.
func (p *Plan) Start(book int, entries *bits.Writer) {
	*p = Plan{Book: book, Sections: p.Sections[:0], Bits: entries, Runs: p.Runs[:0]}
}

// Add adds the entries of a section, which must come after the last.
func (p *Plan) Add(e Entries) { p.Sections = append(p.Sections, e) }

// Done reports whether all is written.
func (p *Plan) Done() bool { return p.written == len(p.Sections) }

// Write writes as much of the plan as fits before endBits, and leaves the rest for the next part. An
// entry too large for any part of that size goes alone, in a larger one.
func (p *Plan) Write(w *bits.Writer, endBits int) {
	p.Runs = p.Runs[:0]
	var last Baselines
	for previous := -1; !p.Done(); p.written++ {
		s := &p.Sections[p.written]
		if size := int(s.List[0].Size) + runBits; w.Len()+size > endBits {
			if len(p.Runs) > 0 || w.Len() > headEnd {
				break
			}
			endBits = w.Len() + size
		}
		w.Bool(true)
		if previous < 0 {
			w.Write(uint64(p.Book), 1)
		}
		w.Uint(uint64(int(s.Section)-previous-1), 1)
		previous = int(s.Section)
		p.writeRuns(w, s, &last, endBits)
		if len(s.List) > 0 {
			break
		}
	}
	w.Bool(false)
}

func (p *Plan) writeRuns(w *bits.Writer, s *Entries, last *Baselines, endBits int) {
	var slot int32
	for room := math.MaxInt; len(s.List) > 0; room = endBits - w.Len() - runBits {
		first := &s.List[0]
		if int(first.Size) > room {
			break
		}
		n := 1
		room = min(room, endBits-w.Len()-runBits) - int(first.Size)
		for ; n < len(s.List) && s.List[n].Head == first.Head && s.List[n].Slot == s.List[n-1].End() && int(s.List[n].Size) <= room; n++ {
			room -= int(s.List[n].Size)
		}
		if first.Slot > slot {
			writeOp(w, opSkip)
			w.Uint(uint64(first.Slot-slot-1), 0)
		}
		slot = s.List[n-1].End()
		writeOp(w, first.Op)
		w.Uint(uint64(slot-first.Slot-1), 0)
		first.write(w, s.Kind, last)
		p.copyBits(w, s.List[:n])
		p.Runs = append(p.Runs, Run{first.Head, s.Section, first.Slot, slot})
		s.List = s.List[n:]
	}
	writeOp(w, opEnd)
}

func (h Head) write(w *bits.Writer, k *schema.Kind, last *Baselines) {
	if h.Op == OpDelta && (*last == 0 || w.Bool(h.Baselines != *last)) {
		*last = h.Baselines
		last.write(w)
	}
	if h.Op == OpArrive && w.Bool(h.Baselines != 0) {
		h.Baselines.write(w)
		if len(k.Layout.Lists) > 0 {
			w.Bool(h.Late)
		}
	}
	if h.Op != OpGone && k.Layout.SendsTwins() {
		w.Bool(h.Twins)
	}
}

func readHead(r *bits.Reader, o Op, k *schema.Kind, last *Baselines) Head {
	h := Head{Op: o}
	if o == OpDelta {
		if *last == 0 || r.Bool() {
			*last = readBaselines(r)
		}
		h.Baselines = *last
	}
	if o == OpArrive && r.Bool() {
		h.Baselines = readBaselines(r)
		h.Late = len(k.Layout.Lists) > 0 && r.Bool()
	}
	h.Twins = o != OpGone && k.Layout.SendsTwins() && r.Bool()
	return h
}

// copyBits appends a run's entries, taking those that lie side by side in one piece.
func (p *Plan) copyBits(w *bits.Writer, entries []Entry) {
	source := p.Bits
	from, to := entries[0].From, entries[0].From
	for i := range entries {
		e := &entries[i]
		if e.From != to {
			w.Copy(source, int(from), int(to-from))
			from = e.From
		}
		to = e.From + e.Size
	}
	w.Copy(source, int(from), int(to-from))
}

// An EntitySink takes a snapshot's entities. It reads their rows and twins, since only it has the
// baselines, and fails the reader if it cannot.
type EntitySink interface {
	BeginPart(tick int64, part int)
	UseBook(book int)
	Arrive(r *bits.Reader, s Section, slot int, h Head, a view.Arrival)
	// Update takes a run of OpDelta or OpSame.
	Update(r *bits.Reader, run Run)
	End(s Section, slot int, at int64, removed bool)
}

// ReadEntities undoes Plan.Write.
func ReadEntities(r *bits.Reader, game *schema.Game, tick int64, part int, to EntitySink) {
	to.BeginPart(tick, part)
	var last Baselines
	kinds := game.SentKinds()
	for section := -1; r.Bool(); {
		if section < 0 {
			to.UseBook(int(r.Read(1)))
		}
		section += 1 + r.Count(1, int(Footings)*len(kinds)-section-2)
		if r.Failed() {
			return
		}
		readRuns(r, Section(section), kinds[section%len(kinds)], tick, &last, to)
	}
}

func readRuns(r *bits.Reader, s Section, k *schema.Kind, tick int64, last *Baselines, to EntitySink) {
	for slot, o := 0, readOp(r); o != opEnd && !r.Failed(); o = readOp(r) {
		end := slot + 1 + r.Count(0, MaxSlots-slot-1)
		if o == opSkip {
			slot = end
			continue
		}
		h := readHead(r, o, k, last)
		if o == OpDelta || o == OpSame {
			to.Update(r, Run{h, s, int32(slot), int32(end)})
			slot = end
		}
		for ; slot < end && !r.Failed(); slot++ {
			if o == OpGone {
				removed := r.Bool()
				to.End(s, slot, tick-int64(r.Count(1, 1<<30)), removed)
			} else if a := readArrival(r, k, tick); !r.Failed() {
				to.Arrive(r, s, slot, h, a)
			}
		}
	}
}

// WriteGone writes the entry of a replica that has ended.
func WriteGone(w *bits.Writer, r *view.Replica, tick int64) {
	w.Bool(r.Removed)
	w.Uint(uint64(tick-r.End), 1)
}

func writeID(w *bits.Writer, id state.ID) {
	if w.Bool(id >= state.HiddenID) {
		w.Low(uint64(id), state.KeyBits+1)
	} else {
		w.Uint(uint64(id), 6)
	}
}

func readID(r *bits.Reader) state.ID {
	if r.Bool() {
		return state.ID(r.Read(state.KeyBits + 1))
	}
	return state.ID(r.Uint(6))
}

// WriteArrival begins the entry of an arrival. Its whole row follows.
func WriteArrival(w *bits.Writer, a *view.Arrival, tick int64) {
	writeID(w, a.ID)
	if w.Bool(a.Owner != 0 || a.Audience != schema.Everyone || a.Role != view.Interpolated) {
		w.Uint(uint64(a.Owner), 3)
		w.Write(uint64(a.Audience)|uint64(a.Role)<<2, 4)
	}
	w.Uint(uint64(tick-a.Start), 2)
	if a.Role == view.Launched {
		w.Uint(uint64(a.Warp), 3)
		for _, v := range a.Muzzle[:a.Kind.Layout.Dims] {
			w.Int(v, 14)
		}
	}
}

func readArrival(r *bits.Reader, k *schema.Kind, tick int64) view.Arrival {
	a := view.Arrival{ID: readID(r), Kind: k}
	if r.Bool() {
		a.Owner = state.Player(r.Uint(3))
		a.Audience = schema.Audience(r.Read(2))
		a.Role = view.Role(r.Read(2))
	}
	age := r.Uint(2)
	if a.ID == 0 || a.Audience > schema.Owner || age > uint64(tick) {
		r.Fail()
	}
	a.Start = tick - int64(age)
	if a.Role == view.Launched {
		a.Warp = int64(r.Count(3, 1<<10))
		for i := range k.Layout.Dims {
			a.Muzzle[i] = r.Int(14)
		}
	}
	return a
}
