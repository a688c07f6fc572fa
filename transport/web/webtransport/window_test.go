package webtransport

import (
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/qlog"
)

var datagramSent = qlog.PacketSent{Frames: []qlog.Frame{{Frame: &qlog.DatagramFrame{}}}}

func TestRoomSpreadsASmallWindowOverTheRoundTrip(t *testing.T) {
	var w window
	path := quic.ConnectionStats{CongestionWindow: 4800, SmoothedRTT: 150 * time.Millisecond}
	now := time.Unix(1000, 0)
	var sentAt []time.Time
	for range 600 {
		now = now.Add(time.Second / 60)
		inFlight := 0
		for _, at := range sentAt {
			if now.Sub(at) < path.SmoothedRTT {
				inFlight += 1130
			}
		}
		w.RecordEvent(qlog.MetricsUpdated{BytesInFlight: inFlight})
		for ; w.room(now, path) >= 1100; inFlight += 1130 {
			if inFlight >= int(path.CongestionWindow) {
				t.Fatalf("there is room with %d bytes in flight", inFlight)
			}
			w.add(now, 1100, path)
			w.RecordEvent(datagramSent)
			w.RecordEvent(qlog.MetricsUpdated{BytesInFlight: inFlight + 1130})
			sentAt = append(sentAt, now)
		}
	}
	if len(sentAt) < 280 { // a window each round trip would be 283
		t.Errorf("only %d were sent", len(sentAt))
	}
	for i := range sentAt[1:] {
		if gap := sentAt[i+1].Sub(sentAt[i]); gap > 70*time.Millisecond {
			t.Fatalf("nothing was sent for %v", gap)
		}
	}
}

func TestALossFoundByATimerOpensTheWindow(t *testing.T) {
	var w window
	path := quic.ConnectionStats{CongestionWindow: 2400}
	w.RecordEvent(qlog.MetricsUpdated{BytesInFlight: 3000, PacketsInFlight: 3})
	wasOpen := w.open(path)
	w.RecordEvent(qlog.PacketLost{})
	if wasOpen || !w.open(path) {
		t.Errorf("open before the loss: %v; after it: %v", wasOpen, w.open(path))
	}
}
