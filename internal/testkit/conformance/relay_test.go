package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// join2 adds two players at once, and plays until their clocks and delays have settled.
func (d *duel) join2(first, other lab.PlayerConfig) (a, b *lab.Player) {
	a = d.arrive(first)
	b = d.join(other)
	d.Run(2 * second)
	d.wrong = nil
	return a, b
}

// sees is one player's body on another's screen.
func (d *duel) sees(viewer, p *lab.Player) Body {
	_, b := d.bodies.OwnedBy(viewer.View(), p.View().Me())
	return b
}

func tuned(t hindcast.Tuning) lab.PlayerConfig {
	return lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: t}}
}

// strafing has a player change direction at random, about twice a second, and turn all the while.
func (d *duel) strafing(seed uint64, config lab.PlayerConfig) lab.PlayerConfig {
	chance := rand.New(rand.NewPCG(seed, 7))
	var next time.Time
	also := config.Frame
	config.FrameRate = 100
	config.Frame = func(p *lab.Player, v *hindcast.View) {
		if p.Now().After(next) {
			next = p.Now().Add(time.Duration(200+chance.IntN(600)) * ms)
			d.move(p, float64(chance.IntN(3)-1), float64(chance.IntN(3)-1))
		}
		d.turn(p, chance.Float64(), 0)
		if also != nil {
			also(p, v)
		}
	}
	return config
}

func TestARelayedPlayerIsDrawnInThePresent(t *testing.T) {
	for _, off := range []bool{false, true} {
		d := newDuel(t, hindcast.Relayed)
		d.start("rtt=200ms")
		runner, onlooker := d.join2(lab.PlayerConfig{}, tuned(hindcast.Tuning{NoRelay: off}))
		d.move(runner, 1, 0)
		d.Run(second)
		before := onlooker.Client.Stats().Corrections
		d.Run(second)
		gap, corrections := d.drawn(runner).Pos.Dist(d.sees(onlooker, runner).Pos), onlooker.Client.Stats().Corrections-before
		if off {
			between(t, "the gap between the screens without relaying", gap, 1.4, 3)
			continue
		}
		between(t, "the gap between the screens", gap, 0, 0.15)
		equal(t, "corrections while the input is held", corrections, 0)
		for _, m := range d.wrong {
			equal(t, "the cause of "+m.String(), m.Cause, hindcast.CauseOutside)
		}
	}
}

func TestInputPastTheLastKnownIsRepeatedFadedOrGuessed(t *testing.T) {
	for name, c := range map[string]struct {
		choose func(*hindcast.Input[Controls])
		ahead  float64 // of the newest snapshot, as a share of what repeating gives
	}{
		"repeated": {func(*hindcast.Input[Controls]) {}, 1},
		"faded":    {func(in *hindcast.Input[Controls]) { in.Fade(100 * ms) }, 0.22},
		"guessed": {func(in *hindcast.Input[Controls]) {
			in.Guess(func(held *Controls, _ time.Duration) { held.Move.X /= 2 })
		}, 0.5},
	} {
		d := newDuel(t, hindcast.Relayed)
		c.choose(d.input)
		d.start("rtt=200ms")
		runner, onlooker := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
		d.move(runner, 1, 0)
		d.Run(second)
		_, newest := d.bodies.OwnedBy(onlooker.Client.Newest(), runner.View().Me())
		_, predicted := d.bodies.OwnedBy(onlooker.Client.Predicted(), runner.View().Me())
		share := (predicted.Pos.X - newest.Pos.X) / (d.speed * float64(onlooker.Client.Stats().Ahead))
		between(t, "the share of the way, "+name, share, c.ahead-0.07, c.ahead+0.07)
	}
}

