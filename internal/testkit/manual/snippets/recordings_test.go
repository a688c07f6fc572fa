package snippets

import (
	"bytes"
	"context"
	"io"
	"log"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/manual/rules"
	"github.com/hindcast/hindcast/lab"
)

func Example_record() {
	var file, nextFile io.Writer
	ctx, server := context.Background(), must(hindcast.NewServer(rules.Game, hindcast.ServerConfig{}))
	{
		recorder, err := server.Record(file) // at any time
		check(err)
		go func() {
			<-recorder.Done()
			if err := recorder.Err(); err != nil {
				log.Print(err) // the match goes on
			}
		}()
		check(server.Run(ctx)) // closing the server completes the recording; close the file after it
	}
	recorder, err := server.Record(file, hindcast.SizeLimit(100<<20))
	check(err)
	<-recorder.Done()
	if recorder.Full() { // the file is complete, and within the limit
		_, err = server.Record(nextFile)
		check(err)
	}
}

func TestARecordingIsWatchedAndRunAgain(t *testing.T) {
	var recorded bytes.Buffer
	match := must(lab.New(rules.Game, lab.Config{}))
	must(match.Server.Record(&recorded))
	must(match.Join(lab.PlayerConfig{}))
	match.Run(3 * time.Second)
	check(match.Server.Close())
	ctx, file := t.Context(), bytes.NewReader(recorded.Bytes())
	screen := &screen{drawn: map[hindcast.ID]geom.Vec2{}}

	replay, err := hindcast.OpenReplay(rules.Game, file)
	check(err)
	view, err := replay.View(120.5, 0) // the world between two ticks; or give a PlayerID for their screen
	check(err)
	for id, p := range rules.Players.All(view) {
		screen.place(id, p.Pos)
	}

	result, err := replay.Verify(ctx)
	check(err)
	equal(t, "players drawn", len(screen.drawn), 1)
	equal(t, "mismatches", result.Mismatches, 0)
}

func TestFormerNamesAreAccepted(t *testing.T) {
	type Blow struct{ Damage int }
	game := hindcast.NewGame("crates")

	type Crate struct {
		Place  geom.Vec2 `net:"was=Pos"` // once for each former name
		Health int       `net:"was=Stats.HP"`
	}
	crates := hindcast.Named("Crate", hindcast.NewKind[Crate](game), "Box")
	kills := hindcast.Named("Kill", hindcast.NewEvent[Blow](game))
	heals := hindcast.Named("Heal", hindcast.NewEvent[Blow](game))

	_, _, _ = crates, kills, heals
	if _, err := lab.New(game, lab.Config{}); err != nil {
		t.Error(err)
	}
}

func TestAKillcamIsSentAndPlayed(t *testing.T) {
	game := hindcast.NewGame("killcams")
	bodies := hindcast.NewKind[struct{ Pos geom.Vec2 }](game)

	type Death struct{ Killer hindcast.PlayerID } // a header, which says what the killcam shows
	killcams := hindcast.NewKillcam[Death](game, 4*time.Second)

	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		bodies.Spawn(t, struct{ Pos geom.Vec2 }{}, hindcast.OwnedBy(j.Who))
	})
	game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() != 120 {
			return
		}
		const victim, killer = 1, 2
		killersBody, _ := bodies.OwnedBy(t, killer)
		// In a rule. The last arguments are the entities to reveal.
		_, err := killcams.Send(t, hindcast.Only(victim), Death{Killer: killer}, killersBody)
		check(err)
	})

	const frameSeconds = 1.0 / 144
	var (
		watching *hindcast.Replay
		killer   hindcast.PlayerID
		at       float64
		both     int
	)
	draw := func(v *hindcast.View) {
		if bodies.Len(v) == 2 {
			both++
		}
	}
	match := must(lab.New(game, lab.Config{Link: "rtt=50ms"}))
	must(match.Join(lab.PlayerConfig{Frame: func(_ *lab.Player, view *hindcast.View) {
		for death, replay := range killcams.All(view) { // in the frame in which it has arrived
			watching, killer = replay, death.Killer
			at = float64(replay.Info().Start)
		}
		if watching != nil && at < float64(watching.Info().End) {
			at += frameSeconds * float64(watching.Info().TickRate)
			past, err := watching.View(at, killer)
			check(err)
			draw(past) // like any other frame
		}
	}}))
	match.Run(300 * time.Millisecond)
	must(match.Join(lab.PlayerConfig{}))
	match.Run(5 * time.Second)
	equal(t, "a second of frames shows both players", both > 144, true)
}
