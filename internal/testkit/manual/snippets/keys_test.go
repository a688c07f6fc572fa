package snippets

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// TestKeysFollowThePress is the worked example of docs/how-it-works.md.
func TestKeysFollowThePress(t *testing.T) {
	type (
		Pad   struct{ Throw hindcast.Button }
		Hand  struct{ Pos geom.Vec2 }
		Dart  struct{ Spread float64 }
		Swish struct{}
	)
	game := hindcast.NewGame("darts")
	input, swishes := hindcast.NewInput[Pad](game), hindcast.NewEvent[Swish](game)
	hands, darts := hindcast.NewKind[Hand](game), hindcast.NewKind[Dart](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { hands.Spawn(t, Hand{}, hindcast.OwnedBy(j.Who)) })

	hands.Step(func(t *hindcast.Tick, _ *Hand) {
		for range input.Of(t).Throw.Presses() {
			darts.Spawn(t, Dart{Spread: t.Rand().Float64()})
			t.Server(func() {
				darts.Spawn(t, Dart{Spread: t.Rand().Float64()}) // a bonus that the client cannot foresee
			})
			darts.Spawn(t, Dart{Spread: t.Rand().Float64()})
			swishes.Emit(t, Swish{})
		}
	})
	ranAt := map[hindcast.Role]int64{}
	hands.Step(func(t *hindcast.Tick, _ *Hand) {
		for range input.Of(t).Throw.Presses() {
			if ranAt[t.Role()] == 0 {
				ranAt[t.Role()] = t.Now()
			}
		}
	})

	var shown, confirmed []hindcast.EventKey
	withdrawn := 0
	match := must(lab.New(game, lab.Config{Link: "rtt=100ms"}))
	p := must(match.Join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range swishes.All(v) {
			shown = append(shown, e.Key)
		}
		for e := range swishes.Verdicts(v) {
			if e.Status == hindcast.StatusConfirmed {
				confirmed = append(confirmed, e.Key)
			}
		}
		for range darts.Departures(v) {
			withdrawn++
		}
	}}))
	match.Run(2 * time.Second)
	p.Outage(100 * time.Millisecond)
	input.Report(p.Client, p.Now(), func(in *Pad) { in.Throw.Tap() })
	match.Run(20 * time.Millisecond)
	predicted := map[hindcast.ID]Dart{}
	for id, d := range darts.All(p.View()) {
		predicted[id] = d
	}
	equal(t, "darts shown at the click", len(predicted), 2)

	match.Run(2 * time.Second)
	equal(t, "the server ran the press in a later tick", ranAt[hindcast.RoleDedicated] > ranAt[hindcast.RoleClient], true)
	match.Server.Inspect(func(v *hindcast.View) {
		equal(t, "darts on the server", darts.Len(v), 3)
		for id, want := range predicted {
			got, _ := darts.Get(v, id)
			equal(t, "the server's dart with a predicted ID", got, want)
		}
	})
	equal(t, "darts shown in the end", darts.Len(p.View()), 3)
	equal(t, "darts withdrawn", withdrawn, 0)
	if len(shown) != 1 || len(confirmed) != 1 || shown[0] != confirmed[0] {
		t.Errorf("swishes %v were shown, and %v confirmed", shown, confirmed)
	}
}
