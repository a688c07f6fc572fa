package netsim

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/transport"
)

func at(d time.Duration) time.Time { return epoch.Add(d) }

func say(ep transport.Endpoint, when time.Duration, to transport.Addr, text string) {
	ep.Send(at(when), []transport.Datagram{{Addr: to, Data: []byte(text)}})
}

// hears checks all that ep receives by when, each as text@arrival.
func hears(t *testing.T, ep transport.Endpoint, when time.Duration, want ...string) {
	t.Helper()
	var got []string
	for d, ok := ep.Receive(at(when)); ok; d, ok = ep.Receive(at(when)) {
		got = append(got, fmt.Sprintf("%s@%v", d.Data, d.At.Sub(epoch)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("by %v heard %v, want %v", when, got, want)
	}
}

func TestDatagramsArriveInOrderAtTheirExactTimes(t *testing.T) {
	n := NewNetwork(1)
	far, nearby := n.Dial(epoch, Link{RTT: 100 * ms}), n.Dial(epoch, Link{RTT: 20 * ms})
	if far.Addr().IP.Addr() == nearby.Addr().IP.Addr() {
		t.Error("clients share an IP address")
	}
	say(far, 0, serverAddr, "far")
	say(nearby, ms, serverAddr, "a")
	say(nearby, ms, serverAddr, "b")
	say(nearby, ms, serverAddr, string(make([]byte, transport.MaxDatagram+1)))
	hears(t, n.Server(), 11*ms-1)
	hears(t, n.Server(), 50*ms, "a@11ms", "b@11ms", "far@50ms")
	say(n.Server(), 50*ms, far.Addr(), "back")
	hears(t, nearby, time.Second)
	hears(t, far, time.Second, "back@100ms")
	want := Stats{Packets: 3, Bytes: 1203, Largest: 1201, Lost: 1, Delivered: 2, Delay: 20 * ms}
	if got := nearby.Stats().Up; got != want {
		t.Errorf("stats %+v, want %+v", got, want)
	}
}

func TestEachClientStartsATraceAtItsBeginning(t *testing.T) {
	n := NewNetwork(1)
	link := Link{delays: &delayTrace{[]sample{{0, 20 * ms}, {time.Second, 200 * ms}}, 2 * time.Second}}
	early, late := n.Dial(epoch, link), n.Dial(at(time.Second), link)
	say(early, time.Second, serverAddr, "early")
	say(late, time.Second, serverAddr, "late")
	early.SetLink(Link{})
	say(early, time.Second, serverAddr, "changed")
	hears(t, n.Server(), time.Hour, "changed@1s", "late@1.01s", "early@1.1s")
}

func TestInterceptAndTap(t *testing.T) {
	n := NewNetwork(1)
	c := n.Dial(epoch, Link{})
	c.Intercept(func(_ bool, data []byte) int { return int(data[0] - '0') })
	n.Tap(func(up bool, d transport.Datagram) {
		if up && d.Data[0] == '0' {
			n.Inject(d.At, d.Addr, []byte("seen"))
		}
	})
	say(c, 0, serverAddr, "0")
	say(c, 0, serverAddr, "2")
	say(n.Server(), 0, c.Addr(), "0")
	c.Intercept(nil)
	n.Tap(nil)
	say(c, 0, serverAddr, "0")
	hears(t, n.Server(), 0, "seen@0s", "2@0s", "2@0s", "0@0s")
	hears(t, c, 0)
}

func TestRebindLosesDatagramsToTheOldAddress(t *testing.T) {
	for _, newIP := range []bool{false, true} {
		n := NewNetwork(1)
		c := n.Dial(epoch, Link{RTT: 20 * ms})
		old := c.Addr()
		say(n.Server(), 0, old, "in flight")
		c.Rebind(newIP)
		say(n.Server(), 0, old, "stale")
		say(c, 0, serverAddr, "here")
		d, _ := n.Server().Receive(at(10 * ms))
		if d.Addr == old || (d.Addr.IP.Addr() != old.IP.Addr()) != newIP {
			t.Errorf("newIP %v: moved from %v to %v", newIP, old, d.Addr)
		}
		say(n.Server(), 10*ms, d.Addr, "fresh")
		hears(t, c, time.Second, "fresh@20ms")
	}
}

func TestRestartLosesWhatWasUnread(t *testing.T) {
	n := NewNetwork(1)
	c, old := n.Dial(epoch, Link{RTT: 20 * ms}), n.Server()
	say(c, 0, serverAddr, "unread")
	say(c, 15*ms, serverAddr, "in flight")
	fresh := n.Restart()
	_ = old.Close()
	say(old, 15*ms, c.Addr(), "ghost")
	hears(t, old, time.Second)
	hears(t, fresh, time.Second, "in flight@25ms")
	hears(t, c, time.Second)
}

func TestAStalledReceiverKeepsOnlyTheOldest(t *testing.T) {
	n := NewNetwork(1)
	c := n.Dial(epoch, Link{})
	var want []string
	for i := range 3 * clientBufferPackets {
		say(n.Server(), 0, c.Addr(), fmt.Sprint(i))
		want = append(want, fmt.Sprint(i, "@0s"))
	}
	if held := len(c.socket.buffer) + c.socket.queue.Len(); held > clientBufferPackets+1 {
		t.Errorf("%d datagrams held", held)
	}
	hears(t, c, 0, want[:clientBufferPackets]...)
}

// echoTick returns a function that runs one tick in which the server echoes every client.
func echoTick(clients int, link Link) func() {
	n, now := NewNetwork(1), epoch
	server, conns := n.Server(), make([]*Conn, clients)
	for i := range conns {
		conns[i] = n.Dial(now, link)
	}
	up, down := []transport.Datagram{{Data: make([]byte, 100)}}, make([]transport.Datagram, 1)
	return func() {
		now = now.Add(16 * ms)
		for _, c := range conns {
			c.Send(now, up)
			for ok := true; ok; {
				_, ok = c.Receive(now)
			}
		}
		for d, ok := server.Receive(now); ok; d, ok = server.Receive(now) {
			down[0] = d
			server.Send(now, down)
		}
	}
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	tick := echoTick(16, mustParse(t, "awful"))
	for range 1000 {
		tick()
	}
	if allocs := testing.AllocsPerRun(200, tick); allocs != 0 {
		t.Errorf("%v allocations a tick", allocs)
	}
}

func BenchmarkNetwork(b *testing.B) {
	for _, clients := range []int{8, 256} {
		b.Run(fmt.Sprint(clients), func(b *testing.B) {
			tick := echoTick(clients, mustParse(b, "rtt=150ms,jitter=20ms"))
			for b.Loop() {
				tick()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*clients*2), "ns/packet")
		})
	}
}
