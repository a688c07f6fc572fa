package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

func TestThreeCommandsInOnePacketCountOnceEach(t *testing.T) {
	d := newDuel(t)
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if d.input.Of(t).Move.X != 0 && b.Count < 1000 {
			b.Count++
		}
	})
	d.start("rtt=100ms")
	var shown []int
	p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{CommandRate: 20}},
		Frame: func(p *lab.Player, _ *hindcast.View) {
			if shown = append(shown, d.drawn(p).Count); shown[len(shown)-1] == 3 {
				d.move(p, 0, 0)
			}
		}})
	d.move(p, 1, 0)
	d.Run(second)
	equal(t, "the counts drawn", fmt.Sprint(slices.Compact(shown)), "[0 1 2 3]")
	equal(t, "the server's count", d.real(p).Count, 3)
	between(t, "commands per packet", d.Report().CommandsPerPacketMean, 2.9, 3.1)
	d.wantCorrections(0)
}

func TestRoundingNeverCausesACorrection(t *testing.T) {
	type Slider struct {
		X float64 `net:"step=1/64"`
	}
	d := newDuel(t)
	sliders := hindcast.NewKind[Slider](d.game)
	sliders.Step(func(_ *hindcast.Tick, s *Slider) { s.X += 0.1 })
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { sliders.Spawn(t, Slider{}, hindcast.OwnedBy(j.Who)) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 30})
	d.Run(10_000 * tick)
	_, s := sliders.OwnedBy(p.View(), p.View().Me())
	between(t, "the distance at 6/64 a tick", s.X, 937, 960)
	d.wantCorrections(0)
	stats := p.Client.Stats()
	between(t, "steps per command, as a right prediction is not replayed", float64(stats.Steps)/float64(private.Of(stats).Commands), 1, 1.01)
}

func TestOneOutsideChangeIsOneSmoothedCorrection(t *testing.T) {
	for _, smooth := range []bool{true, false} {
		d := newDuel(t)
		d.start("rtt=100ms")
		var last, leap float64
		p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{NoSmoothing: !smooth}},
			Frame: func(p *lab.Player, _ *hindcast.View) { leap, last = max(leap, last-d.drawn(p).Pos.Z), d.drawn(p).Pos.Z }})
		d.edit(p, func(b *Body) { b.Vel.Z = -0.25 })
		d.Run(3 * second)
		d.wantCorrections(1)
		equal(t, "the report", fmt.Sprint(d.wrong[0].Kind, d.wrong[0].Field, d.wrong[0].Cause), fmt.Sprint("Body", "Pos.Z", hindcast.CauseOutside))
		between(t, "the prediction delta", d.Report().PredictionDeltaMax, 1.5, 2.25)
		if smooth {
			between(t, "the largest step on screen", leap, 0.1, 0.3)
		} else {
			between(t, "the largest step without smoothing", leap, 1.5, 2.5)
		}
	}
}

func TestAGameMeasuresItsOwnPredictionDelta(t *testing.T) {
	d := newDuel(t)
	d.bodies.Distance(func(a, b Body) float64 { return math.Abs(a.Aim.Yaw - b.Aim.Yaw) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.edit(p, func(b *Body) { b.Aim.Yaw = 45 })
	d.Run(second)
	equal(t, "the delta", d.Report().PredictionDeltaMax, 45)
}

func countPresses(d *duel) {
	d.onFire(func(_ *hindcast.Tick, b *Body, _ hindcast.Moment) { b.Count++ })
}

func TestEveryShortTapCounts(t *testing.T) {
	d := newDuel(t)
	countPresses(d)
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		for range d.input.Of(t).Fire.Releases() {
			b.Height++
		}
	})
	d.startWith(lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{TickRate: 30}})
	frames, packets := 0, map[bool]int{}
	p := d.join(lab.PlayerConfig{FrameRate: 240, Frame: func(p *lab.Player, _ *hindcast.View) {
		if p.Counted() && frames < 200 {
			frames++
			d.report(p, func(in *Controls) { in.Fire.Set(frames%2 == 1) })
		}
	}})
	p.Intercept(func(up bool) int { packets[up]++; return min(packets[up]%5, 1) })
	d.Run(3 * second)
	equal(t, "presses", d.real(p).Count, 100)
	equal(t, "releases", d.real(p).Height-2, 100)
	equal(t, "presses predicted", d.drawn(p).Count, 100)
}

func TestARepeatedTapCountsOnce(t *testing.T) {
	d := newDuel(t)
	countPresses(d)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 10, FramesOnly: true})
	lost := 0
	p.Intercept(func(up bool) int {
		if up && lost < 10 {
			lost++
			return 0
		}
		return 2
	})
	d.tap(p)
	d.Run(4 * second)
	equal(t, "presses", d.real(p).Count, 1)
	equal(t, "presses predicted", d.drawn(p).Count, 1)
}

