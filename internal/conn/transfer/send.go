package transfer

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/link"
)

const (
	leastPieceBytes, maxPieceBytes = 256, 8 << 10
	// maxAheadBytes is more than one burst of packets can carry.
	maxAheadBytes = 64 << 10
)

// Send queues a transfer. Its row and data must not change from now on, and other ends may share them.
func (e *End) Send(id uint64, transferType int, row []int64, data []byte) {
	e.out = append(e.out, &Transfer{ID: id, Type: transferType, Row: row, Size: len(data), Data: data})
	e.waitingBytes += len(data)
}

// Backlog is about how much memory the transfers that are being sent take.
func (e *End) Backlog() int { return e.waitingBytes + ItemBytes*len(e.out) }

// Outgoing returns the transfers that are being sent, and those that have ended since the last Sweep.
func (e *End) Outgoing() []*Transfer { return e.out }

// Cancel stops sending a transfer, unless the channel already has all of it.
func (e *End) Cancel(id uint64) {
	switch t := e.running(id); {
	case t == nil:
	case !t.offered:
		e.finish(t, Cancelled)
	case t == e.feeding:
		e.abort()
	}
}

func (e *End) running(id uint64) *Transfer {
	for _, t := range e.out {
		if t.ID == id && t.State == Running {
			return t
		}
	}
	return nil
}

func (e *End) abort() {
	e.stream.Send([]byte{tagAbort}, new(channel.Body))
	e.feeding.aborted = true
	e.feeding = nil
}

func (e *End) finish(t *Transfer, state State) {
	t.State = state
	t.Data = nil
	e.waitingBytes -= t.Size
}

func (e *End) readVerdict(id uint64, done bool) bool {
	t := e.running(id)
	if t == nil || !t.offered || done && t.fed < t.Size {
		return false
	}
	if t == e.feeding {
		e.abort()
	}
	if done {
		t.Arrived = t.Size
		e.finish(t, Done)
	} else {
		e.finish(t, Cancelled)
	}
	return true
}

// Feed gives the channel what the path can take without queueing, within a budget in bytes a second.
// Call it all the time, as it learns the path's round trip while nothing is being sent.
func (e *End) Feed(now time.Time, path *link.Path, budget int) {
	e.pace.fill(now, path, budget)
	// A quarter of a second is longer than any sender leaves between two bursts.
	ahead := min(budget/4, maxAheadBytes)
	for e.stream.Unsent() < ahead {
		if e.feeding == nil {
			next := e.next()
			if next == nil {
				break
			}
			e.offer(next)
			continue
		}
		if e.pace.tokens < leastPieceBytes {
			e.pace.held = true
			break
		}
		e.feedPiece(min(int(e.pace.tokens), maxPieceBytes))
	}
	e.noteProgress()
}

// next returns the first transfer that has not been offered, if the receiver has room for it.
func (e *End) next() *Transfer {
	count, bytes := 0, 0
	for _, t := range e.out {
		if t.State != Running {
			continue
		}
		count++
		bytes += t.Size
		if count > maxOffered || bytes > MaxBytes {
			return nil
		}
		if !t.offered {
			return t
		}
	}
	return nil
}

func (e *End) offer(t *Transfer) {
	message := []byte{tagOffer}
	for _, number := range [...]uint64{t.ID, uint64(t.Size), uint64(t.Type)} {
		message = binary.AppendUvarint(message, number)
	}
	var w bits.Writer
	e.types[t.Type].Layout.Write(&w, t.Row)
	e.stream.Send(nil, &channel.Body{Bytes: w.AppendTo(message)})
	t.offered = true
	if t.Size > 0 {
		e.feeding = t
	}
}

func (e *End) feedPiece(bytes int) {
	t := e.feeding
	piece := t.Data[t.fed:min(t.fed+bytes, t.Size)]
	t.fedEnd = e.stream.Send([]byte{tagPiece}, &channel.Body{Bytes: piece})
	t.fed += len(piece)
	e.pace.tokens -= float64(len(piece))
	if t.fed == t.Size {
		e.feeding = nil
	}
}

// noteProgress takes all that the channel still owes, up to a transfer's last piece, to be that
// transfer's data. Some is framing, so it never claims too much.
func (e *End) noteProgress() {
	for _, t := range e.out {
		if t.State != Running {
			continue
		}
		if !t.offered {
			return
		}
		owed := max(t.fedEnd-e.stream.Delivered(), 0)
		t.Arrived = max(t.Arrived, t.fed-int(owed))
	}
}

// Sweep forgets the outgoing transfers that have ended.
func (e *End) Sweep() {
	e.out = slices.DeleteFunc(e.out, func(t *Transfer) bool { return t.State != Running })
}
