//go:build !js && !release

package browser_test

import (
	"encoding/json"
	"flag"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/browser/testdata/swarm"
)

var (
	measureFor = flag.Duration("age", 0, "measure the age of snapshots in Chromium for this long")
	ageLink    = flag.String("link", "rtt=150ms,loss=5%", "the link below QUIC for -age")
)

// TestSnapshotAge runs in real time and needs a quiet machine, so it runs only when asked.
func TestSnapshotAge(t *testing.T) {
	if *measureFor == 0 {
		t.Skip("give -age 30s to run it")
	}
	const warmUp, allowedMs = 5 * time.Second, 50
	s := listen(t, build(t, "player"), (*httptest.Server).Start)
	link := s.behindProxy(t, *ageLink)
	timer := swarm.NewTimer(s.endpoint.Load())
	match, err := hindcast.NewServer(swarm.NewGame(), hindcast.ServerConfig{Endpoints: []transport.Endpoint{timer}})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = match.Run(t.Context()) }()
	p := browsertest.Open(t, s.URL)
	p.Wait(`window.arrivals !== undefined && arrivals() != "{}"`)
	start := time.Now().Add(warmUp)
	end := start.Add(*measureFor)
	time.Sleep(time.Until(end) + 2*time.Second) // so that the latest count too

	var arrivals map[uint32]swarm.Passage
	if err := json.Unmarshal([]byte(browsertest.Eval[string](p, "arrivals()")), &arrivals); err != nil {
		t.Fatal(err)
	}
	sent, _ := timer.Passages()
	var agesMs, timesMs []int64
	sends, bytes := 0, 0
	for sum, out := range sent {
		if out.AtMs < start.UnixMilli() || out.AtMs >= end.UnixMilli() {
			continue
		}
		sends++
		if in, ok := arrivals[sum]; ok {
			agesMs = append(agesMs, in.AtMs-out.AtMs)
			timesMs = append(timesMs, in.AtMs)
			bytes += in.Bytes
		}
	}
	if len(agesMs) < 2 {
		t.Fatalf("%d of %d datagrams arrived", len(agesMs), sends)
	}
	slices.Sort(timesMs)
	var gapsMs []int64
	for i := range timesMs[1:] {
		gapsMs = append(gapsMs, timesMs[i+1]-timesMs[i])
	}
	pathMs, seconds := link.RTT.Milliseconds()/2, measureFor.Seconds()
	t.Logf("path %d ms; age p50 %d ms, p95 %d ms; gap p95 %d ms; %d of %d arrived: %.1f a second, %.1f kB/s",
		pathMs, percentile(agesMs, 50), percentile(agesMs, 95), percentile(gapsMs, 95),
		len(agesMs), sends, float64(len(agesMs))/seconds, float64(bytes)/seconds/1000)
	if percentile(agesMs, 95) > pathMs+allowedMs {
		t.Errorf("the p95 age is more than %d ms over the path's", allowedMs)
	}
}

func percentile(values []int64, p int) int64 {
	slices.Sort(values)
	return values[len(values)*p/100]
}
