package web

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

// receiptEvery is the least time between receipts. Package browser allows for it.
const receiptEvery = 50 * time.Millisecond

// receipts tells a page how many of its WebSocket messages have been read. A page cannot see the
// megabytes that its system buffers, so only this shows it that its input is piling up.
type receipts struct {
	read atomic.Int64
	wake chan struct{}
}

func (r *receipts) count() {
	r.read.Add(1)
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// send writes the count as a text message at once, and then whenever it has risen, until ctx ends.
func (r *receipts) send(ctx context.Context, s *socket) {
	var text []byte
	for s.Ready() == nil {
		text = strconv.AppendInt(text[:0], r.read.Load(), 10)
		if err := s.ws.Write(context.Background(), websocket.MessageText, text); err != nil {
			return
		}
		time.Sleep(receiptEvery)
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		}
	}
}
