//go:build !js && !release

package browser_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/internal/tools/proxy"
	"github.com/hindcast/hindcast/transport/web"
)

// The tests here put the trouble below QUIC and TCP.

// reroute makes the offer name the port of a relay, which is given the address of the real one.
func (s *server) reroute(t *testing.T, relay func(to string) net.Addr) {
	answer := httptest.NewRecorder()
	s.endpoint.Load().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
	var offer map[string]any
	if err := json.Unmarshal(answer.Body.Bytes(), &offer); err != nil {
		t.Fatal(err)
	}
	offer["port"] = relay(fmt.Sprint("127.0.0.1:", offer["port"])).(*net.UDPAddr).Port
	text, _ := json.Marshal(offer)
	s.offer.Store(string(text))
}

func (s *server) behindProxy(t *testing.T, spec string) netsim.Link {
	link, err := netsim.Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	s.reroute(t, func(to string) net.Addr {
		p, err := proxy.Listen(proxy.Config{Listen: "127.0.0.1:0", To: to, Link: link, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		go p.Run(t.Context())
		return p.Addr()
	})
	return link
}

// behindTunnel relays for the latest client what fits in an IPv4 packet of 1,280 bytes.
func (s *server) behindTunnel(t *testing.T) {
	s.reroute(t, func(to string) net.Addr {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = socket.Close() })
		server, _ := net.ResolveUDPAddr("udp", to)
		go func() {
			var client net.Addr
			for buf := make([]byte, 2000); ; {
				n, from, err := socket.ReadFrom(buf)
				switch {
				case err != nil:
					return
				case n > 1280-28:
				case from.String() == to:
					_, _ = socket.WriteTo(buf[:n], client)
				default:
					client = from
					_, _ = socket.WriteTo(buf[:n], server)
				}
			}
		}()
		return socket.LocalAddr()
	})
}

// A stall is a listener whose connections deliver nothing while it is locked.
type stall struct {
	net.Listener
	sync.Mutex
	bytesRead atomic.Int64
}

type stalledConn struct {
	net.Conn
	stall *stall
}

func (s *stall) Accept() (net.Conn, error) {
	c, err := s.Listener.Accept()
	return stalledConn{c, s}, err
}

func (c stalledConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.stall.Lock()
	defer c.stall.Unlock()
	c.stall.bytesRead.Add(int64(n))
	return n, err
}

func TestAwkwardPaths(t *testing.T) {
	long.Only(t)
	files := build(t, "echo")
	p := browsertest.Open(t, newServer(t, files, (*httptest.Server).Start).URL, chromedp.IgnoreCertErrors)
	p.Wait(`window.dial !== undefined`)
	serve := func(start func(*httptest.Server)) *server {
		s := newServer(t, files, start)
		s.restart(t, web.Config{Origins: []string{"*"}})
		return s
	}
	// A busy machine may fall back for no fault of the path, so each gets a few tries.
	choosesWebTransport := func(what string, s *server) {
		for range 5 {
			browsertest.Eval[chromedp.Void](p, fmt.Sprintf(`dial(%q, "")`, s.URL+"/connect"))
			p.Wait(`(send("hello"), state().carrier != "")`)
			if browsertest.Eval[string](p, `state().carrier`) == "webtransport" {
				p.Wait(`echoed("x".repeat(1162))`)
				return
			}
		}
		t.Errorf("%s: it always falls back to WebSocket", what)
	}

	far := serve((*httptest.Server).Start)
	far.behindProxy(t, "rtt=400ms")
	choosesWebTransport("400 ms away", far)

	tunnelled := serve((*httptest.Server).Start)
	tunnelled.behindTunnel(t)
	choosesWebTransport("a tunnel of 1,280 bytes", tunnelled)

	choosesWebTransport("a private certificate", serve((*httptest.Server).StartTLS))

	var tcp stall
	stalling := serve(func(s *httptest.Server) {
		tcp.Listener = s.Listener
		s.Listener = &tcp
		s.Start()
	})
	browsertest.Eval[chromedp.Void](p, fmt.Sprintf(`dial(%q, "websocket")`, stalling.URL+"/connect"))
	p.Wait(`echoed("hello") && room() > 0`)
	before := tcp.bytesRead.Load()
	room := func() int {
		tcp.Lock()
		defer tcp.Unlock()
		return browsertest.Eval[int](p, `(async () => {
			for (let i = 0; i < 100; i++) {
				send(...Array(3).fill("x".repeat(1000)))
				await new Promise(r => setTimeout(r, 1))
			}
			return room()
		})()`)
	}()
	p.Wait(`echoed("after the stall")`)
	if stale := tcp.bytesRead.Load() - before; stale > 30_000 || room != 0 {
		t.Errorf("a stalled WebSocket queued %d of 300,000 bytes, and had room for %d", stale, room)
	}
}