func TestAnInputDelayThatCoversThePathLeavesNoCorrections(t *testing.T) {
	for _, c := range []struct {
		link   string
		tuning hindcast.Tuning
		delay  time.Duration
	}{
		{"rtt=100ms", hindcast.Tuning{InputDelay: 133 * ms}, 133 * ms},
		{"rtt=40ms", hindcast.Tuning{InputDelay: 300 * ms}, 300 * ms},
		{"rtt=100ms", hindcast.Tuning{MaxInputDelay: 400 * ms}, 117 * ms},
		{"rtt=200ms", hindcast.Tuning{MaxInputDelay: 400 * ms}, 217 * ms},
	} {
		d := newDuel(t, hindcast.Relayed)
		d.onFire(func(_ *hindcast.Tick, b *Body, _ hindcast.Moment) { b.Count++ })
		d.game.OnViolation(func(_ *hindcast.Tick, v hindcast.Violation) { t.Errorf("an honest player: %+v", v) })
		d.start(c.link)
		a, b := d.join2(d.strafing(1, tuned(c.tuning)), d.strafing(2, tuned(c.tuning)))
		for range 20 {
			d.tap(a)
			d.Run(270 * ms)
		}
		equal(t, fmt.Sprint("mispredictions at ", c), fmt.Sprint(d.wrong), "[]")
		between(t, "the delay", b.Client.Stats().InputDelay, c.delay-ms, c.delay+tick+ms)
		d.Run(second)
		equal(t, "the presses drawn", d.sees(b, a).Count, 20)
	}
}

func TestAnInputDelayHoldsBackAllButTheLook(t *testing.T) {
	for _, link := range []string{"rtt=20ms", "rtt=200ms"} {
		d := newDuel(t)
		bangs := hindcast.NewEvent[Bang](d.game)
		d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { bangs.Emit(t, Bang{}) })
		d.start(link)
		var h hearing[Bang]
		config := tuned(hindcast.Tuning{InputDelay: 100 * ms, MaxInputDelay: 100 * ms})
		config.Frame = h.frame(bangs)
		p := d.join(config)
		began := d.Now()
		d.turn(p, 90, 0)
		d.move(p, 1, 0)
		d.tap(p)
		d.nextFrame(p)
		equal(t, "the aim in the next frame", d.drawn(p).Aim.Yaw, 90)
		d.RunUntil(second, func() bool { return len(h.events) > 0 })
		between(t, "the wait for the event", d.Now().Sub(began), 100*ms, 100*ms+2*tick)
		d.RunUntil(second, func() bool { return d.drawn(p).Pos.X > 0 })
		between(t, "the wait for the move", d.Now().Sub(began), 100*ms, 100*ms+2*tick)
		d.Run(second)
		equal(t, "the aim at last", d.drawn(p).Aim.Yaw, 90)
		equal(t, "events", len(h.events), 1)
		d.wantCorrections(0)
	}
}

func TestAChangeOfInputDelayOnlyStretchesTime(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	last := 0.0
	p := d.join(lab.PlayerConfig{FrameRate: 60})
	for _, delay := range []time.Duration{200 * ms, 0, 50 * ms} {
		p.Client.Tune(hindcast.Tuning{InputDelay: delay})
		for last = p.View().Now(); p.Client.Stats().InputDelay.Round(ms) != delay; last = p.View().Now() {
			d.nextFrame(p)
			between(t, "a frame's ticks", p.View().Now()-last, 0.8, 1.2)
		}
	}
	p.Client.Tune(hindcast.Tuning{InputDelay: time.Hour})
	d.Run(6 * second)
	equal(t, "a delay past the server's bound", p.Client.Stats().InputDelay, 500*ms)
	d.wantCorrections(0)
}

