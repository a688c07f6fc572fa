package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// A World is the page's stand-in for a physics engine. It blows each body along with a wind that it remembers.
type World struct {
	places map[hindcast.ID]geom.Vec2
	Saved
}

type Saved struct{ wind float64 }

func NewWorld() *World                              { return &World{places: map[hindcast.ID]geom.Vec2{}} }
func (w *World) Save(to *Saved)                     { *to = w.Saved }
func (w *World) Restore(from *Saved)                { w.Saved = *from }
func (w *World) Place(id hindcast.ID, at geom.Vec2) { w.places[id] = at }
func (w *World) Step(float64)                       { w.wind = 0.25 }
func (w *World) Where(id hindcast.ID) geom.Vec2 {
	w.places[id] = w.places[id].Add(geom.Vec2{Y: w.wind})
	return w.places[id]
}

// The code of docs/others.md is in this test.
func TestThePageOnOthersShowsCodeThatRuns(t *testing.T) {
	type (
		Pad struct {
			Throttle, Steer float64
			Horn            hindcast.Button
		}
		Kart struct{ Pos geom.Vec2 }
		Boat struct {
			Pos  geom.Vec2
			Sunk bool
		}
		Honk struct{}
	)
	game := hindcast.NewGame("karts")
	input, honks := hindcast.NewInput[Pad](game), hindcast.NewEvent[Honk](game)

	karts := hindcast.NewKind[Kart](game, hindcast.Relayed)
	karts.Step(func(t *hindcast.Tick, k *Kart) {
		in := input.Of(t) // the owner's, on every client
		k.Pos.X += in.Throttle * 20 * t.Dt()
		for range in.Horn.Presses() {
			honks.Emit(t, Honk{})
		}
	})

	input.Fade(300 * time.Millisecond)                 // let go of everything, gradually
	input.Guess(func(in *Pad, unknown time.Duration) { // or decide for yourself
		if unknown > 100*time.Millisecond {
			in.Steer = 0
		}
	})

	boats := hindcast.NewKind[Boat](game, hindcast.Relayed, hindcast.PredictWithin(40))
	boats.PredictIf(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, b Boat) bool { return !b.Sunk })

	worlds := hindcast.NewResource(game, hindcast.ResourceConfig[*World, Saved]{
		New:     NewWorld,
		Save:    (*World).Save,    // after each predicted tick
		Restore: (*World).Restore, // before a replay, and after a tick that was run early
		Correct: func(t *hindcast.Tick, w *World) { // then, once the entities are the server's
			for id, k := range karts.All(t) {
				w.Place(id, k.Pos)
			}
		},
	})
	game.Step(func(t *hindcast.Tick) {
		w := worlds.Of(t)
		w.Step(t.Dt())
		karts.Each(t, func(id hindcast.ID, k *Kart) { k.Pos = w.Where(id) })
	})

	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { karts.Spawn(t, Kart{}, hindcast.OwnedBy(j.Who)) })
	m := must(lab.New(game, lab.Config{Link: "rtt=80ms"}))
	var h hearing[Honk]
	driver, client := must(m.Join(lab.PlayerConfig{})), must(m.Join(lab.PlayerConfig{Frame: h.frame(honks)})).Client

	client.Tune(hindcast.Tuning{InputDelay: 50 * time.Millisecond})     // fixed
	client.Tune(hindcast.Tuning{MaxInputDelay: 100 * time.Millisecond}) // the round trip, up to this

	m.Run(4 * second)
	input.Report(driver.Client, driver.Now(), func(in *Pad) { in.Horn.Tap() })
	m.Run(second)
	equal(t, "honks", len(h.events), 1)
	equal(t, "corrections", m.Report().Corrections, 0)
	equal(t, "the delay", client.Stats().InputDelay, 100*ms)
}
