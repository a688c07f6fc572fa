package record

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

const (
	// blockSpan is how much of the match waits in memory before it is handed to the sink.
	blockSpan = 500 * time.Millisecond
	// A keyframe repeats all that is at rest. So the next comes only when the frames since have taken as many
	// bytes as it did, within these bounds.
	leastBlocksPerKey = 4
	mostBlocksPerKey  = 120
	// maxCheckpointBytes leaves a sink room to queue the first frame behind it.
	maxCheckpointBytes = 48 << 20
)

// A Sink takes a recording's blocks, without holding up the tick.
type Sink interface {
	// Put takes a block, and returns memory for the next or nil.
	Put(Block) (spare []byte)
	// Fail stops the recording.
	Fail(error)
	// Stopped reports whether it has failed or been completed.
	Stopped() bool
}

// A Writer is the journal that records a match. Its work follows what changes. It is not safe for concurrent use.
type Writer struct {
	sink  Sink
	sim   *sim.Authority
	coder stored.Coder
	head  head
	// blocks counts those since the last keyframe, and keyCredit how many of its bytes they have yet to match.
	blocks, keyCredit int
	// A frame waits until the next tick begins, to learn who was sent what of it.
	now, last *Frame
	waiting   bool
	closed    bool
	ledger    ledger
	entries   []followed // by Index
}

// followed is the entity that last had an Index.
type followed struct {
	id    state.ID
	entry *entry // while it lives
}

// NewWriter begins a recording of a simulation that is between two ticks. It was started with that outside.
// Tell the writer what each player is being sent, and then call Start.
func NewWriter(to Sink, a *sim.Authority, started *sim.Outside, library string) *Writer {
	w := a.Sim.World
	r := &Writer{sink: to, sim: a, blocks: mostBlocksPerKey, now: new(Frame), last: new(Frame), ledger: make(ledger, len(w.Game.Kinds))}
	h := Header{Game: w.Game, Settings: w.Settings, Role: started.Role, Start: a.StartedWith, Library: library,
		version: Version, revision: sim.Revision, matchFirst: w.First}
	h.Settings.First = w.Now
	h.code(&r.coder)
	if r.sound("the game's definition") {
		r.put(head{typ: headerBlock})
	}
	if w.Now > w.First {
		r.putCheckpoint()
	}
	*r.now = Frame{Role: started.Role, RewindOff: started.RewindOff}
	r.now.captureSeats(w)
	if w.Now == w.First {
		r.now.Hash = hashWorld(a)
	}
	r.entries = make([]followed, w.Indexes())
	for _, k := range w.Game.Kinds {
		for _, e := range w.Of(k) {
			r.follow(e)
		}
	}
	return r
}

func (r *Writer) putCheckpoint() {
	r.sim.Checkpoint(&r.coder)
	r.coder.TakeCost()
	if r.coder.Failed() || len(r.coder.Data()) > maxCheckpointBytes {
		r.sink.Fail(fmt.Errorf("the match is too large to be recorded from the middle: the limits are %d MB, and %d MB of memory",
			maxCheckpointBytes>>20, state.MaxCheckpointCost>>20))
	} else if !r.stopped() {
		r.put(head{typ: checkpointBlock, first: r.sim.Sim.World.Now})
	}
}

// Start writes the first frame.
func (r *Writer) Start() {
	r.waiting = true
	r.flush()
	r.cut()
}

func (r *Writer) put(h head) { r.coder = stored.Writer(r.sink.Put(Block{h, r.coder.Data()})) }

func (r *Writer) sound(what string) bool {
	if r.coder.Failed() {
		r.sink.Fail(fmt.Errorf("%s is too large: the limit is %d MB of memory", what, stored.MaxCost>>20))
	}
	return !r.coder.Failed()
}

func (r *Writer) stopped() bool { return r.closed || r.sink.Stopped() }

// Begin implements match.Journal.
func (r *Writer) Begin(out *sim.Outside) {
	r.flush()
	if !r.stopped() {
		r.now.captureInput(r.sim.Sim.World, out)
	}
}

