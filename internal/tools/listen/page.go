package listen

import (
	"context"
	"embed"
	"html"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/internal/tools/site"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

var (
	//go:embed page/index.html
	defaultIndex string
	//go:embed page/loader.js
	defaultLoader string
)

// A Page is a game's client for browsers.
type Page struct {
	// Title is the heading of the default index.html.
	Title string
	// Files, if set, are served too. They may replace index.html and loader.js.
	Files fs.FS
	// Program is nil for a game with no such client.
	Program site.Loader
	// WithProgram says that the program brings the whole page, in place of Files and the default.
	WithProgram bool
}

func (p Page) has(name string) bool {
	if p.Files == nil {
		return false
	}
	_, err := fs.Stat(p.Files, name)
	return err == nil
}

func (h *Host) route(ctx context.Context, p Page, browsers http.Handler, pageLink string, log *slog.Logger) {
	h.mux.Handle("/connect", browsers)
	h.mux.Handle("GET /link.txt", text("text/plain", pageLink))
	if p.Program == nil {
		return
	}
	files := p.Files
	if p.WithProgram {
		files = nil
	} else if files == nil {
		files = embed.FS{}
	}
	h.site = sync.OnceValue(func() *site.Site { return site.Load(ctx, files, p.Program, log) })
	h.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { h.site().ServeHTTP(w, r) })
	if p.WithProgram {
		return
	}
	if !p.has("index.html") {
		h.mux.Handle("GET /{$}", text("text/html", strings.ReplaceAll(defaultIndex, "{{.}}", html.EscapeString(p.Title))))
	}
	if !p.has("loader.js") {
		h.mux.Handle("GET /loader.js", text("text/javascript", defaultLoader))
	}
}

func text(mediaType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, body) // a page that has gone needs no answer
	}
}

// placeLink checks a link, and returns it as the page's or, if it names a file, as the server's.
func placeLink(link string) (onPage, onServer string, err error) {
	trial, err := degrade.Wrap(transport.NewMemory(), link)
	if err != nil {
		return "", "", err
	}
	defer trial.Close()
	// A path comes first, may hold commas, and may be followed by a list.
	path := ""
	for item := range strings.SplitAfterSeq(link, ",") {
		path += item
		if info, err := os.Stat(strings.TrimSpace(strings.TrimSuffix(path, ","))); err == nil && !info.IsDir() {
			return "", link, nil
		}
	}
	return link, "", nil
}