func TestAKeyReleasedInAnOutageDoesNotStick(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.move(p, 1, 0)
	d.Run(second)
	p.Outage(second)
	d.Run(60 * ms) // what was on its way arrives
	before := d.real(p).Pos.X
	d.move(p, 0, 0)
	d.Run(300 * ms)
	stopped := d.real(p).Pos.X
	between(t, "ticks walked on", (stopped-before)/d.speed, 14, 16)
	d.Run(3 * second)
	equal(t, "the position afterwards", d.real(p).Pos.X, stopped)
	equal(t, "the position drawn", d.drawn(p).Pos.X, stopped)
}

func TestFrameRateDoesNotChangeTheOutcome(t *testing.T) {
	play := func(fps int) Body {
		d := newDuel(t)
		d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) { b.Count = b.Count*3%1000 + int(t.Now()) })
		d.bodies.Step(func(_ *hindcast.Tick, b *Body) { b.Pos = b.Pos.AddScaled(b.Aim.Forward(), b.Pos.Y/1000) })
		d.start("rtt=100ms")
		p := d.arrive(lab.PlayerConfig{FrameRate: fps})
		d.Run(4 * second)
		rng := rand.New(rand.NewPCG(3, 4))
		for range 200 {
			d.Run(time.Duration(rng.IntN(40_000)) * time.Microsecond)
			d.report(p, func(in *Controls) {
				in.Move = geom.Vec2{X: rng.Float64(), Y: rng.Float64()}
				in.Look.Turn(rng.Float64()*9, rng.Float64()-0.5)
				in.Fire.Set(rng.IntN(2) == 0)
			})
		}
		d.Run(second)
		return d.real(p)
	}
	want := play(144)
	between(t, "the distance walked", want.Pos.Y, 5, 50)
	equal(t, "the state at 30 fps", play(30), want)
	equal(t, "the state at 1000 fps", play(1000), want)
}

func TestAVsyncLoopLosesNothing(t *testing.T) {
	d := newDuel(t)
	countPresses(d)
	var turns []float64
	d.bodies.ServerStep(func(t *hindcast.Tick, _ *Body) { turns = append(turns, d.input.Of(t).Look.Delta().Yaw) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 24, FramesOnly: true})
	// Each frame's reports are handed over together, with the times at which they happened.
	for range 48 {
		from := p.Now()
		d.Run(second/24 - time.Microsecond)
		for at := time.Duration(0); at < second/24; at += ms {
			d.input.Report(p.Client, from.Add(at), func(in *Controls) { in.Look.Turn(0.0625, 0); in.Fire.Set(at == 7*ms) })
		}
		d.nextFrame(p)
	}
	d.Run(second)
	equal(t, "presses", d.real(p).Count, 48)
	between(t, "the turn", d.real(p).Aim.Yaw, 125.99, 126.01)
	between(t, "the largest turn in a tick", slices.Max(turns), 1, 1.2)
	equal(t, "late commands", d.Report().LateCommandsPct, 0)
}

func TestFramesInStepWithTicksMakeNoLateCommands(t *testing.T) {
	for seed := range uint64(8) {
		d := newDuel(t)
		d.startWith(lab.Config{Link: "rtt=100ms", Seed: seed})
		d.join(lab.PlayerConfig{FrameRate: 60, FramesOnly: true})
		d.Run(20 * second)
		equal(t, "late commands", d.Report().LateCommandsPct, 0)
	}
}

func TestSteadyMouseMotionIsEvenAndExact(t *testing.T) {
	d := newDuel(t)
	var turns, shown []float64
	d.bodies.ServerStep(func(t *hindcast.Tick, _ *Body) {
		if yaw := d.input.Of(t).Look.Delta().Yaw; yaw != 0 {
			turns = append(turns, yaw)
		}
	})
	d.startWith(lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{TickRate: 100}})
	reports := 0
	p := d.join(lab.PlayerConfig{FrameRate: 150, MouseRate: 8000,
		Mouse: func(p *lab.Player) {
			if p.Counted() && reports < 16000 {
				reports++
				d.turn(p, 0.005625, 0)
			}
		},
		Frame: func(p *lab.Player, _ *hindcast.View) {
			if reports > 0 && reports < 16000 {
				shown = append(shown, d.drawn(p).Aim.Yaw)
				between(t, "the drawn yaw less the turns so far", d.drawn(p).Aim.Yaw-float64(reports)*0.005625, -0.003, 0.003)
			}
		}})
	d.Run(3 * second)
	equal(t, "the total", d.real(p).Aim.Yaw, 90)
	equal(t, "frames with a new angle", len(slices.Compact(slices.Clone(shown))), len(shown))
	between(t, "the least turn in a tick", slices.Min(turns[1:len(turns)-1]), 0.43, 0.45)
	between(t, "the greatest", slices.Max(turns), 0.45, 0.47)
}

