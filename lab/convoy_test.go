package lab_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Wheel struct {
	Turn        float64 `net:"min=-1,max=1"`
	Look        hindcast.Look
	Fire, Mount hindcast.Button
}

type Jeep struct {
	Pos     geom.Vec2
	Heading geom.Angle `net:"facing"`
}

type Gunner struct {
	Pos  geom.Vec2
	Aim  geom.Angles `net:"aim"`
	Hits []int       `net:"max=8"`
}

type Dig struct{ X int8 }

// newConvoy returns a game unlike a shooter's usual: gunners who ride in jeeps that change hands, with lists, a
// grid, actions, a bot and a spectator.
func newConvoy(luck func() int) (*hindcast.Game, []lab.PlayerConfig) {
	game := hindcast.NewGame("convoy")
	input, digs := hindcast.NewInput[Wheel](game), hindcast.NewAction[Dig](game)
	jeeps, gunners := hindcast.NewKind[Jeep](game), hindcast.NewKind[Gunner](game, hindcast.Attachable)
	ground := hindcast.NewGrid[uint8](game, 64, 64)
	var jeep hindcast.ID
	game.OnStart(func(t *hindcast.Tick) {
		jeep = jeeps.Spawn(t, Jeep{})
		t.AddBot("Ash")
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if j.Name == "watcher" {
			t.ViewAs(j.Who, 2)
			return
		}
		gunners.Spawn(t, Gunner{Pos: geom.Vec2{X: float64(j.Who)}}, hindcast.OwnedBy(j.Who))
	})
	jeeps.Step(func(t *hindcast.Tick, j *Jeep) {
		j.Heading += geom.Angle(3 * input.Of(t).Turn)
		j.Pos = j.Pos.AddScaled(geom.Vec2{X: 5}.Rotate(float64(j.Heading)), t.Dt())
	})
	gunners.ServerStep(func(t *hindcast.Tick, _ *Gunner) {
		if t.Now()%600 == 100 && t.Now()/600+2 == int64(t.Who()) {
			t.Give(jeep, t.Who())
		}
	})
	gunners.Step(func(t *hindcast.Tick, g *Gunner) {
		in := input.Of(t)
		g.Pos.Y += in.Turn / 64
		for range in.Mount.Presses() {
			if gunners.Parent(t, t.Self()) != 0 {
				t.Detach(t.Self())
			} else {
				t.Attach(t.Self(), jeep)
			}
		}
		for click := range in.Fire.Presses() {
			seen := t.Seen(click)
			g.Hits = append(slices.Delete(g.Hits, 0, max(len(g.Hits)-7, 0)), min(gunners.Len(seen)+jeeps.Len(seen), 1)+luck())
		}
		for dig := range digs.All(t) {
			ground.Set(t, int(dig.X), int(t.Who()), uint8(t.Now()))
		}
	})
	players := []lab.PlayerConfig{{}, {}, {}, {Client: hindcast.ClientConfig{Name: "watcher"}}}
	for i := range 3 {
		frames := 7 * i
		players[i].FrameRate = 100
		players[i].Frame = func(p *lab.Player, v *hindcast.View) {
			frames++
			input.Report(p.Client, p.Now(), func(in *Wheel) {
				in.Turn = geom.Sin(2 * v.Now())
				in.Look.Turn(0.3, 0)
				in.Fire.Set(frames%20 < 5)
				in.Mount.Set(frames == 150 || frames == 1500+100*i)
			})
			if frames%60 == 0 {
				_ = digs.Do(p.Client, p.Now(), Dig{int8(frames % 64)}) // it is refused only before the player has joined
			}
		}
	}
	return game, players
}

func TestRidersListsAndGridsPassTheAudit(t *testing.T) {
	t.Parallel()
	game, players := newConvoy(func() int { return 0 })
	match, err := lab.New(game, lab.Config{Link: "rtt=150ms,jitter=30ms,loss=20%", Seed: 1, Audit: true})
	for _, p := range players {
		if err == nil {
			_, err = match.Join(p)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	match.Run(20 * time.Second)
	a := match.Audit()
	if a.Err() != nil || a.RewindsChecked-a.RewindsMispredicted < 80 {
		t.Error(a)
	}
}

func TestAListThatIsNotDeterministicIsNamed(t *testing.T) {
	t.Parallel()
	game, players := newConvoy(func() int { return rand.IntN(1000) })
	if a := lab.Play(game, lab.Config{}, 2*time.Second, players...); !found(a, lab.NotDeterministic, "Gunner.Hits") {
		t.Error(a, a.Err())
	}
}
