package conformance

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// A brawl has all the ways of predicting others at once, with what else a game may have.
type brawl struct {
	*duel
	shots, clamped int
	maps           *hindcast.Setup[Bang, int]
	swaps          *hindcast.Action[Bang]
}

func newBrawl(t *testing.T, options ...hindcast.KindOption) *brawl {
	type (
		Bolt  struct{ Pos, Vel geom.Vec3 }
		Purse struct {
			Coins []int `net:"max=8"`
		}
	)
	b := &brawl{duel: newDuel(t, append(options, hindcast.Relayed)...)}
	g := b.game
	b.maps = hindcast.NewSetup(g, Bang{3}, func(m Bang) int { return m.N })
	b.swaps = hindcast.NewAction[Bang](g)
	b.swaps.Relay()
	bolts, purses := hindcast.NewKind[Bolt](g, hindcast.Projectile), hindcast.NewKind[Purse](g, hindcast.Relayed, hindcast.Rewound)
	bangs := hindcast.NewEvent[Bang](g)
	push := hindcast.NewEffect(b.bodies, func(_ *hindcast.Tick, body *Body, by Bang) { body.Pos.Z += float64(by.N) / 16 })
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { purses.Spawn(t, Purse{}, hindcast.OwnedBy(j.Who)) })
	g.OnViolation(func(_ *hindcast.Tick, v hindcast.Violation) { t.Errorf("an honest player: %+v", v) })
	purses.Step(func(t *hindcast.Tick, p *Purse) {
		for swap := range b.swaps.All(t) {
			p.Coins = append(p.Coins[len(p.Coins)/4:], swap.N)
		}
	})
	b.bodies.Step(func(t *hindcast.Tick, body *Body) {
		body.Pos = body.Pos.Scale(1 - float64(b.maps.Built(t))/400)
		for range b.input.Of(t).Alt.Presses() {
			bolts.Spawn(t, Bolt{body.Pos, body.Aim.Forward()})
		}
	})
	b.onFire(func(t *hindcast.Tick, body *Body, click hindcast.Moment) {
		body.Count++
		bangs.Emit(t, Bang{body.Count})
		seen := t.Seen(click)
		count(b.bodies, seen)
		purses.Len(seen)
		t.Server(func() {
			b.shots++
			if seen.Clamped() {
				b.clamped++
			}
		})
	})
	bolts.Step(func(t *hindcast.Tick, bolt *Bolt) {
		if bolt.Pos = bolt.Pos.Add(bolt.Vel); bolt.Pos.Len() > 25 {
			id, _ := b.bodies.OwnedBy(t, t.Who())
			push.Send(t, id, Bang{1})
			t.Remove(t.Self())
		}
	})
	return b
}

func (b *brawl) brawler(seed uint64, tuning hindcast.Tuning) lab.PlayerConfig {
	chance, config := rand.New(rand.NewPCG(seed, 9)), tuned(tuning)
	config.Frame = func(p *lab.Player, _ *hindcast.View) {
		switch chance.IntN(80) {
		case 0, 1, 2:
			b.tap(p)
		case 3:
			b.report(p, func(in *Controls) { in.Alt.Tap() })
		case 4:
			_ = b.swaps.Do(p.Client, p.Now(), Bang{chance.IntN(99)}) // refused while reconnecting
		}
	}
	return b.strafing(seed, config)
}

func TestPredictingOthersPassesTheAuditThroughMishaps(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var options []hindcast.KindOption
			if seed%2 == 1 {
				options = append(options, hindcast.PredictWithin(8), hindcast.Within(16))
			}
			b := newBrawl(t, options...)
			b.startWith(lab.Config{Link: "rtt=120ms,jitter=15ms,loss=4%", Seed: seed, Audit: true, Server: hindcast.ServerConfig{Timeout: second}})
			var players []*lab.Player
			for i, tuning := range []hindcast.Tuning{{}, {InputDelay: 50 * ms}, {MaxInputDelay: 300 * ms}, {InputDelay: 250 * ms, SnapshotRate: 20}} {
				players = append(players, b.arrive(b.brawler(10*seed+uint64(i), tuning)))
			}
			b.Run(6 * second)
			t.Logf("%d of %d views clamped in calm play", b.clamped, b.shots)
			if len(options) == 0 {
				between(t, "views clamped in calm play", b.clamped, 0, b.shots/10)
			}
			unlucky := func(n uint64) *lab.Player { return players[(seed+n)%4] }
			for _, mishap := range []func(){
				func() { unlucky(0).Outage(400 * ms) },
				func() { b.order(func(t *hindcast.Tick) { b.maps.Change(t, Bang{5}) }) },
				func() { unlucky(1).Freeze(700 * ms) },
				func() { unlucky(2).Hide(second) },
				func() { b.Stall(300 * ms) },
				func() { unlucky(3).Outage(1500 * ms) },
				func() { unlucky(0).Client.Tune(hindcast.Tuning{InputDelay: 400 * ms, NoRelay: true}) },
				func() { b.order(func(t *hindcast.Tick) { t.Give(b.id(unlucky(1)), unlucky(2).View().Me()) }) },
				func() { equal(t, "the error of leaving", unlucky(1).Client.Close(), nil) },
			} {
				mishap()
				b.Run(2 * second)
			}
			audit := b.Audit()
			equal(t, "the audit", audit.Err(), nil)
			between(t, "views checked", audit.RewindsChecked, 50, b.shots)
		})
	}
}

func TestPredictingOthersMakesNoGarbage(t *testing.T) {
	d := newDuel(t, hindcast.Relayed)
	d.quiet = true
	d.onFire(func(t *hindcast.Tick, b *Body, click hindcast.Moment) { b.Count += d.bodies.Len(t.Seen(click)) })
	server := must(hindcast.NewServer(d.game, hindcast.ServerConfig{}))
	clients := []*hindcast.Client{must(server.Connect(hindcast.ClientConfig{})), must(server.Connect(hindcast.ClientConfig{}))}
	now, n := time.Unix(1, 0), 0
	report := func(in *Controls) {
		in.Move.X = float64(n/7%3 - 1)
		in.Fire.Set(n%10 < 5)
	}
	play := func(frames int) (mallocs uint64) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range frames {
			now = now.Add(tick)
			n++
			for _, c := range clients {
				d.input.Report(c, now, report)
				c.Frame(now)
			}
		}
		runtime.ReadMemStats(&after)
		return after.Mallocs - before.Mallocs
	}
	play(3000)
	equal(t, "allocations in 100 frames with no new code book", min(play(100), play(100), play(100), play(100)), 0)
	between(t, "ticks predicted again", server.Stats().ForecastSteps, 400, 40_000)
}
