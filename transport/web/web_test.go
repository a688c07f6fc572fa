package web

import (
	"context"
	"encoding/binary"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/hindcast/hindcast/transport"
)

type fixture struct {
	*Endpoint
	t   *testing.T
	ctx context.Context
	url string
}

func start(t *testing.T, c Config) fixture {
	e, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(e)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(func() {
		cancel()
		_ = e.Close()
		server.Close()
	})
	return fixture{e, t, ctx, server.URL}
}

// dial returns the HTTP status, and the connection if there is one. Its receive buffer is small.
func (f fixture) dial(origin string) (*websocket.Conn, int) {
	client := &http.Client{Transport: &http.Transport{DialContext: func(_ context.Context, network, addr string) (net.Conn, error) {
		c, err := net.Dial(network, addr)
		if err == nil {
			err = c.(*net.TCPConn).SetReadBuffer(32 << 10)
		}
		return c, err
	}}}
	ws, r, err := websocket.Dial(f.ctx, f.url, &websocket.DialOptions{HTTPClient: client, HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // Dial closes it
	if r == nil {
		f.t.Fatal(err)
	}
	if ws != nil {
		f.t.Cleanup(func() { _ = ws.CloseNow() })
	}
	return ws, r.StatusCode
}

func (f fixture) await() transport.Datagram {
	for ; f.ctx.Err() == nil; time.Sleep(time.Millisecond) {
		if d, ok := f.Receive(time.Now()); ok {
			return d
		}
	}
	f.t.Fatal("nothing arrived")
	return transport.Datagram{}
}

func (f fixture) join() (*websocket.Conn, transport.Addr) {
	ws, _ := f.dial("")
	_ = ws.Write(f.ctx, websocket.MessageBinary, []byte("hello"))
	return ws, f.await().Addr
}

func (f fixture) expectEnd(ws *websocket.Conn, why string) {
	if _, _, err := ws.Read(f.ctx); err == nil || f.ctx.Err() != nil {
		f.t.Errorf("%s did not end the connection", why)
	}
}

func TestOrigins(t *testing.T) {
	f := start(t, Config{Origins: []string{"https://game.example"}})
	for origin, allowed := range map[string]bool{
		"": true, f.url: true, "https://GAME.example": true,
		"null": false, "http://game.example": false, "https://game.example:8443": false, "http://127.0.0.1:1": false,
	} {
		if ws, status := f.dial(origin); (ws != nil) != allowed {
			t.Errorf("origin %q: status %d", origin, status)
		}
	}
	for _, bad := range []string{"game.example", "https://game.example/", "https://*.example"} {
		if _, err := New(Config{Origins: []string{bad}}); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("listing %q gave %v", bad, err)
		}
	}
}

func TestConnectionLimits(t *testing.T) {
	for _, c := range []Config{{MaxConns: 1}, {MaxConnsPerIP: 1}} {
		f := start(t, c)
		first, _ := f.join()
		if _, status := f.dial(""); status != http.StatusServiceUnavailable {
			t.Errorf("%+v: the second connection got status %d", c, status)
		}
		_ = first.CloseNow()
		for ws, _ := f.dial(""); ws == nil; ws, _ = f.dial("") { // dial fails the test in the end
			time.Sleep(time.Millisecond)
		}
	}
}

func TestMisbehaviourEndsAConnection(t *testing.T) {
	f := start(t, Config{MaxDatagramsPerSec: 5})
	ws, _ := f.join()
	_ = ws.Write(f.ctx, websocket.MessageBinary, make([]byte, transport.MaxDatagram+1))
	f.expectEnd(ws, "a long message")
	ws, _ = f.join()
	_ = ws.Write(f.ctx, websocket.MessageText, []byte("text"))
	f.expectEnd(ws, "text")
	ws, _ = f.join()
	for range 100 {
		_ = ws.Write(f.ctx, websocket.MessageBinary, make([]byte, 1000))
	}
	f.expectEnd(ws, "a flood")

	f = start(t, Config{IdleTimeout: 50 * time.Millisecond})
	ws, _ = f.dial("")
	f.expectEnd(ws, "idling")
}

func TestDatagramsOverTheRateAreDropped(t *testing.T) {
	f := start(t, Config{MaxDatagramsPerSec: 10})
	ws, _ := f.join()
	for range 500 {
		_ = ws.Write(f.ctx, websocket.MessageBinary, nil)
	}
	_ = ws.Close(websocket.StatusNormalClosure, "") // returns once the server has read them all
	n := 0
	for _, ok := f.Receive(time.Now()); ok; _, ok = f.Receive(time.Now()) {
		n++
	}
	if n < 9 || n > 100 {
		t.Errorf("%d of 500 got through", n)
	}
}

func TestAStalledClientGetsTheNewestAndHarmsNobody(t *testing.T) {
	f := start(t, Config{})
	stalled, stalledAddr := f.join()
	healthy, healthyAddr := f.join()
	const ticks = 1000
	snapshot, now := make([]byte, 1000), time.Now()
	for tick := range uint16(ticks) {
		binary.BigEndian.PutUint16(snapshot, tick)
		now = now.Add(time.Second / 60)
		f.Send(now, []transport.Datagram{{Addr: stalledAddr, Data: snapshot}, {Addr: healthyAddr, Data: snapshot}})
		if _, got, err := healthy.Read(f.ctx); err != nil || binary.BigEndian.Uint16(got) != tick {
			t.Fatalf("tick %d: %v", tick, err)
		}
	}
	if room := f.Room(now, stalledAddr); runtime.GOOS == "linux" && room != 0 {
		t.Errorf("the stalled client has room for %d bytes", room)
	}
	if room := f.Room(now, healthyAddr); room < transport.MaxDatagram {
		t.Errorf("the healthy client has room for %d bytes", room)
	}
	stale := 0
	for ; ; stale++ {
		_, got, err := stalled.Read(f.ctx)
		if err != nil {
			t.Fatal("the newest never came:", err)
		} else if binary.BigEndian.Uint16(got) == ticks-1 {
			break
		}
	}
	if t.Log(stale, "stale snapshots"); runtime.GOOS == "linux" && stale > 80 { // 64 fit in the client's own buffer
		t.Error("stale snapshots were queued")
	}
}

func TestReceiptsCountWhatWasRead(t *testing.T) {
	f := start(t, Config{})
	f.url += "?receipts=1"
	ws, _ := f.dial("")
	for _, want := range []string{"0", "1", "2"} {
		if kind, got, err := ws.Read(f.ctx); kind != websocket.MessageText || string(got) != want {
			t.Fatalf("read %q, want %q: %v", got, want, err)
		}
		_ = ws.Write(f.ctx, websocket.MessageBinary, []byte("input"))
	}
}

func TestCloseSendsTheLastWord(t *testing.T) {
	f := start(t, Config{})
	ws, addr := f.join()
	f.Send(time.Now(), []transport.Datagram{{Addr: addr, Data: []byte("bye")}})
	_ = f.Close()
	if _, got, err := ws.Read(f.ctx); string(got) != "bye" {
		t.Errorf("read %q, %v", got, err)
	}
	if _, status := f.dial(""); status != http.StatusServiceUnavailable {
		t.Errorf("a closed endpoint answered %d", status)
	}
}
