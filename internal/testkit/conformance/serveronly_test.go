package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// Two builds of one game. The second has, first among each sort, all that only a server can have.

type ranchControls struct {
	Move float64 `net:"min=-1,max=1"`
	Fire hindcast.Button
}

type ranchNote struct {
	Text  string `net:"max=8"`
	Count int
}

type plainRancher struct {
	Pos   geom.Vec2
	Aim   geom.Angle  `net:"facing"`
	Notes []ranchNote `net:"max=4"`
	Luck  int         `net:"owner"`
}

type watchedRancher struct {
	Suspicion float64 `net:"server"`
	Alias     string  `net:"max=40,server"`
	Pos       geom.Vec2
	Trail     []int      `net:"max=4,server"`
	Aim       geom.Angle `net:"facing"`
	Notes     []struct {
		Seen  float64 `net:"server"`
		Text  string  `net:"max=8"`
		Count int
	} `net:"max=4"`
	Luck int `net:"owner"`
}

type plainFlag struct{ Waves int }

type watchedFlag struct {
	Wear  float64   `net:"server"`
	Home  geom.Vec2 `net:"server"`
	Waves int
}

type (
	ranchDart  struct{ Pos geom.Vec2 }
	ranchHat   struct{ Pos geom.Vec2 }
	ranchPlan  struct{ Stage float64 }
	ranchNudge struct{ By int }
	ranchShot  struct{ Roll int }
	ranchScore struct{ Round int }
)

type ranch struct {
	game     *hindcast.Game
	input    *hindcast.Input[ranchControls]
	shots    *hindcast.Event[ranchShot]
	killcams *hindcast.Killcam[ranchShot]
	start    hindcast.Values
	describe func(hindcast.Source) string
}

// newRanch takes the two types that differ, and the means to reach their fields.
func newRanch[R, F any](more bool, fields func(*R) (pos *geom.Vec2, luck *int), note func(*R, int), wave func(*F) *int) ranch {
	g := hindcast.NewGame("ranch")
	r := ranch{game: g, input: hindcast.NewInput[ranchControls](g), shots: hindcast.NewEvent[ranchShot](g, hindcast.Reliable),
		killcams: hindcast.NewKillcam[ranchShot](g, time.Second)}
	if more {
		plans := hindcast.NewKind[ranchPlan](g, hindcast.NeverSent)
		hurry := hindcast.NewEffect(plans, func(_ *hindcast.Tick, p *ranchPlan, n ranchNudge) { p.Stage += float64(n.By) })
		hindcast.NewGrid[ranchNudge](g, 64, 64, hindcast.NeverSent)
		g.ServerStep(func(t *hindcast.Tick) {
			hurry.Announce(t, plans.Spawn(t, ranchPlan{t.Rand().Float64()}), ranchNudge{1})
		})
		plans.Step(func(t *hindcast.Tick, p *ranchPlan) {
			if p.Stage++; p.Stage > 9 {
				t.Remove(t.Self())
			}
		})
	}
	scores := hindcast.NewSingleton(g, ranchScore{})
	r.start = scores.With(ranchScore{7})
	ranchers := hindcast.Named("Rancher", hindcast.NewKind[R](g, hindcast.Rewound))
	flags := hindcast.Named("Flag", hindcast.NewKind[F](g, hindcast.Shared))
	darts, hats := hindcast.NewKind[ranchDart](g, hindcast.Projectile), hindcast.NewKind[ranchHat](g, hindcast.Attachable)
	tiles := hindcast.NewGrid[ranchScore](g, 64, 64)
	shove := hindcast.NewEffect(ranchers, func(_ *hindcast.Tick, v *R, n ranchNudge) {
		pos, _ := fields(v)
		pos.Y += float64(n.By)
	})
	g.OnStart(func(t *hindcast.Tick) { flags.Spawn(t, *new(F)) })
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		t.Attach(hats.Spawn(t, ranchHat{}, hindcast.OwnedBy(j.Who)), ranchers.Spawn(t, *new(R), hindcast.OwnedBy(j.Who)))
	})
	if more {
		ranchers.ServerStep(func(*hindcast.Tick, *R) {})
	}
	flags.Step(func(_ *hindcast.Tick, f *F) { *wave(f)++ })
	ranchers.Step(func(t *hindcast.Tick, v *R) {
		pos, luck := fields(v)
		pos.X += r.input.Of(t).Move / 7
		for range r.input.Of(t).Fire.Presses() {
			*luck = t.Rand().IntN(1000)
			note(v, *luck)
			darts.Spawn(t, ranchDart{*pos})
			tiles.Set(t, *luck%64, 3, ranchScore{*luck})
			r.shots.Emit(t, ranchShot{*luck})
		}
	})
	darts.Step(func(t *hindcast.Tick, d *ranchDart) {
		if d.Pos.Y += t.Rand().Float64(); d.Pos.Y > 30 {
			t.Remove(t.Self())
		}
	})
	ranchers.ServerStep(func(t *hindcast.Tick, _ *R) {
		if t.Now()%120 == 0 {
			shove.Announce(t, t.Self(), ranchNudge{1})
			must(r.killcams.Send(t, hindcast.Only(t.Who()), ranchShot{}))
		}
	})
	r.describe = func(s hindcast.Source) string {
		text := fmt.Sprint(scores.Get(s), darts.Len(s), hats.Len(s))
		for _, v := range ranchers.All(s) {
			pos, luck := fields(&v)
			text += fmt.Sprintf(" %.2f %d", *pos, *luck)
		}
		for _, f := range flags.All(s) {
			text += fmt.Sprint(" ", *wave(&f))
		}
		return text
	}
	return r
}

