// Package web is a server's endpoint for browsers, whose side is package browser.
//
// Mount the [Endpoint] at any path of an HTTP server. By itself it serves WebSocket. Package
// webtransport adds unreliable datagrams to it, and is apart so that QUIC is linked only if wanted.
//
//	endpoint, err := web.New(web.Config{})
//	mux.Handle("/connect", endpoint)
package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/web/internal/hub"
)

// Config sets an endpoint's limits, over both carriers together. A zero field takes its default.
type Config struct {
	// Origins lists the pages that may connect besides the server's own, each written like
	// "https://example.com:8443", or "*" for all.
	Origins []string
	// TrustedProxies are the reverse proxies whose X-Forwarded-For and X-Forwarded-Host are believed. A client's
	// address is the last in X-Forwarded-For that is not such a proxy's. From anywhere else both are ignored.
	TrustedProxies []netip.Prefix
	// MaxConns is the most connections at once. The default is 1,024.
	MaxConns int
	// MaxConnsPerIP is the most from one IPv4 address or IPv6 /64. The default is 64.
	MaxConnsPerIP int
	// MaxDatagramsPerSec is the rate above which a connection's datagrams are dropped, after
	// a burst of one second's worth. The default is 1,000.
	MaxDatagramsPerSec int
	// IdleTimeout closes a connection that has sent no datagram for so long. The default is 30 s.
	IdleTimeout time.Duration
}

// An Endpoint is a [transport.Endpoint] and the [http.Handler] through which browsers reach it.
// It is a [transport.Limiter], and drops what a slow client cannot take, oldest first.
type Endpoint struct{ hub *hub.Hub }

func init() { hub.Of = func(e transport.Endpoint) *hub.Hub { return e.(*Endpoint).hub } }

// New returns an endpoint, or an error that names the mistake in c.
func New(c Config) (*Endpoint, error) {
	if c.MaxConns < 0 || c.MaxConnsPerIP < 0 || c.MaxDatagramsPerSec < 0 || c.IdleTimeout < 0 {
		return nil, errors.New("web: MaxConns, MaxConnsPerIP, MaxDatagramsPerSec and IdleTimeout cannot be negative")
	}
	c.Origins = slices.Clone(c.Origins)
	for i, origin := range c.Origins {
		if origin == "*" {
			continue
		}
		parsed := hub.ParseOrigin(origin)
		if parsed == nil || strings.Contains(origin, "*") {
			return nil, fmt.Errorf(`web: origin %q is neither "*" nor like "https://example.com:8443"`, origin)
		}
		c.Origins[i] = hub.Canonical(parsed)
	}
	c.TrustedProxies = slices.Clone(c.TrustedProxies)
	c.MaxConns = cmp.Or(c.MaxConns, 1024)
	c.MaxConnsPerIP = cmp.Or(c.MaxConnsPerIP, 64)
	c.MaxDatagramsPerSec = cmp.Or(c.MaxDatagramsPerSec, 1000)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, 30*time.Second)
	return &Endpoint{hub.New(hub.Config(c))}, nil
}

// ServeHTTP upgrades a WebSocket request, on which each binary message is one datagram. With
// "receipts" in its query, text messages tell the client how many of its own have been read.
//
// Any other GET is told how to reach WebTransport, as {"port": N, "hashes": [[32 bytes], ...]}
// with a "host" if that differs from the request's, or {} if there is none.
func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin := r.Header.Get("Origin")
	remote, host := e.sender(r)
	switch {
	case r.Method != http.MethodGet:
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "only GET is served here", http.StatusMethodNotAllowed)
	case !e.hub.Allows(origin, func(u *url.URL) bool {
		return hub.Canonical(u) == hub.Canonical(&url.URL{Scheme: u.Scheme, Host: host})
	}):
		http.Error(w, "pages of this origin may not connect", http.StatusForbidden)
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		e.serveWebSocket(w, r, remote)
	default:
		var offer hub.Offer
		if c := e.hub.Carrier(); c != nil {
			offer = c.Offer((&url.URL{Host: host}).Hostname())
		}
		if origin != "" {
			w.Header().Set("Access-Control-Allow-Origin", origin)
		}
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(offer)
	}
}

// Receive implements [transport.Endpoint]. now must come from the real clock.
func (e *Endpoint) Receive(now time.Time) (transport.Datagram, bool) { return e.hub.Receive(now) }

// Send implements [transport.Endpoint].
func (e *Endpoint) Send(now time.Time, batch []transport.Datagram) { e.hub.Send(now, batch) }

// Room implements [transport.Limiter]. now must come from the real clock.
func (e *Endpoint) Room(now time.Time, to transport.Addr) (bytes int) { return e.hub.Room(now, to) }

// Close ends every connection and stops WebTransport. It waits up to 250 ms for what has
// been sent to leave.
func (e *Endpoint) Close() error { return e.hub.Close() }
