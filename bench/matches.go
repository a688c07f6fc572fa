package main

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tool"

	"github.com/hindcast/hindcast/internal/tools/chart"
)

func (s *suite) scale(ctx context.Context) (section, error) {
	program, err := tool.Build(ctx, s.bin, "bench/scale")
	if err != nil {
		return section{}, err
	}
	var runs []result.Scale
	for entities := range strings.FieldsSeq(s.either("10000 30000 100000", "10000 100000")) {
		progress("scale, " + entities + " entities")
		r, err := tool.JSON[result.Scale](tool.Start(ctx, program, "-entities", entities, "-workers", "1",
			"-warmup", s.either("360", "90"), "-ticks", s.either("200", "30")))
		if err != nil {
			return section{}, err
		}
		runs = append(runs, r)
	}
	return scaleSection(runs), nil
}

func scaleSection(runs []result.Scale) section {
	t := newTable("entities", "in interest", "tick CPU, ms: mean / p99", "tick wall, ms: mean / p99", "memory, MB",
		"allocations a tick", "B/s per client: down / up")
	mean, p99 := chart.Series{Name: "mean"}, chart.Series{Name: "99th percentile"}
	for _, r := range runs {
		t.add(strconv.Itoa(r.Entities), fixed(r.InInterest, 0), pair(r.CPU.Mean, r.CPU.P99, 1), pair(r.Wall.Mean, r.Wall.P99, 1),
			fixed(r.MemoryMB, 0), fixed(r.AllocsPerTick, 1), pair(r.DownBytesPerS, r.UpBytesPerS, 0))
		mean.Points = append(mean.Points, chart.Point{X: float64(r.Entities), Y: r.Wall.Mean})
		p99.Points = append(p99.Points, chart.Point{X: float64(r.Entities), Y: r.Wall.P99})
	}
	small, large := runs[0], runs[len(runs)-1]
	notes := fmt.Sprintf("%d clients, a mean round trip of %.0f ms, %d ticks measured. "+
		"%.0f times the entities take %.1f times the time, %.1f times the memory and %.2f times the bytes down.",
		small.Clients, small.RoundTripMs, small.Ticks, float64(large.Entities)/float64(small.Entities),
		large.Wall.Mean/small.Wall.Mean, large.MemoryMB/small.MemoryMB, large.DownBytesPerS/small.DownBytesPerS)
	return section{t.String() + "\n" + notes,
		&chart.Chart{Title: fmt.Sprintf("Server tick with %d clients, ms", small.Clients), XLabel: "moving entities", Series: []chart.Series{mean, p99}}}
}

func (s *suite) workers(ctx context.Context) (section, error) {
	program, err := tool.Build(ctx, s.bin, "bench/scale")
	if err != nil {
		return section{}, err
	}
	t := newTable("clients", "workers", "tick wall, ms: mean / p99", "tick CPU, ms", "speed-up")
	var curves []chart.Series
	for clients := range strings.FieldsSeq(s.either("64 256 512 1000", "64 256")) {
		var alone float64
		for n, workers := 0, 1; workers <= runtime.NumCPU(); n, workers = n+1, 2*workers {
			progress(fmt.Sprintf("workers, %d for %s clients", workers, clients))
			r, err := tool.JSON[result.Scale](tool.Start(ctx, program, "-clients", clients, "-workers", strconv.Itoa(workers),
				"-warmup", s.either("240", "30"), "-ticks", s.either("150", "20")))
			if err != nil {
				return section{}, err
			}
			if workers == 1 {
				alone = r.Wall.Mean
			}
			if n == len(curves) {
				curves = append(curves, chart.Series{Name: "workers: " + strconv.Itoa(workers)})
			}
			curves[n].Points = append(curves[n].Points, chart.Point{X: float64(r.Clients), Y: r.Wall.Mean})
			t.add(clients, strconv.Itoa(workers), pair(r.Wall.Mean, r.Wall.P99, 1), fixed(r.CPU.Mean, 1), fixed(alone/r.Wall.Mean, 2))
		}
	}
	return section{t.String() + "\nEach has 10,000 moving entities.", &chart.Chart{Title: "Server tick, wall ms", XLabel: "clients", Series: curves}}, nil
}

func (s *suite) versus(ctx context.Context) (section, error) {
	program, err := tool.Build(ctx, s.bin, "bench/versus")
	if err != nil {
		return section{}, err
	}
	progress("versus")
	r, err := tool.JSON[result.Versus](tool.Start(ctx, program, "-rounds", s.either("3", "1"), "-duration", s.either("10s", "2s")))
	if err != nil {
		return section{}, err
	}
	t := newTable("server", "CPU, % of a core", "ticks a second", "B/s per client: down / up")
	row := func(name string, s result.Server) {
		t.add(name, fixed(s.CPUPct, 1), fixed(s.SnapshotsPerS, 1), pair(s.DownBytesPerS, s.UpBytesPerS, 0))
	}
	ours, theirs := r.Hindcast, r.Colyseus
	row("Hindcast", ours)
	row("Colyseus", theirs)
	t.add("ratio", fixed(ours.CPUPct/theirs.CPUPct, 2), "", pair(ours.DownBytesPerS/theirs.DownBytesPerS, ours.UpBytesPerS/theirs.UpBytesPerS, 2))
	return section{text: t.String() + fmt.Sprintf("\n%d players; the median of %d rounds.", r.Players, r.Rounds)}, nil
}

func (s *suite) live(ctx context.Context) (section, error) {
	program, err := tool.Build(ctx, s.bin, "bench/live")
	if err != nil {
		return section{}, err
	}
	var runs []result.Live
	for _, flags := range []string{"-bots 64", "-bots 128 -baseline=false", "-bots 32 -tick-rate 128 -baseline=false"} {
		progress("live, " + flags)
		r, err := tool.JSON[result.Live](tool.Start(ctx, program, append(strings.Fields(flags), "-bin", s.bin, "-duration", s.either("10s", "2s"))...))
		if err != nil {
			return section{}, err
		}
		runs = append(runs, r)
	}
	return liveSection(runs), nil
}

func liveSection(runs []result.Live) section {
	t := newTable("bots", "tick rate", "server CPU, % of a core", "bare UDP, %", "ratio", "B/s per client: down / up",
		"due ticks run, %", "overruns, %", "late commands, %", "disconnects")
	for _, r := range runs {
		bare, ratio := "", ""
		if b := r.Baseline; b != nil {
			bare, ratio = fixed(b.CPUPct, 1), fixed(r.CPUPct/b.CPUPct, 2)
		}
		t.add(strconv.Itoa(r.Bots), strconv.Itoa(r.TickRate), fixed(r.CPUPct, 1), bare, ratio, pair(r.DownBytesPerS, r.UpBytesPerS, 0),
			fixed(r.TicksRunPct, 1), fixed(r.OverrunPct, 1), fixed(r.LateCommandsPct, 1), strconv.Itoa(r.Disconnects))
	}
	return section{text: t.String() + fmt.Sprintf("\nEach was measured for %.0f s.", runs[0].Seconds)}
}
