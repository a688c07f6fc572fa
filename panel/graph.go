package panel

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	samples        = 68
	sampleInterval = 100 * time.Millisecond
)

// A sample is the client's statistics at one time, and its corrections since the sample before.
type sample struct {
	hindcast.Stats
	corrections int64
}

// A plot's scale reaches at least its floor.
type plot struct {
	title string
	floor float64
	value func(*sample) float64
	text  func(*sample) string
}

var plots = [...]plot{
	{"Round trip", 50, func(s *sample) float64 { return milliseconds(s.RoundTrip) },
		func(s *sample) string {
			return fmt.Sprintf("%.0f ms ± %.0f", milliseconds(s.RoundTrip), milliseconds(s.Jitter))
		}},
	{"Loss", 10, func(s *sample) float64 { return 100 * max(s.LossDown, s.LossUp) },
		func(s *sample) string { return fmt.Sprintf("%.0f%% down, %.0f%% up", 100*s.LossDown, 100*s.LossUp) }},
	{"Traffic, kB/s", 5, func(s *sample) float64 { return s.DownRate / 1000 },
		func(s *sample) string { return fmt.Sprintf("%.1f down, %.1f up", s.DownRate/1000, s.UpRate/1000) }},
	{"Buffers, ms", 50, func(s *sample) float64 { return milliseconds(s.Delay) },
		func(s *sample) string {
			return fmt.Sprintf("%.0f down, %.0f up", milliseconds(s.Delay), milliseconds(s.CommandMargin))
		}},
	{"Corrections", 3, func(s *sample) float64 { return float64(s.corrections) },
		func(s *sample) string { return fmt.Sprintf("%d, replaying %d ticks", s.Corrections, s.Ahead) }},
}

// A graph is the last few seconds of samples.
type graph struct {
	ring   [samples]sample
	oldest int
	due    time.Time
}

// at returns a sample by its order, the oldest first.
func (g *graph) at(i int) *sample { return &g.ring[(g.oldest+i)%samples] }

func (g *graph) newest() *sample { return g.at(samples - 1) }

func (g *graph) observe(now time.Time, stats hindcast.Stats) {
	if now.Before(g.due) {
		return
	}
	g.ring[g.oldest] = sample{stats, stats.Corrections - g.newest().Corrections}
	g.oldest = (g.oldest + 1) % samples
	g.due = now.Add(sampleInterval)
}
