// Package metrics serves a server's vitals to Prometheus, and answers health and readiness probes.
// A game that does not import it links neither Prometheus nor net/http.
//
//	mux := metrics.NewServeMux(rooms)
//	go http.ListenAndServe("127.0.0.1:9090", mux)
//
// No label holds a room's or a player's name, so the number of series is fixed.
package metrics

import (
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hindcast/hindcast"
)

// A Source is a [hindcast.Server] or a [hindcast.Rooms].
type Source interface {
	Vitals() hindcast.Vitals
}

// NewServeMux returns a mux, to which more may be added, with these paths:
//
//	/metrics  the source's metrics, and those of the Go runtime and the process
//	/healthz  200 while the source is ticking, and otherwise 503
//	/readyz   200 while it is ticking and not draining, and otherwise 503
//
// It leaves out net/http/pprof, because importing that also changes [http.DefaultServeMux].
func NewServeMux(source Source) *http.ServeMux {
	registry := prometheus.NewRegistry()
	registry.MustRegister(NewCollector(source), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.Handle("GET /healthz", probe{source, false})
	mux.Handle("GET /readyz", probe{source, true})
	return mux
}

type probe struct {
	source    Source
	readiness bool
}

func (p probe) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	switch v := p.source.Vitals(); {
	case !v.Ticking(time.Now()):
		http.Error(w, "not ticking", http.StatusServiceUnavailable)
	case p.readiness && v.Draining:
		http.Error(w, "draining", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}
