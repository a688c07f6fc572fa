package listen

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/hindcast/hindcast/transport/udp"
)

// bindAttempts bounds the search for a port that is free for both TCP and UDP.
const bindAttempts = 20

func bind(addr string, anyPortIfTaken bool) (net.Listener, *udp.Endpoint, error) {
	name, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot listen on %q: want a host and port, such as %s", addr, DefaultAddr)
	}
	tcp, native, err := bindBoth(name, port)
	for attempt := 1; err != nil && (port == "0" || anyPortIfTaken) && attempt < bindAttempts; attempt++ {
		tcp, native, err = bindBoth(name, "0")
	}
	return tcp, native, err
}

func bindBoth(name, port string) (net.Listener, *udp.Endpoint, error) {
	tcp, err := net.Listen("tcp", net.JoinHostPort(name, port))
	if err != nil {
		return nil, nil, err
	}
	ip, port, _ := net.SplitHostPort(tcp.Addr().String())
	if net.ParseIP(ip).IsUnspecified() {
		ip = name
	}
	native, err := udp.Listen(net.JoinHostPort(ip, port))
	if err != nil {
		_ = tcp.Close()
		return nil, nil, err
	}
	return tcp, native, nil
}

// name fills in the host's addresses and URLs. A host name is kept as it was asked for, as a
// certificate needs it.
func (h *Host) name(asked string, bound netip.AddrPort, secure bool) {
	local, _, _ := net.SplitHostPort(asked)
	shared := local
	if bound.Addr().Unmap().IsUnspecified() {
		local = "localhost"
		shared = cmp.Or(ownAddress(), local)
	}
	port := strconv.Itoa(int(bound.Port()))
	page := url.URL{Scheme: "http", Host: net.JoinHostPort(local, port), Path: "/"}
	if secure {
		page.Scheme = "https"
	}
	h.Addr, h.URL = bound, page.String()
	page.Host = net.JoinHostPort(shared, port)
	h.SharedAddr, h.SharedURL = page.Host, page.String()
}

// warnOfSmallBuffer says so if a server that others can reach was given less room for datagrams than it asked for.
func warnOfSmallBuffer(native *udp.Endpoint, log *slog.Logger) {
	if err := native.CheckBuffer(); err != nil && !native.Addr().Addr().IsLoopback() {
		log.Warn("small UDP buffer", "error", err.Error())
	}
}

// ownAddress returns an IPv4 address of this computer that others may be able to reach, or "". That of the
// default route comes first, since the first interface may be a VPN's or a container's.
func ownAddress() string {
	addrs, _ := net.InterfaceAddrs()
	return firstReachable(append(defaultRouteAddrs(), addrs...))
}

func firstReachable(addrs []net.Addr) string {
	for _, a := range addrs {
		if n, ok := a.(*net.IPNet); ok && n.IP.To4() != nil && n.IP.IsGlobalUnicast() {
			return n.IP.String()
		}
	}
	return ""
}
