package hub

import (
	"net/url"
	"slices"
	"strings"
)

// ParseOrigin returns an origin's parts, or nil unless it is http or https and a host alone.
func ParseOrigin(origin string) *url.URL {
	u, err := url.Parse(origin)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || !strings.EqualFold(origin, u.Scheme+"://"+u.Host) {
		return nil
	}
	return u
}

// Allows reports whether a request with this Origin header may connect: it comes from no page,
// from a listed origin, or from one that the carrier recognises as the server's own.
func (h *Hub) Allows(origin string, own func(*url.URL) bool) bool {
	listed := func(o string) bool { return o == "*" || strings.EqualFold(o, origin) }
	if origin == "" || slices.ContainsFunc(h.Config.Origins, listed) {
		return true
	}
	u := ParseOrigin(origin)
	return u != nil && own(u)
}
