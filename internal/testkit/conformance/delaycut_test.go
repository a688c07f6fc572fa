package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

func TestAnInputDelayLeavesNoPredictedEntityOfTheLastMapOnTheNext(t *testing.T) {
	type (
		Level  struct{ Number int }
		Walker struct{ Level int }
	)
	game := hindcast.NewGame("delayed cut")
	level := hindcast.NewSetup(game, Level{1}, func(l Level) int { return l.Number })
	walkers := hindcast.NewKind[Walker](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { walkers.Spawn(t, Walker{1}, hindcast.OwnedBy(j.Who)) })
	game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() == 240 {
			level.Change(t, Level{2})
			walkers.Each(t, func(_ hindcast.ID, w *Walker) { w.Level = 2 })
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
	m.Run(5 * time.Second)
	if v := p.View(); level.Built(v) != 2 || walkers.Len(v) != 1 {
		t.Errorf("the screen ends on map %d with %d walkers", level.Built(v), walkers.Len(v))
	}
}
