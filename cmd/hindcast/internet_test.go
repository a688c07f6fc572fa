package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/internal/tools/proxy"
	"github.com/hindcast/hindcast/lab"
)

// These tests run the real commands as processes, on loopback. They wait for what they need to see,
// and not for a fixed time, so a busy machine only slows them.

const (
	daemonArgs = "INTERNET_TEST_ARGS"
	patience   = 40 * time.Second
)

// TestInternetDaemon is the command itself, in a process that startDaemon has made of the test binary.
func TestInternetDaemon(t *testing.T) {
	args := os.Getenv(daemonArgs)
	if args == "" {
		t.Skip("runs only as a child of the other tests")
	}
	go func() { // it does not outlive the test
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	os.Args = append(os.Args[:1], strings.Split(args, "\n")...)
	main()
}

type daemon struct {
	t              *testing.T
	cmd            *exec.Cmd
	mu             sync.Mutex
	stdout, stderr bytes.Buffer
	addr, metrics  string // of a server
}

type daemonOutput struct {
	mu *sync.Mutex
	to *bytes.Buffer
}

func (o daemonOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.to.Write(p)
}

func startDaemon(t *testing.T, args ...string) *daemon {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("runs real processes for several seconds, and interrupts them")
	}
	d := &daemon{t: t, cmd: exec.Command(os.Args[0], "-test.run=^TestInternetDaemon$")}
	d.cmd.Env = append(os.Environ(), daemonArgs+"="+strings.Join(args, "\n"))
	d.cmd.Stdout, d.cmd.Stderr = daemonOutput{&d.mu, &d.stdout}, daemonOutput{&d.mu, &d.stderr}
	_, err := d.cmd.StdinPipe()
	d.check(err)
	d.check(d.cmd.Start())
	t.Cleanup(func() {
		if d.kill(); t.Failed() {
			t.Logf("%s:\n%s%s", args, &d.stdout, &d.stderr)
		}
	})
	return d
}

func (d *daemon) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *daemon) kill() {
	_ = d.cmd.Process.Kill() // it may have ended
	_ = d.cmd.Wait()
}

func (d *daemon) await(what string, done func() bool) {
	d.t.Helper()
	for began := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > patience {
			d.t.Fatalf("waited %v for %s", patience, what)
		}
	}
}

// word waits for the daemon to print a label, and returns the word after it.
func (d *daemon) word(label string) (word string) {
	d.await(label, func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		words := strings.Fields(d.stdout.String() + d.stderr.String())
		if i := slices.Index(words, label); i >= 0 && i+1 < len(words) {
			word = words[i+1]
		}
		return word != ""
	})
	return word
}

func startServeDaemon(t *testing.T, listen string, more ...string) *daemon {
	d := startDaemon(t, append([]string{"serve", "--listen", listen, "--metrics", "127.0.0.1:0", "--no-webtransport"}, more...)...)
	d.addr, _, _ = strings.Cut(strings.TrimPrefix(d.word("invite:"), "hindcast://"), "#")
	d.addr, d.metrics = strings.TrimSuffix(d.addr, "/"), d.word("metrics:")
	return d
}

// metric returns a server's sample with that name and labels, or zero.
func (d *daemon) metric(name string) float64 {
	response, err := http.Get(d.metrics)
	d.check(err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if text, ok := strings.CutPrefix(lines.Text(), name+" "); ok {
			value, err := strconv.ParseFloat(text, 64)
			d.check(err)
			return value
		}
	}
	return 0
}

// awaitPlay waits until a server has that many players, and has had that many seconds of their commands.
func (d *daemon) awaitPlay(players int, seconds float64) {
	d.t.Helper()
	d.await("the players", func() bool { return d.metric("hindcast_players") == float64(players) })
	arrived := func() float64 { return d.metric("hindcast_commands_total") - d.metric("hindcast_late_commands_total") }
	enough := arrived() + seconds*60*float64(players)
	d.await("their commands", func() bool { return arrived() >= enough })
}

func startBotsDaemon(t *testing.T, server string, players int) *daemon {
	return startDaemon(t, "bots", "--server", server, "--players", strconv.Itoa(players), "--duration", "3m", "--json")
}

// finish ends a run of bots, and checks how many were playing and how many connections they lost.
func (d *daemon) finish(players int, disconnects int64) (report lab.Report) {
	d.t.Helper()
	d.check(d.cmd.Process.Signal(os.Interrupt))
	d.check(d.cmd.Wait())
	d.check(json.NewDecoder(bytes.NewReader(d.stdout.Bytes())).Decode(&report))
	if report.Players != players || report.Disconnects != disconnects {
		d.t.Errorf("%d players and %d disconnects, want %d and %d", report.Players, report.Disconnects, players, disconnects)
	}
	return report
}

func (d *daemon) dial() net.Conn {
	conn, err := net.Dial("udp", d.addr)
	d.check(err)
	d.t.Cleanup(func() { conn.Close() })
	return conn
}

// eavesdrop relays one client to a server, and returns the relay's address and the first datagrams
// that the client has sent.
func (d *daemon) eavesdrop() (addr string, heard func() [][]byte) {
	front, err := net.ListenPacket("udp", "127.0.0.1:0")
	d.check(err)
	d.t.Cleanup(func() { front.Close() })
	back := d.dial()
	var (
		mu        sync.Mutex
		datagrams [][]byte
		client    atomic.Value
	)
	go func() {
		for buf := make([]byte, 1500); ; {
			n, from, err := front.ReadFrom(buf)
			if err != nil {
				return
			}
			client.Store(from)
			_, _ = back.Write(buf[:n])
			mu.Lock()
			datagrams = append(datagrams[:min(len(datagrams), 999)], slices.Clone(buf[:n]))
			mu.Unlock()
		}
	}()
	go func() {
		for buf := make([]byte, 1500); ; {
			n, err := back.Read(buf)
			if err != nil {
				return
			}
			_, _ = front.WriteTo(buf[:n], client.Load().(net.Addr))
		}
	}()
	return front.LocalAddr().String(), func() [][]byte {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(datagrams)
	}
}

