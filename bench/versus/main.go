// Command versus runs one game on a whole Colyseus server and on Hindcast's, turn about, each with real
// clients in a second process. It needs Linux and Node.js.
//
//	go run ./bench/versus [-players N] [-rounds N]
//
// docs/performance.md gives the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tool"
)

const (
	pollEvery = 50 * time.Millisecond
	// setUpLimit is the time allowed for installing, and for each round besides its measuring.
	setUpLimit = 3 * time.Minute
	// leastSnapshots a second must be sent, or the server was short of CPU and did less than its job.
	leastSnapshots = 0.95 * tickRate
)

type config struct {
	players, rounds int
	duration        time.Duration
}

func main() {
	var c config
	flag.IntVar(&c.players, "players", 64, "players")
	flag.IntVar(&c.rounds, "rounds", 3, "turns that each server has")
	flag.DurationVar(&c.duration, "duration", 10*time.Second, "how long each turn is measured")
	portFile := flag.String("serve", "", "be Hindcast's server, and write its port to this `file`")
	port := flag.String("play", "", "be Hindcast's clients, of the server at this `port`")
	_, err := measure.Parse("go run ./bench/versus [flags]", 0)
	err = cmp.Or(err, measure.Within("players", c.players, 1, 1000), measure.Within("rounds", c.rounds, 1, 100),
		measure.Within("duration", c.duration, time.Second, 10*time.Minute))
	ctx, cancel := tool.Context(time.Duration(c.rounds+1) * (2*c.duration + setUpLimit))
	defer cancel()
	switch {
	case err == nil && *portFile != "":
		result.Main("versus", func() (result.Server, error) { return serve(ctx, *portFile, c) })
	case err == nil && *port != "":
		result.Main("versus", func() (struct{}, error) { return struct{}{}, play(ctx, *port, c) })
	default:
		result.Main("versus", func() (result.Versus, error) {
			if err != nil {
				return result.Versus{}, err
			}
			return compare(ctx, c)
		})
	}
}

// A side gives the command lines of its server and its clients.
type side struct {
	program      string
	server, play func(place string) []string
}

func compare(ctx context.Context, c config) (r result.Versus, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	dir, err := tool.Colyseus(ctx)
	if err != nil {
		return r, err
	}
	players, script := strconv.Itoa(c.players), filepath.Join(dir, "match.js")
	ours := side{self,
		func(file string) []string {
			return []string{"-serve", file, "-players", players, "-duration", c.duration.String()}
		},
		func(port string) []string { return []string{"-play", port, "-players", players} }}
	theirs := side{"node",
		func(file string) []string {
			return []string{script, "serve", file, players, fmt.Sprint(c.duration.Seconds())}
		},
		func(port string) []string { return []string{script, "play", port, players} }}

	var rounds []result.Versus
	for range c.rounds {
		round := result.Versus{Players: c.players}
		round.Hindcast, err = ours.turn(ctx)
		if err != nil {
			return r, err
		}
		round.Colyseus, err = theirs.turn(ctx)
		if err != nil {
			return r, err
		}
		if min(round.Hindcast.SnapshotsPerS, round.Colyseus.SnapshotsPerS) >= leastSnapshots {
			rounds = append(rounds, round)
		}
	}
	if len(rounds) == 0 {
		return r, errors.New("in every round a server fell behind; the machine is too busy")
	}
	slices.SortFunc(rounds, func(a, b result.Versus) int {
		return cmp.Compare(a.Hindcast.CPUPct/a.Colyseus.CPUPct, b.Hindcast.CPUPct/b.Colyseus.CPUPct)
	})
	r = rounds[len(rounds)/2]
	r.Rounds = len(rounds)
	return r, nil
}

// turn plays one match, and leaves neither process running.
func (s side) turn(ctx context.Context) (r result.Server, err error) {
	dir, err := os.MkdirTemp("", "hindcast-versus")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancel(ctx)
	portFile := filepath.Join(dir, "port")
	server := tool.Start(ctx, s.program, s.server(portFile)...)
	defer func() { stop(); <-server.Done }()
	var port []byte
	for len(port) == 0 {
		select {
		case <-server.Done:
			return tool.JSON[result.Server](server)
		case <-time.After(pollEvery):
			port, _ = os.ReadFile(portFile) // it may not be there yet
		}
	}
	crowd := tool.Start(ctx, s.program, s.play(string(port))...)
	defer func() { stop(); <-crowd.Done }()
	select {
	case <-server.Done:
		return tool.JSON[result.Server](server)
	case <-crowd.Done:
		_, err := crowd.Wait()
		return r, cmp.Or(err, errors.New("the clients stopped before the measuring was over"))
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
