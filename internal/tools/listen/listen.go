// Package listen opens a server to its players: native clients on UDP, and the page, WebSocket
// and WebTransport for browsers.
package listen

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/hindcast/hindcast/internal/tools/certs"
	"github.com/hindcast/hindcast/internal/tools/site"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/web"
	"github.com/hindcast/hindcast/transport/web/webtransport"
)

// DefaultAddr is where a host listens unless told otherwise.
const DefaultAddr = "127.0.0.1:7777"

// Config says where and how to listen. Every field may be left zero.
type Config struct {
	// Addr is the host:port for both UDP and TCP. Port 0 picks one that is free for both.
	Addr string
	// AnyPortIfTaken picks a free port when that of Addr cannot be had.
	AnyPortIfTaken bool
	// TLS turns the page to HTTPS. WebTransport uses its certificate if that is public.
	TLS certs.Config
	// Origins, TrustedProxies, MaxConns and MaxConnsPerIP are as in [web.Config].
	Origins                 []string
	TrustedProxies          []netip.Prefix
	MaxConns, MaxConnsPerIP int
	// WebTransportAddr is a UDP host:port other than Addr. The default is Addr's host and a free port.
	WebTransportAddr string
	// NoWebTransport leaves browsers with WebSocket alone.
	NoWebTransport bool
	// Link is a bad network for each browser. A list or a profile is handed to the page, whose
	// panel can then change it. A file, which a page cannot read, is applied at the web endpoint.
	Link string
	// Page is what browsers are served.
	Page Page
	// Logger is told of failures that come after Listen has returned.
	Logger *slog.Logger
}

// A Host is a set of open listeners.
type Host struct {
	// Endpoints are UDP's and the browsers', for the server's configuration.
	Endpoints []transport.Endpoint
	// Addr is what both UDP and TCP are bound to.
	Addr netip.AddrPort
	// WebTransportAddr is zero without WebTransport.
	WebTransportAddr netip.AddrPort
	// URL is the page as reached from this computer.
	URL string
	// SharedAddr and SharedURL are the host:port and the page to give to others. On a wildcard bind
	// they name one of this computer's own addresses.
	SharedAddr, SharedURL string

	certificates *certs.Source // nil without TLS
	mux          *http.ServeMux
	site         func() *site.Site
	stop         context.CancelFunc
	served       sync.WaitGroup
}

// Listen binds every listener and serves HTTP until ctx ends or the host is closed. The endpoints
// outlive ctx, so that a server can still say goodbye through them. The web client is built when it
// is first asked for, or by [Host.Prepare].
func Listen(ctx context.Context, c Config) (*Host, error) {
	log := cmp.Or(c.Logger, slog.Default())
	certificates, err := certs.Open(c.TLS)
	if err != nil {
		return nil, err
	}
	pageLink, serverLink, err := placeLink(c.Link)
	if err != nil {
		return nil, err
	}
	browsers, err := web.New(web.Config{Origins: c.Origins, TrustedProxies: c.TrustedProxies, MaxConns: c.MaxConns, MaxConnsPerIP: c.MaxConnsPerIP})
	if err != nil {
		return nil, err
	}
	tcp, native, err := bind(cmp.Or(c.Addr, DefaultAddr), c.AnyPortIfTaken)
	if err != nil {
		return nil, errors.Join(err, browsers.Close())
	}

	h := &Host{Endpoints: []transport.Endpoint{native, browsers}, certificates: certificates, mux: http.NewServeMux()}
	ctx, h.stop = context.WithCancel(ctx)
	if err := h.openToBrowsers(c, browsers, tcp.Addr(), serverLink); err != nil {
		return nil, errors.Join(err, tcp.Close(), h.Close())
	}
	h.name(cmp.Or(c.Addr, DefaultAddr), native.Addr(), certificates != nil)
	h.route(ctx, c.Page, browsers, pageLink, log)
	warnOfSmallBuffer(native, log)
	var secure *tls.Config
	if certificates != nil {
		secure = certificates.TLS()
		go certificates.Keep(ctx, log) // not waited for, as an order cannot be interrupted
	}
	h.served.Go(func() {
		if err := site.Serve(ctx, tcp, h.mux, secure, c.TrustedProxies...); err != nil {
			log.Error("the page is no longer served", "cause", err)
		}
	})
	return h, nil
}

func (h *Host) openToBrowsers(c Config, browsers *web.Endpoint, page net.Addr, link string) (err error) {
	if !c.NoWebTransport {
		config := webtransport.Config{Addr: c.WebTransportAddr}
		if h.certificates != nil {
			config.Certificate = h.certificates.Current
		}
		h.WebTransportAddr, err = webtransport.Listen(browsers, page, config)
		if err != nil {
			return fmt.Errorf("listen for WebTransport: %w", err)
		}
	}
	if link != "" {
		slow, err := degrade.Wrap(browsers, link)
		if err != nil {
			return err
		}
		h.Endpoints[1] = slow
	}
	return nil
}

// ReloadCertificate looks for a renewed certificate now, as the host does every ten seconds anyway.
func (h *Host) ReloadCertificate() {
	if h.certificates != nil {
		h.certificates.Reload()
	}
}

// Handle adds a handler beside the page, with a pattern of [http.ServeMux].
func (h *Host) Handle(pattern string, handler http.Handler) { h.mux.Handle(pattern, handler) }

// Prepare builds the web client now, and returns once it can be served or with the reason why not.
func (h *Host) Prepare(ctx context.Context) error { return h.site().Wait(ctx) }

// Close stops serving and closes the endpoints, whether or not a server already has.
func (h *Host) Close() (err error) {
	h.stop()
	for _, e := range h.Endpoints {
		err = errors.Join(err, e.Close())
	}
	h.served.Wait()
	return err
}