func TestARelayedPressSpawnsAndEmitsOnce(t *testing.T) {
	for _, c := range []struct {
		presser, onlooker string
		delay             time.Duration
		foreseen          bool
	}{
		{"rtt=150ms,jitter=60ms", "rtt=100ms", 0, true}, // the jitter has its commands sent early
		{"rtt=100ms,loss=10%", "rtt=150ms,jitter=20ms,loss=10%", 0, false},
		{"rtt=100ms", "rtt=100ms,loss=5%", 200 * ms, true},
	} {
		d := newDuel(t, hindcast.Relayed)
		marks, bangs := hindcast.NewKind[Mark](d.game, hindcast.Shared), hindcast.NewEvent[Bang](d.game)
		spawned, predicted := map[hindcast.ID]bool{}, map[hindcast.ID]bool{}
		d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
			b.Count++
			id := marks.Spawn(t, Mark{})
			bangs.Emit(t, Bang{t.Rand().IntN(1 << 20)})
			if onServer(t) {
				spawned[id] = true
			} else {
				predicted[id] = true
			}
		})
		d.startWith(lab.Config{Seed: 1, Audit: true})
		var own, other hearing[Bang]
		config := tuned(hindcast.Tuning{InputDelay: c.delay})
		config.Link, config.Frame = c.onlooker, other.frame(bangs)
		presser, onlooker := d.join2(lab.PlayerConfig{Link: c.presser, Frame: own.frame(bangs)}, config)
		for range 40 {
			d.tap(presser)
			d.Run(90 * ms)
		}
		d.Run(2 * second)
		equal(t, "spawns on the server", len(spawned), 40)
		equal(t, "the ids that either client predicted", fmt.Sprint(predicted), fmt.Sprint(spawned))
		equal(t, "marks on the onlooker's screen", count(marks, onlooker.View()), 40)
		keyed := func(h *hearing[Bang]) (all []string) {
			for _, e := range h.events {
				all = append(all, fmt.Sprint(e.Key, e.Value))
			}
			slices.Sort(all)
			return all
		}
		equal(t, "the events that the onlooker was given", fmt.Sprint(keyed(&other)), fmt.Sprint(keyed(&own)))
		equal(t, "retractions", other.verdicts[hindcast.StatusRetracted], 0)
		if c.presser == "rtt=150ms,jitter=60ms" {
			between(t, "events that the onlooker predicted", other.verdicts[hindcast.StatusConfirmed], 20, 40)
		}
		equal(t, "the audit", d.Audit().Err(), nil)
	}
}

func TestInputIsRelayedOnlyAsFarAsItMayBeSeen(t *testing.T) {
	type Pad struct {
		Open   int
		Secret int `net:"owner"`
		Wave   hindcast.Button
		Plot   hindcast.Button `net:"owner"`
	}
	type (
		Taunt struct{ N int }
		Buy   struct{ N int }
		Pawn  struct{ Hidden bool }
	)
	g := hindcast.NewGame("secrets")
	in, pawns := hindcast.NewInput[Pad](g), hindcast.NewKind[Pawn](g, hindcast.Relayed)
	taunts, buys := hindcast.NewAction[Taunt](g), hindcast.NewAction[Buy](g)
	taunts.Relay()
	hidden := false
	pawns.Filter(func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, Pawn) bool { return !hidden })
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { pawns.Spawn(t, Pawn{}, hindcast.OwnedBy(j.Who)) })
	learnt := map[string]bool{}
	pawns.Step(func(t *hindcast.Tick, _ *Pawn) {
		if onServer(t) || t.Who() != 2 {
			return
		}
		if _, own := pawns.OwnedBy(t, 2); !slices.Contains(slices.Collect(t.Players()), 2) || own.Hidden {
			return
		}
		pad := in.For(t, 1) // on the second player's client
		learnt[fmt.Sprint("open ", pad.Open)] = true
		learnt[fmt.Sprint("secret ", pad.Secret, pad.Plot.Held())] = true
		for range pad.Wave.Presses() {
			learnt["wave"] = true
		}
		for range pad.Plot.Presses() {
			learnt["plot"] = true
		}
		for a := range taunts.For(t, 1) {
			learnt[fmt.Sprint("taunt ", a.N)] = true
		}
		for a := range buys.For(t, 1) {
			learnt[fmt.Sprint("buy ", a.N)] = true
		}
	})
	m := must(lab.New(g, lab.Config{Link: "rtt=60ms", Seed: 1}))
	first := must(m.Join(lab.PlayerConfig{}))
	m.Run(second)
	must(m.Join(tuned(hindcast.Tuning{InputDelay: 100 * ms})))
	m.Run(2 * second)
	for n := 1; n <= 2; n++ {
		in.Report(first.Client, first.Now(), func(p *Pad) {
			p.Open, p.Secret = n, n
			p.Wave.Tap()
			p.Plot.Set(true)
		})
		equal(t, "the error", taunts.Do(first.Client, first.Now(), Taunt{n}), nil)
		equal(t, "the error", buys.Do(first.Client, first.Now(), Buy{n}), nil)
		m.Run(300 * ms)
		in.Report(first.Client, first.Now(), func(p *Pad) { *p = Pad{} })
		m.Run(60 * ms)
		hidden = n == 1 // and so it comes out of the fog just after it has let go
		m.Run(300 * ms)
	}
	equal(t, "what the other client learnt", fmt.Sprint(learnt), "map[open 0:true open 1:true secret 0 false:true taunt 1:true wave:true]")
}

