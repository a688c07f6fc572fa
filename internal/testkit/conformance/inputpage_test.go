package conformance

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// docs/input.md quotes this file.

type FightPad struct{ Down, Forward, Punch, Throw hindcast.Button }

type Fighter struct {
	Belt                           [8]int
	ReadyAt, Began                 int64
	Thrown, Stage, Fireballs, Jabs int
}

type Swap struct {
	From, To int `net:"min=0,max=7"`
}

// A dojo is a game with a fighter for each player, and no steps.
type dojo struct {
	*duel
	pad      *hindcast.Input[FightPad]
	fighters *hindcast.Kind[Fighter]
}

func newDojo(t *testing.T) (*dojo, *hindcast.Input[FightPad], *hindcast.Kind[Fighter]) {
	game := hindcast.NewGame("dojo")
	d := &dojo{&duel{TB: t, game: game}, hindcast.NewInput[FightPad](game), hindcast.NewKind[Fighter](game)}
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		d.fighters.Spawn(t, Fighter{Belt: [8]int{1, 2, 3, 4}}, hindcast.OwnedBy(j.Who))
	})
	return d, d.pad, d.fighters
}

func (d *dojo) press(p *lab.Player, f func(*FightPad), wait time.Duration) {
	d.pad.Report(p.Client, p.Now(), f)
	d.Run(wait)
}

func (d *dojo) settled(p *lab.Player) (f Fighter) {
	d.Run(2 * second)
	d.Server.Inspect(func(v *hindcast.View) { _, f = d.fighters.OwnedBy(v, p.View().Me()) })
	return f
}

func TestTheRecipeForAnAction(t *testing.T) {
	d, _, fighters := newDojo(t)
	game := d.game
	swaps := hindcast.NewAction[Swap](game)
	fighters.Step(func(t *hindcast.Tick, f *Fighter) {
		for s := range swaps.All(t) {
			f.Belt[s.From], f.Belt[s.To] = f.Belt[s.To], f.Belt[s.From]
		}
	})
	d.start("rtt=150ms")
	p := d.join(lab.PlayerConfig{})
	client, now := p.Client, p.Now()
	err := swaps.Do(client, now, Swap{From: 0, To: 3})
	equal(t, "the error", err, nil)
	equal(t, "the belt", d.settled(p).Belt, [8]int{4, 2, 3, 1})
}

func TestTheRecipeForACooldown(t *testing.T) {
	for _, link := range []string{"rtt=150ms,jitter=10ms", "rtt=150ms,jitter=30ms", "rtt=150ms,jitter=20ms,loss=5%"} {
		d, pad, fighters := newDojo(t)
		const cooldown, grace = 500 * time.Millisecond, 100 * time.Millisecond
		fighters.Step(func(t *hindcast.Tick, f *Fighter) {
			for click := range pad.Of(t).Throw.Presses() {
				if click.Tick() < f.ReadyAt-t.Ticks(grace) {
					continue
				}
				f.ReadyAt = max(f.ReadyAt, click.Tick()) + t.Ticks(cooldown)
				f.Thrown++
			}
		})
		d.start(link)
		p := d.join(lab.PlayerConfig{FrameRate: 60})
		throw := func(in *FightPad) { in.Throw.Tap() }
		for range 200 {
			d.press(p, throw, cooldown)
		}
		equal(t, link+": throws, of 200 clicks a cooldown apart", d.settled(p).Thrown, 200)
		for range 200 {
			d.press(p, throw, cooldown/10)
		}
		between(t, link+": throws, of as many in twenty cooldowns", d.settled(p).Thrown-200, 20, 21)
	}
}

// Some of the quarter-circles are too slow, by a little or a lot, and so are jabs.
func TestTheRecipeForAMotionInput(t *testing.T) {
	d, pad, fighters := newDojo(t)
	fighters.Step(func(t *hindcast.Tick, f *Fighter) {
		in := pad.Of(t)
		for p := range pad.Presses(t) {
			at := t.Moment().Tick()
			switch {
			case in.Down.Pressed(p):
				f.Stage = 1
				f.Began = at
			case f.Stage == 1 && in.Forward.Pressed(p), f.Stage == 2 && in.Down.Released(p):
				f.Stage++
			case in.Punch.Pressed(p) && f.Stage == 3 && at-f.Began <= t.Ticks(300*time.Millisecond):
				f.Fireballs++
				f.Stage = 0
			case in.Punch.Pressed(p):
				f.Jabs++
				f.Stage = 0
			}
		}
	})
	// What the client read at first, and what the server did: the fireballs so far, after each punch.
	read := map[bool]map[int]int{false: {}, true: {}}
	fighters.Step(func(t *hindcast.Tick, f *Fighter) {
		punches, side := f.Fireballs+f.Jabs, read[onServer(t)]
		if _, known := side[punches]; !known {
			side[punches] = f.Fireballs
		}
	})
	d.start("rtt=100ms,loss=10%,burst=6")
	p := d.join(lab.PlayerConfig{FrameRate: 60})
	dice := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		pause := time.Duration(dice.IntN(130)) * ms
		d.press(p, func(in *FightPad) { in.Down.Set(true) }, pause)
		d.press(p, func(in *FightPad) { in.Forward.Set(true) }, pause)
		d.press(p, func(in *FightPad) { in.Down.Set(false) }, pause)
		d.press(p, func(in *FightPad) {
			in.Punch.Tap()
			in.Forward.Set(false)
		}, 60*ms)
	}
	f := d.settled(p)
	equal(t, "punches", f.Fireballs+f.Jabs, 1000)
	between(t, "fireballs", f.Fireballs, 700, 850)
	equal(t, "fireballs as the client first read them", read[false][1000], f.Fireballs)
	for punches, fireballs := range read[true] {
		if first, ok := read[false][punches]; ok && first != fireballs {
			t.Fatalf("after %d punches the client read %d fireballs, and the server %d", punches, first, fireballs)
		}
	}
}

func TestTheRecipeForALimitedAim(t *testing.T) {
	type Gun struct {
		Aim geom.Angles `net:"aim"`
	}
	d := newDuel(t)
	pad, guns := d.input, hindcast.NewKind[Gun](d.game)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { guns.Spawn(t, Gun{}, hindcast.OwnedBy(j.Who)) })
	guns.Step(func(t *hindcast.Tick, g *Gun) {
		if pad.Of(t).Fire.Held() {
			g.Aim.Pitch += 0.5
		}
		g.Aim.Yaw = geom.Clamp(geom.Angles{}.To(g.Aim).Yaw, -30, 30)
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.turn(p, -120, 0)
	for range 10 {
		d.nextFrame(p)
		_, gun := guns.OwnedBy(p.View(), p.View().Me())
		between(t, "the gun's yaw", gun.Aim.Yaw, 329.99, 330.01)
		between(t, "the yaw of the body, which is free", d.drawn(p).Aim.Yaw, 239.99, 240.01)
	}
}
