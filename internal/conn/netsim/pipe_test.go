package netsim

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"testing"
	"time"
)

type delivery struct {
	index int
	delay time.Duration
}

// run sends count packets, gap apart, and returns what arrives, in order.
func run(link Link, seed uint64, count int, gap time.Duration, size int) []delivery {
	var (
		queue Queue[int]
		got   []delivery
	)
	drain := func(now time.Time) {
		for p, ok := queue.Pop(now); ok; p, ok = queue.Pop(now) {
			got = append(got, delivery{p.Label, p.At.Sub(epoch) - time.Duration(p.Label)*gap})
		}
	}
	pipe, data := NewPipe(epoch, link, seed, &queue, nil), make([]byte, size)
	for i := range count {
		now := epoch.Add(time.Duration(i) * gap)
		pipe.Send(now, i, data)
		drain(now)
	}
	drain(epoch.AddDate(1, 0, 0))
	return got
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > tolerance {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

// overtaken counts packets that arrive after a later one.
func overtaken(got []delivery) (count float64) {
	highest := 0
	for _, d := range got {
		if d.index < highest {
			count++
		}
		highest = max(highest, d.index)
	}
	return count
}

func TestJitterIsUniformAndReorders(t *testing.T) {
	got := run(mustParse(t, "rtt=100ms,jitter=20ms"), 1, 20000, 16*ms, 10)
	var quarters [4]float64
	for _, d := range got {
		if d.delay < 30*ms || d.delay > 70*ms {
			t.Fatalf("delay of %v", d.delay)
		}
		quarters[min((d.delay-30*ms)/(10*ms), 3)]++
	}
	for _, count := range quarters {
		near(t, "a quarter of the range", count, 5000, 250)
	}
	near(t, "overtaken", overtaken(got), 3600, 400) // (24/40)²/2 of neighbours swap
}

func TestLossKeepsItsShareAndBurstLength(t *testing.T) {
	const count = 100000
	for spec, want := range map[string][2]float64{
		"loss=10%": {0.1, 1 / 0.9}, "loss=10%,burst=5": {0.1, 5}, "loss=80%,burst=2": {0.8, 5},
	} {
		got := run(mustParse(t, spec), 2, count, ms, 10)
		runs, missing := 0.0, float64(count-len(got))
		for i := 1; i < len(got); i++ {
			if got[i].index != got[i-1].index+1 {
				runs++
			}
		}
		near(t, spec+" share", missing/count, want[0], 0.01)
		near(t, spec+" run", missing/runs, want[1], 0.3)
	}
	if got := run(mustParse(t, "loss=100%,burst=3"), 2, 100, ms, 10); len(got) != 0 {
		t.Errorf("%d packets passed a dead link", len(got))
	}
}

func TestDupAndReorderKeepTheirShares(t *testing.T) {
	near(t, "delivered", float64(len(run(Link{Dup: 0.1}, 3, 20000, ms, 10))), 22000, 200)
	for _, gap := range []time.Duration{ms, 16 * ms, 100 * ms} {
		near(t, "overtaken", overtaken(run(Link{Reorder: 0.05}, 3, 20000, gap, 10)), 1000, 150)
	}
}

func TestRateQueuesForOneSecondThenDrops(t *testing.T) {
	got := run(mustParse(t, "rate=80kbit"), 1, 1000, 10*ms, 1000-headerBytes) // ten times the rate
	near(t, "delivered in ten seconds and the queue's one", float64(len(got)), 110, 1)
	if first, last := got[0].delay, got[len(got)-1].delay; first != 100*ms || last != time.Second {
		t.Errorf("delays run from %v to %v", first, last)
	}
	if got := run(mustParse(t, "rate=80kbit"), 1, 1, ms, 60000); len(got) != 1 {
		t.Error("an idle link refused a packet that takes over a second")
	}
}

func TestDelayTraceGivesHalfTheRoundTripAndLoops(t *testing.T) {
	link := Link{delays: &delayTrace{[]sample{{0, 20 * ms}, {100 * ms, lost}, {200 * ms, 60 * ms}}, 300 * ms}}
	want := []delivery{{0, 10 * ms}, {1, 10 * ms}, {4, 30 * ms}, {5, 30 * ms}, {6, 10 * ms}}
	if got := run(link, 1, 7, 50*ms, 10); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCapacityTraceSharesSlotsLoopsAndDrops(t *testing.T) {
	link := Link{capacity: &capacityTrace{[]time.Duration{100 * ms, 400 * ms}}}
	var want []delivery
	for i := range 10 { // two to a slot, and no slot later than a second
		want = append(want, delivery{i, []time.Duration{100, 400, 500, 800, 900}[i/2] * ms})
	}
	if got := run(link, 1, 20, 0, slotBytes/2-headerBytes); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	want = []delivery{{0, 100 * ms}, {1, 200 * ms}, {2, 0}, {3, 200 * ms}}
	if got := run(link, 1, 4, 200*ms, 10); !slices.Equal(got, want) {
		t.Errorf("unused slots: got %v, want %v", got, want)
	}
}

func TestSeedGivesTheSameRunOnEveryCPU(t *testing.T) {
	digest := func(seed uint64) uint64 {
		h := fnv.New64a()
		for _, d := range run(mustParse(t, "awful"), seed, 5000, 16*ms, 900) {
			h.Write(binary.BigEndian.AppendUint64(nil, uint64(d.delay)+uint64(d.index)))
		}
		return h.Sum64()
	}
	const want uint64 = 0x7fd5a418154faef9
	if got := digest(1); got != want || digest(2) == want {
		t.Errorf("digest %#x, want %#x from this seed alone", got, want)
	}
}

func TestOnePipeCannotFillTheQueue(t *testing.T) {
	var (
		queue        Queue[int]
		flood, other Stats
	)
	pipe, data := NewPipe(epoch, Link{RTT: MaxDelay}, 1, &queue, &flood), make([]byte, MaxPacket)
	for range 1000 {
		pipe.Send(epoch, 0, data)
	}
	NewPipe(epoch, Link{}, 1, &queue, &other).Send(epoch, 0, data)
	if held := int64(maxPipeBytes / MaxPacket); flood.Overflowed != 1000-held || other.Overflowed != 0 {
		t.Errorf("overflowed %d and %d", flood.Overflowed, other.Overflowed)
	}
	for range 2000 {
		NewPipe(epoch, Link{}, 1, &queue, nil).Send(epoch, 0, data)
	}
	if queue.Len() != maxQueueBytes/MaxPacket {
		t.Errorf("the queue holds %d packets", queue.Len())
	}
}
