// Command scale measures what a large match costs its server, with real clients, encryption and
// acknowledgements, in virtual time and with no sockets.
//
//	go run ./bench/scale [-clients N] [-entities N] [-workers N]
//
// docs/performance.md gives the method. A profile covers the clients too; to see the server alone:
//
//	go tool pprof -focus 'Server..Update' FILE
package main

import (
	"cmp"
	"flag"
	"fmt"
	"runtime"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
)

type config struct {
	clients, entities, interest int
	roundTrip                   time.Duration
	warmUp, ticks, workers      int
	profile                     string
}

func main() {
	var c config
	flag.IntVar(&c.clients, "clients", 256, "clients")
	flag.IntVar(&c.entities, "entities", 10000, "moving entities, the clients' own included")
	flag.IntVar(&c.interest, "interest", 100, "about how many entities each client is sent")
	flag.DurationVar(&c.roundTrip, "rtt", 80*time.Millisecond, "the mean round trip; clients have from half of it to half as much again")
	flag.IntVar(&c.warmUp, "warmup", 420, "ticks that are not measured, after all have joined")
	flag.IntVar(&c.ticks, "ticks", 600, "ticks that are measured")
	flag.IntVar(&c.workers, "workers", 1, "cores for the match, or 0 for as many as pay")
	flag.StringVar(&c.profile, "cpuprofile", "", "write a CPU profile of the measured ticks to this `file`")
	result.Main("scale", func() (result.Scale, error) {
		if _, err := measure.Parse("go run ./bench/scale [flags]", 0); err != nil {
			return result.Scale{}, err
		}
		if c.workers > 0 {
			runtime.GOMAXPROCS(c.workers)
		}
		return run(c)
	})
}

func (c config) check() error {
	return cmp.Or(measure.Within("clients", c.clients, 1, 4096), measure.Within("entities", c.entities, c.clients, 1<<18),
		measure.Within("interest", c.interest, 1, c.entities), measure.Within("warmup", c.warmUp, 0, 1e6), measure.Within("ticks", c.ticks, 1, 1e6),
		measure.Within("workers", c.workers, 0, 256), measure.Within("rtt", c.roundTrip, 0, time.Second))
}

func run(c config) (r result.Scale, err error) {
	if err := c.check(); err != nil {
		return r, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	wall, cpu := make([]time.Duration, c.ticks), make([]time.Duration, c.ticks)
	empty := heapBytes()
	m, err := newMatch(c)
	if err != nil {
		return r, err
	}
	defer m.server.Close()
	for range c.warmUp {
		m.step()
	}
	runtime.GC() // so that no collection is under way when timing starts

	before, allocs := m.totals(), uint64(0)
	err = measure.Profile(c.profile, func() error {
		for i := range c.ticks {
			cost := m.step()
			wall[i] = cost.wall
			cpu[i] = cost.cpu
			allocs += cost.allocs
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	after := m.totals()
	if ran := after.ticks - before.ticks; ran != int64(c.ticks) || after.disconnects > 0 {
		return r, fmt.Errorf("the server ran %d of %d ticks, and clients lost %d connections", ran, c.ticks, after.disconnects)
	}
	rate := func(n int64) float64 { return result.Round(float64(n) * tickRate / float64(c.ticks*c.clients)) }
	r = result.Scale{Clients: c.clients, Entities: c.entities, Ticks: c.ticks, Workers: c.workers, InInterest: result.Round(m.inInterest()),
		RoundTripMs: c.roundTrip.Seconds() * 1000, Wall: measure.Spread(wall), CPU: measure.Spread(cpu),
		AllocsPerTick: result.Round(float64(allocs) / float64(c.ticks)), SnapshotsPerS: rate(after.snapshots - before.snapshots),
		DownBytesPerS: rate(after.down - before.down), UpBytesPerS: rate(after.up - before.up)}

	m.clients, *m.network = nil, network{}
	r.MemoryMB = result.Round(float64(heapBytes()-empty) / 1e6)
	return r, nil
}

// heapBytes is the size of all that can still be reached.
func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools take two collections to empty
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
