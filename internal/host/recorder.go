package host

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast/internal/record"
)

// Bounds on a writer that does not keep up.
const (
	maxQueuedBlocks = 4096
	maxQueuedBytes  = 64 << 20
	// patience is the longest that one write may take, and that closing waits for all of them.
	patience = 10 * time.Second
)

var errTooSlow = errors.New("the writer is stuck or too slow")

// A Recorder writes a match as it is played. Its methods are safe for concurrent use.
type Recorder struct {
	server *Server
	writer *record.Writer
	sink   *sink
}

// Record starts a recording, which only a match that has run no tick can have.
func (s *Server) Record(w io.Writer) (r *Recorder, err error) {
	s.locked(func() { r, err = s.record(w) })
	return r, err
}

func (s *Server) record(w io.Writer) (*Recorder, error) {
	m := s.match
	switch {
	case w == nil:
		return nil, errors.New("hindcast: Record needs a writer")
	case s.closed:
		return nil, errors.New("hindcast: Record was called on a closed server")
	case m.World.Now != m.World.First:
		return nil, errors.New("hindcast: a recording starts with the match, so call Record before the server's first update")
	}
	r := &Recorder{server: s, sink: newSink(w)}
	r.writer = record.NewWriter(r.sink, m.Authority, m.Started())
	m.Observe(r.writer)
	s.recorders = append(s.recorders, r)
	return r, nil
}

// Done is closed when the recording has been completed or has failed.
func (r *Recorder) Done() <-chan struct{} { return r.sink.done }

// Err returns why the recording failed, or nil.
func (r *Recorder) Err() error {
	if r.sink.Stopped() {
		return r.sink.err
	}
	return nil
}

// Stop completes the recording, and returns Err once it is written.
func (r *Recorder) Stop() error {
	r.server.locked(r.writer.Close)
	return r.sink.wait()
}

// A sink is the record.Sink that compresses and writes blocks on a goroutine of its own.
type sink struct {
	queue  chan record.Block
	spare  chan []byte
	queued atomic.Int64 // bytes

	once sync.Once
	done chan struct{}
	err  error // set before done is closed
}

func newSink(w io.Writer) *sink {
	s := &sink{queue: make(chan record.Block, maxQueuedBlocks), spare: make(chan []byte, 2), done: make(chan struct{})}
	go func() { s.Fail(s.drain(w)) }()
	return s
}

// Fail ends the recording; with nil, as complete.
func (s *sink) Fail(err error) {
	s.once.Do(func() {
		if err != nil {
			s.err = fmt.Errorf("the recording has stopped: %w", err)
		}
		close(s.done)
	})
}

func (s *sink) Stopped() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *sink) giveUp() { s.Fail(errTooSlow) }

func (s *sink) wait() error {
	watchdog := time.AfterFunc(patience, s.giveUp)
	defer watchdog.Stop()
	<-s.done
	return s.err
}

func (s *sink) Put(b record.Block) (spare []byte) {
	if len(s.queue) == cap(s.queue) || s.queued.Load() > maxQueuedBytes {
		s.giveUp()
		return nil
	}
	s.queued.Add(int64(len(b.Data)))
	s.queue <- b
	select {
	case spare = <-s.spare:
	default:
	}
	return spare
}

func (s *sink) drain(w io.Writer) error {
	var out bytes.Buffer
	var packer record.Packer
	for !s.Stopped() {
		var b record.Block
		select {
		case b = <-s.queue:
		case <-s.done:
			return nil
		}
		if err := packer.Pack(&out, b); err != nil {
			return err
		}
		s.queued.Add(-int64(len(b.Data)))
		select {
		case s.spare <- b.Data[:0]:
		default:
		}
		watchdog := time.AfterFunc(patience, s.giveUp)
		_, err := out.WriteTo(w)
		watchdog.Stop()
		if err != nil || b.Last() {
			return err
		}
	}
	return nil
}
