package cli_test

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
)

func TestEveryCommandsBotsBringJoinData(t *testing.T) {
	type hero struct{ Number uint8 }
	g := gallery()
	heroes := hindcast.NewJoinData[hero](g.Rules)
	brought := make(chan hero, 16)
	g.Rules.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		h, _ := heroes.Of(t, j.Who)
		brought <- h
	})
	g.BotJoinData = func(uint64) hindcast.Values { return heroes.With(hero{7}) }
	check := func(commands string, bots int) {
		if len(brought) != bots {
			t.Errorf("%d bots of %s joined, want %d", len(brought), commands, bots)
		}
		for len(brought) > 0 {
			if h := <-brought; h.Number != 7 {
				t.Errorf("a bot of %s brought %v", commands, h)
			}
		}
	}

	server := start(t, g, "serve --drain 0 --bots 1", 1)[0]
	result[keys](t, g, "bots --players 1 --duration 3s --server "+server)
	check("serve and bots", 2)
	result[keys](t, g, "lab --players 1 --duration 1s")
	check("lab", 1)
}

// rink is a game whose input is relayed and never the same. Its bots note their input delay.
func rink(delay *time.Duration) cli.Game {
	type stick struct{ Push float64 }
	type skater struct{ Speed float64 }
	g := hindcast.NewGame("rink")
	input := hindcast.NewInput[stick](g)
	skaters := hindcast.NewKind[skater](g, hindcast.Relayed)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { skaters.Spawn(t, skater{}, hindcast.OwnedBy(j.Who)) })
	skaters.Step(func(t *hindcast.Tick, s *skater) { s.Speed = float64(int(input.Of(t).Push * 2)) })
	return cli.Game{Name: "rink", Rules: g, Bot: func(c *hindcast.Client, seed uint64) func(*hindcast.View, time.Time) {
		chance := rand.New(rand.NewPCG(seed, 0))
		return func(_ *hindcast.View, now time.Time) {
			input.Report(c, now, func(in *stick) { in.Push = chance.Float64() })
			*delay = c.Stats().InputDelay
		}
	}}
}

func TestTheLabTriesAnInputDelayAndNoRelay(t *testing.T) {
	const lab = "lab --players 2 --duration 4s --link rtt=100ms"
	var delay time.Duration
	relayed := result[keys](t, rink(&delay), lab)["down_bytes_per_s"].(float64)
	without := result[keys](t, rink(&delay), lab+" --off relay")["down_bytes_per_s"].(float64)
	if relayed-without < 60*4 {
		t.Errorf("%.0f bytes a second with relayed input, and %.0f without", relayed, without)
	}
	result[keys](t, rink(&delay), lab+" --input-delay 50ms")
	if delay.Round(time.Millisecond) != 50*time.Millisecond {
		t.Errorf("the input delay is %v", delay)
	}
	if err := run(t.Context(), rink(&delay), io.Discard, lab+" --input-delay 2s"); err == nil || !strings.Contains(err.Error(), "--input-delay") {
		t.Errorf("a delay that the server would cut gave %v", err)
	}
}
