package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// A skeet is a game of one target, at which a player clicks all the time. A view that is not Clamped must be a frame.
type skeet struct {
	*lab.Match
	player *lab.Player
	clay   hindcast.ID
	wagon  hindcast.ID // which is predicted, and goes into a fog at tick 300
	who    hindcast.PlayerID
	bot    hindcast.PlayerID
	exact  int
}

// newSkeet starts one, in which the server also runs a step of the test's.
func newSkeet(t *testing.T, tuning hindcast.Tuning, step func(*hindcast.Tick, *skeet), options ...hindcast.KindOption) *skeet {
	type (
		Pad     struct{ Fire hindcast.Button }
		Shooter struct{}
		Clay    struct {
			Pos geom.Vec2 `net:"step=1/16"`
		}
		sight struct {
			own, render float64
			mine        bool
			clay        Clay
		}
	)
	s, game := new(skeet), hindcast.NewGame("skeet")
	input, shooters, clays := hindcast.NewInput[Pad](game), hindcast.NewKind[Shooter](game), hindcast.NewKind[Clay](game, options...)
	look := func(v *hindcast.View) sight {
		if clays.Owner(v, s.clay) == v.Me() {
			return sight{own: v.Now(), render: v.RenderTime(), mine: true}
		}
		clay, _ := clays.Get(v, s.clay)
		return sight{v.Now(), v.RenderTime(), false, clay}
	}
	wagons := hindcast.NewKind[Clay](game, hindcast.Shared)
	wagons.Filter(func(t *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, _ Clay) bool { return t.Now() < 300 })
	var drawn []sight
	game.OnStart(func(t *hindcast.Tick) {
		s.clay = clays.Spawn(t, Clay{})
		s.wagon = wagons.Spawn(t, Clay{})
		s.bot = t.AddBot("bot")
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		s.who = j.Who
		shooters.Spawn(t, Shooter{}, hindcast.OwnedBy(j.Who))
	})
	clays.Step(func(_ *hindcast.Tick, c *Clay) { c.Pos.X += 0.25 })
	shooters.ServerStep(func(tick *hindcast.Tick, _ *Shooter) {
		for click := range input.Of(tick).Fire.Presses() {
			seen := tick.Seen(click)
			judged := look(seen)
			if seen.Clamped() {
				continue
			}
			s.exact++
			if !slices.Contains(drawn, judged) {
				t.Fatalf("tick %d judged %+v, which no frame had", tick.Now(), judged)
			}
		}
	})
	game.ServerStep(func(t *hindcast.Tick) { step(t, s) })
	s.Match = must(lab.New(game, lab.Config{Link: "rtt=60ms", Server: hindcast.ServerConfig{Timeout: time.Second, MaxRewind: time.Second}}))
	s.player = must(s.Join(lab.PlayerConfig{FrameRate: 15, MouseRate: 60, Client: hindcast.ClientConfig{Timeout: time.Second, Tuning: tuning},
		Frame: func(_ *lab.Player, v *hindcast.View) { drawn = append(drawn, look(v)) },
		Mouse: func(p *lab.Player) {
			if p.View().Me() != 0 {
				input.Report(p.Client, p.Now(), func(in *Pad) { in.Fire.Tap() })
			}
		}}))
	return s
}

// playExactly plays on, and demands that most shots are then exact.
func (s *skeet) playExactly(t *testing.T, d time.Duration) {
	s.exact = 0
	s.Run(d)
	if s.exact < int(30*d.Seconds()) {
		t.Errorf("only %d shots were not clamped in %v", s.exact, d)
	}
}

func TestAClickOnTheLastConnectionsPictureIsClamped(t *testing.T) {
	s := newSkeet(t, hindcast.Tuning{}, func(*hindcast.Tick, *skeet) {}, hindcast.Rewound)
	for range 3 {
		s.Run(4 * time.Second)
		s.playExactly(t, time.Second)
		s.player.Outage(1510 * time.Millisecond)
	}
}

func TestADelayedShotLacksWhatItsPlayerHasBeenGivenAndHasYetToDraw(t *testing.T) {
	newSkeet(t, hindcast.Tuning{InputDelay: 450 * time.Millisecond}, func(t *hindcast.Tick, s *skeet) {
		if t.Now() == 300 {
			t.Give(s.clay, s.who)
		}
	}, hindcast.Rewound).playExactly(t, 7*time.Second)
}

func TestADelayedShotAtWhatItsPlayerHasLostIsExactOrClamped(t *testing.T) {
	for _, options := range [][]hindcast.KindOption{{hindcast.Rewound}, {hindcast.Shared, hindcast.Rewound}} {
		newSkeet(t, hindcast.Tuning{InputDelay: 300 * time.Millisecond}, func(t *hindcast.Tick, s *skeet) {
			switch t.Now() {
			case 60:
				t.Give(s.clay, s.who)
			case 300:
				t.Give(s.clay, 0)
			}
		}, options...).playExactly(t, 8*time.Second)
	}
}

func TestATargetThatIsStillEasedWhenItIsNoLongerPredictedIsClamped(t *testing.T) {
	newSkeet(t, hindcast.Tuning{}, func(t *hindcast.Tick, s *skeet) {
		switch t.Now() {
		case 120, 186:
			t.ViewAs(s.who, s.bot)
		case 180:
			t.ViewAs(s.who, 0)
		}
	}, hindcast.Shared, hindcast.Rewound).playExactly(t, 5*time.Second)
}

func TestARiderThatIsKeptOnScreenWithoutItsParentIsClamped(t *testing.T) {
	newSkeet(t, hindcast.Tuning{Delay: 200 * time.Millisecond}, func(t *hindcast.Tick, s *skeet) {
		if t.Now() == 1 {
			t.Attach(s.clay, s.wagon)
		}
	}, hindcast.Attachable, hindcast.Rewound).playExactly(t, 7*time.Second)
}
