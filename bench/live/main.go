// Command live builds and runs `hindcast serve` and `hindcast bots` on loopback and measures the
// server's process. It then has bench/baseline move the same packets. It needs Linux.
//
//	go run ./bench/live [-bots N] [-tick-rate HZ]
//
// docs/performance.md gives the method.
package main

import (
	"cmp"
	"context"
	"flag"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tool"
)

// buildLimit is the time allowed for all but the measuring.
const buildLimit = 10 * time.Minute

type config struct {
	bots, tickRate int
	duration       time.Duration
	baseline       bool
	bin            string
}

func main() {
	var c config
	flag.IntVar(&c.bots, "bots", 64, "players")
	flag.IntVar(&c.tickRate, "tick-rate", 60, "ticks a second")
	flag.DurationVar(&c.duration, "duration", 10*time.Second, "how long to measure")
	flag.BoolVar(&c.baseline, "baseline", true, "measure a bare UDP server on the same packets too")
	flag.StringVar(&c.bin, "bin", "", "keep the programs in this `folder`, to save linking them for each run")
	result.Main("live", func() (result.Live, error) {
		_, err := measure.Parse("go run ./bench/live [flags]", 0)
		err = cmp.Or(err, measure.Within("bots", c.bots, 1, 1000), measure.Within("tick-rate", c.tickRate, 10, 256),
			measure.Within("duration", c.duration, time.Second, 10*time.Minute))
		if err != nil {
			return result.Live{}, err
		}
		ctx, cancel := tool.Context(2*c.duration + buildLimit)
		defer cancel()
		return run(ctx, c)
	})
}

func run(ctx context.Context, c config) (r result.Live, err error) {
	if _, err := measure.ProcessCPU(os.Getpid()); err != nil {
		return r, err
	}
	if c.bin == "" {
		c.bin, err = os.MkdirTemp("", "hindcast-live")
		if err != nil {
			return r, err
		}
		defer os.RemoveAll(c.bin)
	}
	hindcast, err := tool.Build(ctx, c.bin, "cmd/hindcast")
	if err != nil {
		return r, err
	}
	r, report, err := play(ctx, hindcast, c)
	if err != nil || !c.baseline {
		return r, err
	}
	baseline, err := tool.Build(ctx, c.bin, "bench/baseline")
	if err != nil {
		return r, err
	}
	bare, err := tool.JSON[result.Baseline](tool.Start(ctx, baseline, samePackets(c, r, report)...))
	r.Baseline = &bare
	return r, err
}

// samePackets returns the baseline's flags: a packet down each tick, packets up as often as the
// bots sent them, and each of the mean size.
func samePackets(c config, r result.Live, bots report) []string {
	whole := func(v float64) string { return strconv.Itoa(max(int(math.Round(v)), 1)) }
	downRate := float64(c.tickRate)
	upRate := max(math.Round(downRate/max(bots.CommandsPerPacket, 1)), 1)
	return []string{"-clients", strconv.Itoa(c.bots), "-duration", c.duration.String(),
		"-down-rate", whole(downRate), "-down", whole(r.DownBytesPerS / downRate),
		"-up-rate", whole(upRate), "-up", whole(r.UpBytesPerS / upRate)}
}
