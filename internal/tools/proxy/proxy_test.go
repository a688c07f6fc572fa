package proxy

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// echo starts a server that repeats each datagram, but answers "who" with the sender's address.
func echo(t testing.TB, address string) net.PacketConn {
	t.Helper()
	server, err := net.ListenPacket("udp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		buffer := make([]byte, netsim.MaxPacket)
		for {
			n, from, err := server.ReadFrom(buffer)
			if err != nil {
				return
			}
			reply := buffer[:n]
			if string(reply) == "who" {
				reply = []byte(from.String())
			}
			_, _ = server.WriteTo(reply, from)
		}
	}()
	return server
}

func start(t testing.TB, config Config) *Proxy {
	t.Helper()
	config.Listen = "127.0.0.1:0"
	if config.To == "" {
		config.To = echo(t, "127.0.0.1:0").LocalAddr().String()
	}
	p, err := Listen(config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	t.Cleanup(func() { cancel(); running.Wait() })
	return p
}

func connect(t testing.TB, p *Proxy) net.Conn {
	t.Helper()
	conn, err := net.Dial("udp", p.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func ask(t testing.TB, conn net.Conn, text string) string {
	t.Helper()
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	if _, err := conn.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	buffer := make([]byte, len(text)+100)
	n, err := conn.Read(buffer)
	if err != nil {
		t.Fatal(err)
	}
	return string(buffer[:n])
}

func await(t *testing.T, p *Proxy, done func(Stats) bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !done(p.Stats()); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up at %+v", p.Stats())
		}
	}
}

func TestRelaysAnySizeNoSoonerThanTheLinkAllows(t *testing.T) {
	const rtt = 30 * time.Millisecond
	p := start(t, Config{Link: netsim.Link{RTT: rtt}})
	conn := connect(t, p)
	sizes := []int{0, 1, 9000}
	if runtime.GOOS == "linux" { // macOS sends no more than 9216 by default
		sizes = append(sizes, 65507)
	}
	for _, size := range sizes {
		text, sent := strings.Repeat("x", size), time.Now()
		if got := ask(t, conn, text); got != text || time.Since(sent) < rtt {
			t.Errorf("%d of %d bytes came back after %v", len(got), size, time.Since(sent))
		}
	}
	var summary bytes.Buffer
	if err := p.Stats().WriteSummary(&summary); err != nil || strings.Count(summary.String(), "15.0 ms") != 2 {
		t.Errorf("summary %q, %v", &summary, err)
	}
}

func TestClientsHaveTheirOwnPortsUntilRebind(t *testing.T) {
	p := start(t, Config{})
	conns := make([]net.Conn, 50)
	seen := map[string]bool{}
	for i := range conns {
		conns[i] = connect(t, p)
	}
	for round := range 2 {
		for _, conn := range conns {
			seen[ask(t, conn, "who")] = true
			seen[ask(t, conn, "who")] = true
		}
		if len(seen) != (round+1)*len(conns) {
			t.Fatalf("the server saw %d addresses in %d rounds", len(seen), round+1)
		}
		if err := p.Rebind(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestClientsAreBounded(t *testing.T) {
	p := start(t, Config{MaxClients: 1})
	first := connect(t, p)
	ask(t, first, "in")
	_, _ = connect(t, p).Write([]byte("out"))
	await(t, p, func(s Stats) bool { return s.TurnedAway == 1 && s.Clients == 1 })
	ask(t, first, "still in")
}

func TestIdleClientsExpireAndMayReturn(t *testing.T) {
	p := start(t, Config{MaxClients: 1, Idle: 200 * time.Millisecond})
	conn := connect(t, p)
	ask(t, conn, "hello")
	await(t, p, func(s Stats) bool { return s.Clients == 0 })
	if ask(t, conn, "again"); p.Stats().Admitted != 2 {
		t.Errorf("stats %+v", p.Stats())
	}
}

func TestSurvivesTheServerRestarting(t *testing.T) {
	server := echo(t, "127.0.0.1:0")
	p := start(t, Config{To: server.LocalAddr().String()})
	conn := connect(t, p)
	ask(t, conn, "before")
	_ = server.Close()
	_, _ = conn.Write([]byte("unheard"))
	await(t, p, func(s Stats) bool { return s.Up.Delivered == 2 && (s.Errors > 0 || runtime.GOOS == "windows") })
	echo(t, server.LocalAddr().String())
	if got := ask(t, conn, "after"); got != "after" {
		t.Errorf("got %q", got)
	}
}

func TestBadAddressesAreNamed(t *testing.T) {
	taken := echo(t, "127.0.0.1:0").LocalAddr().(*net.UDPAddr)
	for _, bad := range [][3]string{
		{"127.0.0.1:0", "127.0.0.1", "server address"},
		{"127.0.0.1:0", "127.0.0.1:0", "host and port"},
		{"127.0.0.1", taken.String(), "listening address"},
		{taken.String(), taken.String(), "itself"},
		{fmt.Sprint(":", taken.Port), taken.String(), "itself"},
	} {
		if _, err := Listen(Config{Listen: bad[0], To: bad[1]}); err == nil || !strings.Contains(err.Error(), bad[2]) {
			t.Errorf("%q gave %v", bad, err)
		}
	}
}

// BenchmarkRoundTrip reports how much longer a round trip takes than its link asks.
func BenchmarkRoundTrip(b *testing.B) {
	for _, rtt := range []time.Duration{0, 21 * time.Millisecond} {
		b.Run(rtt.String(), func(b *testing.B) {
			conn := connect(b, start(b, Config{Link: netsim.Link{RTT: rtt}}))
			var excess []time.Duration
			for b.Loop() {
				sent := time.Now()
				ask(b, conn, "ping")
				excess = append(excess, time.Since(sent)-rtt)
			}
			slices.Sort(excess)
			b.ReportMetric(float64(excess[len(excess)/2].Microseconds()), "median-excess-µs")
		})
	}
}