func TestAChangeOfInputDoesNotWaitForTheNextSnapshot(t *testing.T) {
	d := newDuel(t, hindcast.Relayed)
	d.start("rtt=100ms")
	runner, onlooker := d.join2(lab.PlayerConfig{}, tuned(hindcast.Tuning{SnapshotRate: 10}))
	for range 7 {
		from, began := d.sees(onlooker, runner).Pos, d.Now()
		d.move(runner, 1, 0)
		d.RunUntil(second, func() bool { return d.sees(onlooker, runner).Pos != from })
		between(t, "the wait", d.Now().Sub(began), 100*ms, 100*ms+3*tick)
		d.move(runner, 0, 0)
		d.Run(1013 * ms)
	}
	before := onlooker.Client.Stats().Snapshots
	d.Run(second)
	equal(t, "snapshots while no input changes", onlooker.Client.Stats().Snapshots-before, 10)
}

func TestABotsInputIsRelayed(t *testing.T) {
	d := newDuel(t, hindcast.Relayed)
	var bot hindcast.PlayerID
	d.game.OnStart(func(t *hindcast.Tick) {
		bot = t.AddBot("Ash")
		d.input.Drive(t, bot, func(in *Controls) { in.Move.X = 1 })
	})
	d.start("rtt=200ms")
	p := d.join(lab.PlayerConfig{})
	d.Run(second)
	d.wantCorrections(0)
	_, drawn := d.bodies.OwnedBy(p.View(), bot)
	d.Server.Inspect(func(v *hindcast.View) {
		_, truth := d.bodies.OwnedBy(v, bot)
		between(t, "ticks that the bot is drawn ahead of the server", (drawn.Pos.X-truth.Pos.X)/d.speed, 4, 8)
	})
}

func TestAFaultyRelayedStepIsBlamedOnTheRules(t *testing.T) {
	d := newDuel(t, hindcast.Relayed)
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if !onServer(t) && t.Now()%60 == 0 {
			b.Count++
		}
	})
	d.start("rtt=100ms")
	d.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
	d.Run(3 * second)
	between(t, "mispredictions", len(d.wrong), 6, 12)
	for _, m := range d.wrong {
		equal(t, "the cause", m.Cause, hindcast.CauseRules)
	}
}

func TestEverySnapshotThatMovesAPredictionIsCounted(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[token](d.game)
	d.game.OnStart(func(t *hindcast.Tick) { marks.Spawn(t, token{}) })
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		for _, m := range marks.All(t) {
			b.Pos = b.Pos.AddScaled(m.Pos.Sub(b.Pos), 0.1)
		}
	})
	marks.Step(func(t *hindcast.Tick, m *token) { m.Pos.X = 0.25 * float64(t.Now()) })
	d.start("rtt=200ms")
	p := d.join(lab.PlayerConfig{})
	d.wrong = nil
	before := p.Client.Stats()
	d.Run(2 * second)
	after := p.Client.Stats()
	equal(t, "corrections", after.Corrections-before.Corrections, after.Snapshots-before.Snapshots)
	for _, m := range d.wrong {
		equal(t, "the cause", m.Cause, hindcast.CauseOutside)
	}
}

