package udp

import (
	"fmt"
	"net"
	"net/netip"
	"syscall"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/transport"
)

// The kernel's own choice would be 127.0.0.1, which this client would not listen to.
func TestWildcardRepliesFromTheAddressDialled(t *testing.T) {
	for _, network := range []string{"udp", "udp4"} {
		server := opened(t, func(string, socketMaker) (*Endpoint, error) {
			return (&Endpoint{in: inbox.ForServer()}).open(network, &net.UDPAddr{}, serverBufferBytes, newSocket)
		}, "", nil)
		echo(t, server, opened(t, dial, fmt.Sprint("127.0.0.2:", server.Addr().Port()), newSocket), []byte(network))
	}
}

func TestArrivalIsStampedBeforeItIsRead(t *testing.T) {
	server := opened(t, listen, "", newSocket)
	client := opened(t, dial, server.Addr().String(), newSocket)
	for range 100 { // the kernel takes a moment to start stamping
		before := time.Now()
		send(server, transport.Addr{IP: client.Addr()}, []byte("x"))
		time.Sleep(5 * time.Millisecond)
		read := time.Now()
		if at := await(t, client).At; at.After(before.Add(-time.Millisecond)) && at.Before(read) {
			return
		}
	}
	t.Fatal("datagrams are stamped when they are read")
}

func TestFloodDoesNotCrowdOutAPeer(t *testing.T) {
	server := opened(t, listen, "", newSocket)
	player := opened(t, dial, server.Addr().String(), newSocket)
	flooder := opened(t, dial, server.Addr().String(), newSocket)
	junk := make([][]byte, 50)
	for i := range junk {
		junk[i] = make([]byte, transport.MaxDatagram)
	}
	const rounds = 200 // 12 MB that nobody reads
	for range rounds {
		send(flooder, transport.Addr{}, junk...)
		send(player, transport.Addr{}, make([]byte, 100))
		time.Sleep(time.Millisecond)
	}
	got := map[netip.AddrPort]int{}
	for d, ok := server.Receive(time.Now()); ok; d, ok = server.Receive(time.Now()) {
		got[d.Addr.IP]++
	}
	if got[player.Addr()] < rounds*9/10 || got[flooder.Addr()] > 500 {
		t.Errorf("kept %d of the player's %d and %d of the flood", got[player.Addr()], rounds, got[flooder.Addr()])
	}
}

// A server that reads often needs no guard, until one of its reads finds the buffer crowded.
func TestACrowdedReadRousesTheGuard(t *testing.T) {
	g := newGuard(400 * chargedBytes)
	g.serverRead(100)
	if !g.read.Load() || len(g.alarm) != 0 {
		t.Error("a read that found a quarter of the buffer in use did not let the guard rest")
	}
	g.serverRead(101)
	g.serverRead(101) // which must not block
	if len(g.alarm) != 1 {
		t.Error("a read that found more left it at rest")
	}
}

func TestJunkTakesNoRoomInAClientsBuffer(t *testing.T) {
	server := opened(t, listen, "", newSocket)
	client := opened(t, dial, server.Addr().String(), newSocket)
	flooder := opened(t, dial, client.Addr().String(), newSocket)
	full := make([]byte, transport.MaxDatagram)
	for range 1000 {
		send(flooder, transport.Addr{}, full)
	}
	echo(t, server, client, full)
}

func TestNoGarbage(t *testing.T) {
	server := opened(t, listen, ":0", newSocket)
	client := opened(t, dial, fmt.Sprint(":", server.Addr().Port()), newSocket)
	batch := []transport.Datagram{{Data: make([]byte, 100)}}
	if n := testing.AllocsPerRun(200, func() {
		client.Send(time.Now(), batch)
		batch[0].Addr = await(t, server).Addr
		server.Send(time.Now(), batch)
		await(t, client)
	}); n != 0 {
		t.Errorf("%v allocations an echo", n)
	}
}

func TestSourcesAreBounded(t *testing.T) {
	s, local := newSources(), netip.MustParseAddr("127.0.0.2")
	for port := range uint16(60000) {
		s.remember(netip.AddrPortFrom(local, port), local)
	}
	if n := len(s.newer) + len(s.older); n > 2*sourcesPerGeneration || s.lookup(netip.AddrPortFrom(local, 60000-sourcesPerGeneration)) != local {
		t.Errorf("%d entries, or a recent peer forgotten", n)
	}
}

// BenchmarkTick has 256 clients send a command each, spread over a tick, and the server answer
// all at once. It reports the CPU time of the whole process for one command and its answer.
func BenchmarkTick(b *testing.B) {
	cpu := func() time.Duration {
		var u syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)
		return time.Duration(u.Utime.Nano() + u.Stime.Nano())
	}
	for name, maker := range makers {
		b.Run(name, func(b *testing.B) {
			server := opened(b, listen, "", maker)
			clients := make([]*Endpoint, 256)
			for i := range clients {
				clients[i] = opened(b, dial, server.Addr().String(), maker)
			}
			command, snapshot := []transport.Datagram{{Data: make([]byte, 60)}}, make([]byte, 400)
			var answers []transport.Datagram
			start, echoes := cpu(), 0
			b.ReportAllocs()
			for b.Loop() {
				for i, c := range clients {
					now := time.Now()
					for _, ok := c.Receive(now); ok; _, ok = c.Receive(now) {
						echoes++
					}
					c.Send(now, command)
					if i%16 == 15 {
						time.Sleep(time.Millisecond / 2)
					}
				}
				now := time.Now()
				answers = answers[:0]
				for d, ok := server.Receive(now); ok; d, ok = server.Receive(now) {
					answers = append(answers, transport.Datagram{Addr: d.Addr, Data: snapshot})
				}
				server.Send(now, answers)
			}
			b.ReportMetric(float64(cpu()-start)/float64(max(echoes, 1)), "cpu-ns/echo")
		})
	}
}
