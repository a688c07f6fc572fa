package webtransport

import (
	"context"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/qlog"
	"github.com/quic-go/quic-go/qlogwriter"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/web/internal/hub"
)

const (
	// maxQueued is how many datagrams quic-go is handed ahead of its pacer. It would take 32, and
	// none can be taken back once it is stale.
	maxQueued = 4
	// burstSpan is how much unused pace is saved up: enough for a sender that comes 20 times a second.
	burstSpan = 50 * time.Millisecond
)

// A window follows how much of one connection's congestion window is in use. quic-go reports its
// bytes in flight, and when a datagram leaves its queue, only to a qlog trace, so a window is one.
type window struct {
	changed chan struct{}

	mu                             sync.Mutex
	bytesInFlight, packetsInFlight int
	queued                         int // datagrams that quic-go has taken and not yet sent
	// The pace is a leaky bucket: each datagram adds its bytes, and they drain at the window's rate.
	pacedBytes int
	drainedAt  time.Time
}

func newWindow(context.Context, bool, quic.ConnectionID) qlogwriter.Trace {
	return &window{changed: make(chan struct{}, 1)}
}

func (w *window) AddProducer() qlogwriter.Recorder { return w }

func (w *window) Close() error { return nil }

func (w *window) RecordEvent(event qlogwriter.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := event.(type) {
	case qlog.MetricsUpdated:
		w.bytesInFlight = e.BytesInFlight
		w.packetsInFlight = e.PacketsInFlight
	case qlog.PacketLost:
		// No metrics follow a loss that a timer finds, so guess its size until the next ones.
		if w.packetsInFlight > 0 {
			w.bytesInFlight -= w.bytesInFlight / w.packetsInFlight
			w.packetsInFlight--
		}
	case qlog.PacketSent:
		for _, f := range e.Frames {
			if _, ok := f.Frame.(*qlog.DatagramFrame); ok {
				w.queued--
			}
		}
	case qlog.DatagramDropped:
		if e.Direction == qlog.DirectionSending {
			w.queued--
		}
	default:
		return
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// add counts a datagram that quic-go is about to be given.
func (w *window) add(now time.Time, bytes int, path quic.ConnectionStats) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain(now, path)
	w.queued++
	// A sender that overruns its room is in debt for one more burst at most.
	w.pacedBytes = min(w.pacedBytes+bytes, 2*burstBytes(path))
}

// remove takes back the count of a datagram that quic-go refused.
func (w *window) remove() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queued--
}

// open reports whether the congestion window would let one more datagram out.
func (w *window) open(path quic.ConnectionStats) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.queued < maxQueued && w.used() < int(path.CongestionWindow)
}

// room spreads the window over the round trip. Spent at once, a small window would carry a few
// ticks in a row and then nothing until they were acknowledged.
func (w *window) room(now time.Time, path quic.ConnectionStats) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain(now, path)
	byWindow := hub.WindowRoom(int(path.CongestionWindow), w.used(), path.SmoothedRTT)
	return max(min(byWindow, burstBytes(path)-w.pacedBytes), 0)
}

func (w *window) used() int { return w.bytesInFlight + w.queued*transport.MaxDatagram }

func (w *window) drain(now time.Time, path quic.ConnectionStats) {
	if now.After(w.drainedAt) {
		w.pacedBytes = max(w.pacedBytes-pace(min(now.Sub(w.drainedAt), time.Second), path), 0)
		w.drainedAt = now
	}
}

func burstBytes(path quic.ConnectionStats) int {
	return max(pace(burstSpan, path), transport.MaxDatagram)
}

// pace returns the bytes that may be sent in a span. Like quic-go's own pacer it allows a quarter
// more than a window each round trip, since only a window that fills will grow.
func pace(span time.Duration, path quic.ConnectionStats) int {
	roundTrips := float64(span) / float64(max(path.SmoothedRTT, time.Millisecond))
	return int(min(1.25*roundTrips*float64(path.CongestionWindow), transport.Unlimited/4))
}
