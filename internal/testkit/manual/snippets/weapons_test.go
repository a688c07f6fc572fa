package snippets

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type (
	Controls struct {
		Look         hindcast.Look
		Fire, Launch hindcast.Button
	}
	Player struct {
		Pos, Vel     geom.Vec3
		Aim          geom.Angles `net:"aim"`
		Ammo, Health int
	}
	Rocket struct{ Pos, Vel geom.Vec3 }
	Hit    struct{ At geom.Vec3 }
	Boom   struct{ At geom.Vec3 }
	Blast  struct{ At geom.Vec3 }
)

// A firingRange has a shooter at the origin, who faces a second player five units away.
type firingRange struct {
	game    *hindcast.Game
	input   *hindcast.Input[Controls]
	players *hindcast.Kind[Player]
	match   *lab.Match
	shooter *lab.Player
}

func newFiringRange() *firingRange {
	game := hindcast.NewGame("range")
	r := &firingRange{game: game, input: hindcast.NewInput[Controls](game), players: hindcast.NewKind[Player](game, hindcast.Rewound)}
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		at := geom.Vec3{X: 5.4 * float64(r.players.Len(t))}
		r.players.Spawn(t, Player{Pos: at, Ammo: 1, Health: 100}, hindcast.OwnedBy(j.Who))
	})
	return r
}

func (r *firingRange) start(frame func(*lab.Player, *hindcast.View)) {
	r.match = must(lab.New(r.game, lab.Config{Link: "rtt=100ms"}))
	r.shooter = must(r.match.Join(lab.PlayerConfig{Frame: frame}))
	r.match.Run(time.Second)
	must(r.match.Join(lab.PlayerConfig{}))
	r.match.Run(3 * time.Second)
}

func (r *firingRange) press(change func(*Controls)) {
	r.input.Report(r.shooter.Client, r.shooter.Now(), change)
	r.match.Run(2 * time.Second)
}

func TestAHitscanShotWounds(t *testing.T) {
	r := newFiringRange()
	input, players, hits := r.input, r.players, hindcast.NewEvent[Hit](r.game)
	players.Step(func(t *hindcast.Tick, p *Player) {
		for click := range input.Of(t).Fire.Presses() {
			if p.Ammo == 0 {
				continue
			}
			p.Ammo--
			seen := t.Seen(click)
			me, _ := players.Get(seen, t.Self())
			ray := geom.Ray{From: me.Pos, Dir: me.Aim.Forward()}
			for id, other := range players.All(seen) {
				dist, hit := geom.Sphere{Center: other.Pos, Radius: 0.5}.Hit(ray)
				if hit && id != t.Self() && players.SameLife(t, seen, id) {
					hits.Emit(t, Hit{At: ray.At(dist)})
					players.Edit(t, id, func(victim *Player) { victim.Health -= 25 })
				}
			}
		}
	})
	sparks := 0
	r.start(func(_ *lab.Player, v *hindcast.View) {
		for range hits.All(v) {
			sparks++
		}
	})
	r.press(func(in *Controls) { in.Fire.Tap() })
	r.press(func(in *Controls) { in.Fire.Tap() })
	_, victim := players.OwnedBy(r.shooter.View(), 2)
	equal(t, "the victim's health", victim.Health, 75)
	equal(t, "sparks", sparks, 1)
}

