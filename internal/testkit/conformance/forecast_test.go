package conformance

import (
	"bytes"
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// A firingLine has the first player shoot at the others, who strafe. It keeps its own books: what each frame showed
// when it was clicked on, and what the rules on either side were then given.
type firingLine struct {
	*duel
	drawn                             []string
	judged, clamped, wrong, disagreed int
	worst                             float64 // from the drawn place to the true one
	recording                         bytes.Buffer
}

func targets(d *duel, v *hindcast.View) (all string) {
	for id, b := range d.bodies.All(v) {
		if d.bodies.Owner(v, id) != 1 {
			b.Vel = geom.Vec3{} // which the shooter is not sent
			all += fmt.Sprint(id, b)
		}
	}
	return all
}

func newFiringLine(t *testing.T, options ...hindcast.KindOption) *firingLine {
	f := &firingLine{duel: newDuel(t, options...)}
	f.quiet = true
	f.onFire(func(t *hindcast.Tick, b *Body, click hindcast.Moment) {
		if t.Who() != 1 || t.Seen(click).Me() != 1 {
			return // a relayed press has no screen
		}
		seen := t.Seen(click)
		differs := b.Count >= len(f.drawn) || targets(f.duel, seen) != f.drawn[b.Count]
		b.Count++
		switch {
		case !onServer(t):
			if differs && !seen.Clamped() {
				f.disagreed++
			}
		case seen.Clamped():
			f.clamped++
		case differs:
			f.wrong++
		default:
			f.judged++
			id, target := f.bodies.OwnedBy(seen, 2)
			truth, _ := f.bodies.Get(t, id)
			f.worst = max(f.worst, truth.Pos.Dist(target.Pos))
		}
	})
	return f
}

// shoot fires at intervals. The shooter strafes too.
func (f *firingLine) shoot(link string, shooter lab.PlayerConfig, others, shots int, every time.Duration) {
	f.startWith(lab.Config{Link: link, Seed: 1, Audit: true, Server: hindcast.ServerConfig{MaxRewind: second}})
	recorder := must(f.Server.Record(&f.recording))
	config := f.strafing(0, shooter)
	config.FrameRate = cmp.Or(shooter.FrameRate, config.FrameRate)
	p := f.join(config)
	for i := range others {
		f.join(f.strafing(uint64(1+i), lab.PlayerConfig{}))
	}
	for range shots {
		f.drawn = append(f.drawn, targets(f.duel, p.View()))
		f.tap(p)
		f.Run(every)
	}
	f.Run(second)
	equal(f, "the recorder's error", recorder.Stop(), nil)
	f.Logf("%d shots judged as drawn, up to %.2f m from the truth; %d wrongly and %d clamped; %d ticks predicted again",
		f.judged, f.worst, f.wrong, f.clamped, f.Server.Stats().ForecastSteps)
}

func TestAThousandShotsAtAPredictedPlayerAreJudgedAsDrawn(t *testing.T) {
	for name, option := range map[string]hindcast.KindOption{"relayed": hindcast.Relayed, "shared": hindcast.Shared} {
		t.Run(name, func(t *testing.T) {
			f := newFiringLine(t, option)
			f.shoot("rtt=150ms,loss=5%", lab.PlayerConfig{}, 1, 1000, 37*ms)
			equal(t, "shots judged as drawn", f.judged, 1000)
			equal(t, "views that the shooter's own rules had otherwise", f.disagreed, 0)
			between(t, "the furthest that a target was drawn from the truth", f.worst, 1, 5)
			audit := f.Audit()
			equal(t, "the audit", audit.Err(), nil)
			equal(t, "rewinds that the audit checked", audit.RewindsChecked, 1000)

			f.judged = 0
			v := must(must(hindcast.OpenReplay(f.game, bytes.NewReader(f.recording.Bytes()))).Verify(t.Context()))
			equal(t, "mismatches", v.Mismatches, 0)
			equal(t, "shots judged as drawn in the re-run", f.judged, 1000)
		})
	}
}

func TestShotsAtPredictedPlayersAreExactWithOtherFeatures(t *testing.T) {
	shove := func(f *firingLine) { // bodies collide, and a shot knocks back
		f.bodies.Step(func(t *hindcast.Tick, b *Body) {
			for id, other := range f.bodies.All(t) {
				if away := b.Pos.Sub(other.Pos); id != t.Self() && away.Len() < 6 {
					b.Pos = b.Pos.AddScaled(away, 0.01)
				}
			}
		})
		f.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
			id, target := f.bodies.OwnedBy(t.Seen(click), 2)
			f.bodies.Edit(t, id, func(b *Body) { b.Pos = b.Pos.AddScaled(target.Pos, -0.02) })
		})
	}
	for name, c := range map[string]struct {
		link   string
		tuning hindcast.Tuning
		define func(*firingLine)
		least  int
	}{
		"a bad link":           {link: "rtt=200ms,jitter=30ms,loss=10%,reorder=3%", least: 150},
		"few snapshots":        {tuning: hindcast.Tuning{SnapshotRate: 15, CommandRate: 20}, least: 150},
		"no smoothing":         {tuning: hindcast.Tuning{NoSmoothing: true}, least: 150},
		"no relay":             {tuning: hindcast.Tuning{NoRelay: true}, least: 150},
		"some input delay":     {tuning: hindcast.Tuning{InputDelay: 50 * ms}, least: 150},
		"a following delay":    {tuning: hindcast.Tuning{MaxInputDelay: 400 * ms}, least: 150},
		"a fade":               {define: func(f *firingLine) { f.input.Fade(150 * ms) }, least: 150},
		"shoves and knockback": {define: shove, least: 140},
		"teleports": {define: func(f *firingLine) {
			f.bodies.ServerStep(func(t *hindcast.Tick, b *Body) {
				if t.Now()%50 == 0 {
					b.Pos.Z++
					t.Teleport(t.Self())
				}
			})
		}, least: 150},
		"a rule that no client can repeat": {define: func(f *firingLine) {
			calls := 0
			f.bodies.Step(func(t *hindcast.Tick, b *Body) {
				if calls++; !onServer(t) {
					b.Height = float64(calls)
				}
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFiringLine(t, hindcast.Relayed)
			if c.define != nil {
				c.define(f)
			}
			if c.link == "" {
				c.link = "rtt=150ms,jitter=10ms,loss=5%"
			}
			f.shoot(c.link, tuned(c.tuning), 2, 150, 43*ms)
			equal(t, "shots judged wrongly, and not flagged", f.wrong, 0)
			between(t, "shots judged as drawn", f.judged, c.least, 150)
			if c.least == 0 {
				equal(t, "shots flagged", f.clamped, 150)
			}
		})
	}
}

// An action's tick is run early, and shown. The server draws targets at the own time, so the client must too.
func TestAnActionLeavesTargetsAsTheServerDrawsThem(t *testing.T) {
	type Bubble struct{ Age int }
	o := newOffice(t)
	bubbles := hindcast.NewKind[Bubble](o.game, hindcast.Shared, hindcast.Rewound)
	bubbles.Step(func(t *hindcast.Tick, b *Bubble) {
		if b.Age++; b.Age > 30 {
			t.Remove(t.Self())
		}
	})
	o.game.ServerStep(func(t *hindcast.Tick) { bubbles.Spawn(t, Bubble{}) })
	var drawn, judged []int
	clamped := 0
	o.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		if seen := t.Seen(click); onServer(t) {
			judged = append(judged, bubbles.Len(seen))
			if seen.Clamped() {
				clamped++
			}
		}
	})
	o.start("rtt=100ms")
	p := o.join(lab.PlayerConfig{FrameRate: 240})
	for i := range 50 {
		o.place(p, Order{Serial: i})
		o.nextFrame(p)
		drawn = append(drawn, bubbles.Len(p.View()))
		o.tap(p)
		o.Run(43 * ms)
	}
	o.Run(second)
	equal(t, "bubbles in each shot", fmt.Sprint(judged), fmt.Sprint(drawn))
	equal(t, "shots flagged", clamped, 0)
}

