package main

import (
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
)

// These and the rules are those of bench/colyseus/match.js.
const (
	tickRate      = 60
	warmUp        = 10 * time.Second
	metresASecond = 5
)

// Controls is a player's input.
type Controls struct {
	Forward int8 `net:"min=-1,max=1"`
	Look    hindcast.Look
}

// A Runner is a player.
type Runner struct {
	Pos geom.Vec2   `net:"step=1/64"`
	Aim geom.Angles `net:"aim"`
}

var (
	game     = hindcast.NewGame("versus")
	controls = hindcast.NewInput[Controls](game)
	runners  = hindcast.NewKind[Runner](game, hindcast.Rewound)
)

func init() {
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { runners.Spawn(t, Runner{}, hindcast.OwnedBy(j.Who)) })
	runners.Step(func(t *hindcast.Tick, r *Runner) {
		sin, cos := geom.SinCos(r.Aim.Yaw)
		r.Pos = r.Pos.AddScaled(geom.Vec2{X: cos, Y: sin}, float64(controls.Of(t).Forward)*metresASecond*t.Dt())
	})
}

// serve writes its port to a file, waits for the players, and measures itself.
func serve(ctx context.Context, portFile string, c config) (r result.Server, err error) {
	socket, err := udp.Listen("127.0.0.1:0")
	if err != nil {
		return r, err
	}
	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{socket}, TickRate: tickRate, MaxPlayers: c.players})
	if err != nil {
		return r, err
	}
	go server.Run(ctx) //nolint:errcheck // it only closes the socket, as the process ends
	if err := os.WriteFile(portFile, []byte(strconv.Itoa(int(socket.Addr().Port()))), 0o600); err != nil {
		return r, err
	}
	for err == nil && len(server.Stats().Players) < c.players {
		err = pause(ctx, pollEvery)
	}
	if err := pause(ctx, warmUp); err != nil {
		return r, err
	}
	before, start := sum(server), time.Now()
	r.CPUPct, err = measure.Busy(os.Getpid(), func() error { return pause(ctx, c.duration) })
	after, seconds := sum(server), time.Since(start).Seconds()*float64(c.players)
	r.SnapshotsPerS = float64(after.ticks-before.ticks) * float64(c.players) / seconds
	r.DownBytesPerS = float64(after.down-before.down) / seconds
	r.UpBytesPerS = float64(after.up-before.up) / seconds
	return r, err
}

type totals struct{ ticks, down, up int64 }

func sum(s *hindcast.Server) totals {
	stats := s.Stats()
	t := totals{ticks: stats.Ticks}
	for _, p := range stats.Players {
		t.down += p.BytesDown
		t.up += p.BytesUp
	}
	return t
}

// play has every player run in rough circles, until the context ends.
func play(ctx context.Context, port string, c config) error {
	var clients []*hindcast.Client
	for range c.players {
		socket, err := udp.Dial("127.0.0.1:" + port)
		if err != nil {
			return err
		}
		client, err := hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: socket})
		if err != nil {
			return err
		}
		clients = append(clients, client)
	}
	frames := time.NewTicker(time.Second / tickRate)
	defer frames.Stop()
	for ctx.Err() == nil {
		<-frames.C
		for _, client := range clients {
			controls.Report(client, time.Now(), func(in *Controls) {
				in.Forward = 1
				in.Look.Turn(0.5+rand.Float64(), 0)
			})
			client.Frame(time.Now())
		}
	}
	return nil
}