// TestARocketsTimeline is the worked example of docs/weapons.md.
func TestARocketsTimeline(t *testing.T) {
	r := newFiringRange()
	game, input, players, booms := r.game, r.input, r.players, hindcast.NewEvent[Boom](r.game)

	// A clock's value is the tick of the world that it is read from.
	type Clock struct{ Tick int64 }
	clocks := hindcast.NewKind[Clock](game, hindcast.Rewound)
	game.OnStart(func(t *hindcast.Tick) { clocks.Spawn(t, Clock{}) })
	serverTick := int64(0)
	clocks.ServerStep(func(t *hindcast.Tick, c *Clock) {
		c.Tick = t.Now()
		serverTick = t.Now()
	})

	blasts := hindcast.NewEffect(players, func(_ *hindcast.Tick, p *Player, b Blast) {
		if away := p.Pos.Sub(b.At); away.Len() < 6 {
			p.Vel = p.Vel.AddScaled(away.Unit(), 6-away.Len())
		}
	})

	rockets := hindcast.NewKind[Rocket](game, hindcast.Projectile)
	players.Step(func(t *hindcast.Tick, _ *Player) {
		for click := range input.Of(t).Launch.Presses() {
			me, _ := players.Get(t.Seen(click), t.Self())
			rockets.Spawn(t, Rocket{Pos: me.Pos, Vel: me.Aim.Forward().Scale(25)})
		}
	})

	type step struct{ ranIn, read, now int64 }
	var onServer, onClient []step
	rockets.Step(func(t *hindcast.Tick, _ *Rocket) {
		for _, c := range clocks.All(t) {
			if t.Role() == hindcast.RoleClient {
				onClient = append(onClient, step{read: c.Tick, now: t.Now()})
			} else {
				onServer = append(onServer, step{serverTick, c.Tick, t.Now()})
			}
		}
	})

	rockets.Step(func(t *hindcast.Tick, r *Rocket) {
		r.Pos = r.Pos.AddScaled(r.Vel, t.Dt())
		struck := false
		for id := range players.Near(t, r.Pos, 0.5) {
			struck = struck || players.Owner(t, id) != t.Who()
		}
		if !struck {
			return
		}
		for id := range players.All(t) {
			blasts.Send(t, id, Blast{At: r.Pos})
		}
		booms.Emit(t, Boom{At: r.Pos})
		t.Remove(t.Self())
	})

	var fired int64
	pushed := map[hindcast.PlayerID]int64{}
	players.ServerStep(func(t *hindcast.Tick, p *Player) {
		for range input.Of(t).Launch.Presses() {
			fired = t.Now()
		}
		if p.Vel != (geom.Vec3{}) && pushed[t.Who()] == 0 {
			pushed[t.Who()] = t.Now()
		}
	})

	explosions := map[hindcast.EventKey]geom.Vec3{}
	explode := func(key hindcast.EventKey, at geom.Vec3) { explosions[key] = at }
	cancel := func(key hindcast.EventKey) { delete(explosions, key) }
	r.start(func(_ *lab.Player, view *hindcast.View) {
		for e := range booms.All(view) {
			explode(e.Key, e.Value.At)
		}
		for e := range booms.Verdicts(view) {
			if e.Status == hindcast.StatusRetracted {
				cancel(e.Key)
			}
		}
	})
	r.press(func(in *Controls) { in.Launch.Tap() })

	if len(onServer) != 12 || len(onClient) == 0 {
		t.Fatalf("the rocket took the steps %v on the server and %v on the client, want 12", onServer, onClient)
	}
	lag := fired - (onServer[0].read - 1)
	t.Logf("fired in tick %d with a view %d ticks old: server %v, client %v, pushes %v", fired, lag, onServer, onClient, pushed)
	equal(t, "the rocket caught up before it hit", 0 < lag && lag < 12, true)
	for i, got := range onServer {
		k := int64(i + 1)
		equal(t, "a step on the server", got, step{ranIn: max(fired, fired-lag+k), read: fired - lag + k, now: fired + k})
	}
	equal(t, "steps that the shooter ran", int64(len(onClient)), lag)
	for _, got := range onClient {
		equal(t, "how far t.Now is ahead of what the shooter's step reads", got.now-got.read, lag)
	}
	equal(t, "the tick of the victim's push", pushed[2], fired-lag+12)
	equal(t, "the tick of the shooter's push", pushed[1], fired+12)
	equal(t, "explosions", len(explosions), 1)
	equal(t, "the shooter's corrections", r.shooter.Client.Stats().Corrections, 0)
}
