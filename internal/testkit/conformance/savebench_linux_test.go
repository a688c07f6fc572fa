package conformance

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/saves"
)

type straw struct {
	Pos, Vel geom.Vec3
	Health   int
	Knots    []int `net:"max=8"`
}

// A toldStore says how large each save is.
type toldStore struct {
	saves.Memory
	sizes chan int
}

func (s *toldStore) Store(_ context.Context, _ string, save []byte) error {
	s.sizes <- len(save)
	return nil
}

func cpuTime(clock int32) time.Duration {
	var spent unix.Timespec
	must(0, unix.ClockGettime(clock, &spent))
	return time.Duration(spent.Nano())
}

// BenchmarkSavePause compares the ticks of 10,000 moving entities that take a save with those that do not. It counts
// the CPU time of the tick's thread, so other programs do not disturb it, and waits for each write between ticks.
func BenchmarkSavePause(b *testing.B) {
	g := hindcast.NewGame("hay")
	hay := hindcast.NewKind[straw](g, hindcast.Rewound)
	g.OnStart(func(t *hindcast.Tick) {
		for i := range 10_000 {
			v := straw{Vel: geom.Vec3{X: t.Rand().Float64(), Y: t.Rand().Float64()}, Health: 100}
			if i%10 == 0 {
				v.Knots = []int{i, 2, 3}
			}
			hay.Spawn(t, v)
		}
	})
	hay.Step(func(t *hindcast.Tick, s *straw) { s.Pos = s.Pos.AddScaled(s.Vel, t.Dt()) })
	store := &toldStore{sizes: make(chan int, 2)}
	const every = 4 // ticks
	s := must(hindcast.NewServer(g, hindcast.ServerConfig{Saves: store, Key: hindcast.ServerKeyFrom([32]byte{1}), SaveEvery: (2*every - 1) * time.Second / 120}))
	defer s.Close()
	var plain, saving, writing []time.Duration
	size := 0
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	next := time.Now()
	for tick := 0; len(saving) < b.N; tick++ {
		time.Sleep(time.Until(next))
		began, all := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID), cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID)
		next = s.Update(next) // one tick at a time, even if the machine falls behind
		took := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID) - began
		if tick == 0 || tick%every != 0 {
			plain = append(plain, took)
			continue
		}
		size = <-store.sizes
		saving, writing = append(saving, took), append(writing, cpuTime(unix.CLOCK_PROCESS_CPUTIME_ID)-all-took)
		for s.Vitals().Saves < int64(len(saving)) {
			time.Sleep(10 * time.Microsecond)
		}
	}
	median := func(list []time.Duration) float64 {
		return slices.Sorted(slices.Values(list))[len(list)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(plain), "tick-ms")
	b.ReportMetric(median(saving)-median(plain), "pause-ms")
	b.ReportMetric(saving[0].Seconds()*1000-median(plain[:every]), "first-pause-ms")
	b.ReportMetric(median(writing), "encode-ms")
	b.ReportMetric(float64(size)/1000, "file-kB")
}
