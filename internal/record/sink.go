package record

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Bounds on a writer that does not keep up.
const (
	maxQueuedBlocks = 4096
	maxQueuedBytes  = 64 << 20
	// patience is the longest that one write may take, and that closing waits for all of them.
	patience = 10 * time.Second
)

var errTooSlow = errors.New("the writer is stuck or too slow")

type block struct {
	head
	data []byte
}

// A sink compresses and writes blocks on a goroutine of its own.
type sink struct {
	queue  chan block
	spare  chan []byte
	queued atomic.Int64 // bytes

	once sync.Once
	done chan struct{}
	err  error // set before done is closed
}

func newSink(w io.Writer) *sink {
	s := &sink{queue: make(chan block, maxQueuedBlocks), spare: make(chan []byte, 2), done: make(chan struct{})}
	go func() { s.end(s.drain(w)) }()
	return s
}

func (s *sink) end(err error) {
	s.once.Do(func() {
		if err != nil {
			s.err = fmt.Errorf("the recording has stopped: %w", err)
		}
		close(s.done)
	})
}

func (s *sink) ended() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *sink) giveUp() { s.end(errTooSlow) }

// put queues a block without waiting, and returns memory for the next.
func (s *sink) put(b block) (next []byte) {
	if len(s.queue) == cap(s.queue) || s.queued.Add(int64(len(b.data))) > maxQueuedBytes+int64(len(b.data)) {
		s.giveUp()
		return nil
	}
	s.queue <- b
	select {
	case next = <-s.spare:
	default:
	}
	return next
}

func (s *sink) drain(w io.Writer) error {
	var out bytes.Buffer
	deflater, err := flate.NewWriter(&out, flate.DefaultCompression)
	if err != nil {
		return err
	}
	out.Write(binary.LittleEndian.AppendUint16([]byte(signature), Version))
	for !s.ended() {
		var b block
		select {
		case b = <-s.queue:
		case <-s.done:
			return nil
		}
		if err := b.pack(&out, deflater); err != nil {
			return err
		}
		s.queued.Add(-int64(len(b.data)))
		select {
		case s.spare <- b.data[:0]:
		default:
		}
		watchdog := time.AfterFunc(patience, s.giveUp)
		_, err := out.WriteTo(w)
		if watchdog.Stop(); err != nil || b.typ == endBlock {
			return err
		}
	}
	return nil
}

// pack appends the block to out, as a file has it.
func (b *block) pack(out *bytes.Buffer, deflater *flate.Writer) error {
	at := out.Len()
	out.Write(make([]byte, headBytes))
	deflater.Reset(out)
	_, err := deflater.Write(b.data)
	err = errors.Join(err, deflater.Close())
	payload := out.Bytes()[at+headBytes:]
	b.size, b.raw, b.sum = uint32(len(payload)), uint32(len(b.data)), checksum(payload)
	b.put(out.Bytes()[at:])
	return err
}
