package rendezvous

import (
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

const metricPrefix = "hindcast_rendezvous_"

// counters name no host, guest or address.
type counters struct {
	registry *prometheus.Registry
	refusals *prometheus.CounterVec

	introductions, pageBytes, relayedBytes, relayedDatagrams prometheus.Counter
	junk, throttled, misaddressed, overQuota, overflowed     prometheus.Counter
}

func newCounters(s *Service) *counters {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	named := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: metricPrefix + name, Help: help}
	}
	gauge := func(name, help string, read func() int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts(named(name, help)), func() float64 { return float64(read()) })
	}
	gauge("hosts", "Hosts that are registered.", s.countHosts)
	gauge("meetings", "Introductions that are under way.", s.meetings.count)
	gauge("relayed", "Guests who have a place in the relay.", s.countRelayed)
	dropped := factory.NewCounterVec(named("dropped_datagrams_total", "Datagrams that were dropped."), []string{"reason"})
	c := &counters{
		registry:         registry,
		refusals:         factory.NewCounterVec(named("refusals_total", "Hosts, guests and requests that were refused."), []string{"reason"}),
		introductions:    factory.NewCounter(named("introductions_total", "Guests who were introduced to a host.")),
		pageBytes:        factory.NewCounter(named("page_bytes_total", "Bytes of hosts' pages that were passed on.")),
		relayedBytes:     factory.NewCounter(named("relayed_bytes_total", "Bytes that were relayed.")),
		relayedDatagrams: factory.NewCounter(named("relayed_datagrams_total", "Datagrams that were relayed.")),
		junk:             dropped.WithLabelValues("junk"),
		throttled:        dropped.WithLabelValues("throttled"),
		misaddressed:     dropped.WithLabelValues("misaddressed"),
		overQuota:        dropped.WithLabelValues("over_quota"),
		overflowed:       dropped.WithLabelValues("overflowed"),
	}
	for _, why := range []meet.Failure{meet.Version, meet.Busy, meet.BadProof, meet.NoSuchHost, meet.RelayFull} {
		c.refusals.WithLabelValues(string(why))
	}
	return c
}

func (c *counters) refuse(why meet.Failure) { c.refusals.WithLabelValues(string(why)).Inc() }

func (s *Service) countHosts() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.hosts)
}

func (s *Service) countRelayed() int {
	if s.relay == nil {
		return 0
	}
	return s.relay.quota.count()
}

// Monitor returns the operator's side: /metrics, /healthz and /readyz.
func (s *Service) Monitor() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.counters.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", s.serveHealth)
	mux.HandleFunc("GET /readyz", s.serveHealth)
	return mux
}

func (s *Service) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if s.ctx.Err() != nil {
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
