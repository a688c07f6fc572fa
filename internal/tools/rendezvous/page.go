package rendezvous

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

const (
	callLimit = 10 * time.Second
	// fetchLimit allows for a host that compiles its client and then sends it up a slow line.
	fetchLimit   = 10 * time.Minute
	maxFileBytes = 128 << 20
	// sandbox gives each page an origin of its own, so that it can touch neither the service's cookies
	// and storage nor another host's page.
	sandbox = "sandbox allow-scripts allow-pointer-lock allow-orientation-lock"
)

// Only these headers are passed on. So a host learns nothing of who asks, and can neither set a cookie,
// redirect, nor loosen the sandbox.
var (
	requestHeaders  = []string{"Accept-Encoding", "If-None-Match", "If-Modified-Since"}
	responseHeaders = []string{"Content-Type", "Content-Length", "Content-Encoding", "ETag", "Last-Modified", "X-Uncompressed-Length"}
)

// servePage fetches a file from a host. The host cannot be dialled, so it is asked to call.
func (s *Service) servePage(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", sandbox)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Robots-Tag", "noindex")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "private, no-cache")
	header.Set("Vary", "Accept-Encoding")
	// To a sandboxed page, its own files are of another origin.
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Expose-Headers", "X-Uncompressed-Length")
	h := s.find(r.PathValue("id"))
	switch {
	case s.config.NoPages || r.Header.Get("Service-Worker") != "":
		http.Error(w, "this rendezvous service passes on no pages: join with the invite", http.StatusForbidden)
		return
	case h == nil:
		s.counters.refuse(meet.NoSuchHost)
		http.Error(w, meet.NoSuchHost.Error(), http.StatusNotFound)
		return
	case !h.hasPage:
		http.Error(w, "this host has no page for browsers: join with the invite", http.StatusNotFound)
		return
	}
	slot := s.fetches.take(h.id, s.source(r))
	if slot == nil {
		s.counters.refuse(meet.Busy)
		http.Error(w, meet.Busy.Error(), http.StatusTooManyRequests)
		return
	}
	defer slot.release()
	ctx, cancel := context.WithTimeout(r.Context(), fetchLimit)
	defer cancel()
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(fetchLimit)) // else the server's own stands
	response, err := s.fetch(ctx, h, r)
	if err != nil {
		http.Error(w, meet.HostSilent.Error(), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK || response.StatusCode > 599 || response.ContentLength > maxFileBytes {
		http.Error(w, "the host's answer is not a file of at most 128 MB", http.StatusBadGateway)
		return
	}
	copyHeaders(header, response.Header, responseHeaders)
	w.WriteHeader(response.StatusCode)
	s.passOn(ctx, w, response.Body, slot)
}

func (s *Service) fetch(ctx context.Context, h *host, r *http.Request) (*http.Response, error) {
	target := url.URL{Scheme: "http", Host: "host", Path: "/" + r.PathValue("file")}
	request, err := http.NewRequestWithContext(ctx, r.Method, target.String(), nil)
	if err != nil {
		return nil, err
	}
	copyHeaders(request.Header, r.Header, requestHeaders)
	transport := &http.Transport{
		DialContext:            func(context.Context, string, string) (net.Conn, error) { return s.call(ctx, h) },
		DisableKeepAlives:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: 8 << 10,
	}
	return transport.RoundTrip(request)
}

// passOn copies a file at the slot's rate. If it cannot copy all, it breaks the connection, so that the
// browser does not take a part for the whole.
func (s *Service) passOn(ctx context.Context, w io.Writer, body io.Reader, slot *slot) {
	buf := make([]byte, leastBurst)
	for total := 0; ; {
		n, err := body.Read(buf)
		total += n
		if err != nil && err != io.EOF || total > maxFileBytes || slot.wait(ctx, n) != nil {
			panic(http.ErrAbortHandler)
		}
		s.counters.pageBytes.Add(float64(n))
		if _, gone := w.Write(buf[:n]); gone != nil || err != nil {
			return
		}
	}
}

func copyHeaders(to, from http.Header, names []string) {
	for _, name := range names {
		if value := from.Get(name); value != "" {
			to.Set(name, value)
		}
	}
}

// call returns a connection on which the host serves HTTP.
func (s *Service) call(ctx context.Context, h *host) (net.Conn, error) {
	token := rand.Text()
	answer := make(chan net.Conn)
	s.mu.Lock()
	s.calls[token] = answer
	s.mu.Unlock()
	defer s.takeCall(token)
	h.conn.Write(meet.Message{Call: token})
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	select {
	case conn := <-answer:
		return conn, nil
	case <-h.gone:
		return nil, meet.HostSilent
	case <-ctx.Done():
		return nil, meet.HostSilent
	}
}

func (s *Service) takeCall(token string) chan net.Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := s.calls[token]
	delete(s.calls, token)
	return answer
}

func (s *Service) serveCall(w http.ResponseWriter, r *http.Request) {
	answer := s.takeCall(r.PathValue("token"))
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	socket, err := upgrade(w, r)
	if err != nil {
		return
	}
	select {
	case answer <- callConn{websocket.NetConn(s.ctx, socket, websocket.MessageBinary), socket}:
	case <-time.After(time.Second): // the browser has gone
		_ = socket.CloseNow()
	}
}

// A callConn closes without waiting for the host's goodbye.
type callConn struct {
	net.Conn
	socket *websocket.Conn
}

func (c callConn) Close() error {
	err := c.socket.CloseNow()
	_ = c.Conn.Close() // which stops its timers, and finds the socket closed
	return err
}
