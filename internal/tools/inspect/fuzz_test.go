package inspect

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/forge"
)

// ask fails the test if a route panics, or answers with nothing, as it does when a number is not finite.
func ask(t *testing.T, in *Inspector, path, query string) {
	t.Helper()
	w := httptest.NewRecorder()
	in.ServeHTTP(w, &http.Request{Method: http.MethodGet, URL: &url.URL{Path: path, RawQuery: query}})
	if w.Code == http.StatusOK && w.Body.Len() == 0 || strings.Contains(w.Body.String(), "cannot be shown") {
		t.Errorf("%s?%s: %d %s", path, query, w.Code, w.Body)
	}
}

var routes = []string{"/info", "/instant", "/stretch", "/shot", "/next"}

// FuzzRoutes asks any question about a sound recording.
func FuzzRoutes(f *testing.F) {
	in := inspectorOf(f, samples(f)["midway.base64"])
	for _, path := range append(routes, "/rooms", "/", "/inspect.js") {
		f.Add(path, "room=&tick=70.5&who=1&shooter=2&entity=3&seconds=0.5&number=1&back=1")
	}
	f.Fuzz(func(t *testing.T, path, query string) { ask(t, in, path, query) })
}

// FuzzForgery opens recordings of each format with no rules, so that it is their own descriptors that say what
// the frames hold.
func FuzzForgery(f *testing.F) {
	var files []forge.File
	all := samples(f)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name == "midway.base64" || strings.HasSuffix(name, ".hex") {
			file := forge.Split(all[name], 3)
			for i, block := range file.Blocks {
				f.Add(byte(len(files)), byte(i), block)
			}
			files = append(files, file)
		}
	}
	f.Fuzz(func(t *testing.T, sample, index byte, block []byte) {
		forge.Bounded(t, func() {
			r, err := Open("", bytes.NewReader(files[int(sample)%len(files)].With(int(index), block)))
			if err != nil {
				return
			}
			in := New(nil)
			in.Show("", r)
			middle := r.Summary().FirstTick + min(r.Summary().Ticks/2, 20)
			for _, path := range routes {
				ask(t, in, path, fmt.Sprintf("tick=%d.5&who=1&entity=3&seconds=0.3", middle))
			}
		})
	})
}
