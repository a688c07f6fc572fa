package cli

import (
	"bytes"
	"io"
	"time"
)

const (
	logQueueLines = 4096
	logFlushWait  = time.Second
)

// A logQueue keeps a slow reader of the log from holding up ticks. When it is full it drops lines.
type logQueue struct {
	lines chan []byte // a nil line is the last
	done  chan struct{}
}

func newLogQueue(w io.Writer) *logQueue {
	q := &logQueue{lines: make(chan []byte, logQueueLines), done: make(chan struct{})}
	go func() {
		defer close(q.done)
		for line := <-q.lines; line != nil; line = <-q.lines {
			_, _ = w.Write(line) // there is nowhere else to say that it failed
		}
	}()
	return q
}

func (q *logQueue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
	}
	return len(line), nil
}

// close waits a short while for what is queued to be written.
func (q *logQueue) close() {
	patience := time.After(logFlushWait)
	select {
	case q.lines <- nil:
	case <-patience:
		return
	}
	select {
	case <-q.done:
	case <-patience:
	}
}
