package rules

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

const badLink = "rtt=150ms,jitter=10ms,loss=5%"

// A cue sets a scene. It is a request, so it is recorded and check mode runs it again.
type cue struct {
	What   cueKind
	Who    hindcast.PlayerID
	At     geom.Vec2
	Number int
}

type cueKind int

const (
	dismissGuards cueKind = iota
	placeRaider
	placeChest
	placeGuard // with Number for health, one relief whose post is 4 m south, and no wish to fire
	placeSniper
	setHealth
)

var cues = hindcast.NewRequest(Game, func(t *hindcast.Tick, _ hindcast.PlayerID, c cue) {
	id, _ := Raiders.OwnedBy(t, c.Who)
	switch c.What {
	case dismissGuards:
		Guards.Each(t, func(id hindcast.ID, _ *Guard) { t.Remove(id) })
	case placeRaider:
		Raiders.Edit(t, id, func(r *Raider) { revive(t, id, r, c.At) })
	case placeChest:
		stockChest(t, c.At, Medkit, Gold)
	case placeGuard:
		Guards.Spawn(t, Guard{Pos: c.At, Post: c.At.Add(geom.Vec2{Y: 4}), Health: c.Number, Reserves: 1, ActsAt: 1 << 30})
	case placeSniper:
		Guards.Spawn(t, Guard{Pos: c.At, Post: c.At, Health: GuardHealth, Reserves: 100})
	case setHealth:
		Raiders.Edit(t, id, func(r *Raider) { r.Health = c.Number })
	}
})

// A stage is an audited match on a bad link.
type stage struct {
	*lab.Match
	t      *testing.T
	actors []*actor
	route  Route
}

// An actor is a player whose frames go to whatever function the test has set.
type actor struct {
	*lab.Player
	frame       func(*hindcast.View)
	corrections []hindcast.Misprediction
}

func newStage(t *testing.T, people, bots int) *stage {
	t.Helper()
	t.Parallel()
	match, err := lab.New(Game, lab.Config{Link: badLink, Seed: 1, Audit: true})
	if err != nil {
		t.Fatal(err)
	}
	s := &stage{Match: match, t: t}
	_, err = match.Check()
	s.must(err)
	s.must(AddBots(match.Server, bots))
	for range people {
		s.join()
	}
	s.Run(3 * time.Second)
	s.route = Sites.Built(s.actors[0].View())
	return s
}

func (s *stage) join() *actor {
	a := &actor{}
	var err error
	a.Player, err = s.Join(lab.PlayerConfig{
		FrameRate: 60,
		Client:    hindcast.ClientConfig{OnMisprediction: func(m hindcast.Misprediction) { a.corrections = append(a.corrections, m) }},
		Frame: func(_ *lab.Player, v *hindcast.View) {
			if a.frame != nil {
				a.frame(v)
			}
		},
	})
	s.must(err)
	s.actors = append(s.actors, a)
	return a
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// set posts cues, lets every screen show them, and forgets the corrections that they caused.
func (s *stage) set(all ...cue) {
	for _, c := range all {
		s.must(cues.Post(s.Server, c))
	}
	s.Run(time.Second)
	for _, a := range s.actors {
		a.corrections = nil
	}
}

func (s *stage) await(what string, limit time.Duration, done func() bool) {
	s.t.Helper()
	if !s.RunUntil(limit, done) {
		s.t.Fatalf("waited %v for %s; the first raider is %+v", limit, what, s.actors[0].raider())
	}
}

// audit ends the match, and fails the test for anything that the lab or check mode found.
func (s *stage) audit() lab.Audit {
	s.t.Helper()
	audit := s.Audit()
	s.t.Log(audit)
	if err := audit.Err(); err != nil {
		s.t.Error(err)
	}
	return audit
}

// checkPredictions fails the test for any correction but that of a command which the link made late.
func (a *actor) checkPredictions(t *testing.T) {
	t.Helper()
	for _, m := range a.corrections {
		if m.Cause != hindcast.CauseLateCommand {
			t.Error(m)
		}
	}
}

func (a *actor) who() hindcast.PlayerID { return a.View().Me() }

func (a *actor) raider() Raider {
	_, r := Raiders.OwnedBy(a.View(), a.who())
	return r
}

func (a *actor) hold(p plan) { Input.Report(a.Client, a.Now(), p.hold) }

func (a *actor) playAsBot() {
	bot := NewBot(a.Client, 0)
	a.frame = func(v *hindcast.View) { bot(v, a.Now()) }
}

// nextFrame runs until the actor has drawn once more.
func (s *stage) nextFrame(a *actor) {
	drawn := a.Client.Stats().Frames
	s.await("a frame", time.Second, func() bool { return a.Client.Stats().Frames > drawn })
}
