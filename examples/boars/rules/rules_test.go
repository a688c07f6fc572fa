package rules

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

const badLink = "rtt=200ms,jitter=10ms,loss=40%"

// A tally is what one bot has been shown.
type tally struct {
	mostBoars, confirmed, retracted int
	fanned                          bool
}

func (s *tally) frame(p *lab.Player, v *hindcast.View) {
	Bot(p.Client, v, p.Now())
	_, me := Hunters.OwnedBy(v, v.Me())
	s.mostBoars = max(s.mostBoars, Boars.Len(v))
	s.fanned = s.fanned || me.FanUntil > 0
	for hit := range Hits.Verdicts(v) {
		if hit.Status == hindcast.StatusConfirmed {
			s.confirmed++
		} else {
			s.retracted++
		}
	}
}

func start(t *testing.T, server hindcast.ServerConfig, configs ...lab.PlayerConfig) (*lab.Match, []*lab.Player) {
	t.Helper()
	match, err := lab.New(Game, lab.Config{Link: badLink, Seed: 1, Server: server})
	if err != nil {
		t.Fatal(err)
	}
	var joined []*lab.Player
	for _, config := range configs {
		config.FrameRate = 60
		p, err := match.Join(config)
		if err != nil {
			t.Fatal(err)
		}
		joined = append(joined, p)
	}
	return match, joined
}

func reaches(p *lab.Player, want func(Round) bool) func() bool {
	return func() bool { return p.View() != nil && want(Rounds.Get(p.View())) }
}

func TestTwoHuntersClearAHordeOnABadLink(t *testing.T) {
	var tallies [2]tally
	match, joined := start(t, hindcast.ServerConfig{}, lab.PlayerConfig{Frame: tallies[0].frame}, lab.PlayerConfig{Frame: tallies[1].frame})
	if !match.RunUntil(2*time.Minute, reaches(joined[0], func(r Round) bool { return r.Number == 2 })) {
		t.Errorf("still in %+v", Rounds.Get(joined[0].View()))
	}
	report := match.Report()
	t.Logf("%+v\n%+v", report, tallies)
	for _, s := range tallies {
		if s.mostBoars != HordeSize || s.confirmed < 100 || s.retracted*50 > s.confirmed {
			t.Errorf("a hunter saw %+v", s)
		}
	}
	if !tallies[0].fanned && !tallies[1].fanned {
		t.Error("nobody took a pickup")
	}
	if report.Disconnects > 0 || report.LateCommandsPct > 3 || report.StarvedFramesPct > 5 {
		t.Errorf("the match was not playable: %+v", report)
	}
}

func TestHitsAreRetractedWithoutRewind(t *testing.T) {
	var s tally
	match, _ := start(t, hindcast.ServerConfig{NoRewind: true}, lab.PlayerConfig{Frame: s.frame})
	match.Run(20 * time.Second)
	if s.retracted <= s.confirmed/2 {
		t.Errorf("the hunter saw %+v, so the game does not need rewind", s)
	}
}

// Gores are announced, so they shove the hunter on their own screen with next to no correction.
func TestAnIdleHunterIsOverrunAndGetsUpAgain(t *testing.T) {
	match, joined := start(t, hindcast.ServerConfig{}, lab.PlayerConfig{})
	p := joined[0]
	if !match.RunUntil(time.Minute, reaches(p, func(r Round) bool { return r.Overrun })) {
		t.Fatal("the horde never won")
	}
	if corrections := match.Report().Corrections; corrections > 4 {
		t.Errorf("the 17 gores that fell a hunter caused %d corrections", corrections)
	}
	match.Run(time.Second)
	if _, me := Hunters.OwnedBy(p.View(), p.View().Me()); me.Health != MaxHealth || Boars.Len(p.View()) != 0 {
		t.Errorf("in the break the hunter has %d health and sees %d boars", me.Health, Boars.Len(p.View()))
	}
}
