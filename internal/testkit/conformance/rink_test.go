package conformance

import (
	"math/rand/v2"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

type Skater struct {
	Pos, Vel geom.Vec3
	Stamina  float64
}

type SteppedSkater struct {
	Pos, Vel geom.Vec3 `net:"step=1/1024"`
	Stamina  float64   `net:"step=1/1024"`
}

type Stick struct {
	Push geom.Vec3 `net:"min=-1,max=1"`
}

// A rinkPlan chooses a game of skaters, which is played once with no precision tags and once with.
type rinkPlan struct {
	link    string
	players int
	// direct has the stick set the velocity, where otherwise it accelerates against drag.
	direct, flying, shared bool
	// steady players hold the stick as they first did, and wary ones read each other.
	steady, wary bool
	// pucks is how many Shared entities swing about the middle, and crates how many lie still.
	pucks, crates int
}

type shoveOrder struct{ Pucks bool }

type rink struct {
	*lab.Match
	players []*lab.Player
	// shove has the server push every skater, or every puck.
	shove func(pucks bool)
}

func newRink[T Skater | SteppedSkater](plan rinkPlan) *rink {
	g := hindcast.NewGame("rink")
	input := hindcast.NewInput[Stick](g)
	var options []hindcast.KindOption
	if plan.shared {
		options = append(options, hindcast.Shared)
	}
	skaters := hindcast.NewKind[T](g, options...)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		skaters.Spawn(t, T(Skater{Pos: geom.Vec3{X: float64(j.Who) / 3}}), hindcast.OwnedBy(j.Who))
	})
	skaters.Step(func(t *hindcast.Tick, v *T) {
		s, push := Skater(*v), input.Of(t).Push
		if plan.direct {
			s.Vel = push.Scale(6)
		} else {
			s.Vel = s.Vel.AddScaled(push, 20*t.Dt()).Scale(0.95)
			s.Stamina += geom.Mul(0.5-push.Len(), t.Dt())
		}
		if plan.wary && skaters.Len(t) > plan.players {
			s.Vel = geom.Vec3{}
		}
		s.Pos = s.Pos.AddScaled(s.Vel, t.Dt())
		*v = T(s)
	})
	pucks := hindcast.NewKind[T](g, hindcast.Shared)
	crates := hindcast.NewKind[T](g, hindcast.Shared)
	g.OnStart(func(t *hindcast.Tick) {
		for i := range plan.crates {
			crates.Spawn(t, T(Skater{Pos: geom.Vec3{X: float64(i) / 7, Y: 0.1, Z: 0.3}}))
		}
		for i := range plan.pucks {
			pucks.Spawn(t, T(Skater{Pos: geom.Vec3{X: 3.3 + float64(i)}, Vel: geom.Vec3{Y: 2.1}}))
		}
	})
	pucks.Step(func(t *hindcast.Tick, v *T) {
		s := Skater(*v)
		s.Vel = s.Vel.AddScaled(s.Pos, -t.Dt())
		s.Pos = s.Pos.AddScaled(s.Vel, t.Dt())
		*v = T(s)
	})
	shove := hindcast.NewRequest(g, func(t *hindcast.Tick, _ hindcast.PlayerID, o shoveOrder) {
		kind := skaters
		if o.Pucks {
			kind = pucks
		}
		kind.Each(t, func(_ hindcast.ID, v *T) {
			s := Skater(*v)
			s.Vel.X += 1.2345
			*v = T(s)
		})
	})
	r := &rink{Match: must(lab.New(g, lab.Config{Link: plan.link, Seed: 1}))}
	r.shove = func(pucks bool) { _ = shove.Post(r.Server, shoveOrder{pucks}) }
	for i := range plan.players {
		chance := rand.New(rand.NewPCG(uint64(i), 0))
		r.players = append(r.players, must(r.Join(lab.PlayerConfig{FrameRate: 20, Frame: func(p *lab.Player, _ *hindcast.View) {
			push := geom.Vec2{X: 1}.Rotate(360 * chance.Float64()).WithZ(0)
			if plan.flying {
				push.Z = chance.Float64() - 0.5
			}
			if plan.wary && chance.IntN(2) == 0 {
				push = geom.Vec3{}
			}
			if chance.IntN(10) == 0 && (!plan.steady || !p.Counted()) {
				input.Report(p.Client, p.Now(), func(in *Stick) { in.Push = push })
			}
		}})))
	}
	return r
}

func TestAGameWithNoPrecisionTagsCostsLittleMore(t *testing.T) {
	long.Only(t)
	for name, plan := range map[string]rinkPlan{
		"direct":         {link: "rtt=100ms", direct: true},
		"steady":         {link: "rtt=100ms", direct: true, steady: true},
		"stop and go":    {link: "rtt=100ms", direct: true, wary: true},
		"drag":           {link: "rtt=100ms"},
		"flying, lossy":  {link: "rtt=150ms,jitter=20ms,loss=5%", flying: true},
		"shared crates":  {link: "rtt=100ms", direct: true, crates: 200},
		"shared pucks":   {link: "rtt=100ms", pucks: 4},
		"shared skaters": {link: "rtt=100ms,loss=5%", shared: true},
	} {
		t.Run(name, func(t *testing.T) {
			plan.players = 16
			plain, stepped := newRink[Skater](plan), newRink[SteppedSkater](plan)
			plain.Run(8 * second)
			stepped.Run(8 * second)
			got, base := plain.Report(), stepped.Report()
			t.Logf("%.0f B/s against %.0f; %d corrections against %d", got.DownBytesPerS, base.DownBytesPerS, got.Corrections, base.Corrections)
			equal(t, "players", got.Players, 16)
			limit := 1.3
			if plan.steady {
				// Rounding each tick makes a steady speed a whole number of steps, which is coded in almost
				// no bits. The true speed is not, so this is the dearest case.
				limit = 1.5
			}
			between(t, "bytes down against the tagged game's", got.DownBytesPerS/base.DownBytesPerS, 0.8, limit)
			between(t, "corrections", got.Corrections, 0, base.Corrections*11/10)
		})
	}
}

func TestADisturbanceCostsNoMoreCorrectionsThanWithTags(t *testing.T) {
	for name, disturb := range map[string]func(*rink){
		"an edit by the server":      func(r *rink) { r.shove(false) },
		"an edit of a shared entity": func(r *rink) { r.shove(true) },
		"many edits": func(r *rink) {
			for i := range 10 {
				r.shove(i%2 == 0)
				r.Run(130 * ms)
			}
		},
		"late commands": func(r *rink) { drop(r.players[0], true, 20) },
		"an edit, and then loss": func(r *rink) {
			r.shove(false)
			drop(r.players[0], false, 4)
		},
	} {
		t.Run(name, func(t *testing.T) {
			corrections := func(r *rink) int64 {
				r.Run(3 * second)
				for range 10 {
					disturb(r)
					r.Run(2 * second)
				}
				return r.Report().Corrections
			}
			plan := rinkPlan{link: "rtt=150ms", players: 2, pucks: 1, crates: 30}
			got, base := corrections(newRink[Skater](plan)), corrections(newRink[SteppedSkater](plan))
			t.Logf("%d corrections against %d", got, base)
			between(t, "corrections", got, 1, base)
		})
	}
}
