package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tool"

	"github.com/hindcast/hindcast/internal/tools/chart"
)

// quoted are sizes on the recording mix64, at ages 1 and 6, that were measured separately.
var quoted = []chart.Series{
	{Name: "Quake 3, float fields", Points: []chart.Point{{X: 1, Y: 16.40}, {X: 6, Y: 17.86}}},
	{Name: "nengi 1.27", Points: []chart.Point{{X: 1, Y: 12.54}}},
	{Name: "Quake 3, 16-bit fields", Points: []chart.Point{{X: 1, Y: 11.20}, {X: 6, Y: 12.12}}},
}

const codecRounds = 5

func (s *suite) codec(ctx context.Context) (section, error) {
	program, err := tool.Build(ctx, s.bin, "bench/codec")
	if err != nil {
		return section{}, err
	}
	// A shared machine's speed changes from second to second, so the coders take turns, and each
	// keeps its fastest round.
	ages, rounds := strings.Fields(s.either("1 2 3 6 9 12", "1 6")), codecRounds
	if s.quick {
		rounds = 1
	}
	runs := make([]result.Codec, len(ages))
	var peer *result.Codec
	for round := range rounds {
		for i, age := range ages {
			progress("codec, baseline age " + age)
			r, err := tool.JSON[result.Codec](tool.Start(ctx, program, "-age", age, "-passes", s.either("7", "1"), s.tracks))
			if err != nil {
				return section{}, err
			}
			if round == 0 || r.EncodeNs < runs[i].EncodeNs {
				runs[i] = r
			}
		}
		if r, err := s.colyseus(ctx); err != nil {
			progress("Colyseus was not measured: " + err.Error())
		} else if peer == nil || r.EncodeNs < peer.EncodeNs {
			peer = r
		}
	}
	return codecSection(filepath.Base(s.tracks), runs, peer), nil
}

func (s *suite) colyseus(ctx context.Context) (*result.Codec, error) {
	dir, err := tool.Colyseus(ctx)
	if err != nil {
		return nil, err
	}
	progress("Colyseus")
	r, err := tool.JSON[result.Codec](tool.Start(ctx, "node", filepath.Join(dir, "bench.js"), s.tracks))
	if err != nil {
		return nil, err
	}
	return &r, nil
}

func codecSection(recording string, runs []result.Codec, peer *result.Codec) section {
	t := newTable("coder", "baseline age, frames", "bytes per entity", "encode, µs", "of Colyseus's", "decode, µs", "assign, µs")
	row := func(name string, age int, r result.Codec) {
		ratio := ""
		if peer != nil {
			ratio = fixed(float64(r.EncodeNs)/float64(peer.EncodeNs), 2)
		}
		us := func(ns int64) string { return fixed(float64(ns)/1000, 1) }
		t.add(name, strconv.Itoa(age), fixed(r.BytesPerEntity, 2), us(r.EncodeNs), ratio, us(r.DecodeNs), us(r.AssignNs))
	}
	ours, oversize := chart.Series{Name: "Hindcast"}, 0
	for _, r := range runs {
		row(ours.Name, r.Age, r)
		ours.Points, oversize = append(ours.Points, chart.Point{X: float64(r.Age), Y: r.BytesPerEntity}), max(oversize, r.Oversize)
	}
	c := &chart.Chart{Title: "Bytes per entity per snapshot", XLabel: "age of the baseline, frames", Series: []chart.Series{ours}}
	notes := fmt.Sprintf("`%s`: %d frames counted, with %.0f entities on average. Times are per snapshot.", recording, runs[0].Frames, runs[0].Entities)
	if oversize > 0 {
		notes += fmt.Sprintf(" Up to %d snapshots were longer than a datagram.", oversize)
	}
	if peer != nil {
		row("@colyseus/schema", 1, *peer)
		c.Series = append(c.Series, chart.Series{Name: "@colyseus/schema", Points: []chart.Point{{X: 1, Y: peer.BytesPerEntity}}})
	} else {
		notes += " Colyseus was not measured."
	}
	if strings.HasPrefix(recording, "mix64.") {
		for _, q := range quoted {
			q.Name += " *"
			for _, p := range q.Points {
				t.add(q.Name, fixed(p.X, 0), fixed(p.Y, 2), "", "", "", "")
			}
			c.Series = append(c.Series, q)
		}
		notes += " Sizes marked * were measured separately, and are not part of this run."
	}
	return section{t.String() + "\n" + notes, c}
}
