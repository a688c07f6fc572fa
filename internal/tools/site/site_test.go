//go:build !release

package site

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

const hello = "./internal/tools/site/testdata/hello"

var page = fstest.MapFS{"index.html": {Data: []byte("<p>page")}}

func get(s *Site, path string, headers ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	s.ServeHTTP(w, r)
	return w
}

func TestServesTheProgram(t *testing.T) {
	s := New(t.Context(), page, hello, slog.Default())
	plain, packed := get(s, "/hindcast.wasm"), get(s, "/hindcast.wasm", "Accept-Encoding", "br, gzip")
	if !strings.HasPrefix(plain.Body.String(), "\x00asm") || plain.Header().Get("Content-Encoding") != "" {
		t.Fatalf("plain answer: %d %v", plain.Code, plain.Header())
	}
	module, _ := wasm.Program{Gzip: packed.Body.Bytes()}.Unpack()
	h := packed.Header()
	if !bytes.Equal(module, plain.Body.Bytes()) || h.Get("Content-Encoding") != "gzip" ||
		h.Get(LengthHeader) != strconv.Itoa(len(module)) || h.Get("Content-Length") != strconv.Itoa(packed.Body.Len()) {
		t.Errorf("compressed answer: %v", h)
	}
	for encoding, want := range map[string]int{"gzip": http.StatusNotModified, "identity": http.StatusOK} {
		if got := get(s, "/hindcast.wasm", "Accept-Encoding", encoding, "If-None-Match", h.Get("ETag")).Code; got != want {
			t.Errorf("%s with gzip's ETag: status %d", encoding, got)
		}
	}
	if !strings.Contains(get(s, "/wasm_exec.js").Body.String(), "globalThis.Go") || get(s, "/none").Code != http.StatusNotFound {
		t.Error("no loader, or no 404")
	}
}

func TestSurvivesWithoutGo(t *testing.T) {
	t.Setenv("PATH", "")
	var log bytes.Buffer
	s := New(t.Context(), page, hello, slog.New(slog.NewTextHandler(&log, nil)))
	if code := get(s, "/hindcast.wasm").Code; code != http.StatusServiceUnavailable || !strings.Contains(log.String(), "install Go") {
		t.Errorf("status %d, log %q", code, &log)
	}
	if body := get(s, "/").Body.String(); body != "<p>page" {
		t.Errorf("the page is %q", body)
	}
}

func FuzzAcceptsGzip(f *testing.F) {
	for header, want := range map[string]bool{
		"": false, "gzip": true, "br, GZIP ; q=0.5": true, "gzip;q=0": false, "gzip; Q=0.000, br": false,
		"*": true, "*;q=0": false, "*, gzip;q=0": false, "*;q=0,gzip": true, "gzipped": false, "gzip;q=x": false,
	} {
		if f.Add(header); acceptsGzip(header) != want {
			f.Errorf("acceptsGzip(%q) = %v", header, !want)
		}
	}
	f.Fuzz(func(t *testing.T, header string) {
		if acceptsGzip(header) && !strings.Contains(strings.ToLower(header), "gzip") && !strings.Contains(header, "*") {
			t.Error("gzip was not asked for")
		}
	})
}
