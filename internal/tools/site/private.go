package site

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync/atomic"
)

// A Private serves a page that shows hidden state, to those who know its path and no others.
// Any user of the machine can find its port. The page must name its own files by relative paths.
type Private struct {
	page        http.Handler
	token, once string
	onceUsed    atomic.Bool
}

// NewPrivate puts page under a path that cannot be guessed.
func NewPrivate(page http.Handler) *Private {
	token := rand.Text()
	return &Private{page: http.StripPrefix("/"+token, page), token: token, once: rand.Text()}
}

// Path returns where the page is, with a slash at each end.
func (p *Private) Path() string { return "/" + p.token + "/" }

// OneTimePath leads to the page, for the first request only. It is the one to start a browser
// with, because other users can read a program's arguments for as long as it runs.
func (p *Private) OneTimePath() string { return "/" + p.once }

func (p *Private) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Referrer-Policy", "no-referrer")
	first, _, isInside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case same(first, p.token) && isInside:
		p.page.ServeHTTP(w, r)
	case same(first, p.token), same(first, p.once) && !p.onceUsed.Swap(true):
		http.Redirect(w, r, p.Path(), http.StatusSeeOther)
	default:
		http.Error(w, "open this page by the whole URL that its command printed", http.StatusForbidden)
	}
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
