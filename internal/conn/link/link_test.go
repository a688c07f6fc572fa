package link_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// An end keeps the truth about its own packets, to hold the link's word against.
type end struct {
	link.Link
	t          *testing.T
	packets    []*packet // by sequence number, from 1
	flying     []*packet
	fates      [link.Unknown + 1]int
	takenBurst int64 // the newest of which a packet is known to be taken
}

type packet struct {
	seq, burst     int64
	data           []byte
	taken, settled bool
	fate           link.Fate
}

func (e *end) Settle(seq int64, fate link.Fate) {
	p := e.packets[seq-1]
	if p.settled || fate != link.Unknown && p.taken != (fate == link.Taken) {
		e.t.Fatalf("fate %d for %+v", fate, p)
	}
	if fate == link.Taken {
		if p.burst < e.takenBurst {
			e.t.Fatalf("packet %d was settled after one of burst %d", seq, e.takenBurst)
		}
		e.takenBurst = p.burst
	}
	p.settled = true
	p.fate = fate
	e.fates[fate]++
}

// write begins the next packet, as that part of its burst.
func (e *end) write(part, payload int, now time.Time) *packet {
	var w bits.Writer
	seq := int64(len(e.packets) + 1)
	e.WriteHeader(&w, seq, part, now)
	e.Sent(payload + link.OverheadBytes)
	p := &packet{seq: seq, burst: seq - int64(part), data: w.AppendTo(nil)}
	e.packets = append(e.packets, p)
	return p
}

func (e *end) read(p *packet, now time.Time) {
	var r bits.Reader
	r.Reset(p.data)
	part, taken := e.ReadHeader(&r, p.seq, now, e)
	switch {
	case r.Failed(), int64(part) != p.seq-p.burst:
		e.t.Fatalf("%+v was misread, as part %d", p, part)
	case taken && p.taken:
		e.t.Fatalf("packet %d was taken twice", p.seq)
	case taken && p.settled:
		e.t.Fatalf("packet %d was taken after it had fate %d", p.seq, p.fate)
	}
	p.taken = p.taken || taken
}

func (e *end) send(r *rand.Rand, to *end, now time.Time, parts int, loss float64) {
	for part := range parts {
		p := e.write(part, 100, now)
		for range 1 + r.IntN(10)/9 {
			if r.Float64() >= loss {
				e.flying = append(e.flying, p)
			}
		}
	}
	for len(e.flying) > 3 {
		i := r.IntN(4) / 3 * r.IntN(len(e.flying))
		to.read(e.flying[i], now)
		e.flying = slices.Delete(e.flying, i, i+1)
	}
}

func TestEachFateIsToldOnceAndTruly(t *testing.T) {
	r, now := rand.New(rand.NewPCG(3, 4)), time.Unix(1e9, 0)
	a, b := &end{t: t}, &end{t: t}
	for i := range 20_000 { // past the wrap of an acknowledgement
		now = now.Add(10 * time.Millisecond)
		a.send(r, b, now, 1+r.IntN(4)+r.IntN(20)/19*(link.MaxParts-4), 0.3)
		b.send(r, a, now, 1+r.IntN(2), [...]float64{0, 0.3, 0.9, 1}[i/100%4]) // a silence overflows the list of gaps
	}
	for range 10 {
		a.send(r, b, now, 1, 0)
		b.send(r, a, now, 1, 0)
	}
	for _, e := range []*end{a, b} {
		if i := slices.IndexFunc(e.packets, func(p *packet) bool { return !p.settled }); i < len(e.packets)-100 {
			t.Errorf("packet %d of %d has no fate", i+1, len(e.packets))
		}
	}
	if unknown := a.fates[link.Unknown]; len(a.packets) < 1<<16 || unknown == 0 || unknown > len(a.packets)/3 {
		t.Errorf("of %d packets the fates were %v", len(a.packets), a.fates)
	}
}

func TestABurstIsTakenInAnyOrderUntilTheNextComes(t *testing.T) {
	r, now := rand.New(rand.NewPCG(5, 6)), time.Unix(1e9, 0)
	a, b := &end{t: t}, &end{t: t}
	var late *packet
	for range 50 {
		var burst []*packet
		for part := range link.MaxParts {
			burst = append(burst, a.write(part, 100, now))
		}
		r.Shuffle(len(burst), func(i, j int) { burst[i], burst[j] = burst[j], burst[i] })
		for _, p := range burst[1:] {
			b.read(p, now)
			a.read(b.write(0, 100, now), now)
			if !p.taken || !p.settled {
				t.Fatalf("%+v was not taken and acknowledged at once", p)
			}
		}
		if late != nil {
			b.read(late, now)
			if late.taken {
				t.Fatalf("packet %d was taken after a later burst", late.seq)
			}
		}
		late = burst[0]
	}
}

// carry plays a path that drops payloads over a limit, with bursts of a full packet and a short one.
func carry(a, b *end, now time.Time, span time.Duration, limit int) time.Time {
	for until := now.Add(span); now.Before(until); now = now.Add(20 * time.Millisecond) {
		for part, size := range []int{a.Size.Payload(), 200, a.Size.Probe(now)} {
			if size == 0 {
				continue
			}
			if p := a.write(part, size, now); size <= limit {
				b.read(p, now)
			}
		}
		if p := b.write(0, 50, now); limit > 0 {
			a.read(p, now)
		}
	}
	return now
}

func TestTheSizeOfAPathIsFoundAndFoundAgain(t *testing.T) {
	for limit, want := range map[int]int{500: 500, 699: 500, 700: 700, 939: 700, 1000: 940, 1100: 1100} {
		a, b, now := &end{t: t}, &end{t: t}, time.Unix(1e9, 0)
		for _, stage := range []struct {
			name        string
			span        time.Duration
			limit, want int
		}{
			{"at first", time.Second, limit, want},
			{"later", time.Minute, limit, want},
			{"in an outage", 3 * time.Second, 0, want},
			{"after it", time.Second, limit, want},
			{"on a wider path", 20 * time.Second, link.MaxPayload, link.MaxPayload},
		} {
			now = carry(a, b, now, stage.span, stage.limit)
			if got := a.Size.Payload(); got != stage.want {
				t.Errorf("limit %d, %s: the payload is %d, want %d", limit, stage.name, got, stage.want)
			}
			if a.Size.Blocked(stage.want) {
				t.Errorf("limit %d, %s: a size that passes is called blocked", limit, stage.name)
			}
		}
	}
}