func TestASwitchOfTimelineNeverLeaps(t *testing.T) {
	for _, link := range []string{"rtt=60ms", "rtt=200ms", "rtt=150ms,jitter=20ms,loss=5%"} {
		for _, byRule := range []bool{false, true} {
			option := hindcast.PredictWithin(10)
			if byRule {
				option = hindcast.Shared
			}
			d := newDuel(t, hindcast.Relayed, option)
			if byRule {
				d.bodies.PredictIf(func(t *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, _ Body) bool { return t.Now()/100%2 == 0 })
			}
			d.bodies.Step(func(_ *hindcast.Tick, b *Body) { // a runner keeps to a circle, through the onlooker and far out
				if b.Count > 0 {
					b.Count++
					sin, cos := geom.SinCos(0.8 * float64(b.Count))
					b.Pos = geom.Vec3{X: 9 - 9*cos, Y: 9 * sin}
				}
			})
			const usual = 9 * 0.8 * math.Pi / 180
			d.startWith(lab.Config{Link: link, Seed: 1, Audit: true})
			runner, onlooker := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{FrameRate: 60})
			d.edit(runner, func(b *Body) { b.Count = 1 })
			d.Run(second)
			longest, switches, ahead := 0.0, 0, false
			for last, n := d.sees(onlooker, runner), 0; n < 1000; n++ {
				d.nextFrame(onlooker)
				now := d.sees(onlooker, runner)
				longest = max(longest, now.Pos.Dist(last.Pos))
				last = now
				_, newest := d.bodies.OwnedBy(onlooker.Client.Newest(), runner.View().Me())
				_, predicted := d.bodies.OwnedBy(onlooker.Client.Predicted(), runner.View().Me())
				if ahead != (predicted.Count > newest.Count) {
					ahead = !ahead
					switches++
				}
			}
			t.Logf("%s, by rule %t: %d switches, and the longest step is %.2f of the usual", link, byRule, switches, longest/usual)
			between(t, "switches", switches, 4, 12)
			between(t, "the longest step, against the usual", longest/usual, 1, 2)
			equal(t, "the audit", d.Audit().Err(), nil)
		}
	}
}

func TestASwitchingEntitysEventsComeOnce(t *testing.T) {
	d := newDuel(t, hindcast.Relayed)
	bangs := hindcast.NewEvent[Bang](d.game)
	d.bodies.PredictIf(func(t *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, _ Body) bool { return t.Now()/47%2 == 0 })
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if b.Count > 0 && b.Count <= 400 {
			bangs.Emit(t, Bang{b.Count})
			b.Count++
		}
	})
	d.start("rtt=150ms,jitter=20ms,loss=5%")
	var h hearing[Bang]
	drummer, _ := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{Frame: h.frame(bangs)})
	d.edit(drummer, func(b *Body) { b.Count = 1 })
	d.Run(9 * second)
	beats := map[int]bool{}
	for _, e := range h.events {
		beats[e.Value.N] = true
	}
	equal(t, "events, and different ones", fmt.Sprint(len(h.events), len(beats)), "400 400")
	equal(t, "retractions", h.verdicts[hindcast.StatusRetracted], 0)
}

func TestAMistakeInPredictingOthersIsRefused(t *testing.T) {
	type Shy struct {
		Look hindcast.Look `net:"owner"`
	}
	always := func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, Bang) bool { return true }
	for want, define := range map[string]func(*hindcast.Game){
		"no kind is Relayed":                    func(g *hindcast.Game) { hindcast.NewInput[Bang](g).Fade(second) },
		"Fade needs a span":                     func(g *hindcast.Game) { hindcast.NewInput[Bang](g).Fade(200) },
		"a Look cannot be kept":                 func(g *hindcast.Game) { hindcast.NewInput[Shy](g) },
		"must be Shared or Relayed":             func(g *hindcast.Game) { hindcast.NewKind[Bang](g).PredictIf(always) },
		"to be predicted within":                func(g *hindcast.Game) { hindcast.NewKind[Bang](g, hindcast.PredictWithin(1)) },
		"PredictWithin needs a positive radius": func(g *hindcast.Game) { hindcast.NewKind[token](g, hindcast.PredictWithin(0)) },
		"resource int needs a New":              func(g *hindcast.Game) { hindcast.NewResource(g, hindcast.ResourceConfig[int, int]{}) },
		"needs both Save and Restore": func(g *hindcast.Game) {
			hindcast.NewResource(g, hindcast.ResourceConfig[int, int]{New: func() int { return 0 }, Save: func(int, *int) {}})
		},
	} {
		g := hindcast.NewGame("mistaken")
		define(g)
		if _, err := hindcast.NewServer(g, hindcast.ServerConfig{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
