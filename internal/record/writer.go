package record

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/view"
)

const (
	// blockSpan is how much of the match waits in memory before it is handed to the sink.
	blockSpan = 500 * time.Millisecond
	// blocksPerKey is how often a block starts with a keyframe.
	blocksPerKey = 4
	// A keyframe repeats every list and grid, so if those are large it comes less often.
	listBytesPerBlock = 8 << 10
	mostBlocksPerKey  = 120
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

// A Writer is the journal that records a match. It is not safe for concurrent use.
type Writer struct {
	sink     Sink
	sim      *sim.Authority
	coder    stored.Coder
	head     head
	blocks   int // since the last keyframe
	keyEvery int
	closed   bool
	// A frame is coded against the two before it.
	frames [3]*Frame // this tick's, the last, and the one before that
}

// NewWriter starts to record a simulation that has run no tick since it was started, with that outside.
func NewWriter(to Sink, a *sim.Authority, started *sim.Outside) *Writer {
	r := &Writer{sink: to, sim: a, frames: [3]*Frame{{}, {}, {}}}
	h := Header{a.Sim.World.Game, a.Sim.World.Settings, started.Role, a.StartedWith, Version, sim.Revision}
	h.code(&r.coder)
	if r.sound("the game's definition") {
		r.put(head{typ: headerBlock})
	}
	r.Begin(started)
	r.End()
	r.cut()
	return r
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
	if !r.stopped() {
		r.frames[0].captureInput(r.sim.Sim.World, out)
	}
}

// Picked implements match.Journal.
func (r *Writer) Picked(part view.Part, picks []view.Pick, exact bool) {
	if !r.stopped() {
		slot := reuse.Next(&r.frames[0].Rewinds)
		*slot = Rewind{part, append(slot.Picks[:0], picks...), exact}
	}
}

// End implements match.Journal.
func (r *Writer) End() {
	if r.stopped() {
		return
	}
	w := r.sim.Sim.World
	now, last := r.frames[0], r.frames[1]
	now.captureOutput(r.sim)
	if r.head.ticks == 0 {
		r.head = head{typ: deltaBlock, first: w.Now}
		if r.blocks >= r.keyEvery {
			r.head.typ = keyBlock
			last = &nothing
		}
	}
	now.code(coder{Coder: &r.coder, version: Version}, w.Game, last)
	if last == &nothing {
		r.keyEvery = min(max(now.listBytes/listBytesPerBlock, blocksPerKey), mostBlocksPerKey)
		r.blocks = 0
	}
	if !r.sound("a tick") {
		return
	}
	r.frames = [3]*Frame{r.frames[2], r.frames[0], r.frames[1]}
	r.head.ticks++
	if int64(r.head.ticks) >= w.Rate.Ticks(blockSpan) || len(r.coder.Data()) >= fullBlockBytes || r.sim.Ended {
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
	r.cut()
	if !r.stopped() {
		r.put(head{typ: endBlock, first: r.frames[1].Tick + 1})
	}
	r.closed = true
}
