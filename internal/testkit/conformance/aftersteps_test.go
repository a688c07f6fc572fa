package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type jolt struct{ N int }

type dart struct{ Pos geom.Vec3 }

func TestEffectsAfterStepsComeLastFromEverySender(t *testing.T) {
	d := newDuel(t)
	darts := hindcast.NewKind[dart](d.game, hindcast.Projectile)
	var victim hindcast.ID
	var lastStep int64
	applied := map[string]int{}
	senders := []string{"step", "world", "request", "projectile", "effect", "announcement", "hook"}
	var jolts *hindcast.Effect[jolt]
	jolts = hindcast.NewEffect(d.bodies, func(tk *hindcast.Tick, b *Body, j jolt) {
		b.Count++
		if j.N == 0 {
			jolts.Send(tk, victim, jolt{4})
		}
		if onServer(tk) {
			applied[senders[j.N]]++
			equal(t, "the height that a "+senders[j.N]+"'s effect meets", b.Height, 1)
			between(t, "the tick of a "+senders[j.N]+"'s effect", tk.Now()-lastStep, 0, 1)
		}
	}, hindcast.AfterSteps)
	d.bodies.Step(func(_ *hindcast.Tick, b *Body) { b.Height = 0 })
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		jolts.Send(t, victim, jolt{0})
		jolts.Announce(t, victim, jolt{5})
		darts.Spawn(t, dart{})
	})
	d.game.Step(func(t *hindcast.Tick) {
		if t.Now() == 500 {
			jolts.Send(t, victim, jolt{1})
		}
	})
	ask := hindcast.NewRequest(d.game, func(t *hindcast.Tick, _ hindcast.PlayerID, j jolt) { jolts.Send(t, victim, j) })
	darts.Step(func(t *hindcast.Tick, _ *dart) {
		jolts.Send(t, victim, jolt{3})
		t.Remove(t.Self())
	})
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if j.Who == 1 {
			victim, _ = d.bodies.OwnedBy(t, j.Who)
		} else {
			jolts.Send(t, victim, jolt{6})
		}
	})
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		b.Height = 1
		if onServer(t) {
			lastStep = t.Now()
		}
	})
	d.start("rtt=100ms")
	var file bytes.Buffer
	recorder := must(d.Server.Record(&file))
	first, other := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
	d.tap(other)
	equal(t, "the error", ask.Send(other.Client, jolt{2}), nil)
	d.Run(10 * second)
	for _, sender := range senders {
		equal(t, "effects from a "+sender, applied[sender], 1)
	}
	equal(t, "effects on the victim's screen", d.drawn(first).Count, len(senders))
	equal(t, "the error of stopping", recorder.Stop(), nil)
	result := must(must(hindcast.OpenReplay(d.game, bytes.NewReader(file.Bytes()))).Verify(t.Context()))
	equal(t, "the first mismatch of a re-run", result.First, nil)
}

// The effects do not commute with each other or with the last step, so any difference in order is a correction.
func TestEffectsAfterStepsArePredicted(t *testing.T) {
	d := newDuel(t)
	darts, pets := hindcast.NewKind[dart](d.game, hindcast.Projectile), hindcast.NewKind[Mark](d.game)
	bangs := hindcast.NewEvent[Bang](d.game)
	jolts := hindcast.NewEffect(d.bodies, func(t *hindcast.Tick, b *Body, j jolt) {
		b.Count = (b.Count*7 + j.N + t.Rand().IntN(5)) % 100_003
		bangs.Emit(t, Bang{b.Count})
	}, hindcast.AfterSteps)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { pets.Spawn(t, Mark{}, hindcast.OwnedBy(j.Who)) })
	jolt := func(t *hindcast.Tick, n int) {
		id, _ := d.bodies.OwnedBy(t, t.Who())
		jolts.Send(t, id, jolt{n})
	}
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		jolt(t, 1)
		jolt(t, 2)
		darts.Spawn(t, dart{})
	})
	pets.Step(func(t *hindcast.Tick, _ *Mark) {
		for range d.input.Of(t).Fire.Presses() {
			jolt(t, 3)
		}
	})
	darts.Step(func(t *hindcast.Tick, v *dart) {
		if v.Pos.X++; v.Pos.X == 4 {
			jolt(t, 4)
			t.Remove(t.Self())
		}
	})
	d.game.Step(func(t *hindcast.Tick) {
		if t.Now()%7 == 0 && t.Now() > 400 && t.Now() < 700 {
			d.bodies.Each(t, func(hindcast.ID, *Body) { jolt(t, 5) })
		}
	})
	d.bodies.Step(func(_ *hindcast.Tick, b *Body) { b.Count = b.Count * 3 % 100_003 })
	d.start("rtt=150ms")
	screen, config := newTally(t, bangs)
	players := []*lab.Player{d.join(config), d.join(lab.PlayerConfig{})}
	for range 30 {
		d.tap(players[0])
		d.tap(players[1])
		d.Run(300 * ms)
	}
	d.Run(second)
	d.wantCorrections(0)
	equal(t, "events left", len(screen.left), 2*(30*4+42))
	equal(t, "events shown", len(screen.open), len(screen.left))
}

