package main

import (
	"bytes"
	"math"
	"os"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

const badLink = "rtt=200ms,jitter=20ms,loss=10%"

// pace walks up and down, and turns every second.
func pace(p *lab.Player, _ *hindcast.View) {
	input.Report(p.Client, p.Now(), func(in *controls) { in.Move.Y = float64(p.Now().Unix()%2*2 - 1) })
}

// duel has one player shoot each time that they see the other step into their row.
func duel(server hindcast.ServerConfig) (shots, wounds int) {
	match := must(lab.New(game, lab.Config{Link: badLink, Seed: 1, Server: server}))
	target := must(match.Join(lab.PlayerConfig{Frame: pace}))
	armed, wasInRow := true, true
	must(match.Join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		self, me := players.OwnedBy(v, v.Me())
		for id, other := range players.All(v) {
			if id == self {
				continue
			}
			inRow := math.Round(other.Pos.Y) == math.Round(me.Pos.Y)
			if inRow && !wasInRow && armed && p.Counted() {
				shots++
				input.Report(p.Client, p.Now(), func(in *controls) { in.Fire.Tap() })
			}
			wasInRow = inRow
		}
	}}))
	match.Run(time.Minute)
	armed = false
	match.Run(2 * time.Second)
	_, hit := players.OwnedBy(target.View(), target.View().Me())
	return shots, hit.Wounds
}

func TestWhatYouSeeIsWhatYouHit(t *testing.T) {
	if shots, wounds := duel(hindcast.ServerConfig{}); shots < 20 || wounds != shots {
		t.Errorf("%d of %d shots hit", wounds, shots)
	}
	if shots, wounds := duel(hindcast.ServerConfig{NoRewind: true}); wounds > shots/2 {
		t.Errorf("%d of %d shots hit without rewind, so the duel does not need it", wounds, shots)
	}
}

func TestMovementShowsAtOnceForItsPlayerAndSmoothlyForOthers(t *testing.T) {
	match := must(lab.New(game, lab.Config{Link: badLink, Seed: 1}))
	walker := must(match.Join(lab.PlayerConfig{}))
	watcher := must(match.Join(lab.PlayerConfig{}))
	match.Run(3 * time.Second)
	x := func(on *lab.Player) float64 {
		_, p := players.OwnedBy(on.View(), walker.View().Me())
		return p.Pos.X
	}
	start := x(walker)
	input.Report(walker.Client, walker.Now(), func(in *controls) { in.Move.X = 1 })
	match.Run(40 * time.Millisecond)
	if x(walker) <= start || x(watcher) != start {
		t.Fatalf("from %v, the walker sees %v and the watcher %v", start, x(walker), x(watcher))
	}
	last, longest := start, 0.0
	match.RunUntil(time.Second, func() bool {
		longest, last = max(longest, math.Abs(x(watcher)-last)), x(watcher)
		return false
	})
	if tick := 8.0 / 60; last < start+4 || longest >= tick {
		t.Errorf("the watcher saw a walk of %v with a step of %v; a tick's is %v", last-start, longest, tick)
	}
}

func TestTheGameIsUnder100Lines(t *testing.T) {
	if lines := bytes.Count(must(os.ReadFile("main.go")), []byte("\n")); lines >= 100 {
		t.Errorf("main.go has %d lines", lines)
	}
}
