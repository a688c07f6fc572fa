// Command codec measures the library's snapshot codec on recorded movement, and checks every decode.
//
//	go run ./bench/codec [-age N] TRACKS
//
// docs/performance.md gives the method.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tracks"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// bench/colyseus/bench.js has the same three numbers.
const (
	skippedFrames = 12
	warmUpPasses  = 2
	timedPasses   = 7
)

const maxPasses = 1000

func main() {
	age := flag.Int("age", 1, "how many frames old the acknowledged baseline is")
	passes := flag.Int("passes", timedPasses, "timed passes over the recording; give more for a profile")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	result.Main("codec", func() (r result.Codec, err error) {
		args, err := measure.Parse("go run ./bench/codec [flags] TRACKS", 1)
		if err != nil {
			return r, err
		}
		frames, err := tracks.Load(args[0])
		if err != nil {
			return r, err
		}
		err = measure.Profile(*profile, func() error {
			r, err = run(frames, *age, *passes)
			return err
		})
		return r, err
	})
}

func run(frames []tracks.Frame, age, passes int) (r result.Codec, err error) {
	err = cmp.Or(measure.Within("age", age, 1, int(tickRate.Ticks(state.MaxGap))), measure.Within("passes", passes, 1, maxPasses))
	if err != nil {
		return r, err
	}
	if len(frames) <= skippedFrames {
		return r, fmt.Errorf("the recording has %d frames, and the first %d are not counted", len(frames), skippedFrames)
	}
	all := make([][]cost, warmUpPasses+passes)
	for i := range all {
		all[i], err = pass(frames, age)
		if err != nil {
			return r, err
		}
		all[i] = all[i][skippedFrames:]
	}
	all = all[warmUpPasses:]

	r = result.Codec{Age: age, Frames: len(all[0]),
		AssignNs: typical(all, func(c cost) time.Duration { return c.assign }),
		EncodeNs: typical(all, func(c cost) time.Duration { return c.encode }),
		DecodeNs: typical(all, func(c cost) time.Duration { return c.decode })}
	var bytes, entities int
	for i, c := range all[0] {
		bytes += c.snapshotBytes + c.bookBytes
		entities += len(frames[skippedFrames+i].Samples)
		r.BookBytes += c.bookBytes
		if c.snapshotBytes > wire.MaxBytes {
			r.Oversize++
		}
	}
	r.BytesPerEntity = result.Round(float64(bytes) / float64(entities))
	r.Entities = result.Round(float64(entities) / float64(r.Frames))
	return r, nil
}

// typical is the mean over frames of each frame's median over passes, in nanoseconds. A frame is
// the same work in every pass, so this drops interruptions and keeps the frames that cost more.
func typical(passes [][]cost, part func(cost) time.Duration) int64 {
	var sum time.Duration
	times := make([]time.Duration, len(passes))
	for frame := range passes[0] {
		for i, p := range passes {
			times[i] = part(p[frame])
		}
		sum += measure.Percentile(times, 50)
	}
	return sum.Nanoseconds() / int64(len(passes[0]))
}
