package link_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// An end keeps the truth about its own packets, to hold the link's word against.
type end struct {
	link.Link
	t            *testing.T
	taken        map[int64]bool
	seq, settled int64
	unknown      int
	flying       []packet
}

type packet struct {
	seq  int64
	data []byte
}

func (e *end) Settle(seq int64, fate link.Fate) {
	if e.settled++; seq != e.settled || fate != link.Unknown && e.taken[seq] != (fate == link.Taken) {
		e.t.Fatalf("packet %d, due %d, had fate %d and was taken: %t", seq, e.settled, fate, e.taken[seq])
	}
	if fate == link.Unknown {
		e.unknown++
	}
}

func (e *end) send(r *rand.Rand, to *end, now time.Time, loss float64) {
	var w bits.Writer
	e.seq++
	if e.WriteHeader(&w, e.seq, now); r.Float64() >= loss {
		e.flying = append(e.flying, packet{e.seq, w.AppendTo(nil)})
	}
	for len(e.flying) > 3 {
		if r.IntN(10) == 0 {
			e.flying[0], e.flying[1] = e.flying[1], e.flying[0]
		}
		var reader bits.Reader
		reader.Reset(e.flying[0].data)
		if e.taken[e.flying[0].seq] = to.ReadHeader(&reader, e.flying[0].seq, now, to); reader.Failed() {
			e.t.Fatalf("packet %d was malformed", e.flying[0].seq)
		}
		e.flying = e.flying[1:]
	}
}

func TestEachFateIsToldOnceAndTruly(t *testing.T) {
	r, now := rand.New(rand.NewPCG(3, 4)), time.Unix(1e9, 0)
	a, b := &end{t: t, taken: map[int64]bool{}}, &end{t: t, taken: map[int64]bool{}}
	for i := range 70_000 { // past the wrap of an acknowledgement
		now = now.Add(10 * time.Millisecond)
		a.send(r, b, now, 0.3)
		b.send(r, a, now, [...]float64{0, 0.3, 0.9, 1}[i/500%4]) // a silence overflows the list of gaps
	}
	if a.settled < 69_000 || a.unknown == 0 || a.unknown > 20_000 {
		t.Errorf("%d packets were settled, %d as unknown", a.settled, a.unknown)
	}
}
