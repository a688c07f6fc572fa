package channel

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// A pipe is both ends of a channel, and the packets between them.
type pipe struct {
	*rand.Rand
	t      *testing.T
	out    Sender
	in     Receiver
	pool   Pool
	owed   [][]byte // sent, and not yet delivered
	bodies []*Body
	seq    int64
	flying []packet
	fates  []packet
}

type packet struct {
	seq  int64
	data []byte
	fate link.Fate
}

func (p *pipe) send(size int) {
	message := make([]byte, size)
	for i := range message {
		message[i] = byte(p.Uint32())
	}
	head := p.IntN(min(size, MaxHeadBytes+1))
	var w bits.Writer
	w.Bytes(message[head:])
	body := p.pool.New(&w)
	p.out.Send(message[:head], body)
	body.Release()
	p.owed = append(p.owed, message)
	p.bodies = append(p.bodies, body)
}

// burst sends some packets. As on a link, they arrive in any order but not after a later burst.
func (p *pipe) burst(roomBits int, loss float64) {
	p.out.Prepare(1 + p.IntN(3))
	var packets []packet
	for range 1 + p.IntN(6) {
		var w bits.Writer
		p.seq++
		for p.out.Ready(roomBits - w.Len() - 1) {
			w.Bool(true)
			p.out.Write(&w, p.seq, roomBits-w.Len())
		}
		if w.Len() > roomBits {
			p.t.Fatalf("%d bits in a room of %d", w.Len(), roomBits)
		}
		w.Bool(false)
		packets = append(packets, packet{seq: p.seq, data: w.AppendTo(nil)})
	}
	p.Shuffle(len(packets), func(i, j int) { packets[i], packets[j] = packets[j], packets[i] })
	p.flying = append(p.flying, packets...)
	for keep := p.IntN(20); len(p.flying) > keep; p.flying = p.flying[1:] {
		p.arrive(p.flying[0], loss)
	}
	for keep := p.IntN(20); len(p.fates) > keep; p.fates = p.fates[1:] {
		p.out.Settle(p.fates[0].seq, p.fates[0].fate)
	}
	if p.out.Delivered() > p.in.Delivered() {
		p.t.Fatalf("the sender counts %d as delivered, and the receiver %d", p.out.Delivered(), p.in.Delivered())
	}
}

func (p *pipe) arrive(in packet, loss float64) {
	in.fate = link.Missed
	if p.Float64() >= loss {
		in.fate = link.Taken
		p.read(in.data)
	}
	if p.IntN(20) == 0 {
		in.fate = link.Unknown
	}
	p.fates = append(p.fates, in)
}

func (p *pipe) read(data []byte) {
	var r bits.Reader
	r.Reset(data)
	for r.Bool() {
		p.in.Read(&r)
		for message, ok := p.in.Next(&r); ok; message, ok = p.in.Next(&r) {
			if len(p.owed) == 0 || !bytes.Equal(message, p.owed[0]) {
				p.t.Fatalf("a message of %d bytes is not the next of %d", len(message), len(p.owed))
			}
			p.owed = p.owed[1:]
		}
	}
	if r.Failed() {
		p.t.Fatal("an honest packet was refused")
	}
}

// resume starts a new link. The sender may or may not hear how far the receiver had got.
func (p *pipe) resume() {
	p.flying = nil
	p.fates = nil
	p.seq = 0
	p.out.Resume([...]int64{p.out.Delivered(), p.in.Delivered()}[p.IntN(2)])
	p.in.Reset(p.in.Delivered())
}

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(48) {
		p := &pipe{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
		start := int64(seed) << 17 // some pass the wrap of an offset
		p.out.Reset(start)
		p.in.Reset(start)
		loss := [...]float64{0, 0.1, 0.6}[seed%3]
		largest := [...]int{8, 300, 3000, MaxMessageBytes}[seed/3%4]
		room := [...]int{segmentBits + 9, 400, 8000, 8000}[seed/12]
		for range 300 {
			for p.IntN(2) == 0 && p.out.Backlog() < 50*room {
				p.send(1 + p.IntN(largest)>>p.IntN(4))
			}
			p.burst(room+p.IntN(room), loss)
			if p.IntN(60) == 0 {
				p.resume()
			}
		}
		for i := 0; i < 2000 && p.out.Backlog() > 0; i++ {
			p.burst(8000, loss)
		}
		if len(p.owed) > 0 || p.out.Backlog() > 0 || p.out.Prepare(1) > 0 {
			t.Fatalf("seed %d: %d messages never came, and the backlog is %d", seed, len(p.owed), p.out.Backlog())
		}
		if slices.ContainsFunc(p.bodies, func(b *Body) bool { return b.holders.Load() != 0 }) {
			t.Fatalf("seed %d: a body is still held", seed)
		}
	}
}

// A receiver's limit on pieces must not cut off a sender whose packets are small and often lost.
func TestALongBacklogInSmallLossyPacketsArrives(t *testing.T) {
	p := &pipe{Rand: rand.New(rand.NewPCG(1, 1)), t: t}
	for range 6 {
		p.send(MaxMessageBytes)
	}
	for i := 0; i < 100_000 && p.out.Backlog() > 0; i++ {
		p.burst(24*8, 0.5)
	}
	if len(p.owed) > 0 {
		t.Errorf("%d messages never came", len(p.owed))
	}
}

// take gives a receiver one segment, and reports whether it was accepted.
func take(c *Receiver, from int64, data []byte) bool {
	var w bits.Writer
	w.Bool(false)
	w.Low(uint64(from), offsetBits)
	w.Uint(uint64(len(data)-1), 4)
	w.Bytes(data)
	var r bits.Reader
	r.Reset(w.AppendTo(nil))
	c.Read(&r)
	for more := true; more; {
		_, more = c.Next(&r)
	}
	return !r.Failed()
}

func TestHostileSegmentsAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		from int64
		data []byte
	}{
		"past the window":     {window, []byte{1}},
		"an empty message":    {0, []byte{0}},
		"too long a message":  {0, binary.AppendUvarint(nil, MaxMessageBytes+1)},
		"a length of no size": {0, bytes.Repeat([]byte{0xff}, 11)},
	} {
		if take(new(Receiver), c.from, c.data) {
			t.Errorf("%s was accepted", name)
		}
	}
	var c Receiver
	pieces := 0
	for take(&c, int64(2*pieces+1), []byte{1}) {
		pieces++
	}
	if pieces != maxPieces+1 {
		t.Errorf("%d separate pieces were accepted", pieces)
	}
}

func TestRandomSegmentsTakeBoundedMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	var c Receiver
	for range 20_000 {
		data := make([]byte, 1+r.IntN(40))
		for i := range data {
			data[i] = byte(1 + r.IntN(1<<r.IntN(9)))
		}
		if !take(&c, c.Delivered()+r.Int64N(1<<r.IntN(21))-30, data) {
			c.Reset(r.Int64N(2) * c.Delivered())
		}
		if len(c.data) > 2*window {
			t.Fatalf("the receiver holds %d bytes", len(c.data))
		}
	}
}
