package host

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/internal/arena/webclient/page"
	"github.com/hindcast/hindcast/internal/tools/site"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

const webClient = "./internal/arena/webclient"

func (h *Host) route(ctx context.Context, browsers http.Handler, pageLink string, log *slog.Logger) {
	h.site = sync.OnceValue(func() *site.Site { return site.New(ctx, page.Files, webClient, log) })
	h.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { h.site().ServeHTTP(w, r) })
	h.mux.Handle("/connect", browsers)
	h.mux.HandleFunc("GET /link.txt", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, pageLink) // a page that has gone needs no answer
	})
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
