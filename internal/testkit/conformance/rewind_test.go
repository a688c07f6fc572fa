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

// watch joins a player who is given every frame's at of another's body.
func (d *duel) watch(other *lab.Player, config lab.PlayerConfig, see func(*lab.Player, *hindcast.View, Body)) *lab.Player {
	config.Frame = func(p *lab.Player, v *hindcast.View) {
		if b, ok := d.bodies.Get(v, d.id(other)); ok && p.Counted() {
			see(p, v, b)
		}
	}
	return d.join(config)
}

func TestAnglesAreDrawnTheShortWayRound(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.turn(p, -1, 0)
	var yaws []float64
	d.watch(p, lab.PlayerConfig{FrameRate: 1000}, func(_ *lab.Player, _ *hindcast.View, b Body) { yaws = append(yaws, math.Remainder(b.Aim.Yaw, 360)) })
	d.turn(p, 2, 0)
	d.Run(second)
	between(t, "the least yaw", slices.Min(yaws), -1.01, -0.99)
	between(t, "the greatest", slices.Max(yaws), 0.99, 1.01)
	between(t, "the angles drawn on the way", len(slices.Compact(yaws)), 15, 20)
}

func TestNothingIsDrawnOrRewoundInsideATeleport(t *testing.T) {
	for _, jump := range []float64{100, 1} {
		for lost := range 2 {
			d := newDuel(t)
			var target hindcast.ID
			places := map[float64]int{}
			d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
				b, _ := d.bodies.Get(t.Seen(click), target)
				places[b.Pos.X]++
			})
			d.start("rtt=100ms")
			p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) { places[d.drawn(p).Pos.X]++ }})
			target = d.id(p)
			drop(d.watch(p, lab.PlayerConfig{}, func(p *lab.Player, _ *hindcast.View, b Body) { places[b.Pos.X]++; d.tap(p) }), false, lost)
			d.order(func(t *hindcast.Tick) {
				d.bodies.Edit(t, target, func(b *Body) { b.Pos.X = jump })
				t.Teleport(target)
			})
			d.Run(second)
			if len(places) != 2 || places[0] == 0 || places[jump] == 0 {
				t.Errorf("a jump of %v with %d snapshots lost was seen at %v", jump, lost, places)
			}
		}
	}
}

func TestAnEntityRestsExactlyAndRestartsOnTime(t *testing.T) {
	d := newDuel(t)
	d.bodies.Step(func(_ *hindcast.Tick, b *Body) {
		if b.Count == 0 && b.Pos.X >= 5 {
			b.Vel.X, b.Count = 0, 1
		}
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	var x, at float64
	w := d.watch(p, lab.PlayerConfig{}, func(_ *lab.Player, v *hindcast.View, b Body) { x, at = b.Pos.X, v.RenderTime() })
	d.edit(p, func(b *Body) { b.Vel.X = 0.25 })
	d.RunUntil(second, func() bool { return d.real(p).Pos.X == 4.75 })
	drop(w, false, 1)
	d.Run(second)
	d.RunUntil(10*second, func() bool { return x != 5 })
	equal(t, "the place of rest", x, 5)
	var restart int64
	d.order(func(t *hindcast.Tick) { restart = t.Now(); d.bodies.Edit(t, d.id(p), func(b *Body) { b.Vel.X = 0.25 }) })
	d.RunUntil(second, func() bool { return x != 5 })
	equal(t, "the place on restarting", x, 5+0.25*(at-float64(restart-1)))
}

func TestDelayExtrapolationAndLatest(t *testing.T) {
	behind := func(tuning hindcast.Tuning, options ...hindcast.KindOption) (ticks, overrun float64) {
		d := newDuel(t, options...)
		d.start("rtt=100ms")
		p := d.join(lab.PlayerConfig{})
		d.edit(p, func(b *Body) { b.Vel.X = 1 })
		gap := func(w *lab.Player) float64 {
			drawn, _ := d.bodies.Get(w.View(), d.id(p))
			newest, _ := d.bodies.Get(w.Client.Newest(), d.id(p))
			return newest.Pos.X - drawn.Pos.X
		}
		w := d.watch(p, lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: tuning}}, func(w *lab.Player, _ *hindcast.View, _ Body) { ticks = max(ticks, gap(w)) })
		d.Run(second)
		w.Outage(2 * second)
		d.Run(second)
		return ticks, -gap(w)
	}
	ticks, overrun := behind(hindcast.Tuning{})
	between(t, "the adaptive delay in ticks", ticks, 1, 1.2)
	equal(t, "ticks extrapolated in an outage", overrun, 6)
	ticks, _ = behind(hindcast.Tuning{Delay: 200 * ms})
	between(t, "a fixed delay", ticks, 11.8, 12.1)
	ticks, _ = behind(hindcast.Tuning{NoInterpolation: true})
	equal(t, "the delay without interpolation", ticks, 0)
	ticks, overrun = behind(hindcast.Tuning{}, hindcast.Latest)
	equal(t, "the delay and overrun of a Latest kind", ticks+overrun, 0)
}

