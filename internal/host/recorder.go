package host

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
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
	leave  func() // stops observing the match
}

// Record starts a recording of at most so many bytes, or with 0 of any size.
func (s *Server) Record(w io.Writer, maxBytes int64) (r *Recorder, err error) {
	s.locked(func() { r, err = s.record(w, maxBytes) })
	return r, err
}

func (s *Server) record(w io.Writer, maxBytes int64) (*Recorder, error) {
	m := s.match
	switch {
	case w == nil:
		return nil, errors.New("hindcast: Record needs a writer")
	case maxBytes < 0:
		return nil, fmt.Errorf("hindcast: a recording's SizeLimit is %d, and cannot be negative", maxBytes)
	case s.closed:
		return nil, errors.New("hindcast: Record was called on a closed server")
	}
	s.dropFinished()
	r := &Recorder{server: s, sink: newSink(w, m.World.Now, maxBytes)}
	r.writer = record.NewWriter(r.sink, m.Authority, m.Started(), libraryVersion())
	r.leave = m.Observe(r.writer)
	r.writer.Start()
	s.recorders = append(s.recorders, r)
	return r, nil
}

// dropFinished lets go of the recordings that have ended, so that a match may make any number in turn. Those that
// failed are kept for Close to report.
func (s *Server) dropFinished() {
	s.recorders = slices.DeleteFunc(s.recorders, func(r *Recorder) bool {
		if !r.sink.Stopped() {
			return false
		}
		r.close()
		return r.Err() == nil
	})
}

func (r *Recorder) close() {
	r.writer.Close()
	r.leave()
}

// libraryVersion is that of this module in the running program.
func libraryVersion() string {
	path := strings.TrimSuffix(reflect.TypeFor[Recorder]().PkgPath(), "/internal/host")
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if module.Path == path && module.Version != "" && module.Replace == nil {
				return module.Version
			}
		}
	}
	return "(devel)"
}

// Full reports whether the recording was completed by its size limit.
func (r *Recorder) Full() bool { return r.sink.full.Load() }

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
	r.server.locked(r.close)
	return r.sink.wait()
}

// A sink is the record.Sink that compresses and writes blocks on a goroutine of its own.
type sink struct {
	queue  chan record.Block
	spare  chan []byte
	queued atomic.Int64 // bytes

	firstTick int64
	maxBytes  int64 // or 0
	full      atomic.Bool

	once sync.Once
	done chan struct{}
	err  error // set before done is closed
}

func newSink(w io.Writer, firstTick, maxBytes int64) *sink {
	s := &sink{firstTick: firstTick, maxBytes: maxBytes, queue: make(chan record.Block, maxQueuedBlocks), spare: make(chan []byte, 2), done: make(chan struct{})}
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
	size, err := packer.EndBytes() // of the file, if it were completed now
	if err != nil {
		return err
	}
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
		size += int64(out.Len())
		if s.maxBytes > 0 && size > s.maxBytes && !b.Last() {
			return s.endInstead(w, &packer, b)
		}
		if err := s.write(w, &out); err != nil || b.Last() {
			return err
		}
	}
	return nil
}

func (s *sink) write(w io.Writer, out *bytes.Buffer) error {
	watchdog := time.AfterFunc(patience, s.giveUp)
	defer watchdog.Stop()
	_, err := out.WriteTo(w)
	return err
}

// endInstead completes the recording in the place of a block that does not fit.
func (s *sink) endInstead(w io.Writer, packer *record.Packer, b record.Block) error {
	end, possible := b.Ending(s.firstTick)
	if !possible {
		return fmt.Errorf("its size limit of %d bytes has no room for its first tick", s.maxBytes)
	}
	var out bytes.Buffer
	if err := packer.Pack(&out, end); err != nil {
		return err
	}
	s.full.Store(true)
	return s.write(w, &out)
}
