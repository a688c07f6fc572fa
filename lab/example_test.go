package lab_test

import (
	"fmt"
	"log"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// A minute of running in circles on a link with delay and jitter needs no correction.
func Example() {
	type Controls struct {
		Move geom.Vec2 `net:"min=-1,max=1"`
	}
	type Runner struct{ Pos geom.Vec2 }

	game := hindcast.NewGame("circles")
	input := hindcast.NewInput[Controls](game)
	runners := hindcast.NewKind[Runner](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		runners.Spawn(t, Runner{}, hindcast.OwnedBy(j.Who))
	})
	runners.Step(func(t *hindcast.Tick, r *Runner) {
		r.Pos = r.Pos.AddScaled(input.Of(t).Move, 5*t.Dt())
	})

	match, err := lab.New(game, lab.Config{Link: "rtt=150ms,jitter=2ms", Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	_, err = match.Join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		input.Report(p.Client, p.Now(), func(in *Controls) { in.Move = geom.Vec2{X: 1}.Rotate(v.Now()) })
	}})
	if err != nil {
		log.Fatal(err)
	}
	match.Run(time.Minute)
	report := match.Report()
	fmt.Printf("round trip %.0f ms, %d corrections\n", report.RoundTripMs, report.Corrections)
	// Output: round trip 150 ms, 0 corrections
}

// A player who is cut off for longer than the timeout comes back as the same player.
func ExamplePlayer_Outage() {
	game := hindcast.NewGame("tunnel")
	game.OnJoin(func(_ *hindcast.Tick, j hindcast.Join) { fmt.Println("player", j.Who, "joins") })
	game.OnDrop(func(_ *hindcast.Tick, l hindcast.Leave) { fmt.Println("player", l.Who, "drops") })
	game.OnResume(func(_ *hindcast.Tick, j hindcast.Join) { fmt.Println("player", j.Who, "resumes") })

	match, err := lab.New(game, lab.Config{Link: "mobile"})
	if err != nil {
		log.Fatal(err)
	}
	player, err := match.Join(lab.PlayerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	match.Run(2 * time.Second)
	player.Outage(15 * time.Second)
	match.Run(30 * time.Second)
	// Output:
	// player 1 joins
	// player 1 drops
	// player 1 resumes
}