// Picked implements match.Journal.
func (r *Writer) Picked(part view.Part, picks []view.Pick, exact bool) {
	if !r.stopped() && !r.waiting {
		slot := reuse.Next(&r.now.Rewinds)
		*slot = Rewind{part, append(slot.Picks[:0], picks...), exact}
	}
}

// Answered implements match.Journal.
func (r *Writer) Answered(sent bool) {
	if !r.stopped() && !r.waiting {
		r.now.Answers.add(sent)
	}
}

// End implements match.Observer.
func (r *Writer) End() {
	if r.stopped() {
		return
	}
	w := r.sim.Sim.World
	r.now.captureOutput(r.sim)
	r.entries = append(r.entries, make([]followed, w.Indexes()-len(r.entries))...)
	for _, e := range w.Changes().Touched {
		if r.entries[e.Index].id != e.ID {
			r.now.captureTrail(e)
		}
		r.follow(e)
	}
	r.waiting = true
}

// follow brings the ledger up to date with an entity.
func (r *Writer) follow(e *state.Entity) {
	f := &r.entries[e.Index]
	f.id = e.ID
	if !e.Alive() {
		if f.entry != nil {
			r.ledger.remove(f.entry)
		}
		f.entry = nil
		return
	}
	if f.entry == nil {
		f.entry = r.ledger.add(e.Kind, e.ID)
	}
	r.ledger.set(f.entry, standingOf(e), e.Row, e.Kind.Layout, r.sim.Sim.World.Pages)
}

// Heard implements match.Observer.
func (r *Writer) Heard(who state.Player, item int) {
	if !r.stopped() {
		r.now.Heard = append(r.now.Heard, Hearing{item, who})
	}
}

// Selected implements match.Observer.
func (r *Writer) Selected(state.Player) {}

// Sighted implements match.Observer.
func (r *Writer) Sighted(s state.Sighting) {
	if r.stopped() {
		return
	}
	e := r.entries[s.Index].entry
	if e == nil || e.ID != s.ID {
		return
	}
	r.ledger.edit(e)
	switch i, listed := slices.BinarySearch(e.SentTo, s.Who); {
	case s.Sent && !listed:
		e.SentTo = slices.Insert(e.SentTo, i, s.Who)
	case !s.Sent && listed:
		e.SentTo = slices.Delete(e.SentTo, i, i+1)
	}
}

// flush codes the frame that is waiting.
func (r *Writer) flush() {
	if !r.waiting || r.stopped() {
		return
	}
	r.waiting = false
	w, last := r.sim.Sim.World, r.last
	if r.head.ticks == 0 {
		r.head = head{typ: deltaBlock, first: r.now.Tick}
		if r.blocks >= leastBlocksPerKey && r.keyCredit <= 0 || r.blocks >= mostBlocksPerKey {
			r.head.typ = keyBlock
			last = &nothing
		}
	}
	before := len(r.coder.Data())
	r.now.code(coder{Coder: &r.coder, version: Version, ledger: r.ledger}, w.Game, last)
	r.keyCredit -= len(r.coder.Data()) - before
	if last == &nothing {
		r.keyCredit = len(r.coder.Data()) - before
		r.blocks = 0
	}
	if !r.sound("a tick") {
		return
	}
	r.now, r.last = r.last, r.now
	r.head.ticks++
	if int64(r.head.ticks) >= w.Rate.Ticks(blockSpan) || len(r.coder.Data()) >= fullBlockBytes {
		r.cut()
	}
}

func (r *Writer) cut() {
	if r.head.ticks > 0 && !r.stopped() {
		r.put(r.head)
		r.head.ticks = 0
		r.blocks++
	}
}

// Close ends the recording after the last tick.
func (r *Writer) Close() {
	r.flush()
	r.cut()
	if !r.stopped() {
		r.put(head{typ: endBlock, first: r.last.Tick + 1})
	}
	*r = Writer{sink: r.sink, closed: true}
}