// A gallery has a shooter who fires at a target, and keeps each shot as drawn and as judged.
type gallery struct {
	*duel
	target, shooter *lab.Player
	drawn, judged   []shot
}

type shot struct {
	eye, target Body
	clamped     bool
	depth       time.Duration
}

func newGallery(t *testing.T, config lab.Config, player lab.PlayerConfig, fire func() bool) *gallery {
	g := &gallery{duel: newDuel(t)}
	read := func(v *hindcast.View) (s shot) {
		_, s.eye = g.bodies.OwnedBy(v, v.Me())
		s.target, _ = g.bodies.Get(v, g.id(g.target))
		s.clamped, s.depth = v.Clamped(), v.Depth()
		return s
	}
	g.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		t.Server(func() { g.judged = append(g.judged, read(t.Seen(click))) })
	})
	g.startWith(config)
	g.target = g.join(lab.PlayerConfig{FrameRate: 30})
	g.edit(g.target, func(b *Body) { b.Vel.X = 1 })
	g.shooter = g.watch(g.target, player, func(p *lab.Player, v *hindcast.View, _ Body) {
		if fire() {
			g.drawn = append(g.drawn, read(v))
			g.tap(p)
		}
	})
	return g
}

// every is true one time in about n, up to a total.
func every(n, total int) func() bool {
	rng := rand.New(rand.NewPCG(5, 6))
	return func() bool {
		if total == 0 || rng.IntN(n) > 0 {
			return false
		}
		total--
		return true
	}
}

func TestAThinFastTargetIsHitExactlyAsDrawn(t *testing.T) {
	for _, c := range []struct {
		link       string
		server     hindcast.ServerConfig
		tuning     hindcast.Tuning
		exact, hit int
	}{
		{"rtt=100ms,jitter=20ms,loss=10%,dup=2%,reorder=2%", hindcast.ServerConfig{}, hindcast.Tuning{}, 1000, 1000},
		{"rtt=200ms,jitter=30ms,loss=40%", hindcast.ServerConfig{MaxRewind: second, TickRate: 128}, hindcast.Tuning{}, 1000, 1000},
		{"rtt=80ms,loss=5%", hindcast.ServerConfig{TickRate: 20}, hindcast.Tuning{}, 1000, 1000},
		{"rtt=80ms,loss=5%", hindcast.ServerConfig{MaxRewind: second}, hindcast.Tuning{Delay: 200 * ms, SnapshotRate: 20, CommandRate: 30}, 1000, 1000},
		{"rtt=80ms,loss=5%", hindcast.ServerConfig{}, hindcast.Tuning{NoInterpolation: true}, 1000, 1000},
		{"rtt=100ms,jitter=20ms,loss=10%", hindcast.ServerConfig{NoRewind: true}, hindcast.Tuning{}, 0, 0},
	} {
		g := newGallery(t, lab.Config{Link: c.link, Server: c.server}, lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: c.tuning}}, every(4, 1000))
		g.Run(35 * second)
		equal(t, c.link+": shots judged", len(g.judged), 1000)
		exact, hit, ahead := 0, 0, 0
		for i, judged := range g.judged {
			if judged.target == g.drawn[i].target && !judged.clamped {
				exact++
			}
			miss := g.drawn[i].target.Pos.X - judged.target.Pos.X
			if math.Abs(miss) < 0.1 {
				hit++
			}
			if math.Abs(miss+1) < 0.1 && !c.server.NoRewind {
				ahead++
			}
		}
		equal(t, c.link+": exact, hit, and hit by aiming a tick ahead", [3]int{exact, hit, ahead}, [3]int{c.exact, c.hit, 0})
		equal(t, c.link+": violations", g.Server.Stats().Violations, 0)
	}
}

