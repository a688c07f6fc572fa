package main

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

const badLink = "rtt=150ms,jitter=20ms,loss=10%"

var asBot = lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) { bot(p.Client, v, p.Now()) }}

func start(t *testing.T, link string, configs ...lab.PlayerConfig) (*lab.Match, []*lab.Player) {
	t.Helper()
	match, err := lab.New(game, lab.Config{Link: link, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	var joined []*lab.Player
	for _, config := range configs {
		p, err := match.Join(config)
		if err != nil {
			t.Fatal(err)
		}
		joined = append(joined, p)
	}
	return match, joined
}

func theBall(from hindcast.Source) body {
	for _, b := range balls.All(from) {
		return b.Body
	}
	return body{}
}

func TestTwoTeamsScoreAndAllAgreeOnTheScore(t *testing.T) {
	config := asBot
	config.Client.OnMisprediction = func(m hindcast.Misprediction) {
		if m.Cause == hindcast.CauseRules {
			t.Errorf("the rules are not deterministic: %v", m)
		}
	}
	match, joined := start(t, badLink, config, config, config, config)
	var final scoreboard
	var sizes [2]int
	if !match.RunUntil(5*time.Minute, func() bool {
		match.Server.Inspect(func(v *hindcast.View) { final = score.Get(v) })
		return min(final.Goals[0], final.Goals[1]) >= 1
	}) {
		t.Fatalf("the score is only %v", final.Goals)
	}
	match.Run(time.Second) // less than the wait for the kick-off
	for _, p := range joined {
		if got := score.Get(p.View()); got != final || theBall(p.View()) != (body{}) {
			t.Errorf("a player sees %+v and the ball at %v; the server has %+v", got, theBall(p.View()), final)
		}
		_, me := players.OwnedBy(p.View(), p.View().Me())
		sizes[me.Team]++
	}
	if sizes != [2]int{2, 2} {
		t.Errorf("the teams have %v players", sizes)
	}
}

func TestTheKickerSeesTheBallFlyBeforeTheServerDoes(t *testing.T) {
	match, joined := start(t, badLink, lab.PlayerConfig{})
	match.Run(3 * time.Second)
	p := joined[0]
	match.RunUntil(5*time.Second, func() bool {
		_, me := players.OwnedBy(p.View(), p.View().Me())
		input.Report(p.Client, p.Now(), func(in *controls) { in.Move = me.Body.Pos.Unit().Scale(-1) })
		return me.Body.Pos.Len() < kickReach-0.3
	})
	input.Report(p.Client, p.Now(), func(in *controls) { in.Kick.Tap() })
	speeds := func() (drawn, actual float64) {
		match.Server.Inspect(func(v *hindcast.View) { actual = theBall(v).Vel.Len() })
		return theBall(p.View()).Vel.Len(), actual
	}
	match.Run(50 * time.Millisecond)
	if drawn, actual := speeds(); drawn < kickSpeed*0.9 || actual != 0 {
		t.Errorf("50 ms after the kick the ball's speed is %v on the screen and %v on the server", drawn, actual)
	}
	match.Run(200 * time.Millisecond)
	if _, actual := speeds(); actual < kickSpeed/2 {
		t.Errorf("the server never ran the kick: the ball's speed is %v", actual)
	}
}

// An onlooker has the runner's input only as state, and must still draw them where they are now,
// which is a metre or so beyond the newest snapshot.
func TestOtherPlayersAreDrawnInThePresent(t *testing.T) {
	match, joined := start(t, badLink, lab.PlayerConfig{}, lab.PlayerConfig{})
	match.Run(3 * time.Second)
	runner, onlooker := joined[0], joined[1]
	_, before := players.OwnedBy(runner.View(), runner.View().Me())
	input.Report(runner.Client, runner.Now(), func(in *controls) { in.Move = geom.Vec2{Y: -before.Body.Pos.Y}.Unit() })
	match.Run(time.Second)
	_, own := players.OwnedBy(runner.View(), runner.View().Me())
	_, seen := players.OwnedBy(onlooker.View(), runner.View().Me())
	if gap := own.Body.Pos.Dist(seen.Body.Pos); own.Body.Vel.Len() < runSpeed*0.9 || gap > 0.3 {
		t.Errorf("at %v m/s the two screens differ by %v m", own.Body.Vel.Len(), gap)
	}
}
