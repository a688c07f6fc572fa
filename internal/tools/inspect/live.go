package inspect

import (
	"errors"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/record"
)

// A live match keeps its last stretch in memory, within both of these bounds.
const (
	liveSpan  = 10 * time.Minute
	liveBytes = 16 << 20
)

// A Live is a match that is shown as it is played. Give it to the server to record to.
type Live struct {
	*Recording
	tail tail
}

// NewLive returns a live match that has yet to start.
func NewLive() *Live { return &Live{Recording: &Recording{name: "live", live: true}} }

// Write takes more of the recording, and lets go of what has grown old.
func (l *Live) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail.bytes = append(l.tail.bytes, p...)
	if l.file == nil {
		file, err := open(&l.tail)
		if errors.Is(err, record.ErrDamaged) && len(l.tail.bytes) < liveBytes {
			return len(p), nil // its first tick has yet to come
		}
		l.file = file
		return len(p), err
	}
	if err := l.file.Follow(); err != nil {
		return 0, err
	}
	end := l.tail.start + int64(len(l.tail.bytes))
	start := l.file.Forget(l.file.Last-l.file.Settings.Rate.Ticks(liveSpan), end-liveBytes)
	l.tail.bytes = l.tail.bytes[start-l.tail.start:] // the next append that needs room leaves the rest behind
	l.tail.start = start
	return len(p), nil
}

// A tail is the end of a stream of bytes.
type tail struct {
	start int64
	bytes []byte
}

func (t *tail) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < t.start {
		return 0, errors.New("that part of the live match is no longer kept")
	}
	n = copy(p, t.bytes[min(offset-t.start, int64(len(t.bytes))):])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
