package degrade

import (
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/transport"
)

const ms = time.Millisecond

var (
	epoch = time.Unix(1_700_000_000, 0)
	hello = []transport.Datagram{{Data: []byte("hello")}}
)

func wrap(t testing.TB, ep transport.Endpoint, link string) *Endpoint {
	t.Helper()
	e, err := Wrap(ep, link, Seed(1))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// pair returns a wrapped client and its plain server.
func pair(t testing.TB, link string) (*Endpoint, transport.Endpoint) {
	n := netsim.NewNetwork(1)
	return wrap(t, n.Dial(epoch, netsim.Link{}), link), n.Server()
}

func drain(ep transport.Endpoint, now time.Time) (count int) {
	for _, ok := ep.Receive(now); ok; _, ok = ep.Receive(now) {
		count++
	}
	return count
}

func TestEachDirectionGetsHalfTheRoundTrip(t *testing.T) {
	client, server := pair(t, "rtt=100ms")
	client.Send(epoch, hello)
	if drain(server, epoch) != 0 || !client.Wake().Equal(epoch.Add(50*ms)) {
		t.Fatalf("not held until 50 ms: wakes at %v", client.Wake())
	}
	now := client.Wake()
	client.Receive(now)
	d, _ := server.Receive(now)
	server.Send(now, []transport.Datagram{d})
	if drain(client, epoch.Add(99*ms)) != 0 {
		t.Error("the echo came early")
	}
	d, _ = client.Receive(epoch.Add(time.Second))
	if string(d.Data) != "hello" || !d.At.Equal(epoch.Add(100*ms)) || !client.Wake().IsZero() {
		t.Errorf("got %q at %v, and wakes at %v", d.Data, d.At.Sub(epoch), client.Wake())
	}
}

func TestEachPeerOfAServerHasItsOwnLink(t *testing.T) {
	n := netsim.NewNetwork(1)
	server := wrap(t, n.Server(), "rate=8kbit")
	for range 2 {
		conn := n.Dial(epoch, netsim.Link{})
		for range 50 {
			conn.Send(epoch, []transport.Datagram{{Data: make([]byte, 72)}}) // 100 ms each
		}
	}
	if got := drain(server, epoch.Add(time.Hour)); got != 20 {
		t.Errorf("%d arrived, want a second's worth from each", got)
	}
}

func TestPeersAreBoundedServedAndForgotten(t *testing.T) {
	n := netsim.NewNetwork(1)
	server := wrap(t, n.Server(), "rtt=2ms")
	for i := range uint64(2 * maxPeers) {
		n.Inject(epoch, transport.Addr{Conn: i + 1}, nil)
	}
	if got := drain(server, epoch.Add(ms)); got != 2*maxPeers || len(server.peers) != maxPeers {
		t.Errorf("%d arrived from %d peers", got, len(server.peers))
	}
	if drain(server, epoch.Add(2*peerIdle)); len(server.peers) != 0 {
		t.Errorf("%d idle peers kept", len(server.peers))
	}
}

func TestSettingsActAtOnceAndBadOnesChangeNothing(t *testing.T) {
	client, server := pair(t, "rtt=1s,dup=100%")
	client.Send(epoch, hello)
	if err := client.SetConditions(Conditions{}); err != nil {
		t.Fatal(err)
	}
	if client.Send(epoch, hello); drain(server, epoch) != 2 {
		t.Error("want no delay and the duplication kept")
	}
	if err := client.Set("rtt=8ms,jitter=2ms,loss=100%"); err != nil {
		t.Fatal(err)
	}
	client.Send(epoch, hello)
	if client.Set("rtt=fast") == nil || client.SetConditions(Conditions{Loss: math.NaN()}) == nil || client.SetConditions(Conditions{RoundTrip: -1}) == nil {
		t.Error("a bad setting was taken")
	}
	if got := client.Conditions(); got != (Conditions{RoundTrip: 8 * ms, Jitter: 2 * ms, Loss: 1}) {
		t.Errorf("conditions %+v", got)
	}
	_ = client.Set("")
	later := epoch.Add(time.Second)
	if client.Receive(later); drain(server, later) != 2 {
		t.Error("want the two held from the first link, and no more")
	}
}

func TestCloseSendsWhatIsHeldIntact(t *testing.T) {
	client, server := pair(t, "rtt=1s")
	for i := range 3 * maxBatch {
		client.Send(epoch, []transport.Datagram{{Data: []byte(strings.Repeat("x", i) + "!")}})
	}
	if err := client.Close(); err != nil {
		t.Fatal(err)
	}
	client.Send(epoch, hello)
	for i := range 3 * maxBatch {
		if d, _ := server.Receive(epoch); string(d.Data) != strings.Repeat("x", i)+"!" {
			t.Fatalf("datagram %d is %q", i, d.Data)
		}
	}
	if drain(server, epoch.Add(time.Hour)) != 0 {
		t.Error("sent after Close")
	}
}

// A stub always has a datagram, vouches for its server and wants waking at the epoch.
type stub struct{}

func (stub) Receive(time.Time) (transport.Datagram, bool) { return hello[0], true }
func (stub) Send(time.Time, []transport.Datagram)         {}
func (stub) Close() error                                 { return nil }
func (stub) Verified() bool                               { return true }
func (stub) Wake() time.Time                              { return epoch }

func TestVerifierAndWakerPassThrough(t *testing.T) {
	plain, _ := pair(t, "")
	e := wrap(t, stub{}, "rtt=1s")
	e.Receive(epoch) // returns, though the stub never runs dry
	if plain.Verified() || !e.Verified() || !e.Wake().Equal(epoch) {
		t.Errorf("verified %v and %v, wakes at %v", plain.Verified(), e.Verified(), e.Wake())
	}
}

func TestConcurrentUseLosesNothing(t *testing.T) {
	client, server := pair(t, "rtt=10ms")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 200 {
				client.Send(epoch, hello)
				_ = client.SetConditions(Conditions{RoundTrip: time.Duration(i%2) * ms})
				client.Wake()
			}
		})
	}
	drain(client, epoch)
	group.Wait()
	_ = client.Close()
	if got := drain(server, epoch); got != 800 {
		t.Errorf("%d arrived", got)
	}
}

func BenchmarkPerfectLink(b *testing.B) {
	for name, ep := range map[string]transport.Endpoint{"bare": stub{}, "wrapped": wrap(b, stub{}, "")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ep.Send(epoch, hello)
				ep.Receive(epoch)
			}
		})
	}
}
