package hub

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// ParseOrigin returns an origin's parts, or nil unless it is http or https and a host alone.
func ParseOrigin(origin string) *url.URL {
	u, err := url.Parse(origin)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || !strings.EqualFold(origin, u.Scheme+"://"+u.Host) {
		return nil
	}
	return u
}

// Canonical writes an origin as a browser does: in lower case and ASCII, and without its scheme's default port.
func Canonical(origin *url.URL) string {
	name, port := strings.ToLower(origin.Hostname()), origin.Port()
	if ascii, err := idna.Lookup.ToASCII(name); err == nil { // which an IPv6 address is not put in
		name = ascii
	}
	if origin.Scheme == "http" && port == "80" || origin.Scheme == "https" && port == "443" {
		port = ""
	}
	return origin.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(name, port), ":")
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
