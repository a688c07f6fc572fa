package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// In these the server takes from a player something that their client has yet to hear the last of.

func TestAVehicleThatIsRemovedOutOfReachLeavesItsRidersScreen(t *testing.T) {
	type Thing struct{ Pos geom.Vec2 }
	game := hindcast.NewGame("far vehicle")
	bodies := hindcast.NewKind[Thing](game)
	flags := hindcast.NewKind[Thing](game, hindcast.Attachable)
	trucks := hindcast.NewKind[Thing](game, hindcast.Within(10))
	var truck hindcast.ID
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		bodies.Spawn(t, Thing{}, hindcast.OwnedBy(j.Who))
		truck = trucks.Spawn(t, Thing{Pos: geom.Vec2{X: 500}})
		t.Attach(flags.Spawn(t, Thing{}, hindcast.OwnedBy(j.Who)), truck)
	})
	wreck := false
	game.ServerStep(func(t *hindcast.Tick) {
		if wreck {
			t.Remove(truck)
		}
	})
	m := must(lab.New(game, lab.Config{Link: "rtt=50ms"}))
	p := must(m.Join(lab.PlayerConfig{FrameRate: 30}))
	m.Run(time.Second)
	before := trucks.Len(p.View())
	wreck = true
	m.Run(time.Second)
	if after := trucks.Len(p.View()); before != 1 || after != 0 {
		t.Errorf("the screen had %d trucks before the removal and %d after, want 1 and 0", before, after)
	}
}

func TestAShotMeetsTheOnlyPredictedTargetThoughItHasBeenRemoved(t *testing.T) {
	type (
		Pad     struct{ Fire hindcast.Button }
		Shooter struct{}
		Clay    struct{ Pos geom.Vec2 }
	)
	game := hindcast.NewGame("removed target")
	input := hindcast.NewInput[Pad](game)
	shooters := hindcast.NewKind[Shooter](game)
	clays := hindcast.NewKind[Clay](game, hindcast.Shared, hindcast.Rewound)
	var clay hindcast.ID
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		shooters.Spawn(t, Shooter{}, hindcast.OwnedBy(j.Who))
		clay = clays.Spawn(t, Clay{})
	})
	fire, drawn, judged, clamped := false, 0, 0, false
	game.ServerStep(func(t *hindcast.Tick) {
		if fire {
			t.Remove(clay)
		}
	})
	shooters.ServerStep(func(t *hindcast.Tick, _ *Shooter) {
		for click := range input.Of(t).Fire.Presses() {
			seen := t.Seen(click)
			judged = clays.Len(seen)
			clamped = seen.Clamped()
		}
	})
	m := must(lab.New(game, lab.Config{Link: "rtt=200ms"}))
	must(m.Join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		if fire && drawn == 0 {
			drawn = clays.Len(v)
			input.Report(p.Client, p.Now(), func(in *Pad) { in.Fire.Tap() })
		}
	}}))
	m.Run(3 * time.Second)
	fire = true
	m.Run(time.Second)
	if drawn != 1 || judged != 1 || clamped {
		t.Errorf("%d targets were drawn and %d judged, clamped %t; want one, exactly", drawn, judged, clamped)
	}
}

func TestBecomingASpectatorRepeatsNoEventOfASharedEntity(t *testing.T) {
	type (
		Bell  struct{}
		Chime struct{ Tick int64 }
	)
	game := hindcast.NewGame("new spectator")
	bells := hindcast.NewKind[Bell](game, hindcast.Shared)
	chimes := hindcast.NewEvent[Chime](game)
	game.OnStart(func(t *hindcast.Tick) { bells.Spawn(t, Bell{}) })
	bells.Step(func(t *hindcast.Tick, _ *Bell) { chimes.Emit(t, Chime{t.Now()}) })
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if !t.IsBot(j.Who) {
			t.AddBot("watched")
		}
	})
	const from, to = 180, 240
	game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() == from {
			players := slices.Collect(t.Players())
			t.ViewAs(players[0], players[1])
		}
	})
	heard := map[int64]int{}
	m := must(lab.New(game, lab.Config{Link: "rtt=200ms"}))
	must(m.Join(lab.PlayerConfig{FrameRate: 60, Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range chimes.All(v) {
			heard[e.Value.Tick]++
		}
	}}))
	m.Run(5 * time.Second)
	for tick := int64(from); tick < to; tick++ {
		if heard[tick] != 1 {
			t.Fatalf("the chime of tick %d was heard %d times", tick, heard[tick])
		}
	}
}
