package agones

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// A standIn is a sidecar that follows the documented REST API. Like the real one it accepts metadata
// at once and shows it only later.
type standIn struct {
	*httptest.Server
	t *testing.T

	mu                  sync.Mutex
	up                  bool           // until then it hangs up on every request
	failures            map[string]int // how many more calls to a path get an error
	calls               map[string]int // those accepted
	state               string
	labels, annotations map[string]string
	counters            map[string]int
	readyWith           map[string]string // the annotations shown when /ready came
	changed             chan struct{}     // closed and replaced at each change
	broken              bool              // the watch's next line is an error
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{t: t, failures: map[string]int{}, calls: map[string]int{}, state: "Scheduled", labels: map[string]string{},
		annotations: map[string]string{}, counters: map[string]int{"players": -1, "rooms": -1}, changed: make(chan struct{})}
	mux := http.NewServeMux()
	post := func(pattern string, act func(r *http.Request, body map[string]string) (status int)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var body map[string]string // so a count that is not a string is refused
			if err := json.NewDecoder(r.Body).Decode(&body); err != nil || r.Header.Get("Content-Type") != "application/json" {
				t.Errorf("%s: a bad body: %v", pattern, err)
			}
			s.with(func() { w.WriteHeader(act(r, body)) })
			_, _ = fmt.Fprint(w, "{}")
		})
	}
	post("POST /health", func(*http.Request, map[string]string) int { return http.StatusOK })
	for path, state := range map[string]string{"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"} {
		post("POST "+path, func(*http.Request, map[string]string) int {
			if state == "Ready" {
				s.readyWith = maps.Clone(s.annotations)
			}
			s.become(state)
			return http.StatusOK
		})
	}
	for path, into := range map[string]map[string]string{"label": s.labels, "annotation": s.annotations} {
		post("PUT /metadata/"+path, func(_ *http.Request, body map[string]string) int {
			time.AfterFunc(50*time.Millisecond, func() {
				s.with(func() { into["agones.dev/sdk-"+body["key"]] = body["value"]; s.notify() })
			})
			return http.StatusOK
		})
	}
	post("PATCH /v1beta1/counters/{name}", func(r *http.Request, body map[string]string) int {
		n, err := strconv.Atoi(body["count"])
		if _, declared := s.counters[r.PathValue("name")]; !declared {
			return http.StatusNotFound
		} else if err != nil {
			return http.StatusBadRequest
		}
		s.counters[r.PathValue("name")] = n
		return http.StatusOK
	})
	mux.HandleFunc("GET /gameserver", func(w http.ResponseWriter, _ *http.Request) {
		s.with(func() { _ = json.NewEncoder(w).Encode(s.object()) })
	})
	mux.HandleFunc("GET /watch/gameserver", s.stream)
	s.Server = httptest.NewServer(s.unreliably(mux))
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) unreliably(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var up, fail bool
		s.with(func() {
			if up, fail = s.up, s.failures[r.URL.Path] > 0; up && fail {
				s.failures[r.URL.Path]--
			} else if up {
				s.calls[r.URL.Path]++
			}
		})
		switch {
		case !up:
			panic(http.ErrAbortHandler)
		case fail:
			http.Error(w, `{"code":14,"message":"unavailable"}`, http.StatusServiceUnavailable)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func (s *standIn) stream(w http.ResponseWriter, r *http.Request) {
	for {
		var changed chan struct{}
		s.with(func() {
			line := map[string]any{"result": s.object()}
			if s.broken {
				line, s.broken = map[string]any{"error": map[string]any{"code": 14}}, false
			}
			_ = json.NewEncoder(w).Encode(line)
			changed = s.changed
		})
		w.(http.Flusher).Flush()
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func (s *standIn) object() map[string]any {
	return map[string]any{
		"object_meta": map[string]any{"name": "arena-1", "generation": "1", "labels": s.labels, "annotations": s.annotations},
		"status":      map[string]any{"state": s.state, "address": "192.0.2.1", "ports": []any{map[string]any{"name": "game", "port": 7012}}},
	}
}

func (s *standIn) with(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *standIn) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *standIn) become(state string) {
	if s.state = state; state == "Allocated" {
		s.annotations["agones.dev/last-allocated"] = time.Now().Format(time.RFC3339Nano)
	}
	s.notify()
}

func (s *standIn) await(what string, done func() bool) {
	s.t.Helper()
	for began, ok := time.Now(), false; !ok; time.Sleep(2 * time.Millisecond) {
		if s.with(func() { ok = done() }); !ok && time.Since(began) > 30*time.Second {
			s.t.Fatalf("still waiting for %s", what)
		}
	}
}

func (s *standIn) awaitState(states ...string) {
	s.t.Helper()
	s.await(fmt.Sprint(states), func() bool { return slices.Contains(states, s.state) })
}

// awaitMore waits for n more calls to a path.
func (s *standIn) awaitMore(path string, n int) {
	s.t.Helper()
	s.with(func() { n += s.calls[path] })
	s.await(path, func() bool { return s.calls[path] >= n })
}
