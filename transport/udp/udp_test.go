package udp

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/transport"
)

var makers = map[string]socketMaker{"native": newSocket, "portable": newPortableSocket}

func eachSocket(t *testing.T, f func(t *testing.T, maker socketMaker)) {
	for name, maker := range makers {
		t.Run(name, func(t *testing.T) { f(t, maker) })
	}
}

func opened(t testing.TB, open func(string, socketMaker) (*Endpoint, error), addr string, maker socketMaker) *Endpoint {
	t.Helper()
	e, err := open(addr, maker)
	if err != nil && strings.Contains(addr, "::") {
		t.Skip("no IPv6:", err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func send(e *Endpoint, to transport.Addr, payloads ...[]byte) {
	var batch []transport.Datagram
	for _, p := range payloads {
		batch = append(batch, transport.Datagram{Addr: to, Data: p})
	}
	e.Send(time.Now(), batch)
}

func await(t testing.TB, e *Endpoint) transport.Datagram {
	t.Helper()
	for end := time.Now().Add(5 * time.Second); time.Now().Before(end); time.Sleep(200 * time.Microsecond) {
		if d, ok := e.Receive(time.Now()); ok {
			return d
		}
	}
	t.Fatal("nothing arrived")
	return transport.Datagram{}
}

func echo(t testing.TB, server, client *Endpoint, payload []byte) {
	t.Helper()
	send(client, transport.Addr{}, payload)
	d := await(t, server)
	send(server, d.Addr, d.Data)
	if got := await(t, client).Data; !bytes.Equal(got, payload) {
		t.Fatalf("echo gave %d bytes %.8q, want %d bytes %.8q", len(got), got, len(payload), payload)
	}
}

func TestEchoOverEachFamily(t *testing.T) {
	for _, c := range [][2]string{{"", "127.0.0.1"}, {"[::1]:0", "[::1]"}, {":0", "127.0.0.1"}, {":0", "[::1]"}, {":0", ""}} {
		t.Run(c[0]+" from "+c[1], func(t *testing.T) {
			eachSocket(t, func(t *testing.T, maker socketMaker) {
				server := opened(t, listen, c[0], maker)
				client := opened(t, dial, fmt.Sprint(c[1], ":", server.Addr().Port()), maker)
				for _, n := range []int{0, 1, transport.MaxDatagram} {
					echo(t, server, client, bytes.Repeat([]byte{7}, n))
				}
			})
		})
	}
}

func TestBadDatagramsDoNotStopABatch(t *testing.T) {
	eachSocket(t, func(t *testing.T, maker socketMaker) {
		server := opened(t, listen, "", maker)
		client := opened(t, dial, server.Addr().String(), maker)
		to := transport.Addr{IP: client.Addr()}
		batch := []transport.Datagram{
			{Addr: to, Data: make([]byte, transport.MaxDatagram+1)},
			{Addr: transport.Addr{IP: netip.MustParseAddrPort("127.0.0.1:0")}},
			{},
		}
		for i := range 100 {
			batch = append(batch, transport.Datagram{Addr: to, Data: []byte{byte(i)}})
		}
		server.Send(time.Now(), batch)
		for i := range 100 {
			if got := await(t, client).Data; !bytes.Equal(got, []byte{byte(i)}) {
				t.Fatalf("datagram %d is %.8q", i, got)
			}
		}
	})
}

func TestLongAndStrangersDatagramsAreDropped(t *testing.T) {
	eachSocket(t, func(t *testing.T, maker socketMaker) {
		server := opened(t, listen, "", maker)
		client := opened(t, dial, server.Addr().String(), maker)
		stranger, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		defer stranger.Close()
		_, _ = stranger.WriteToUDPAddrPort(make([]byte, 2000), server.Addr())
		_, _ = stranger.WriteToUDPAddrPort([]byte("junk"), client.Addr())
		echo(t, server, client, []byte("real"))
	})
}

func TestClientOutlivesARestart(t *testing.T) {
	eachSocket(t, func(t *testing.T, maker socketMaker) {
		server := opened(t, listen, "", maker)
		client := opened(t, dial, server.Addr().String(), maker)
		echo(t, server, client, []byte("before"))
		if err := server.Close(); err != nil {
			t.Fatal(err)
		}
		send(server, transport.Addr{IP: client.Addr()}, []byte("from the closed"))
		send(client, transport.Addr{}, []byte("refused"), []byte("refused"))
		time.Sleep(10 * time.Millisecond)
		if d, ok := client.Receive(time.Now()); ok {
			t.Fatalf("received %q", d.Data)
		}
		echo(t, opened(t, listen, server.Addr().String(), maker), client, []byte("after"))
	})
}

func TestBadAddressesAreNamed(t *testing.T) {
	for _, addr := range []string{"127.0.0.1", "127.0.0.1:0", "127.0.0.1:99999"} {
		if _, err := Dial(addr); err == nil || !strings.Contains(err.Error(), addr) {
			t.Errorf("Dial(%q) = %v", addr, err)
		}
	}
	taken := opened(t, listen, "", newSocket).Addr().String()
	if _, err := Listen(taken); err == nil || !strings.Contains(err.Error(), taken) {
		t.Errorf("Listen on a taken port = %v", err)
	}
}