func TestPitchComesStraightBackFromItsLimit(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.turn(p, 0, 500)
	d.turn(p, 0, -5)
	d.Run(second)
	between(t, "the server's pitch", d.real(p).Aim.Pitch, geom.MaxPitch-5.003, geom.MaxPitch-4.997)
	equal(t, "the drawn pitch", d.drawn(p).Aim.Pitch, d.real(p).Aim.Pitch)
	d.wantCorrections(0)
}

func TestTurnsAddToAForcedAim(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.turn(p, 33, 0)
	d.Run(second)
	drop(p, false, 5)
	d.edit(p, func(b *Body) { b.Aim.Yaw = 90 })
	d.turn(p, 10, 0)
	d.Run(second)
	between(t, "the server's yaw", d.real(p).Aim.Yaw, 99.99, 100.01)
	equal(t, "the drawn yaw", d.drawn(p).Aim.Yaw, d.real(p).Aim.Yaw)
}

func TestAGrabbedCursorNeverLeaps(t *testing.T) {
	d := newDuel(t)
	d.start("")
	p := d.join(lab.PlayerConfig{})
	for _, x := range []float64{1e6, 1e6 - 100, -5000, -5080} {
		d.report(p, func(in *Controls) {
			if x == -5000 {
				in.Look.Release()
			}
			in.Look.Cursor(x, 7, 0.25)
		})
	}
	d.Run(second)
	equal(t, "the aim", d.real(p).Aim, geom.Angles{Yaw: 45})
}

func TestPollingTheWholeInputEachFrameIsOnePressAndNoCorrection(t *testing.T) {
	d := newDuel(t)
	countPresses(d)
	d.start("rtt=100ms")
	down := false
	p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) {
		d.report(p, func(in *Controls) {
			*in = Controls{Move: geom.Vec2{X: 1}} // held from before the player has joined
			if in.Fire.Set(down); down {
				in.Look.Face(geom.Angles{Yaw: -90, Pitch: 45})
			}
		})
	}})
	down = true
	d.Run(second)
	equal(t, "presses", d.real(p).Count, 1)
	equal(t, "the aim", d.real(p).Aim, geom.Angles{Yaw: 270, Pitch: 45})
	equal(t, "mispredictions, joining included", len(d.wrong), 0)
}

func TestEachClientHasItsOwnRates(t *testing.T) {
	d := newDuel(t)
	d.startWith(lab.Config{Link: "rtt=60ms", Server: hindcast.ServerConfig{TickRate: 128, MinRate: 20, MaxSnapshotRate: 100}})
	for _, c := range []struct{ askCommands, askSnapshots, commands, snapshots int }{{0, 0, 128, 100}, {45, 33, 45, 33}, {1, 9999, 20, 100}} {
		p := d.join(lab.PlayerConfig{})
		p.Client.Tune(hindcast.Tuning{CommandRate: c.askCommands, SnapshotRate: c.askSnapshots})
		d.Run(2 * second)
		before := p.Client.Stats()
		d.Run(2 * second)
		after := p.Client.Stats()
		between(t, "packets a second", int(private.Of(after).Packets-private.Of(before).Packets)/2, c.commands-1, c.commands+1)
		between(t, "snapshots a second", int(after.Snapshots-before.Snapshots)/2, c.snapshots-1, c.snapshots+1)
	}
}

// On a short link a tick's snapshot can come while its command still waits for a packet.
func TestNoCommandIsLateOnAShortLinkAtALowCommandRate(t *testing.T) {
	for _, rates := range [][2]int{{20, 10}, {60, 10}, {60, 20}, {128, 15}, {128, 30}} {
		for _, link := range []string{"rtt=0ms", "rtt=3ms", "rtt=10ms"} {
			d := newDuel(t)
			d.startWith(lab.Config{Link: link, Server: hindcast.ServerConfig{TickRate: rates[0], MaxCommandRate: rates[1]}})
			d.join(lab.PlayerConfig{FrameRate: 30})
			d.Run(3 * second)
			equal(t, fmt.Sprint("the share of late commands at ", rates, " on ", link), d.Report().LateCommandsPct, 0)
		}
	}
}

