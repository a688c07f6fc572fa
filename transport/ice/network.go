package ice

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

// A network is the system's, or a test's.
type network interface {
	// ListenUDP opens a socket on a free port. The zero address means every one.
	ListenUDP(ip netip.Addr) (socket, error)
	DialContext(ctx context.Context, network, addr string) (net.Conn, error)
	// Resolve returns an address of a name to which there is a route.
	Resolve(ctx context.Context, name string) (netip.Addr, error)
	Addresses() []netip.Addr
}

type socket = interface {
	ReadFromUDPAddrPort(buf []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(data []byte, to netip.AddrPort) (int, error)
	SetWriteDeadline(time.Time) error
	LocalAddr() net.Addr
	Close() error
}

type system struct{ net.Dialer }

func orSystem(n network) network {
	if n == nil {
		return &system{}
	}
	return n
}

func (*system) ListenUDP(ip netip.Addr) (socket, error) {
	return net.ListenUDP("udp", &net.UDPAddr{IP: ip.AsSlice()})
}

// Resolve prefers IPv4, since that is where a NAT hides the address that STUN finds.
func (*system) Resolve(ctx context.Context, name string) (netip.Addr, error) {
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	if err != nil {
		return netip.Addr{}, err
	}
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	for _, ip := range ips {
		// To connect a UDP socket looks for a route, and sends nothing.
		if trial, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip.Unmap(), 9))); err == nil {
			return ip.Unmap(), trial.Close()
		}
	}
	return netip.Addr{}, fmt.Errorf("no route to %s", name)
}

func (*system) Addresses() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces() // without them, STUN still finds an address
	for _, i := range interfaces {
		addrs, _ := i.Addrs()
		for _, addr := range addrs {
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil && i.Flags&net.FlagUp != 0 {
				ips = append(ips, prefix.Addr())
			}
		}
	}
	return ips
}

// A service is a rendezvous service, and the way there.
type service struct {
	meet.Service
	network network
}

// dial opens a WebSocket at one of the service's routes. It follows no redirect and uses no proxy.
func (s service) dial(ctx context.Context, route string) (*websocket.Conn, error) {
	client := &http.Client{
		Transport:     &http.Transport{DialContext: s.network.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 16 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	options := &websocket.DialOptions{HTTPClient: client, Subprotocols: []string{meet.Protocol}}
	socket, response, err := websocket.Dial(ctx, s.String()+route, options) //nolint:bodyclose // Dial closes it
	switch {
	case err == nil:
		return socket, nil
	case response == nil:
		return nil, unreachable(err)
	case response.StatusCode == http.StatusTooManyRequests:
		return nil, meet.Busy
	}
	return nil, unreachable(fmt.Errorf("%s answers with status %d, and not as one", s, response.StatusCode))
}

func unreachable(cause error) error {
	if inner, ok := errors.AsType[*url.Error](cause); ok {
		cause = inner.Err // the URL holds the host's ID
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return fmt.Errorf("%w (it did not answer in time)", meet.Unreachable)
	}
	return fmt.Errorf("%w (%w)", meet.Unreachable, cause)
}

// findUDP returns the STUN and TURN server that an introduction names. Only a service on this computer
// may name one that is.
func (s service) findUDP(ctx context.Context, in *meet.Introduction) (netip.AddrPort, error) {
	ip, err := s.network.Resolve(ctx, s.Name)
	isLocal := err == nil && ip.IsLoopback()
	if in.Host != "" {
		ip, err = s.network.Resolve(ctx, in.Host)
	}
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("%w (%w)", meet.UDPBlocked, err)
	}
	if !ip.IsGlobalUnicast() && (!isLocal || !ip.IsLoopback()) {
		return netip.AddrPort{}, fmt.Errorf("%w (it names %v for STUN)", meet.UDPBlocked, ip)
	}
	return netip.AddrPortFrom(ip, in.Port), nil
}

func addrPort(addr net.Addr) netip.AddrPort {
	udp, ok := addr.(*net.UDPAddr)
	if !ok {
		return netip.AddrPort{}
	}
	return unmap(udp.AddrPort())
}

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }
