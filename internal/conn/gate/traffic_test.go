package gate_test

import (
	"fmt"
	"net/netip"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

func drain(c *gate.Conn) (seqs []int64) {
	for p, ok := c.Receive(); ok; p, ok = c.Receive() {
		seqs = append(seqs, p.Seq)
	}
	return seqs
}

func TestMatchPackets(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	p := w.join(dial.Config{})
	c, full := w.conns[0], make([]byte, admit.MaxPayload+1)
	equal(t, "oversize", p.Client.Send(w.now, full)+c.Send(&w.batch, full), 0)
	equal(t, "down", c.Send(&w.batch, full[1:]), admit.MaxPayload+18)
	w.loss, w.up = 1, nil
	for range 3 {
		equal(t, "up", p.Client.Send(w.now, full[1:]), admit.MaxPayload+22)
	}
	for _, i := range []int{2, 0, 2, 1, 0} {
		w.inject(p.addr, w.up[i].Data)
	}
	equal(t, "delivered", fmt.Sprint(drain(c)), "[3 1 2]")

	w.loss, w.playing = 0, true
	w.run(5 * time.Second)
	got := drain(c)
	equal(t, "inbox", len(got), admit.InboxSize)
	equal(t, "newest kept", got[len(got)-1], p.NextSeq()-3)
	for i, seq := range p.got {
		equal(t, "number", seq, int64(i+1))
	}
	equal(t, "next number", c.NextSeq(), int64(len(p.got)+3)) // two are on their way
	_, up := p.Bytes()
	equal(t, "the client's bytes", up > 500*(7+22)+3*admit.MaxPayload, true)
	_, out := c.Bytes()
	equal(t, "bytes sent, with the cookie and reply", int(out)+25+109, w.sentTo(p.addr))
}

func TestAddressChange(t *testing.T) {
	for _, playing := range []bool{true, false} {
		w := newWorld(t, 1, gate.Config{})
		w.playing, w.delay = playing, 100*time.Millisecond
		p := w.join(dial.Config{})
		first := p.addr
		for _, next := range []string{"192.0.2.1:9", "[2001:db8::1]:9", first.IP.String()} {
			w.run(time.Second)
			p.addr = address(next)
			t.Log(w.until(time.Second, "moved", func() bool { return w.conns[0].Addr() == p.addr }))
		}
		third, old := address("203.0.113.1:1"), w.up
		w.run(time.Second)
		for _, d := range old {
			if d.Data[0] != secure.TypeInit {
				w.inject(third, d.Data)
			}
		}
		equal(t, "bytes to the replayer", w.sentTo(third), 0)
		equal(t, "moves", w.gate.Stats().Moves, 3)
		equal(t, "session", p.Session(), 1)
	}
}

// Copies that win the race to the server are authentic and new, but their sender cannot answer.
func TestUnprovedAddressGetsNoStream(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	p := w.join(dial.Config{})
	third, received := address("203.0.113.1:1"), 0
	w.playing, w.loss, w.up = true, 1, nil
	w.run(100 * time.Millisecond)
	late := w.up
	w.loss = 0
	w.run(100 * time.Millisecond)
	for _, d := range late {
		w.inject(third, d.Data)
	}
	equal(t, "bytes for old, unseen packets", w.sentTo(third), 0)
	w.drop = func(up bool, d transport.Datagram) bool {
		if up {
			received += len(d.Data)
			w.inject(third, d.Data)
		}
		return false
	}
	p.got = nil
	w.run(3 * time.Second)
	equal(t, "address", w.conns[0].Addr(), p.addr)
	equal(t, "packets to the real client", len(p.got), 300)
	if sent := w.sentTo(third); sent == 0 || sent > received {
		t.Errorf("sent %d bytes for %d", sent, received)
	}
}

func heap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestJunkFlood(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	w.playing = true
	for range 8 {
		w.join(dial.Config{})
	}
	samples := slices.Clone(w.up)
	w.run(2 * time.Second)
	send, sent, received := w.server.send, 0, 0
	w.server.send = func(d transport.Datagram) {
		if d.Addr.IP.Addr().Is6() {
			sent += len(d.Data)
		} else {
			send(d)
		}
	}
	before := heap()
	for i := range 100_000 {
		data := slices.Clone(samples[w.chance.IntN(len(samples))].Data)
		switch i % 4 {
		case 0:
			data = make([]byte, w.chance.IntN(1300))
			_, _ = w.seed.Read(data)
		case 1:
			data = data[:w.chance.IntN(len(data))]
		case 2:
			data[w.chance.IntN(len(data))] ^= 1 << w.chance.IntN(8)
		}
		was := sent
		w.inject(transport.Addr{IP: netip.AddrPortFrom(netip.AddrFrom16([16]byte{0x20, 1, 0xd, 0xb8, byte(i >> 16), byte(i >> 8), byte(i)}), 1)}, data)
		if received += len(data); sent-was > len(data) {
			t.Fatalf("%d bytes in answer to %d", sent-was, len(data))
		}
		if i%1000 == 0 {
			w.step()
		}
	}
	grown := heap() - before
	t.Logf("received %d bytes, sent %d, heap grew by %d", received, sent, grown)
	equal(t, "heap under 1 MB", grown < 1<<20, true)
	equal(t, "handshakes", w.gate.Stats().Handshakes, 8)
	equal(t, "connections", w.gate.Stats().Conns, 8)
	for _, p := range w.players {
		equal(t, "packets", int64(len(p.got)), p.got[len(p.got)-1])
		equal(t, "state", p.State(), dial.Connected)
	}
}

// knock makes a half-open connection if the gate allows, and returns the proved first message.
func (w *world) knock(from transport.Addr) []byte {
	first := secure.Init{Version: secure.Version}
	_, _ = w.seed.Read(first.Ephemeral[:])
	w.down = nil
	w.inject(from, first.Append(nil))
	_, cookie, _ := first.ParseAnswer(w.down[0].Data)
	first.Cookie = [secure.CookieSize]byte(cookie)
	w.inject(from, first.Append(nil))
	return first.Append(nil)
}

func TestCookiesAndCachedReplies(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	from := address("192.0.2.1:1")
	proved := w.knock(from)
	w.inject(from, proved)
	equal(t, "repeated reply", string(w.down[2].Data), string(w.down[1].Data))
	equal(t, "reply within the request", len(w.down[1].Data) < len(proved), true)
	w.inject(address("192.0.2.1:2"), proved)
	equal(t, "answer to another port", w.down[3].Data[0], secure.TypeCookie)
	w.run(31 * time.Second)
	equal(t, "connections", w.gate.Stats().Conns, 0)
	w.inject(from, proved)
	equal(t, "a later reply is new", w.down[4].Data[0] == secure.TypeReply && !slices.Equal(w.down[4].Data, w.down[1].Data), true)
	w.run(30 * time.Second)
	w.inject(from, proved)
	equal(t, "answer to an old cookie", w.down[5].Data[0], secure.TypeCookie)
}

func TestHalfOpenFlood(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	for i := range 9000 { // 1,000 a second from ten addresses
		w.knock(address(fmt.Sprintf("203.0.113.%d:1", i%10)))
		if i%10 == 0 {
			w.step()
		}
	}
	if s := w.gate.Stats(); s.Conns != 4096 || s.Handshakes > 9*500+256 {
		t.Fatalf("%d connections after %d handshakes", s.Conns, s.Handshakes)
	}
	p, limited := w.dial(dial.Config{}), w.gate.Stats().Limited
	for i := 0; i < 200 && p.State() != dial.Connected; i++ {
		if w.knock(address(fmt.Sprintf("203.0.113.%d:1", i%10))); i%10 == 9 {
			w.step()
		}
	}
	equal(t, "a quiet address during the flood", p.State(), dial.Connected)
	equal(t, "the flood is still limited", w.gate.Stats().Limited > limited, true)
	w.run(21 * time.Second)
	equal(t, "connections", w.gate.Stats().Conns, 1)
}

func TestSeedReplays(t *testing.T) {
	play := func(seed byte) [2][]transport.Datagram {
		w := newWorld(t, seed, gate.Config{})
		w.loss, w.playing = 0.3, true
		for range 8 {
			w.dial(dial.Config{Reconnect: time.Minute})
		}
		w.run(3 * time.Second)
		w.gate.Close(w.now)
		w.restart()
		w.run(3 * time.Second)
		return [2][]transport.Datagram{w.up, w.down}
	}
	equal(t, "same seed, same bytes", reflect.DeepEqual(play(1), play(1)), true)
	equal(t, "other seed, same bytes", reflect.DeepEqual(play(1), play(2)), false)
}

// A pipe is one end of a link that is safe for concurrent use and does not allocate.
type pipe struct {
	in, out chan frame
	last    frame
	peers   []*pipe // the server's
	id      uint64
}

type frame struct {
	from uint64
	n    int
	data [transport.MaxDatagram]byte
}

func (p *pipe) Receive(now time.Time) (transport.Datagram, bool) {
	select {
	case p.last = <-p.in:
		return transport.Datagram{Addr: transport.Addr{Conn: p.last.from}, Data: p.last.data[:p.last.n], At: now}, true
	default:
		return transport.Datagram{}, false
	}
}

func (p *pipe) Send(_ time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		f, out := frame{from: p.id}, p.out
		f.n = copy(f.data[:], d.Data)
		if out == nil {
			out = p.peers[d.Addr.Conn].in
		}
		select {
		case out <- f:
		default:
		}
	}
}

func (p *pipe) Close() error { return nil }

// A pair is a joined client with the match that serves it.
type pair struct {
	gate   *gate.Gate
	client *dial.Client
	conn   *gate.Conn
	batch  gate.Batch
	now    time.Time
}

func pairs(t testing.TB, n int) (all []*pair) {
	server := &pipe{in: make(chan frame, 256)}
	g, err := gate.New(gate.Config{Endpoints: []transport.Endpoint{server}})
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		end := &pipe{in: make(chan frame, 16), out: server.in, id: uint64(i)}
		server.peers = append(server.peers, end)
		p := &pair{gate: g, client: dial.New(dial.Config{Endpoint: end}), now: epoch}
		for range 4 {
			p.client.Update(epoch)
			g.Poll(epoch, func(c *gate.Conn) { p.conn = c; c.Accept(epoch, nil) })
		}
		equal(t, "state", p.client.State(), dial.Connected)
		all = append(all, p)
	}
	return all
}

// echo sends a packet each way, and reports whether it came back.
func (p *pair) echo(payload []byte) bool {
	p.now = p.now.Add(time.Microsecond)
	p.client.Send(p.now, payload)
	p.gate.Poll(p.now, nil)
	up, _ := p.conn.Receive()
	p.conn.Ended(p.now)
	p.conn.Send(&p.batch, up.Data)
	p.batch.Flush(p.now)
	p.gate.Wake()
	p.client.Update(p.now)
	down, _ := p.client.Receive(p.now)
	return slices.Equal(down.Data, payload)
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	p, payload := pairs(t, 1)[0], make([]byte, 200)
	tick := func() {
		for range 100 {
			p.now = p.now.Add(time.Second) // long enough for a ping
			p.client.Update(p.now)
			if !p.echo(payload) {
				t.Fatal("no echo")
			}
		}
	}
	tick()
	equal(t, "allocations", testing.AllocsPerRun(5, tick), 0)
}

func TestMatchesShareAGate(t *testing.T) {
	var matches sync.WaitGroup
	for i, p := range pairs(t, 8) {
		matches.Go(func() {
			for n := range 500 {
				if !p.echo([]byte{byte(i), byte(n)}) {
					t.Errorf("match %d lost packet %d", i, n)
					return
				}
			}
			p.conn.End(p.now, admit.Ending{Reason: admit.MatchEnded})
			p.conn.Release()
			p.gate.Stats()
		})
	}
	matches.Wait()
}

func BenchmarkEcho(b *testing.B) {
	p, payload := pairs(b, 1)[0], make([]byte, 200)
	b.ReportAllocs()
	for b.Loop() {
		p.echo(payload)
	}
}

func BenchmarkIdlePoll(b *testing.B) {
	for _, n := range []int{1, 100} {
		b.Run(fmt.Sprint(n, "conns"), func(b *testing.B) {
			g := pairs(b, n)[0].gate
			for b.Loop() {
				g.Poll(epoch, nil)
			}
		})
	}
}
