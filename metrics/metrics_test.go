package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/metrics"
)

type fixed hindcast.Vitals

func (f fixed) Vitals() hindcast.Vitals { return hindcast.Vitals(f) }

func get(source metrics.Source, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	metrics.NewServeMux(source).ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w
}

func TestMetricsGiveTheVitals(t *testing.T) {
	text := get(fixed{Players: 7, Overruns: 2, LateCommands: 5, BytesUp: 900, Refusals: map[hindcast.Reason]int64{hindcast.ReasonFull: 3},
		TickTime: hindcast.Histogram{Bounds: []float64{0.001, 0.01}, Counts: []int64{4, 2, 1}, Sum: 0.5}}, "/metrics").Body.String()
	for _, line := range []string{
		"players 7", "tick_overruns_total 2", "late_commands_total 5", `bytes_total{direction="up"} 900`,
		`refusals_total{reason="full"} 3`, `refusals_total{reason="banned"} 0`,
		`tick_duration_seconds_bucket{le="0.001"} 4`, `tick_duration_seconds_bucket{le="0.01"} 6`,
		"tick_duration_seconds_count 7", "tick_duration_seconds_sum 0.5",
	} {
		if !strings.Contains(text, "\nhindcast_"+line+"\n") {
			t.Errorf("no line hindcast_%s", line)
		}
	}
}

func TestProbes(t *testing.T) {
	soon := time.Now().Add(time.Hour)
	for name, c := range map[string]struct {
		vitals        fixed
		health, ready int
	}{
		"ticking":     {fixed{Due: soon}, 200, 200},
		"draining":    {fixed{Due: soon, Draining: true}, 200, 503},
		"not started": {fixed{}, 503, 503},
		"stopped":     {fixed{Due: time.Now().Add(-4 * time.Second)}, 503, 503},
	} {
		if health, ready := get(c.vitals, "/healthz").Code, get(c.vitals, "/readyz").Code; health != c.health || ready != c.ready {
			t.Errorf("%s: healthz %d and readyz %d, want %d and %d", name, health, ready, c.health, c.ready)
		}
	}
}
