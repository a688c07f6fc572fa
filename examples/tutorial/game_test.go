package main

import (
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// hunt has a bot shoot once at each of 20 ducks that it sees overhead, and returns its score.
func hunt(t *testing.T, server hindcast.ServerConfig) int {
	match, err := lab.New(game, lab.Config{Link: "rtt=200ms,jitter=20ms,loss=10%", Server: server})
	if err != nil {
		t.Fatal(err)
	}
	shot := map[hindcast.ID]bool{}
	bot, err := match.Join(lab.PlayerConfig{Frame: func(p *lab.Player, view *hindcast.View) {
		_, me := players.OwnedBy(view, view.Me())
		for id, d := range ducks.All(view) {
			if math.Abs(d.Pos.X-me.Pos.X) < 1 && !shot[id] && len(shot) < 20 {
				shot[id] = true
				input.Report(p.Client, p.Now(), func(in *Controls) { in.Fire.Tap() })
			}
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	match.Run(time.Minute)
	_, me := players.OwnedBy(bot.View(), bot.View().Me())
	return me.Score
}

func TestEveryShotHits(t *testing.T) {
	if score := hunt(t, hindcast.ServerConfig{}); score < 20 {
		t.Errorf("20 shots scored %d", score)
	}
}

func TestShotsMissWithoutRewind(t *testing.T) {
	if score := hunt(t, hindcast.ServerConfig{NoRewind: true}); score > 5 {
		t.Errorf("20 shots scored %d", score)
	}
}
