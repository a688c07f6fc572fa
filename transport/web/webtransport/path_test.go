package webtransport

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/web"
)

// A path is a client's socket that loses packets below QUIC.
type path struct {
	net.PacketConn
	loseIn  func(packet []byte) bool
	loseOut atomic.Bool

	t        *testing.T
	ctx      context.Context
	endpoint *web.Endpoint
	server   net.Addr
}

func newPath(t *testing.T) *path {
	e, _ := web.New(web.Config{})
	addr, err := Listen(e, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, Config{})
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(func() {
		cancel()
		_ = e.Close()
		_ = socket.Close()
	})
	return &path{PacketConn: socket, t: t, ctx: ctx, endpoint: e, server: net.UDPAddrFromAddrPort(addr)}
}

func (p *path) ReadFrom(buf []byte) (int, net.Addr, error) {
	for {
		n, from, err := p.PacketConn.ReadFrom(buf)
		if err != nil || !p.loseIn(buf[:n]) {
			return n, from, err
		}
	}
}

func (p *path) WriteTo(packet []byte, to net.Addr) (int, error) {
	if p.loseOut.Load() {
		return len(packet), nil
	}
	return p.PacketConn.WriteTo(packet, to)
}

func (p *path) dial(ctx context.Context, _ string, _ *tls.Config, config *quic.Config) (*quic.Conn, error) {
	return quic.Dial(ctx, p, p.server, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{http3.NextProtoH3}}, config)
}

// join opens a session, and returns the address by which the endpoint knows it.
func (p *path) join() (*wt.Session, transport.Addr) {
	client := &wt.Transport{DialAddr: p.dial}
	_, session, err := client.Dial(p.ctx, "https://"+p.server.String(), http.Header{}) //nolint:bodyclose // the body is the session
	if err != nil {
		p.t.Fatal(err)
	}
	_ = session.SendDatagram([]byte("hello"))
	var from transport.Addr
	p.await("a datagram", func() bool {
		d, ok := p.endpoint.Receive(time.Now())
		from = d.Addr
		return ok
	})
	return session, from
}

func (p *path) await(what string, done func() bool) {
	for ; !done(); time.Sleep(time.Millisecond) {
		if p.ctx.Err() != nil {
			p.t.Fatal("gave up waiting for ", what)
		}
	}
}

func TestSettingsComeWithTheHandshake(t *testing.T) {
	p := newPath(t)
	p.loseIn = func(packet []byte) bool {
		// The server hears nothing once it has sent a full packet, which only its handshake fills.
		if len(packet) >= 1200 {
			p.loseOut.Store(true)
		}
		return false
	}
	conn, err := p.dial(p.ctx, "", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := conn.AcceptUniStream(p.ctx); err != nil {
		t.Error("HTTP/3's control stream waits for another round trip:", err)
	}
}

func TestATunnelCarriesTheLargestSnapshot(t *testing.T) {
	p := newPath(t)
	p.loseIn = func(packet []byte) bool { return len(packet) > 1200 }
	session, addr := p.join()
	// One that is too long is lost, and must not be counted as queued for ever.
	for range 10 {
		p.endpoint.Send(time.Now(), []transport.Datagram{{Addr: addr, Data: make([]byte, transport.MaxDatagram)}})
	}
	p.endpoint.Send(time.Now(), []transport.Datagram{{Addr: addr, Data: make([]byte, 1162)}})
	if got, err := session.ReceiveDatagram(p.ctx); len(got) != 1162 {
		t.Errorf("%d bytes arrived: %v", len(got), err)
	}
}

func TestAFullWindowLeavesNoRoomAndQueuesLittle(t *testing.T) {
	p := newPath(t)
	var outage atomic.Bool
	p.loseIn = func([]byte) bool { return outage.Load() }
	session, addr := p.join()
	room := func() int { return transport.Room(p.endpoint, time.Now(), addr) }
	p.await("room", func() bool { return room() >= transport.MaxDatagram })

	outage.Store(true)
	const ticks = 150
	snapshot, now := make([]byte, 1100), time.Now()
	for tick := range byte(ticks) {
		snapshot[0] = tick
		now = now.Add(time.Second / 60)
		p.endpoint.Send(now, []transport.Datagram{{Addr: addr, Data: snapshot}})
		time.Sleep(time.Millisecond)
	}
	for room() > 0 && p.ctx.Err() == nil { // a busy machine may have sent too few to fill it
		p.endpoint.Send(now, []transport.Datagram{{Addr: addr, Data: snapshot}})
		time.Sleep(time.Millisecond)
	}
	if p.ctx.Err() != nil {
		t.Fatal("there is always room")
	}
	outage.Store(false)

	// The newest may itself have left as a probe, so a later one marks the end.
	p.await("room after the outage", func() bool { return room() > 0 })
	p.endpoint.Send(now, []transport.Datagram{{Addr: addr, Data: []byte{ticks}}})
	stale := 0
	for ; ; stale++ {
		got, err := session.ReceiveDatagram(p.ctx)
		if err != nil {
			t.Fatal("nothing fresh came:", err)
		}
		if got[0] == ticks {
			break
		}
	}
	if stale > 16 {
		t.Errorf("%d stale snapshots were queued", stale)
	}
}