func TestTheRayStartsAtTheDrawnEyeOfAMovingShooter(t *testing.T) {
	var g *gallery
	g = newGallery(t, lab.Config{Link: "rtt=100ms"}, lab.PlayerConfig{Mouse: func(p *lab.Player) {
		if g != nil {
			g.turn(p, 0.3, 0.01)
		}
	}}, every(9, 50))
	g.speed = 1
	g.move(g.shooter, 0, 1)
	g.Run(5 * second)
	midTick := 0
	for i, judged := range g.judged {
		equal(t, "the shooter as judged", judged.eye, g.drawn[i].eye)
		if y := judged.eye.Pos.Y; y != math.Floor(y) {
			midTick++
		}
	}
	between(t, "shots from between two ticks", midTick, 48, 50)
}

func TestAPoseIsRewoundToo(t *testing.T) {
	fire := false
	g := newGallery(t, lab.Config{Link: "rtt=100ms"}, lab.PlayerConfig{}, func() bool { defer func() { fire = false }(); return fire })
	g.edit(g.target, func(b *Body) { b.Height = 1 })
	fire = true
	g.Run(second)
	equal(t, "the height that the shot met", g.judged[0].target.Height, 2)
	equal(t, "the height now", g.real(g.target).Height, 1)
}

func TestAViewPastTheLimitIsClampedAndSaysSo(t *testing.T) {
	for _, c := range []struct {
		server hindcast.ServerConfig
		depth  time.Duration
	}{{hindcast.ServerConfig{}, 500 * ms}, {hindcast.ServerConfig{MaxRewind: 200 * ms}, 200 * ms}, {hindcast.ServerConfig{NoClamp: true}, 0}} {
		g := newGallery(t, lab.Config{Link: "rtt=700ms", Server: c.server}, lab.PlayerConfig{}, every(50, 5))
		g.Run(5 * second)
		equal(t, "shots", len(g.judged), 5)
		for i, s := range g.judged {
			equal(t, "clamped", s.clamped, true)
			equal(t, "the depth", s.depth, c.depth)
			between(t, "ticks that the target had moved on", s.target.Pos.X-g.drawn[i].target.Pos.X, float64((700*ms-c.depth)/tick), float64((750*ms-c.depth)/tick))
		}
		equal(t, "violations", g.Server.Stats().Violations, 0)
	}
}

func TestABeamIsJudgedByTheFrameOnScreenAtEachTick(t *testing.T) {
	d := newDuel(t)
	var target hindcast.ID
	drawn, judged := map[float64]float64{}, 0
	d.bodies.Step(func(tk *hindcast.Tick, _ *Body) {
		if d.input.Of(tk).Fire.Held() {
			seen := tk.Seen(tk.Moment())
			if b, _ := d.bodies.Get(seen, target); onServer(tk) && !seen.Clamped() {
				judged++
				equal(t, "the target under the beam", b.Pos.X, drawn[seen.RenderTime()])
				past, _ := d.bodies.Get(tk.Past(seen.Depth()), target)
				between(t, "its unfiltered past", past.Pos.X-b.Pos.X, -0.01, 0.01)
				between(t, "the depth", seen.Depth(), 100*ms, 200*ms)
			}
		}
	})
	d.start("rtt=100ms,jitter=10ms,loss=5%")
	p := d.join(lab.PlayerConfig{})
	target = d.id(p)
	d.edit(p, func(b *Body) { b.Vel.X = 1 })
	w := d.watch(p, lab.PlayerConfig{}, func(_ *lab.Player, v *hindcast.View, b Body) { drawn[v.RenderTime()] = b.Pos.X })
	d.Run(50 * ms)
	d.report(w, func(in *Controls) { in.Fire.Set(true) })
	d.Run(5 * second)
	between(t, "ticks judged exactly", judged, 285, 300)
}

type Mark struct {
	Pos   geom.Vec2 `net:"step=1/1024"`
	Value int
	Label string `net:"max=20"`
}

func marksIn(k *hindcast.Kind[Mark], s hindcast.Source) string {
	var b strings.Builder
	for id, m := range k.All(s) {
		fmt.Fprintln(&b, id, m)
	}
	return b.String()
}

