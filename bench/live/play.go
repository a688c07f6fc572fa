package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tool"
)

const (
	startWait = 30 * time.Second
	joinWait  = 30 * time.Second
	warmUp    = 2 * time.Second
	pollEvery = 50 * time.Millisecond
)

// A report is the part of what `hindcast bots --json` prints that is used here.
type report struct {
	Disconnects       int     `json:"disconnects"`
	CommandsPerPacket float64 `json:"commands_per_packet_mean"`
}

// play runs one match, and leaves neither process running.
func play(ctx context.Context, hindcast string, c config) (r result.Live, bots report, err error) {
	game, metrics, err := freeAddresses()
	if err != nil {
		return r, bots, err
	}
	ctx, stop := context.WithCancel(ctx)
	players := strconv.Itoa(c.bots)
	server := tool.Start(ctx, hindcast, "serve", "--listen", game, "--metrics", metrics, "--max-players", players,
		"--tick-rate", strconv.Itoa(c.tickRate))
	defer func() { stop(); <-server.Done }()
	if err := await(ctx, server, metrics, 0, startWait); err != nil {
		return r, bots, err
	}
	crowd := tool.Start(ctx, hindcast, "bots", "--server", game, "--players", players, "--json",
		"--duration", (joinWait + warmUp + c.duration + 2*scrapeWait).String())
	defer func() { stop(); <-crowd.Done }()
	if err := await(ctx, crowd, metrics, c.bots, joinWait); err != nil {
		return r, bots, err
	}
	if err := pause(ctx, crowd, warmUp); err != nil {
		return r, bots, err
	}

	before, err := scrape(ctx, metrics)
	if err != nil {
		return r, bots, err
	}
	cpu, err := measure.Busy(server.PID, func() error { return pause(ctx, crowd, c.duration) })
	if err != nil {
		return r, bots, err
	}
	after, err := scrape(ctx, metrics)
	if err != nil {
		return r, bots, err
	}
	crowd.Interrupt()
	bots, err = tool.JSON[report](crowd)
	r = between(before, after, c)
	r.CPUPct, r.Disconnects = cpu, bots.Disconnects
	return r, bots, err
}

// freeAddresses returns two loopback addresses that nothing is listening on.
func freeAddresses() (game, metrics string, err error) {
	var found [2]string
	for i := range found {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", "", err
		}
		defer l.Close()
		found[i] = l.Addr().String()
	}
	return found[0], found[1], nil
}

// pause waits, and fails if a process ends meanwhile.
func pause(ctx context.Context, p *tool.Process, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.Done:
		_, err := p.Wait()
		return cmp.Or(err, errors.New("hindcast stopped before the measuring was over"))
	}
}

// await waits until the server answers and has so many players.
func await(ctx context.Context, p *tool.Process, metrics string, players int, limit time.Duration) error {
	for deadline := time.Now().Add(limit); ; {
		if err := pause(ctx, p, pollEvery); err != nil {
			return err
		}
		now, err := scrape(ctx, metrics)
		switch {
		case err == nil && int(now.players) >= players:
			return nil
		case time.Now().After(deadline):
			return cmp.Or(err, fmt.Errorf("only %.0f of %d bots joined in %v", now.players, players, limit))
		}
	}
}
