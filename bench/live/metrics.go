package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hindcast/hindcast/bench/internal/result"
)

const (
	scrapeWait      = 5 * time.Second
	maxMetricsBytes = 1 << 20
)

// A reading is the server's metrics at one time.
type reading struct {
	at                                 time.Time
	players, ticks, overruns, down, up float64
	commands, late                     float64
}

func scrape(ctx context.Context, addr string) (reading, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+"/metrics", nil)
	if err != nil {
		return reading{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reading{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxMetricsBytes))
	if err != nil {
		return reading{}, err
	}
	return parse(string(text), time.Now())
}

func parse(text string, at time.Time) (r reading, err error) {
	r.at = at
	for name, value := range map[string]*float64{"players": &r.players, "ticks_total": &r.ticks, "tick_overruns_total": &r.overruns,
		"commands_total": &r.commands, "late_commands_total": &r.late,
		`bytes_total{direction="down"}`: &r.down, `bytes_total{direction="up"}`: &r.up} {
		_, rest, _ := strings.Cut(text, "\nhindcast_"+name+" ")
		number, _, _ := strings.Cut(rest, "\n")
		*value, err = strconv.ParseFloat(number, 64)
		if err != nil {
			return r, fmt.Errorf("the server's metrics have no number for hindcast_%s", name)
		}
	}
	return r, nil
}

// between works out what happened from one reading to another.
func between(a, b reading, c config) result.Live {
	seconds, ticks := b.at.Sub(a.at).Seconds(), b.ticks-a.ticks
	rate := func(bytes float64) float64 { return result.Round(bytes / seconds / float64(c.bots)) }
	return result.Live{Bots: c.bots, TickRate: c.tickRate, Seconds: result.Round(seconds),
		TicksRunPct:     result.Round(100 * ticks / (seconds * float64(c.tickRate))),
		OverrunPct:      result.Round(100 * (b.overruns - a.overruns) / max(ticks, 1)),
		LateCommandsPct: result.Round(100 * (b.late - a.late) / max(b.commands-a.commands, 1)),
		DownBytesPerS:   rate(b.down - a.down), UpBytesPerS: rate(b.up - a.up)}
}
