package main

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/metrics"
)

type vitals hindcast.Vitals

func (v vitals) Vitals() hindcast.Vitals { return hindcast.Vitals(v) }

func TestReadsTheServersOwnMetrics(t *testing.T) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(vitals{Players: 4, Ticks: 570, Overruns: 57, Commands: 200, LateCommands: 4,
		BytesDown: 1_200_000, BytesUp: 120_000}))
	server := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	defer server.Close()
	after, err := scrape(t.Context(), server.Listener.Addr().String())
	if err != nil || after.players != 4 {
		t.Fatalf("read %+v, %v", after, err)
	}
	c := config{bots: 4, tickRate: 60, duration: 10 * time.Second}
	got := between(reading{at: after.at.Add(-c.duration)}, after, c)
	want := result.Live{Bots: 4, TickRate: 60, Seconds: 10, TicksRunPct: 95, OverrunPct: 10, LateCommandsPct: 2,
		DownBytesPerS: 30000, UpBytesPerS: 3000}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	flags := fmt.Sprint(samePackets(c, got, report{CommandsPerPacket: 2}))
	if want := "[-clients 4 -duration 10s -down-rate 60 -down 500 -up-rate 30 -up 100]"; flags != want {
		t.Errorf("the baseline's flags are %s, want %s", flags, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#\nhindcast_players 3\nhindcast_ticks_total 1e+06\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text, time.Time{}); err == nil && !strings.Contains(text, "hindcast_tick_overruns_total") {
			t.Error("a missing metric was taken for zero")
		}
	})
}
