// Package site serves a web program: its page, its WebAssembly and the loader for that.
package site

//go:generate go run ../../../cmd/hindcast build-web --out embedded

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

const (
	// LengthHeader gives the WebAssembly's uncompressed length, by which a page shows progress.
	LengthHeader = "X-Uncompressed-Length"
	// downloadLimit is how long a slow link is given to fetch the WebAssembly.
	downloadLimit = 10 * time.Minute
)

// A Site is the [http.Handler] for /hindcast.wasm, /wasm_exec.js and the page's own files.
type Site struct {
	page http.Handler // nil if it comes with the program

	built               chan struct{} // closed once the fields below are set
	err                 error
	plain, gzip, loader asset
	builtPage           http.Handler
}

type asset struct {
	data []byte
	etag string
}

func newAsset(data []byte) asset { return asset{data, fmt.Sprintf(`"%.16x"`, sha256.Sum256(data))} }

// A Loader builds or reads a program.
type Loader func(context.Context) (wasm.Program, error)

// New is [Load] for a main package of this module, given from its root.
func New(ctx context.Context, page fs.FS, pkg string, log *slog.Logger) *Site {
	return Load(ctx, page, func(ctx context.Context) (wasm.Program, error) { return wasm.Build(ctx, pkg) }, log)
}

// Load returns at once, and gets the program in the background until ctx ends. Requests for the
// program wait for that. If it fails, they get a 503 and log is told why. With a nil page, it is the
// program's own that is served, and requests for that wait too.
func Load(ctx context.Context, page fs.FS, program Loader, log *slog.Logger) *Site {
	s := &Site{built: make(chan struct{})}
	if page != nil {
		s.page = http.FileServerFS(page)
	}
	go func() {
		defer close(s.built)
		s.err = s.load(ctx, program)
		if s.err != nil && ctx.Err() == nil {
			log.Error("the web client is unavailable, so browsers cannot join", "cause", s.err)
		}
	}()
	return s
}

func (s *Site) load(ctx context.Context, program Loader) error {
	p, err := program(ctx)
	if err != nil {
		return err
	}
	module, err := p.Unpack()
	s.plain = newAsset(module)
	s.gzip = newAsset(p.Gzip)
	s.loader = newAsset(p.Loader)
	s.builtPage = http.FileServerFS(p.Page)
	return err
}

// Wait returns once the program can be served, or with the reason why it cannot.
func (s *Site) Wait(ctx context.Context) error {
	select {
	case <-s.built:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-cache") // a page from another build would be refused by the server
	h.Set("X-Content-Type-Options", "nosniff")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		h.Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD are served here", http.StatusMethodNotAllowed)
	case r.URL.Path == "/hindcast.wasm" || r.URL.Path == "/wasm_exec.js":
		s.serveProgram(w, r)
	case s.page != nil:
		s.page.ServeHTTP(w, r)
	case s.await(w, r):
		s.builtPage.ServeHTTP(w, r)
	}
}

// await holds a request until the program is built, and reports whether it was. If not, it has answered.
func (s *Site) await(w http.ResponseWriter, r *http.Request) bool {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadLimit))
	if s.Wait(r.Context()) != nil {
		http.Error(w, "the web client could not be built; the server's log says why", http.StatusServiceUnavailable)
		return false
	}
	return true
}

func (s *Site) serveProgram(w http.ResponseWriter, r *http.Request) {
	if !s.await(w, r) {
		return
	}
	h, a := w.Header(), s.loader
	h.Set("Content-Type", "text/javascript; charset=utf-8")
	if r.URL.Path == "/hindcast.wasm" {
		h.Set("Content-Type", "application/wasm")
		h.Set("Vary", "Accept-Encoding")
		h.Set(LengthHeader, strconv.Itoa(len(s.plain.data)))
		a = s.plain
		if acceptsGzip(strings.Join(r.Header.Values("Accept-Encoding"), ",")) {
			a = s.gzip
			h.Set("Content-Encoding", "gzip")
		}
	}
	h.Set("ETag", a.etag)
	r.Header.Del("Range") // a part of a gzip stream is of no use, and many parts cost much
	http.ServeContent(sized{w, len(a.data)}, r, "", time.Time{}, bytes.NewReader(a.data))
}

// sized adds the Content-Length that ServeContent leaves off an encoded body.
type sized struct {
	http.ResponseWriter
	length int
}

func (w sized) WriteHeader(status int) {
	w.Header().Del("Accept-Ranges")
	if status == http.StatusOK {
		w.Header().Set("Content-Length", strconv.Itoa(w.length))
	}
	w.ResponseWriter.WriteHeader(status)
}

// acceptsGzip reads an Accept-Encoding header, in which gzip's own weight overrides that of "*".
func acceptsGzip(header string) bool {
	wildcard := false
	for item := range strings.SplitSeq(strings.ToLower(header), ",") {
		coding, parameter, _ := strings.Cut(item, ";")
		accepted := true
		if weight, ok := strings.CutPrefix(strings.TrimSpace(parameter), "q="); ok {
			q, err := strconv.ParseFloat(weight, 64)
			accepted = err == nil && q > 0
		}
		switch strings.TrimSpace(coding) {
		case "gzip", "x-gzip":
			return accepted
		case "*":
			wildcard = accepted
		}
	}
	return wildcard
}
