// Package forwarded finds a client's address behind reverse proxies.
package forwarded

import (
	"net/netip"
	"slices"
	"strings"
)

// Proxies are those whose word is taken.
type Proxies []netip.Prefix

// ParseProxy reads a range such as 10.0.0.0/8, or one address.
func ParseProxy(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.Unmap().Prefix(addr.Unmap().BitLen())
	}
	return netip.ParsePrefix(text)
}

// Client returns the address that a request came from, given its peer and its X-Forwarded-For headers, and
// whether that peer is one of the proxies. A peer with no address, as on a Unix socket, gives zero.
func (p Proxies) Client(peer string, headers []string) (client netip.AddrPort, proxied bool) {
	client = parseAddr(peer)
	if !p.has(client) {
		return client, false
	}
	// Each proxy appends its peer. Whatever lies to the left of a stranger may be that stranger's invention.
	for _, hop := range slices.Backward(strings.Split(strings.Join(headers, ","), ",")) {
		before := parseAddr(strings.TrimSpace(hop))
		if !p.has(client) || !before.Addr().IsValid() {
			break
		}
		client = before
	}
	return client, true
}

func (p Proxies) has(peer netip.AddrPort) bool {
	ip := peer.Addr().Unmap().WithZone("")
	return slices.ContainsFunc(p, func(proxy netip.Prefix) bool { return proxy.Contains(ip) })
}

// parseAddr takes an address with or without a port.
func parseAddr(text string) netip.AddrPort {
	if addr, err := netip.ParseAddrPort(text); err == nil {
		return addr
	}
	ip, _ := netip.ParseAddr(text)
	return netip.AddrPortFrom(ip, 0)
}