// spoil returns junk, or a real datagram cut, altered or as it was. One in eight is of the handshake.
func spoil(r *rand.Rand, real [][]byte) []byte {
	if r.IntN(8) == 0 {
		real = real[:3]
	}
	data := slices.Clone(real[r.IntN(len(real))])
	switch r.IntN(4) {
	case 0:
		data = make([]byte, 1+r.IntN(1400))
		for i := range data {
			data[i] = byte(r.Uint32())
		}
	case 1:
		data = data[:1+r.IntN(len(data)-1)]
	case 2:
		data[r.IntN(len(data))] ^= 1 << r.IntN(8)
	}
	return data
}

func TestInternetJunkDisturbsNobody(t *testing.T) {
	long.Only(t)
	const datagrams = 100_000
	server := startServeDaemon(t, "127.0.0.1:0")
	relay, heard := server.eavesdrop()
	seven, one := startBotsDaemon(t, server.addr, 7), startBotsDaemon(t, relay, 1)
	server.awaitPlay(8, 3)

	source, sent := server.dial(), 0
	var answered atomic.Int64
	go func() {
		for buf := make([]byte, 1500); ; {
			n, err := source.Read(buf)
			if answered.Add(int64(n)); err != nil {
				return
			}
		}
	}()
	memory := func() float64 {
		if resident := server.metric("process_resident_memory_bytes"); resident > 0 {
			return resident
		}
		return server.metric("go_memstats_sys_bytes")
	}
	// The kernel drops what the server is too slow to read, so the server's own count ends the flood.
	r, before, count, played := rand.New(rand.NewPCG(1, 1)), memory(), 0, server.metric("hindcast_commands_total")
	for ; server.metric("hindcast_junk_datagrams_total") < datagrams; count += 5000 {
		if count == 5*datagrams {
			t.Fatalf("the server counted too few of %d datagrams", count)
		}
		real := heard()
		for i := range 5000 {
			n, err := source.Write(spoil(r, real))
			server.check(err)
			if sent += n; i%100 == 0 {
				time.Sleep(2 * time.Millisecond)
			}
		}
	}
	played = server.metric("hindcast_commands_total") - played
	grown := memory() - before
	server.awaitPlay(8, 0.5)
	t.Logf("%d datagrams of %d bytes drew %d bytes; memory grew by %.1f MB; %v commands were due meanwhile", count, sent, answered.Load(), grown/1e6, played)
	if grown >= 20e6 || answered.Load() == 0 || answered.Load() >= int64(sent)/10 {
		t.Error("the server grew by 20 MB, or did not answer with a small part of what it was sent")
	}
	seven.finish(7, 0)
	one.finish(1, 0)
}

func TestInternetBotsKeepTheirConnectionsOnNewPorts(t *testing.T) {
	long.Only(t)
	t.Parallel()
	server := startServeDaemon(t, "127.0.0.1:0")
	relay, err := proxy.Listen(proxy.Config{Listen: "127.0.0.1:0", To: server.addr})
	server.check(err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go relay.Run(ctx)
	bots := startBotsDaemon(t, relay.Addr().String(), 8)
	server.awaitPlay(8, 1)
	server.check(relay.Rebind())
	server.awaitPlay(8, 4) // a client that heard nothing would stop sending commands after 3 s
	bots.finish(8, 0)
}

func TestInternetBotsReturnAfterTheServerIsKilled(t *testing.T) {
	long.Only(t)
	t.Parallel()
	server := startServeDaemon(t, "127.0.0.1:0")
	bots := startBotsDaemon(t, server.addr, 8)
	server.awaitPlay(8, 1)
	server.kill()
	killed := time.Now()
	server = startServeDaemon(t, server.addr)
	server.awaitPlay(8, 0.2)
	if back := time.Since(killed); back > 15*time.Second {
		t.Errorf("the bots were back after %v", back)
	} else {
		t.Logf("the bots were back after %v", back)
	}
	bots.finish(8, 8)
}

func TestInternetBotsMeasureTheProxysRoundTrip(t *testing.T) {
	long.Only(t)
	server := startServeDaemon(t, "127.0.0.1:0")
	relay := startDaemon(t, "proxy", "--listen", "127.0.0.1:0", "--to", server.addr, "--link", "rtt=120ms").word("relaying")
	// A busy machine only ever adds delay, so the best of three runs counts.
	var rtt float64
	for range 3 {
		bots := startBotsDaemon(t, relay, 2)
		server.awaitPlay(2, 4)
		if rtt = bots.finish(2, 0).RoundTripMs; rtt <= 145 {
			break
		}
		server.awaitPlay(0, 0)
	}
	if t.Logf("the round trip was %.1f ms", rtt); rtt < 110 || rtt > 145 {
		t.Error("want 110 to 145 ms")
	}
}

func TestInternetSixteenBotsStayConnected(t *testing.T) {
	long.Only(t)
	t.Parallel()
	server := startServeDaemon(t, "127.0.0.1:0")
	bots := startBotsDaemon(t, server.addr, 16)
	server.awaitPlay(16, 5)
	bots.finish(16, 0)
}
