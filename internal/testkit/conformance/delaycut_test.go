package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

type mapWalker struct{ Level int }

// playToCut plays up to a change of map. From then on too, a frame that has two maps fails the test.
func playToCut(t *testing.T) (*lab.Match, *lab.Player, *hindcast.Kind[mapWalker]) {
	type Level struct{ Number int }
	game := hindcast.NewGame("delayed cut")
	level := hindcast.NewSetup(game, Level{1}, func(l Level) int { return l.Number })
	walkers := hindcast.NewKind[mapWalker](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { walkers.Spawn(t, mapWalker{1}, hindcast.OwnedBy(j.Who)) })
	game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() == 240 {
			level.Change(t, Level{2})
			walkers.Each(t, func(_ hindcast.ID, w *mapWalker) { w.Level = 2 })
		}
	})
	m := must(lab.New(game, lab.Config{Link: "rtt=20ms"}))
	delayed := hindcast.ClientConfig{Tuning: hindcast.Tuning{InputDelay: 300 * time.Millisecond}}
	p := must(m.Join(lab.PlayerConfig{FrameRate: 60, Client: delayed, Frame: func(_ *lab.Player, v *hindcast.View) {
		for _, w := range walkers.All(v) {
			if w.Level != level.Built(v) {
				t.Fatalf("at %v, map %d has a walker of map %d", v.Now(), level.Built(v), w.Level)
			}
		}
	}}))
	m.Run(4 * time.Second)
	return m, p, walkers
}

func TestAnInputDelayLeavesNoPredictedEntityOfTheLastMapOnTheNext(t *testing.T) {
	m, p, walkers := playToCut(t)
	m.Run(time.Second)
	if _, w := walkers.OwnedBy(p.View(), p.View().Me()); w.Level != 2 {
		t.Errorf("the screen ends with a walker of map %d", w.Level)
	}
}

func TestAConnectionThatEndsInAChangeOfMapLeavesOneMapOnScreen(t *testing.T) {
	for wait := 10 * time.Millisecond; wait < 400*time.Millisecond; wait += 60 * time.Millisecond {
		m, p, _ := playToCut(t)
		m.Run(wait)
		m.Server.Kick(p.View().Me(), "in the cut")
		m.Run(time.Second)
	}
}
