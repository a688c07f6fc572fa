package site

import (
	"bytes"
	"context"
	"crypto/tls"
	"log"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/base/inbox"
)

const (
	maxRequestBytes = 16 << 10
	// Connections that have become WebSockets are counted by their endpoint instead.
	maxConns, maxConnsPerHost = 2048, 256
	shutdownGrace             = time.Second
)

// Serve answers HTTP on l, or HTTPS if config is not nil, with limits on time, size and
// connections. A proxy may have all the connections. When ctx ends it closes l and returns nil.
func Serve(ctx context.Context, l net.Listener, h http.Handler, config *tls.Config, proxies ...netip.Prefix) error {
	limits := &connLimits{proxies: proxies, hosts: map[net.Conn]netip.Addr{}, counts: map[netip.Addr]int{}}
	server := &http.Server{
		Handler:           http.MaxBytesHandler(h, maxRequestBytes),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      30 * time.Second,
		IdleTimeout:       30 * time.Second,
		MaxHeaderBytes:    maxRequestBytes,
		ConnState:         limits.track,
		ErrorLog:          log.New(quietLog{}, "", 0),
	}
	if config != nil {
		config = config.Clone()
		config.NextProtos = append([]string{"http/1.1"}, config.NextProtos...) // one request a connection keeps the limits meaningful
		l = tls.NewListener(l, config)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	defer server.Close()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace)
	<-failed
	return nil
}

// quietLog passes on all but failed TLS handshakes, with which any scanner could fill the log.
type quietLog struct{}

func (quietLog) Write(line []byte) (int, error) {
	if !bytes.HasPrefix(line, []byte("http: TLS handshake error")) {
		log.Print(string(line))
	}
	return len(line), nil
}

type connLimits struct {
	proxies []netip.Prefix

	mu     sync.Mutex
	hosts  map[net.Conn]netip.Addr
	counts map[netip.Addr]int
}

func (l *connLimits) track(c net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch host, counted := l.hosts[c]; {
	case state == http.StateNew:
		remote, _ := netip.ParseAddrPort(c.RemoteAddr().String())
		host = inbox.Host(remote.Addr())
		isProxy := slices.ContainsFunc(l.proxies, func(p netip.Prefix) bool { return p.Contains(remote.Addr().Unmap()) })
		if len(l.hosts) >= maxConns || l.counts[host] >= maxConnsPerHost && !isProxy {
			_ = c.Close()
			return
		}
		l.hosts[c] = host
		l.counts[host]++
	case counted && (state == http.StateClosed || state == http.StateHijacked):
		delete(l.hosts, c)
		l.counts[host]--
		if l.counts[host] == 0 {
			delete(l.counts, host)
		}
	}
}
