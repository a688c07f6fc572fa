package web

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/hindcast/hindcast/transport"
)

const (
	// frameBytes is the most that a datagram takes on the wire, with its frame's header.
	frameBytes = transport.MaxDatagram + 14
	// sendBufferBytes caps the kernel's buffer where unsent bytes cannot be capped by themselves.
	sendBufferBytes = 32 << 10
)

var (
	errFlood       = errors.New("web: the client sends too fast")
	errNotDatagram = errors.New("web: a message is not a datagram")
)

func (e *Endpoint) serveWebSocket(w http.ResponseWriter, r *http.Request, remote netip.AddrPort) {
	release, ok := e.hub.Reserve(remote.Addr())
	if !ok {
		http.Error(w, "the server takes no more connections", http.StatusServiceUnavailable)
		return
	}
	defer release()
	bytesPerSec := e.hub.Config.MaxDatagramsPerSec * frameBytes
	wire := &meteredConn{budget: rate.NewLimiter(rate.Limit(bytesPerSec), 2*bytesPerSec)}
	ws, err := websocket.Accept(hijacker{w, wire}, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // ServeHTTP checked the origin
	if err != nil {
		return
	}
	defer func() { _ = ws.CloseNow() }()
	s := &socket{ws: ws, tcp: wire.Conn, receipts: receipts{wake: make(chan struct{}, 1)}}
	if tls, ok := s.tcp.(interface{ NetConn() net.Conn }); ok {
		s.tcp = tls.NetConn()
	}
	if tcp, ok := s.tcp.(*net.TCPConn); ok {
		s.raw, _ = tcp.SyscallConn() // without it, Room goes by the buffer's size
		s.ready = limitUnsent(tcp)
		if s.ready == nil {
			_ = tcp.SetWriteBuffer(sendBufferBytes)
		}
	}
	if r.URL.Query().Has("receipts") {
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		go s.receipts.send(ctx, s)
	}
	e.hub.Serve(s, remote)
}

// A hijacker puts a meteredConn under the WebSocket.
type hijacker struct {
	http.ResponseWriter
	wire *meteredConn
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	h.wire.Conn = conn
	return h.wire, buffers, err
}

// A meteredConn fails when it is flooded, even with pings and empty frames that carry no datagram.
type meteredConn struct {
	net.Conn
	budget *rate.Limiter
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if !c.budget.AllowN(time.Now(), n) {
		return 0, errFlood
	}
	return n, err
}

// A socket implements hub.Conn.
type socket struct {
	ws       *websocket.Conn
	tcp      net.Conn
	raw      syscall.RawConn
	ready    func() error
	receipts receipts
	buf      [transport.MaxDatagram + 1]byte
}

func (s *socket) Read() ([]byte, error) {
	kind, message, err := s.ws.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	for n := 0; kind == websocket.MessageBinary && n < len(s.buf); {
		more, err := message.Read(s.buf[n:])
		n += more
		if err == io.EOF { // a cut connection gives a wrapped EOF, which ends no message
			s.receipts.count()
			return s.buf[:n], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, errNotDatagram
}

func (s *socket) Room(time.Time) int {
	if s.raw == nil {
		return sendBufferBytes
	}
	return tcpRoom(s.raw)
}

func (s *socket) Ready() error {
	if s.ready == nil {
		return nil
	}
	return s.ready()
}

func (s *socket) Write(data []byte) error {
	return s.ws.Write(context.Background(), websocket.MessageBinary, data)
}

func (s *socket) Finish() { _ = s.ws.Close(websocket.StatusGoingAway, "") }

func (s *socket) Abort() { _ = s.tcp.Close() }