func ranchBuild(more bool) ranch {
	if !more {
		return newRanch(false, func(r *plainRancher) (*geom.Vec2, *int) { return &r.Pos, &r.Luck },
			func(r *plainRancher, n int) { r.Notes = []ranchNote{{"shot", n}} }, func(f *plainFlag) *int { return &f.Waves })
	}
	return newRanch(true, func(r *watchedRancher) (*geom.Vec2, *int) { return &r.Pos, &r.Luck }, func(r *watchedRancher, n int) {
		r.Notes = slices.Grow(r.Notes[:0], 1)[:1]
		r.Notes[0].Text, r.Notes[0].Count, r.Notes[0].Seen = "shot", n, 0.1
		r.Suspicion, r.Alias, r.Trail = float64(n)/3, "Kid", []int{n}
	}, func(f *watchedFlag) *int { return &f.Waves })
}

// playRanch returns all that two players are shown.
func playRanch(t *testing.T, server, client ranch) (shown []string, corrections int64) {
	m := must(lab.New(server.game, lab.Config{Link: "rtt=100ms", Seed: 3, Server: hindcast.ServerConfig{Start: server.start}}))
	var players []*lab.Player
	for range 2 {
		frames := 0
		players = append(players, must(m.Join(lab.PlayerConfig{Game: client.game, FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
			frames++
			client.input.Report(p.Client, p.Now(), func(in *ranchControls) {
				in.Move = 0.5
				in.Fire.Set(frames > 60 && frames%20 < 10)
			})
			shown = append(shown, client.describe(v))
			for shot := range client.shots.Verdicts(v) {
				shown = append(shown, fmt.Sprint(shot))
			}
			for _, clip := range client.killcams.All(v) {
				shown = append(shown, "killcam "+client.describe(must(clip.View(float64(clip.Info().End), 0))))
			}
		}})))
	}
	m.Run(5 * time.Second)
	for _, p := range players {
		equal(t, fmt.Sprint("the state, with ", p.Client.Err()), p.Client.State(), hindcast.StatePlaying)
		corrections += p.Client.Stats().Corrections
	}
	return shown, corrections
}

func TestWhatOnlyTheServerHasLocksNobodyOutAndShiftsNoKey(t *testing.T) {
	want, wantCorrections := playRanch(t, ranchBuild(false), ranchBuild(false))
	equal(t, "a killcam came", slices.ContainsFunc(want, func(s string) bool { return s[0] == 'k' }), true)
	for _, serverHasMore := range []bool{true, false} {
		got, corrections := playRanch(t, ranchBuild(serverHasMore), ranchBuild(!serverHasMore))
		equal(t, "corrections", corrections, wantCorrections)
		equal(t, "things shown", len(got), len(want))
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Fatalf("with more on the server (%v), item %d is %q, and otherwise %q", serverHasMore, i, got[i], want[i])
			}
		}
	}
}
