// Package webtransport adds WebTransport datagrams to a [web.Endpoint]. Unlike on WebSocket, a lost
// packet then delays no other. Browsers that cannot reach it fall back to WebSocket.
package webtransport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/hindcast/hindcast/transport/web"
	"github.com/hindcast/hindcast/transport/web/internal/hub"
)

const (
	// sessionLimit is how long a QUIC connection may take to open its one session.
	sessionLimit = 5 * time.Second
	// firstPacketBytes is the least that QUIC allows, and fits a tunnel of 1,280 bytes where
	// quic-go's default does not. It holds a datagram of 1,162 until QUIC finds that the path takes more.
	firstPacketBytes = 1200
	// windowBytes bounds what a client's streams can make the server hold. Only HTTP/3's own are used.
	windowBytes = 16 << 10
)

// Config says where to listen and with which certificate. The zero value needs no set-up.
type Config struct {
	// Addr is the UDP host:port. The default is the page's host and any free port; set a port
	// that a firewall can let through. It cannot be the port of a native UDP endpoint.
	Addr string
	// Certificate, if set, returns the current certificate for the page's host name, or nil. It is called for each
	// connection, so a renewal takes effect at once. The certificate is presented only if it comes from a public
	// authority, as Chromium's QUIC refuses a private one. Otherwise the server signs and renews its own, and
	// pages learn the hashes from the endpoint.
	Certificate func() *tls.Certificate
}

// Listen serves WebTransport for e until e is closed, and returns the UDP address it is bound to.
//
// page is the address of the HTTP listener that serves e. The server's own origin is taken to be
// the host name dialled, with page's port or the scheme's default. If pages reach the server by
// another port, list their origin in [web.Config].
func Listen(e *web.Endpoint, page net.Addr, c Config) (netip.AddrPort, error) {
	host, pagePort, err := net.SplitHostPort(page.String())
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("webtransport: the page's address: %w", err)
	}
	if c.Addr == "" {
		c.Addr = net.JoinHostPort(host, "0")
	}
	socket, err := net.ListenPacket("udp", c.Addr)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("webtransport: %w", err)
	}
	s := &server{hub: hub.Of(e), socket: socket, addr: socket.LocalAddr().(*net.UDPAddr).AddrPort(), pagePort: pagePort, renewed: c.Certificate}
	if err := s.start(); err != nil {
		_ = s.Close()
		return netip.AddrPort{}, fmt.Errorf("webtransport: %w", err)
	}
	return s.addr, nil
}

type server struct {
	hub      *hub.Hub
	socket   net.PacketConn
	addr     netip.AddrPort
	pagePort string
	own      certificates
	renewed  func() *tls.Certificate // or nil
	quic     quic.Transport
	sessions wt.Server
}

type connKey struct{}

// A pending is a QUIC connection and the timer that closes it unless it opens a session.
type pending struct {
	conn  *quic.Conn
	timer *time.Timer
}

// certificate returns the one to present.
func (s *server) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if cert := s.public(); cert != nil {
		return cert, nil
	}
	cert, _, err := s.own.at(time.Now())
	return cert, err
}

func (s *server) start() error {
	s.sessions.CheckOrigin = s.allows
	// No stream is used, but Safari refuses a server that does not announce all three limits.
	s.sessions.Config = &wt.Config{MaxIncomingStreams: 1, MaxIncomingUniStreams: 1, MaxIncomingData: windowBytes}
	s.sessions.H3 = &http3.Server{
		Handler:        s,
		MaxHeaderBytes: windowBytes,
		ConnContext: func(ctx context.Context, conn *quic.Conn) context.Context {
			timer := time.AfterFunc(sessionLimit, func() { _ = conn.CloseWithError(0, "no session") })
			return context.WithValue(ctx, connKey{}, pending{conn, timer})
		},
	}
	s.quic.Conn = s.socket
	s.quic.VerifySourceAddress = func(net.Addr) bool { return true } // no state for an unproved address
	s.quic.ConnContext = s.reserve
	// Accepting early sends HTTP/3's settings with the handshake. A browser waits for them before it
	// asks for a session, so this saves a round trip.
	listener, err := s.quic.ListenEarly(http3.ConfigureTLSConfig(&tls.Config{GetCertificate: s.certificate}), &quic.Config{
		InitialPacketSize:                firstPacketBytes,
		Tracer:                           newWindow,
		EnableDatagrams:                  true,
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
		MaxIdleTimeout:                   s.hub.Config.IdleTimeout,
		MaxIncomingStreams:               2,
		MaxIncomingUniStreams:            8,
		InitialStreamReceiveWindow:       windowBytes,
		MaxStreamReceiveWindow:           windowBytes,
		InitialConnectionReceiveWindow:   4 * windowBytes,
		MaxConnectionReceiveWindow:       4 * windowBytes,
	})
	if err != nil {
		return err
	}
	if !s.hub.Attach(s) {
		return errors.New("the endpoint is closed or already has WebTransport")
	}
	go func() {
		for {
			conn, err := listener.Accept(context.Background())
			if err != nil {
				return
			}
			go func() {
				_ = s.sessions.ServeQUICConn(conn)
				_ = conn.CloseWithError(0, "")
			}()
		}
	}()
	return nil
}

// public returns the renewed certificate if browsers will take it, or nil.
func (s *server) public() *tls.Certificate {
	if s.renewed == nil {
		return nil
	}
	if cert := s.renewed(); cert != nil && isLogged(*cert) {
		return cert
	}
	return nil
}

// reserve counts a connection from before its key exchange until it ends.
func (s *server) reserve(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	release, ok := s.hub.Reserve(client.RemoteAddr.(*net.UDPAddr).AddrPort().Addr())
	if !ok {
		return nil, errors.New("too many connections")
	}
	context.AfterFunc(ctx, release)
	return ctx, nil
}

func (s *server) allows(r *http.Request) bool {
	dialled := (&url.URL{Host: r.Host}).Hostname()
	return s.hub.Allows(r.Header.Get("Origin"), func(origin *url.URL) bool {
		name := origin.Hostname()
		sameHost := strings.EqualFold(name, dialled) || s.hostFor(name) != "" && s.hostFor(name) == dialled
		return sameHost && (origin.Port() == "" || origin.Port() == s.pagePort)
	})
}

// hostFor returns the address that a page should dial in place of its host name, if any.
// A browser's QUIC tries only one of localhost's two addresses.
func (s *server) hostFor(hostname string) string {
	if hostname == "localhost" && s.addr.Addr().IsLoopback() {
		return s.addr.Addr().Unmap().String()
	}
	return ""
}

func (s *server) Offer(hostname string) hub.Offer {
	offer := hub.Offer{Port: int(s.addr.Port()), Host: s.hostFor(hostname)}
	if s.public() == nil {
		var err error
		_, offer.Hashes, err = s.own.at(time.Now())
		if err != nil {
			return hub.Offer{}
		}
	}
	return offer
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	session, err := s.sessions.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	if p := r.Context().Value(connKey{}).(pending); p.timer.Stop() {
		s.hub.Serve(conn{session, p.conn, p.conn.QlogTrace().(*window)}, p.conn.RemoteAddr().(*net.UDPAddr).AddrPort())
	}
}

func (s *server) Close() error {
	return errors.Join(s.sessions.Close(), s.quic.Close(), s.socket.Close())
}