func TestTheLastOfTwoHitsIsAnyonesAndOneSendersKeepTheirOrder(t *testing.T) {
	const ticks = 1000
	d := newDuel(t)
	targets := hindcast.NewKind[Mark](d.game)
	var target hindcast.ID
	d.game.OnStart(func(t *hindcast.Tick) { target = targets.Spawn(t, Mark{}) })
	var order []int
	hits := hindcast.NewEffect(targets, func(t *hindcast.Tick, _ *Mark, j jolt) { order = append(order, 10*int(t.Who())+j.N) }, hindcast.AfterSteps)
	d.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		hits.Send(t, target, jolt{1})
		hits.Send(t, target, jolt{2})
	})
	d.start("")
	d.join(lab.PlayerConfig{})
	d.join(lab.PlayerConfig{})
	order = nil
	d.RunUntil(60*second, func() bool { return len(order) >= 4*ticks })
	orders := map[string]int{}
	for i := range ticks {
		orders[fmt.Sprint(order[4*i:][:4])]++
	}
	equal(t, "different orders", len(orders), 2)
	between(t, "ticks in which the first to join is first", orders["[11 12 21 22]"], 450, 550)
}

func TestAnEffectOutlivesItsSenderButNotItsTarget(t *testing.T) {
	g := hindcast.NewGame("bombs")
	marks := hindcast.NewKind[Mark](g)
	var hit []int
	blasts := hindcast.NewEffect(marks, func(_ *hindcast.Tick, m *Mark, _ jolt) { hit = append(hit, m.Value) }, hindcast.AfterSteps)
	g.OnStart(func(t *hindcast.Tick) {
		for n := range 3 {
			marks.Spawn(t, Mark{Value: n})
		}
	})
	marks.Step(func(t *hindcast.Tick, m *Mark) {
		for id := range marks.All(t) {
			if m.Value == 0 {
				blasts.Send(t, id, jolt{})
			}
		}
		if m.Value < 2 {
			t.Remove(t.Self())
		}
	})
	must(lab.New(g, lab.Config{})).Run(second)
	equal(t, "those hit", fmt.Sprint(hit), "[2]")
}

func TestEffectsThatSendEachOtherAreAnOverload(t *testing.T) {
	g := hindcast.NewGame("thorns")
	marks := hindcast.NewKind[Mark](g)
	var id hindcast.ID
	var thorns *hindcast.Effect[jolt]
	applied := 0
	thorns = hindcast.NewEffect(marks, func(t *hindcast.Tick, _ *Mark, j jolt) {
		applied++
		thorns.Send(t, id, j)
	}, hindcast.AfterSteps)
	g.OnStart(func(t *hindcast.Tick) {
		id = marks.Spawn(t, Mark{})
		thorns.Send(t, id, jolt{})
	})
	var mistake error
	must(lab.New(g, lab.Config{Server: hindcast.ServerConfig{OnMistake: func(err error) { mistake = err }}})).Run(second)
	equal(t, "effects applied", applied, 65_536)
	equal(t, "the mistake is an overload", errors.Is(mistake, hindcast.ErrOverload), true)
}
