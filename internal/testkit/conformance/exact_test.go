package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

// In these the link is clean, so a shot at predicted targets has no reason to be Clamped.

func (f *firingLine) allExact(shots int) {
	f.Helper()
	equal(f, "shots judged wrongly, and not flagged", f.wrong, 0)
	equal(f, "shots judged as drawn", f.judged, shots)
}

// An input delay has a screen show ticks from before its newest snapshot, as earlier predictions left them.
func TestDelayedShotsAtPredictedTargetsAreExact(t *testing.T) {
	long.Only(t)
	for _, shooter := range []lab.PlayerConfig{
		tuned(hindcast.Tuning{InputDelay: 100 * ms}),
		tuned(hindcast.Tuning{InputDelay: 300 * ms}),
		tuned(hindcast.Tuning{InputDelay: 300 * ms, NoRelay: true}),
		tuned(hindcast.Tuning{MaxInputDelay: 400 * ms}),
		tuned(hindcast.Tuning{InputDelay: 117 * ms, SnapshotRate: 10}),
		tuned(hindcast.Tuning{InputDelay: 150 * ms, SnapshotRate: 10}),
		tuned(hindcast.Tuning{InputDelay: 450 * ms, SnapshotRate: 10, NoRelay: true}),
		{FrameRate: 20, FramesOnly: true, Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{InputDelay: 300 * ms}}},
	} {
		tuning := shooter.Client.Tuning
		t.Run(fmt.Sprint(tuning.InputDelay, tuning.MaxInputDelay, tuning.SnapshotRate, tuning.NoRelay, shooter.FrameRate), func(t *testing.T) {
			f := newFiringLine(t, hindcast.Relayed)
			f.unforeseeable()
			f.shoot("rtt=100ms", shooter, 2, 200, 53*ms)
			f.allExact(200)
		})
	}
}

// The guess that a runner lets go is always wrong, and a snapshot comes while the screen is still short of its tick.
func TestADelayedShotAtAMisguessedTargetIsExact(t *testing.T) {
	f := newFiringLine(t, hindcast.Relayed)
	f.input.Fade(100 * ms)
	f.start("rtt=100ms")
	shooter := f.join(tuned(hindcast.Tuning{InputDelay: 150 * ms, SnapshotRate: 10}))
	f.move(f.join(lab.PlayerConfig{}), 1, 0)
	f.Run(2 * second)
	f.volley(shooter, 100)
	f.allExact(100)
}

// unforeseeable has the server nudge the bodies, and make targets of which some remove themselves and some it removes.
func (f *firingLine) unforeseeable() {
	sparks := hindcast.NewKind[token](f.game, hindcast.Shared, hindcast.Rewound)
	sparks.Step(func(t *hindcast.Tick, s *token) {
		if s.Pos.X++; s.Pos.X >= 25 {
			t.Remove(t.Self())
		}
	})
	f.game.ServerStep(func(t *hindcast.Tick) {
		if t.Now()%7 == 0 {
			sparks.Spawn(t, token{})
		}
		for id, s := range sparks.All(t) {
			if s.Pos.X == 15 && t.Now()%2 == 0 {
				t.Remove(id)
			}
		}
	})
	f.bodies.ServerStep(func(t *hindcast.Tick, b *Body) {
		if t.Now()%23 == 0 {
			b.Pos.Z += 0.25
		}
	})
}

func TestAShotHasNoThrownTargetThatIsStillHidden(t *testing.T) {
	f := newFiringLine(t, hindcast.Shared)
	stones := hindcast.NewKind[token](f.game, hindcast.Shared, hindcast.Rewound)
	stones.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, s token) bool { return s.Pos.X > 30 })
	stones.Step(func(t *hindcast.Tick, s *token) {
		if s.Pos.X++; s.Pos.X >= 60 {
			t.Remove(t.Self())
		}
	})
	f.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		if t.Who() == 2 {
			stones.Spawn(t, token{})
		}
	})
	f.start("rtt=150ms")
	shooter, thrower := f.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
	f.tap(thrower)
	f.volley(shooter, 60)
	f.allExact(60)
}

// volley fires every 20 ms, and waits for the shots to be judged.
func (f *firingLine) volley(shooter *lab.Player, shots int) {
	for range shots {
		f.drawn = append(f.drawn, targets(f.duel, shooter.View()))
		f.tap(shooter)
		f.Run(20 * ms)
	}
	f.Run(second)
}

func TestShotsAreExactAsSoonAsTheirPlayerStopsSpectating(t *testing.T) {
	f := newFiringLine(t, hindcast.Shared)
	f.bodies.Step(func(_ *hindcast.Tick, b *Body) { b.Pos.Z += 0.125 })
	f.start("rtt=150ms")
	shooter, _ := f.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
	f.order(func(t *hindcast.Tick) { t.ViewAs(1, 2) })
	f.Run(second)
	f.order(func(t *hindcast.Tick) { t.ViewAs(1, 0) })
	f.volley(shooter, 40)
	f.allExact(40)
}

func TestANewOwnerOfATargetIsNoSwitchOfItsTimeline(t *testing.T) {
	f := newFiringLine(t, hindcast.Shared, hindcast.PredictWithin(100))
	f.start("rtt=150ms")
	shooter, other := f.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
	f.Run(2 * second)
	f.order(func(t *hindcast.Tick) { t.Give(f.id(other), 0) })
	f.volley(shooter, 40)
	f.allExact(40)
}

// Each rider lands on a moving platform, or leaves it, once a second. Only the frames that ease that are Clamped.
func TestShotsAmongFightersWhoRidePlatformsAreExactUnlessEased(t *testing.T) {
	t.Run("all is predicted", func(t *testing.T) {
		f := newFiringLine(t, hindcast.Attachable, hindcast.Relayed)
		f.ride(hindcast.NewKind[token](f.game, hindcast.Shared, hindcast.Rewound), 1, 2)
		between(t, "shots judged as drawn", f.judged, 170, 199)
	})
	t.Run("the target rides in the past", func(t *testing.T) {
		f := newFiringLine(t, hindcast.Attachable)
		f.ride(hindcast.NewKind[token](f.game, hindcast.Rewound), 2)
		between(t, "shots judged as drawn", f.judged, 170, 199)
	})
	t.Run("the shooter changes timelines too", func(t *testing.T) {
		f := newFiringLine(t, hindcast.Attachable)
		f.ride(hindcast.NewKind[token](f.game, hindcast.Rewound), 1, 2)
		between(t, "shots judged as drawn", f.judged, 40, 199)
	})
}

func (f *firingLine) ride(platforms *hindcast.Kind[token], riders ...hindcast.PlayerID) {
	var platform hindcast.ID
	f.game.OnStart(func(t *hindcast.Tick) { platform = platforms.Spawn(t, token{Pos: geom.Vec3{Y: 3}}) })
	platforms.Step(func(_ *hindcast.Tick, p *token) { p.Pos.X += 1.0 / 32 })
	f.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		if !slices.Contains(riders, t.Who()) {
			return
		}
		switch (t.Now() + 30*int64(t.Who())) % 120 {
		case 0:
			t.Attach(t.Self(), platform)
		case 60:
			t.Detach(t.Self())
		}
	})
	f.shoot("rtt=100ms", lab.PlayerConfig{}, 1, 200, 53*ms)
	equal(f, "shots judged wrongly, and not flagged", f.wrong, 0)
	equal(f, "the audit", f.Audit().Err(), nil)
}
