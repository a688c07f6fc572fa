package web

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// sender returns the client's address and the host that it asked for, as far as trusted proxies vouch for them.
func (e *Endpoint) sender(r *http.Request) (remote netip.AddrPort, host string) {
	remote = parseAddr(r.RemoteAddr)
	if !e.trusts(remote) {
		return remote, r.Host
	}
	// Each proxy appends its peer. Whatever lies to the left of a stranger may be that stranger's invention.
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		peer := parseAddr(strings.TrimSpace(hop))
		if !e.trusts(remote) || !peer.Addr().IsValid() {
			break
		}
		remote = peer
	}
	first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ",")
	return remote, cmp.Or(strings.TrimSpace(first), r.Host)
}

func (e *Endpoint) trusts(peer netip.AddrPort) bool {
	ip := peer.Addr().Unmap().WithZone("")
	return slices.ContainsFunc(e.hub.Config.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// parseAddr takes an address with or without a port. A Unix socket has none, and gives zero.
func parseAddr(text string) netip.AddrPort {
	if addr, err := netip.ParseAddrPort(text); err == nil {
		return addr
	}
	ip, _ := netip.ParseAddr(text)
	return netip.AddrPortFrom(ip, 0)
}