// churn spawns, edits and removes marks at random. A mark's label always spells its id.
func churn(d *duel, options ...hindcast.KindOption) (marks *hindcast.Kind[Mark], truth map[float64]string) {
	marks, truth = hindcast.NewKind[Mark](d.game, options...), map[float64]string{}
	d.game.ServerStep(func(t *hindcast.Tick) {
		marks.Each(t, func(id hindcast.ID, m *Mark) {
			switch t.Rand().IntN(200) {
			case 0:
				t.Remove(id)
			case 1, 2, 3, 4, 5, 6:
				m.Value = 1 - m.Value
			case 7, 8, 9:
				m.Pos.X += t.Rand().Float64()
			}
		})
		for count(marks, t) < 12 {
			id := marks.Spawn(t, Mark{})
			marks.Edit(t, id, func(m *Mark) { m.Label = fmt.Sprint("mark ", id) })
		}
		truth[float64(t.Now())] = marksIn(marks, t)
	})
	return marks, truth
}

func TestEveryDecodedStateIsTheServersWhateverTheAcks(t *testing.T) {
	d := newDuel(t)
	marks, truth := churn(d)
	d.start("rtt=200ms,jitter=25ms,loss=20%,reorder=10%")
	checked, thinUntil := 0, time.Time{}
	p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		for id, m := range marks.All(v) {
			equal(t, "the label on a mark", m.Label, fmt.Sprint("mark ", id))
		}
		newest := p.Client.Newest()
		if checked++; d.Now().After(thinUntil) && p.Counted() {
			equal(t, "a snapshot", marksIn(marks, newest), truth[newest.RenderTime()])
			return
		}
		// A server that hears nothing sends little, so some marks are from earlier snapshots.
		for line := range strings.Lines(marksIn(marks, newest)) {
			at := newest.RenderTime()
			for at > 0 && !strings.Contains(truth[at], line) {
				at--
			}
			between(t, "the age of the state that a mark had", newest.RenderTime()-at, 0, 90)
		}
	}})
	d.Run(10 * second)
	before, end := p.Client.Stats().Snapshots, d.Now().Add(5*second)
	thinUntil = end.Add(second)
	p.Intercept(func(up bool) int {
		if up && d.Now().Before(end) {
			return 0
		}
		return 1
	})
	d.Run(5 * second)
	between(t, "snapshots during the outage of acknowledgements", p.Client.Stats().Snapshots-before, 40, 300)
	d.Run(10 * second)
	equal(t, "disconnects", d.Report().Disconnects, 0)
	between(t, "frames checked", checked, 3800, 4300)
}

func TestALateJoinerHasTheSameWorld(t *testing.T) {
	d := newDuel(t)
	marks, truth := churn(d)
	d.start("rtt=100ms")
	early := d.join(lab.PlayerConfig{FrameRate: 10})
	d.Run(5000 * tick)
	late := d.arrive(lab.PlayerConfig{})
	d.RunUntil(second, func() bool { return late.Client.State() == hindcast.StatePlaying })
	for _, p := range []*lab.Player{early, late} {
		v := p.Client.Newest()
		equal(t, "marks", count(marks, v), 12)
		equal(t, "the world", marksIn(marks, v), truth[v.RenderTime()])
	}
}

func TestThePastOfAnyKindReachesTheRewindLimit(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	marks.Step(func(t *hindcast.Tick, m *Mark) { m.Value = int(t.Now()) })
	d.startWith(lab.Config{Server: hindcast.ServerConfig{MaxRewind: 2 * second}})
	var id hindcast.ID
	d.order(func(t *hindcast.Tick) { id = marks.Spawn(t, Mark{}) })
	d.Run(3 * second)
	for range 2 {
		d.order(func(tick *hindcast.Tick) {
			m, _ := marks.Get(tick.Past(2*second), id)
			equal(t, "ticks back", int(tick.Now())-m.Value, 120)
			tick.Remove(id)
		})
		d.Run(1500 * ms)
	}
}

func TestRecallLeavesAHiddenPositionAlone(t *testing.T) {
	type Spy struct {
		Pos    geom.Vec2 `net:"group"`
		Wounds int
	}
	d := newDuel(t)
	spies := hindcast.NewKind[Spy](d.game, hindcast.Rewound)
	var id hindcast.ID
	d.game.OnStart(func(t *hindcast.Tick) { id = spies.Spawn(t, Spy{Pos: geom.Vec2{X: 50}}) })
	d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		spies.Recall(t, t.Seen(click), id, func(s *Spy) { s.Wounds++ })
	})
	d.start("rtt=100ms")
	d.tap(d.join(lab.PlayerConfig{}))
	d.Run(second)
	d.Server.Inspect(func(v *hindcast.View) {
		s, _ := spies.Get(v, id)
		equal(t, "the spy", s, Spy{geom.Vec2{X: 50}, 1})
	})
}
