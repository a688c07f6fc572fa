package web

import (
	"cmp"
	"net/http"
	"net/netip"
	"strings"

	"github.com/hindcast/hindcast/internal/base/forwarded"
)

// sender returns the client's address and the host that it asked for, as far as trusted proxies vouch for them.
func (e *Endpoint) sender(r *http.Request) (remote netip.AddrPort, host string) {
	remote, proxied := forwarded.Proxies(e.hub.Config.TrustedProxies).Client(r.RemoteAddr, r.Header.Values("X-Forwarded-For"))
	if !proxied {
		return remote, r.Host
	}
	first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	return remote, cmp.Or(strings.TrimSpace(first), r.Host)
}
