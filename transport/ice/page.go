package ice

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

const (
	// maxCalls bounds the files that are being sent at one time.
	maxCalls = 64
	// callLimit allows for a client that must be compiled first, and for a slow line.
	callLimit = 10 * time.Minute
)

// answerCall connects to the service, and serves it one file of the page.
func (h *Host) answerCall(token string) {
	if h.config.Page == nil {
		return
	}
	select {
	case h.calls <- struct{}{}:
	default:
		return
	}
	h.workers.Go(func() {
		defer func() { <-h.calls }()
		ctx, cancel := context.WithTimeout(h.ctx, callLimit)
		defer cancel()
		socket, err := h.service.dial(ctx, meet.CallPath+url.PathEscape(token))
		if err != nil {
			return // the service tells the browser
		}
		defer socket.CloseNow() //nolint:errcheck // it is most often closed already
		serveOnce(websocket.NetConn(ctx, socket, websocket.MessageBinary), h.config.Page)
	})
}

// serveOnce serves HTTP on a connection until either end closes it. The server is given a pipe, since
// it interrupts its own reads with deadlines, and a WebSocket does not outlive one.
func serveOnce(conn net.Conn, page http.Handler) {
	near, far := net.Pipe()
	defer far.Close()
	server := &http.Server{Handler: page, MaxHeaderBytes: 16 << 10, ReadHeaderTimeout: attemptLimit}
	_ = server.Serve(&oneConn{conn: near}) // it returns at once, and leaves the connection being served
	go func() {
		_, _ = io.Copy(far, conn) // however it ends, the request is over
		_ = far.Close()
	}()
	_, _ = io.Copy(conn, far)
	_ = conn.Close() // which waits for the service to have read everything
}

// oneConn is a listener that has a single connection to give.
type oneConn struct {
	conn  net.Conn
	given bool
}

func (l *oneConn) Accept() (net.Conn, error) {
	if l.given {
		return nil, net.ErrClosed
	}
	l.given = true
	return l.conn, nil
}

func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }
func (*oneConn) Close() error     { return nil }
