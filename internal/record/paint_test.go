package record_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A diary has the time of the first frame to show each thing.
type diary map[string]float64

func (d diary) write(g *heist, v *View) {
	note := func(format string, args ...any) {
		if what := fmt.Sprintf(format, args...); d[what] == 0 {
			d[what] = v.Now()
		}
	}
	note("map %d", g.town.Built(v))
	for who := range 3 {
		note("floor %d: %d", who, g.floor.Get(v, who, 0))
	}
	for id := range g.thieves.All(v) {
		note("thief %d", id)
	}
	for id := range g.vans.All(v) {
		note("van %d", id)
	}
	for id, guard := range g.guards.All(v) {
		if guard.Pos.Y != 0 {
			note("guard %d in the fog", id)
		}
	}
	for id, flare := range g.flares.All(v) {
		note("flare %d of sort %d", id, flare.How)
	}
	for id := range g.darts.All(v) {
		note("dart %d", id)
	}
	for id, why := range g.guards.Departures(v) {
		note("guard %d departs as %d, in spell %d", id, why, int(v.RenderTime()+15)/30)
	}
	for id, why := range g.flares.Departures(v) {
		if d[fmt.Sprintf("flare %d of sort 2", id)] != 0 { // a client waits for the server's word on one that it predicted
			note("flare %d departs as %d", id, why)
		}
	}
	for e := range g.steps.All(v) {
		note("step %x at %d", e.Value.Tag, e.Tick)
	}
}

func (g *heist) mixesMaps(v *View) bool {
	shown := map[int]bool{g.town.Built(v): true}
	for _, thief := range g.thieves.All(v) {
		shown[thief.Map] = true
	}
	for _, guard := range g.guards.All(v) {
		shown[guard.Map] = true
	}
	for chime := range g.chimes.All(v) {
		shown[chime.Value.Map] = true
	}
	return len(shown) > 1
}

func TestAReplayedScreenShowsWhatWasSentWhenItWasSeen(t *testing.T) {
	g := newHeist(0)
	var file bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{Link: "rtt=200ms"}))
	live := map[hindcast.PlayerID]diary{0: {}, 1: {}, 2: {}}
	for range 2 {
		g.join(m, hindcast.ClientConfig{}, func(v *View) {
			if v.Now() >= 280 {
				live[v.Me()].write(g, v)
			}
		})
	}
	m.RunUntil(time.Minute, func() bool { return tickOf(m) >= 230 })
	must(m.Server.Record(&file))
	m.RunUntil(time.Minute, func() bool { return tickOf(m) >= 1100 })
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	r := must(hindcast.OpenReplay(g.Game, bytes.NewReader(file.Bytes())))
	for who := hindcast.PlayerID(1); who <= 2; who++ {
		replayed, chimes := diary{}, map[int64]int{}
		for at := 280.0; at < 1100; at += 0.4 {
			v := must(r.View(at, who))
			replayed.write(g, v)
			if g.mixesMaps(v) {
				t.Errorf("player %d has two maps at %v", who, at)
			}
			for chime := range g.chimes.All(v) {
				chimes[chime.Tick]++
			}
		}
		for tick := int64(300); tick < 1050; tick++ {
			if chimes[tick] != 1 {
				t.Errorf("player %d hears tick %d chime %d times", who, tick, chimes[tick])
			}
		}
		// Around a change of map a client mispredicts, which a replay does not.
		judged := func(at float64) bool { return at > 290 && at < 1090 && int(at+20)%mapEvery > 90 }
		all, compared := maps.Clone(replayed), 0
		maps.Copy(all, live[who])
		for what, at := range all {
			lasting := what[:3] == "map" || what[:3] == "van" || what[:5] == "thief"
			if judged(at) || lasting {
				compared++
				if math.Abs(live[who][what]-replayed[what]) > 2.5 {
					t.Errorf("player %d saw %s at %.1f, and the replay has it at %.1f", who, what, live[who][what], replayed[what])
				}
			}
		}
		if compared < 200 {
			t.Errorf("only %d things were compared", compared)
		}
	}
}
