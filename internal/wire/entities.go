package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Each stay of an entity in a client's interest is a replica, and has a slot: a small number that only
// that client uses. A snapshot walks the slots in runs. Joining, coming back into interest and losing
// the baseline are all one thing, an arrival, which is a delta from nothing.

// MaxSlots is how many entities one client can be sent at once.
const MaxSlots = 1 << 14

// An Op is what a snapshot says of a slot.
type Op uint8

// The operations.
const (
	OpDelta  Op = iota // changed since its baseline
	OpSame             // unchanged
	OpSkip             // not in this snapshot
	OpArrive           // its identity, and its row from nothing
	OpGone
	opEnd
)

// writeOp gives the three common operations two bits each.
func writeOp(w *bits.Writer, o Op) {
	w.Write(uint64(min(o, OpArrive)), 2)
	if o >= OpArrive && w.Bool(o != opEnd) {
		w.Bool(o == OpGone)
	}
}

func readOp(r *bits.Reader) Op {
	switch o := Op(r.Read(2)); {
	case o < OpArrive:
		return o
	case !r.Bool():
		return opEnd
	case r.Bool():
		return OpGone
	}
	return OpArrive
}

// An Entry is what a snapshot has for one slot. Its coded row is Size bits of Plan.Rows, from From.
type Entry struct {
	Baselines  Baselines
	From, Size int32
	Op         Op
}

// A Plan is a snapshot's entities, chosen and coded.
type Plan struct {
	Tick int64
	// Together says that all that the client predicts is in it.
	Together bool
	// Book is which of the client's two code books the rows are in.
	Book    int
	Entries []Entry // by slot
	Rows    *bits.Writer
}

// An EntitySource chooses a snapshot's entities.
type EntitySource interface {
	// WriteEntities writes a Plan that aims to stop at softEnd, and must at hardEnd. It reports
	// whether that left nothing out.
	WriteEntities(w *bits.Writer, seq int64, softEnd, hardEnd int) (complete bool)
}

// Write writes the plan. replica is asked about the slots that arrive or are gone.
func (p *Plan) Write(w *bits.Writer, replica func(slot int) *view.Replica) {
	entries := p.Entries
	for len(entries) > 0 && entries[len(entries)-1].Op == OpSkip {
		entries = entries[:len(entries)-1]
	}
	w.Bool(p.Together)
	w.Write(uint64(p.Book), 1)
	var last Baselines
	for slot := 0; slot < len(entries); {
		head, end := &entries[slot], slot+1
		for end < len(entries) && entries[end].Op == head.Op && entries[end].Baselines == head.Baselines {
			end++
		}
		writeOp(w, head.Op)
		w.Uint(uint64(end-slot-1), 0)
		if head.Op <= OpSame && w.Bool(head.Baselines != last) {
			last = head.Baselines
			last.write(w)
		}
		switch head.Op {
		case OpDelta:
			p.copyRows(w, entries[slot:end])
		case OpArrive:
			for i := slot; i < end; i++ {
				writeArrival(w, &replica(i).Arrival, p.Tick)
				p.copyRows(w, entries[i:i+1])
			}
		case OpGone:
			for i := slot; i < end; i++ {
				w.Bool(replica(i).Removed)
				w.Uint(uint64(p.Tick-replica(i).End), 1)
			}
		}
		slot = end
	}
	writeOp(w, opEnd)
}

// copyRows appends coded rows, taking those that lie side by side in one piece.
func (p *Plan) copyRows(w *bits.Writer, entries []Entry) {
	from, to := entries[0].From, entries[0].From
	for i := range entries {
		e := &entries[i]
		if e.From != to {
			w.Copy(p.Rows, int(from), int(to-from))
			from = e.From
		}
		to = e.From + e.Size
	}
	w.Copy(p.Rows, int(from), int(to-from))
}

// An EntitySink takes a snapshot's entities. It reads their rows, since only it has the baselines,
// and fails the reader if it cannot.
type EntitySink interface {
	BeginSnapshot(tick int64, together bool, book int)
	Arrive(r *bits.Reader, slot int, a view.Arrival)
	// Update is given a run of slots. If they have changed, their rows follow.
	Update(r *bits.Reader, slot, end int, from Baselines, changed bool)
	End(slot int, at int64, removed bool)
	// Twins reads what a slot's newest row has beyond its steps.
	Twins(r *bits.Reader, slot int)
}

// ReadEntities undoes Plan.Write.
func ReadEntities(r *bits.Reader, game *schema.Game, tick int64, to EntitySink) {
	to.BeginSnapshot(tick, r.Bool(), int(r.Read(1)))
	var from Baselines
	for slot := 0; !r.Failed(); {
		o := readOp(r)
		if o == opEnd {
			readTwins(r, game, to)
			return
		}
		end := slot + 1 + r.Count(0, MaxSlots-slot-1)
		if o <= OpSame && r.Bool() {
			from = readBaselines(r)
		}
		switch o {
		case OpDelta, OpSame:
			to.Update(r, slot, end, from, o == OpDelta)
		case OpArrive:
			for i := slot; i < end && !r.Failed(); i++ {
				if a := readArrival(r, game, tick); !r.Failed() {
					to.Arrive(r, i, a)
				}
			}
		case OpGone:
			for i := slot; i < end && !r.Failed(); i++ {
				removed := r.Bool()
				to.End(i, tick-int64(r.Count(1, 1<<30)), removed)
			}
		}
		slot = end
	}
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

func writeArrival(w *bits.Writer, a *view.Arrival, tick int64) {
	writeID(w, a.ID)
	w.Uint(uint64(a.Kind.Index), 2)
	w.Uint(uint64(a.Owner), 3)
	w.Write(uint64(a.Audience)|uint64(a.Role)<<2, 4)
	w.Uint(uint64(tick-a.Start), 2)
	if a.Role == view.Launched {
		w.Uint(uint64(a.Warp), 3)
		for _, v := range a.Muzzle[:a.Kind.Layout.Dims] {
			w.Int(v, 14)
		}
	}
}

func readArrival(r *bits.Reader, game *schema.Game, tick int64) view.Arrival {
	id := readID(r)
	kind := r.Count(2, len(game.Kinds)-1)
	a := view.Arrival{ID: id, Owner: state.Player(r.Uint(3)), Audience: schema.Audience(r.Read(2)), Role: view.Role(r.Read(2))}
	age := r.Uint(2)
	if a.ID == 0 || a.Audience > schema.Owner || age > uint64(tick) || r.Failed() {
		r.Fail()
		return view.Arrival{}
	}
	a.Kind = game.Kinds[kind]
	a.Start = tick - int64(age)
	if a.Role == view.Launched {
		a.Warp = int64(r.Count(3, 1<<10))
		for i := range a.Kind.Layout.Dims {
			a.Muzzle[i] = r.Int(14)
		}
	}
	return a
}
