package record

import (
	"fmt"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

const (
	// blockSpan is how much of the match waits in memory before it is handed to the writer.
	blockSpan = 500 * time.Millisecond
	// blocksPerKey is how often a block starts with a keyframe.
	blocksPerKey = 4
)

// A Writer is the journal that records a match. Done, Err and Wait are safe for concurrent use; the
// other methods belong to whoever runs the ticks.
type Writer struct {
	sink   *sink
	coder  coder
	head   head
	blocks int
	closed bool
	// A frame is coded against the two before it.
	now, last, before *Frame
}

// NewWriter starts to record a world that has been started and has run no tick.
func NewWriter(to io.Writer, w *world.World) *Writer {
	r := &Writer{sink: newSink(to), now: new(Frame), last: new(Frame), before: new(Frame)}
	h := Header{w.Game, w.Config}
	if w.Role == world.Host { // it was started before its own player connected
		h.Config.Role = world.Dedicated
	}
	if h.code(&r.coder); r.sound("the game's definition") {
		r.coder.data = r.sink.put(block{head{typ: headerBlock}, r.coder.data})
	}
	r.Begin(w, nil)
	r.End(w)
	r.cut()
	return r
}

func (r *Writer) sound(what string) bool {
	if r.coder.failed {
		r.sink.end(fmt.Errorf("%s is too large: the limit is %d MB of memory", what, maxCost>>20))
	}
	return !r.coder.failed
}

func (r *Writer) stopped() bool { return r.closed || r.sink.ended() }

// Begin implements server.Journal.
func (r *Writer) Begin(w *world.World, happenings []world.Happening) {
	if !r.stopped() {
		r.now.captureInput(w, happenings)
	}
}

// Picked implements server.Journal.
func (r *Writer) Picked(picks []view.Pick, exact bool) {
	if !r.stopped() {
		slot := reuse.Next(&r.now.Rewinds)
		*slot = Rewind{append(slot.Picks[:0], picks...), exact}
	}
}

// End implements server.Journal.
func (r *Writer) End(w *world.World) {
	if r.stopped() {
		return
	}
	r.now.captureOutput(w)
	last := r.last
	if r.head.ticks == 0 {
		r.head = head{typ: deltaBlock, first: w.Now}
		if r.blocks%blocksPerKey == 0 {
			r.head.typ, last = keyBlock, &nothing
		}
	}
	if r.now.code(&r.coder, w.Game, last); !r.sound("a tick") {
		return
	}
	r.now, r.last, r.before = r.before, r.now, r.last
	if r.head.ticks++; int64(r.head.ticks) >= w.Rate.Ticks(blockSpan) || len(r.coder.data) >= fullBlockBytes || w.Ended {
		r.cut()
	}
}

func (r *Writer) cut() {
	if r.head.ticks > 0 && !r.stopped() {
		r.coder.data = r.sink.put(block{r.head, r.coder.data})
		r.head.ticks, r.blocks = 0, r.blocks+1
	}
}

// Close ends the recording after the last tick, without waiting for it to be written.
func (r *Writer) Close() {
	if r.cut(); !r.stopped() {
		r.sink.put(block{head: head{typ: endBlock, first: r.last.Tick + 1}})
	}
	r.closed = true
}

// Wait follows Close. It returns Err once all is written, or gives up after ten seconds.
func (r *Writer) Wait() error {
	watchdog := time.AfterFunc(patience, r.sink.giveUp)
	defer watchdog.Stop()
	<-r.sink.done
	return r.sink.err
}

// Done is closed when the recording has been completed or has failed.
func (r *Writer) Done() <-chan struct{} { return r.sink.done }

// Err returns why the recording failed, or nil.
func (r *Writer) Err() error {
	if r.sink.ended() {
		return r.sink.err
	}
	return nil
}