// The server repeats one correction for each snapshot, so a client must not make one for each part.
func TestASnapshotInPartsCorrectsTargetsOnce(t *testing.T) {
	d := newDuel(t)
	d.quiet = true
	marks := hindcast.NewKind[Mark](d.game, hindcast.Shared, hindcast.Rewound)
	d.game.OnStart(func(t *hindcast.Tick) {
		for range 150 {
			marks.Spawn(t, Mark{})
		}
	})
	marks.ServerStep(func(t *hindcast.Tick, m *Mark) { m.Label = fmt.Sprint(t.Rand().Uint64()) })
	d.start("rtt=100ms")
	p := d.join(tuned(hindcast.Tuning{SnapshotRate: 20, InputDelay: 50 * ms}))
	d.Run(second)
	before := p.Client.Stats()
	d.Run(2 * second)
	after := p.Client.Stats()
	equal(t, "corrections", after.Corrections-before.Corrections, after.Snapshots-before.Snapshots)
}

func TestAPlayerCanCauseOnlySoMuchPredictionOnTheServer(t *testing.T) {
	f := newFiringLine(t, hindcast.Shared)
	f.shoot("rtt=700ms", lab.PlayerConfig{}, 1, 50, 100*ms)
	const ticks = 50 * 100 * ms / tick
	between(t, "ticks predicted again", f.Server.Stats().ForecastSteps, 16*int64(ticks), 32*int64(ticks+16))
	equal(t, "shots judged wrongly, and not flagged", f.wrong, 0)
	between(t, "shots flagged", f.clamped, 1, 49)
}
