package client_test

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
)

func tuning(switches byte) hindcast.Tuning {
	return hindcast.Tuning{NoPrediction: switches&1 != 0, NoReconciliation: switches&2 != 0, NoInterpolation: switches&4 != 0}
}

func replay(g *yard.Game, welcome []byte, script rogue.Script, switches byte) *hindcast.Client {
	server, client := rogue.Lure(g.Game, welcome[:min(len(welcome), admit.MaxWelcome)], tuning(switches))
	script.Run(func(now time.Time, n int) { g.Play(client, now, n) }, server.Send)
	return client
}

// FuzzMatch gives a live client, which plays and draws meanwhile, a server's welcome and packets:
// headers, chunks, books, messages, receipts, effects, events and entities.
func FuzzMatch(f *testing.F) {
	g := yard.New(nil, yard.Sound)
	for i, ticks := range []int{6, 16, 48, 48, 100} {
		welcome, _, down := rogue.Record(g, ticks)
		f.Add(welcome, []byte(down), byte(i%3*i))
	}
	f.Fuzz(func(_ *testing.T, welcome, script []byte, switches byte) { replay(g, welcome, script, switches) })
}

func TestTheFuzzersSeedsArePlayedToTheEnd(t *testing.T) {
	g := yard.New(nil, yard.Sound)
	welcome, _, down := rogue.Record(g, 100)
	client := replay(g, welcome, down, 0)
	if stats := client.Stats(); client.State() != hindcast.StatePlaying || stats.Snapshots < 80 {
		t.Errorf("the client is %v (%v) after %d snapshots", client.State(), client.Err(), stats.Snapshots)
	}
}
