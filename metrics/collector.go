package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/admit"
)

// NewCollector returns the source's metrics alone, for a registry of the game's own. Their names
// begin with hindcast_.
func NewCollector(source Source) prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { sink(out).vitals(source.Vitals()) })
}

type sink chan<- prometheus.Metric

func (s sink) vitals(v hindcast.Vitals) {
	var draining int
	if v.Draining {
		draining = 1
	}
	s.gauge("draining", "1 while new players are refused.", draining)
	s.gauge("rooms", "Matches running.", v.Rooms)
	s.gauge("players", "Players connected.", v.Players)
	s.gauge("players_waiting", "Seats that wait for their player to resume.", v.Waiting)
	s.counter("joins_total", "Players who have joined.", v.Joins)
	s.counter("room_failures_total", "Matches ended by a panic.", v.FailedRooms)
	s.gauge("outbox_items", "Items that wait to be acknowledged.", v.OutboxItems)
	s.counter("saves_total", "Saves stored.", v.Saves)
	s.counter("save_failures_total", "Saves that could not be stored.", v.FailedSaves)
	s.counter("ticks_total", "Ticks run.", v.Ticks)
	s.counter("ticks_slipped_total", "Ticks given up after a stall.", v.SlippedTicks)
	s.counter("tick_overruns_total", "Ticks that finished after the next was due.", v.Overruns)
	s.counter("commands_total", "Commands due from connected players.", v.Commands)
	s.counter("late_commands_total", "Commands that were missing when their tick ran.", v.LateCommands)
	s.counter("violations_total", "Times that a client's input was bounded.", v.Violations)
	s.counter("junk_datagrams_total", "Datagrams dropped as malformed, forged or repeated.", v.Junk)
	s.histogram("tick_duration_seconds", "Time to read, tick and send.", v.TickTime)
	s.histogram("round_trip_seconds", "Each player's round trip, once a second.", v.RoundTrip)
	s.histogram("rewind_depth_seconds", "How far back shots were judged.", v.RewindDepth)

	const loss, bytes = "Each player's share of packets lost, once a second.", "Bytes of datagrams, encryption included."
	down, up := label{"direction", "down"}, label{"direction", "up"}
	s.histogram("packet_loss_ratio", loss, v.LossDown, down)
	s.histogram("packet_loss_ratio", loss, v.LossUp, up)
	s.counter("bytes_total", bytes, v.BytesDown, down)
	s.counter("bytes_total", bytes, v.BytesUp, up)
	for reason := hindcast.Reason(1); reason < admit.Reasons; reason++ {
		s.counter("refusals_total", "Clients not let in.", v.Refusals[reason], label{"reason", reason.Label()})
	}
}

type label struct{ name, value string }

func describe(name, help string, labels []label) *prometheus.Desc {
	fixed := prometheus.Labels{}
	for _, l := range labels {
		fixed[l.name] = l.value
	}
	return prometheus.NewDesc("hindcast_"+name, help, nil, fixed)
}

func (s sink) gauge(name, help string, n int) {
	s <- prometheus.MustNewConstMetric(describe(name, help, nil), prometheus.GaugeValue, float64(n))
}

func (s sink) counter(name, help string, n int64, labels ...label) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.CounterValue, float64(n))
}

func (s sink) histogram(name, help string, h hindcast.Histogram, labels ...label) {
	var total uint64
	buckets := map[float64]uint64{}
	for i, n := range h.Counts {
		total += uint64(n)
		if i < len(h.Bounds) {
			buckets[h.Bounds[i]] = total
		}
	}
	s <- prometheus.MustNewConstHistogram(describe(name, help, labels), total, h.Sum, buckets)
}
