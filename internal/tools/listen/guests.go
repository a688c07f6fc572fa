package listen

import (
	"net/http"
	"slices"
)

// OwnAddress returns this computer's first IPv4 address that others may be able to reach, or "".
func OwnAddress() string { return ownAddress() }

// PageOnly returns the page's files and no other route, for guests who come through a rendezvous service.
func (h *Host) PageOnly() http.Handler {
	ofPage := []string{"/", "GET /{$}", "GET /loader.js", "GET /link.txt"}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, pattern := h.mux.Handler(r)
		if !slices.Contains(ofPage, pattern) {
			handler = http.NotFoundHandler()
		}
		handler.ServeHTTP(w, r)
	})
}
