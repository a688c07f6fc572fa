package record_test

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

func TestViewsAreTheServersStatesInAnyOrder(t *testing.T) {
	g := newGame()
	var file bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{Link: rough}))
	must(m.Server.Record(&file))
	g.join(m, "red", nil)
	g.join(m, "blue", nil)
	states := map[float64]map[hindcast.ID]Runner{}
	var ticks []float64
	for range 2500 {
		m.Run(time.Second / 100)
		m.Server.Inspect(func(v *hindcast.View) {
			states[v.Now()], ticks = maps.Collect(g.runners.All(v)), append(ticks, v.Now())
		})
	}
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	r := must(g.open(file.Bytes()))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(ticks), func(i, j int) { ticks[i], ticks[j] = ticks[j], ticks[i] })
	for _, tick := range ticks[:500] {
		if got := maps.Collect(g.runners.All(must(r.View(tick, 0)))); !maps.Equal(got, states[tick]) {
			t.Fatalf("tick %v has %v, want %v", tick, got, states[tick])
		}
	}
	for id, got := range g.runners.All(must(r.View(400.25, 0))) {
		if from, to := states[400][id].Pos.X, states[401][id].Pos.X; got.Pos.X != from+(to-from)/4 {
			t.Errorf("a quarter of the way from %v to %v is %v", from, to, got.Pos.X)
		}
	}
	for at, want := range map[float64]int64{-5: 0, math.NaN(): 0, math.Inf(1): r.Info().End} {
		if got := must(r.View(at, 7)); got.Now() != float64(want) || got.Me() != 0 {
			t.Errorf("time %v gives tick %v as player %d", at, got.Now(), got.Me())
		}
	}
	if got := must(r.Players(400)); len(got) != 2 || got[0].Who != 1 || got[0].Name == got[1].Name || got[0].Name == "" {
		t.Errorf("the players are %v", got)
	}
}

func TestAPlayersViewIsWhatTheyDrew(t *testing.T) {
	type screen struct {
		now     float64
		me      hindcast.PlayerID
		runners map[hindcast.ID]Runner
		balls   map[hindcast.ID]Ball
	}
	g := newGame()
	var file bytes.Buffer
	var screens []screen
	m := must(lab.New(g.Game, lab.Config{Link: "rtt=200ms"}))
	must(m.Server.Record(&file))
	g.join(m, "red", func(v *hindcast.View) {
		if v.Now() > 400 && v.Now() < 800 {
			screens = append(screens, screen{v.Now(), v.Me(), maps.Collect(g.runners.All(v)), maps.Collect(g.balls.All(v))})
		}
	})
	m.Run(time.Second / 3)
	g.join(m, "blue", nil)
	m.Run(15 * time.Second)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	r := must(g.open(file.Bytes()))
	// worst is the largest gap between what was drawn and the recording as one player, or the world.
	worst := func(own bool) (runner, ball float64, balls int) {
		for _, s := range screens {
			who := s.me
			if !own {
				who = 0
			}
			v := must(r.View(s.now, who))
			for id, drawn := range s.runners {
				got, _ := g.runners.Get(v, id)
				runner = max(runner, math.Abs(got.Pos.X-drawn.Pos.X))
				if mine := g.runners.Owner(v, id) == s.me; own && (got.Secret != 0 || mine != (got.Ammo != 0)) {
					t.Fatalf("the player is shown %+v", got)
				}
			}
			for id, drawn := range s.balls {
				if got, ok := g.balls.Get(v, id); ok && g.balls.Owner(v, id) == s.me && drawn.Age < 10 {
					ball, balls = max(ball, math.Abs(got.Pos.Y-drawn.Pos.Y)), balls+1
				}
			}
		}
		return runner, ball, balls
	}
	if runner, ball, balls := worst(true); runner > g.speed || ball > 0.5 || balls < 50 {
		t.Errorf("runners are up to %v off and %d young balls up to %v; want under a tick's travel", runner, balls, ball)
	}
	if runner, _, _ := worst(false); runner < 10*g.speed {
		t.Errorf("the world is only %v from the screen, so this test shows nothing", runner)
	}
}

func TestAScreenHasNothingFromBeforeItsPlayerCameBack(t *testing.T) {
	g := newGame()
	var file bytes.Buffer
	var resumed int64
	g.OnResume(func(t *hindcast.Tick, _ hindcast.Join) { resumed = t.Now() })
	m := must(lab.New(g.Game, lab.Config{Link: "rtt=200ms"}))
	must(m.Server.Record(&file))
	g.join(m, "red", nil)
	m.Run(2 * time.Second)
	late := must(m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{Delay: 400 * time.Millisecond}}}))
	m.Run(3 * time.Second)
	late.Outage(12 * time.Second)
	m.Run(12 * time.Second)
	m.Run(3 * time.Second)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	if resumed == 0 {
		t.Fatal("nobody resumed")
	}
	r := must(g.open(file.Bytes()))
	for at := float64(resumed); at < float64(resumed+60); at += 0.5 {
		if drawn := must(r.View(at, 2)).RenderTime(); drawn < float64(resumed) {
			t.Fatalf("at %v the screen of a player who resumed at %d shows tick %v", at, resumed, drawn)
		}
	}
}

func TestEventsComeOnceWhilePlayingAndNotOnASeek(t *testing.T) {
	g := newGame()
	var emitted []Bang
	g.runners.ServerStep(func(t *hindcast.Tick, r *Runner) {
		for range g.input.Of(t).Fire.Presses() {
			emitted = append(emitted, Bang{t.Who(), r.Ammo})
		}
	})
	r := must(g.open(g.play(t, lab.Config{Link: "rtt=150ms"}, 8*time.Second)))
	for _, play := range []struct {
		who  hindcast.PlayerID
		step float64
	}{{0, 0.3}, {0, 45}, {1, 0.41}, {2, 7}} {
		var got []Bang
		var lines []string
		departures := 0
		for at := 0.0; at < float64(r.Info().End)+play.step; at += play.step {
			v := must(r.View(at, play.who))
			for e := range g.bangs.All(v) {
				got = append(got, e.Value)
			}
			for w := range g.chat.All(v) {
				lines = append(lines, w.Text)
			}
			for range g.balls.Departures(v) {
				departures++
			}
		}
		// A player's view lacks what others did in the last moments, and before the player joined.
		if len(got) < len(emitted)-2*min(int(play.who), 1) || departures < 5 || !slices.Equal(lines, []string{"hello", "large"}) {
			t.Errorf("%+v: %d of %d events, %d departures and the lines %q", play, len(got), len(emitted), departures, lines)
		}
		for i, b := range got {
			if !slices.Contains(emitted, b) || slices.Contains(got[:i], b) {
				t.Fatalf("%+v: %v is made up or repeated", play, b)
			}
		}
	}
	for _, jump := range []struct {
		to   float64
		area int
	}{{100, 9}, {470, 25}, {300, 9}} {
		v := must(r.View(jump.to, 0))
		for range g.bangs.All(v) {
			t.Errorf("a jump to %v gave an event", jump.to)
		}
		if got := g.field.Built(v); got != jump.area {
			t.Errorf("the setup at %v is %d, want %d", jump.to, got, jump.area)
		}
	}
}