func TestSwitchingPredictionOffDelaysMovementByARoundTrip(t *testing.T) {
	for tuning, want := range map[hindcast.Tuning][2]time.Duration{{}: {0, 25 * ms}, {NoPrediction: true}: {200 * ms, 235 * ms}} {
		d := newDuel(t)
		d.start("rtt=200ms")
		p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: tuning}})
		from := d.Now()
		d.move(p, 1, 0)
		d.RunUntil(second, func() bool { return d.drawn(p).Pos.X > 0 })
		between(t, "the wait for movement", d.Now().Sub(from), want[0], want[1])
	}
}

func TestSwitchingReconciliationOffSnapsBack(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=200ms")
	p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{NoReconciliation: true}}})
	d.edit(p, func(b *Body) { b.Vel.X = 0.125 })
	d.Run(2 * second)
	between(t, "how far the player is drawn behind the server", d.real(p).Pos.X-d.drawn(p).Pos.X, 0.5, 1.25)
}

func TestLongUptimeGivesTheSameStates(t *testing.T) {
	play := func(first int64) (states []Body) {
		d := newDuel(t)
		d.bodies.Step(func(t *hindcast.Tick, b *Body) { b.Pos.Z += t.Rand().Float64() })
		d.startWith(lab.Config{Link: "rtt=100ms,jitter=10ms,loss=5%", Server: hindcast.ServerConfig{StartTick: first}})
		p := d.join(lab.PlayerConfig{})
		for i := range 40 {
			d.move(p, float64(i%3-1), 1)
			d.Run(110 * ms)
			states = append(states, d.real(p), d.drawn(p))
		}
		return states
	}
	want := play(0)
	for _, first := range []int64{1<<16 - 200, 1<<31 - 200, 1<<32 - 200, 60 * 60 * 60 * 24 * 60, 1 << 48} {
		if !slices.Equal(play(first), want) {
			t.Errorf("a match from tick %d differs from one from tick 0", first)
		}
	}
}

func TestCountersWrapUnnoticed(t *testing.T) {
	type Beep struct{ N int }
	d := newDuel(t)
	beeps := hindcast.NewEvent[Beep](d.game)
	countPresses(d)
	sent, heard := 0, 0
	d.game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() > 600 && t.Now()%3 == 0 {
			sent++
			beeps.Emit(t, Beep{sent})
		}
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 20, Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range beeps.All(v) {
			heard++
			equal(t, "the next event", e.Value.N, heard)
		}
	}})
	for range 700 { // past 2^16 ticks and packets, 2^14 events and 2^10 presses
		d.tap(p)
		d.Run(100 * tick)
	}
	from := d.Now()
	d.edit(p, func(b *Body) { b.Height = 7 })
	d.RunUntil(second, func() bool { _, b := d.bodies.OwnedBy(p.Client.Newest(), p.View().Me()); return b.Height == 7 })
	between(t, "the wait for a change after 70,000 idle ticks", d.Now().Sub(from), 50*ms, 90*ms)
	equal(t, "presses", d.real(p).Count, 700)
	between(t, "events heard", heard, sent-4, sent)
	d.wantCorrections(1)
}

func TestClocksFollowADriftingClient(t *testing.T) {
	long.Only(t)
	for _, drift := range []float64{0.001, -0.001} {
		d := newDuel(t)
		d.start("rtt=100ms")
		var last float64
		p := d.arrive(lab.PlayerConfig{Drift: drift, FrameRate: 7, Frame: func(_ *lab.Player, v *hindcast.View) {
			if v.RenderTime() < last {
				t.Fatalf("render time ran back from %v to %v", last, v.RenderTime())
			}
			last = v.RenderTime()
		}})
		// The first snapshots are held up for two seconds.
		d.RunUntil(second, func() bool { return private.Of(p.Client.Stats()).Packets > 0 })
		equal(t, "the error", p.SetLink("rtt=4s"), nil)
		d.Run(2 * second)
		equal(t, "the error", p.SetLink("rtt=100ms"), nil)
		d.Run(10 * second)
		late := d.Server.Stats().LateCommands
		for range 60 {
			d.Run(time.Minute)
			between(t, "the delay", p.Client.Stats().Delay, tick, tick+8*ms)
			between(t, "the margin", p.Client.Stats().CommandMargin, 0, 8*ms)
		}
		equal(t, "late commands", d.Server.Stats().LateCommands, late)
	}
}

func TestFaceOverrulesTheCursorInOneReport(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.report(p, func(in *Controls) { in.Look.Cursor(0, 0, 1) })
	d.report(p, func(in *Controls) { in.Look.Cursor(40, 0, 1); in.Look.Face(geom.Angles{Yaw: 90}) })
	d.report(p, func(in *Controls) { in.Look.Cursor(85, 0, 1) })
	d.Run(second)
	equal(t, "the yaw", d.real(p).Aim.Yaw, 45)
}
