package conformance

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

var sumFor = flag.Duration("sum-for", 20*second, "how long the untagged rates are summed at each tick rate")

var rates = [...]float64{0.001, 0.02, 0.03, 0.1, 1, 33.3, 1000}

type Meters struct {
	Sum    [len(rates)]float64
	Narrow float32
	Pos    geom.Vec3
	Spin   geom.Angle
	Turn   geom.Quat
	Charge float64 `net:"min=0,max=0.3"`
	Ticks  int
}

func (m *Meters) advance(dt float64) {
	for i, rate := range rates {
		m.Sum[i] += geom.Mul(rate, dt)
	}
	m.Narrow += float32(0.02 * dt)
	m.Pos = m.Pos.AddScaled(geom.Vec3{X: 0.001, Y: -0.03, Z: 1000}, dt)
	m.Spin = (m.Spin + geom.Angle(0.01*dt)).Wrap()
	m.Turn = m.Turn.Mul(geom.AxisAngle(geom.Vec3{Z: 1}, 0.01*dt)).Unit()
	m.Charge = min(m.Charge+geom.Mul(0.02, dt), 0.3)
	m.Ticks++
}

func TestUntaggedFloatsDoTheArithmeticThatWasWritten(t *testing.T) {
	for _, hz := range []int{10, 20, 30, 60, 128, 256} {
		t.Run(fmt.Sprint(hz, "Hz"), func(t *testing.T) {
			d := newDuel(t)
			first := Meters{Turn: geom.Quat{W: 1}}
			meters := hindcast.NewKind[Meters](d.game)
			d.game.OnStart(func(t *hindcast.Tick) { meters.Spawn(t, first) })
			d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { meters.Spawn(t, first, hindcast.OwnedBy(j.Who)) })
			meters.Step(func(t *hindcast.Tick, m *Meters) { m.advance(t.Dt()) })
			d.startWith(lab.Config{Link: "rtt=100ms", Seed: 1, Server: hindcast.ServerConfig{TickRate: hz}})
			p := d.join(lab.PlayerConfig{FrameRate: 10})
			d.Run(*sumFor)
			d.wantCorrections(0)
			d.order(func(v *hindcast.Tick) {
				equal(t, "meters", meters.Len(v), 2)
				for _, got := range meters.All(v) {
					want := first
					for range got.Ticks {
						want.advance(1 / float64(hz))
					}
					equal(t, "the meters", got, want)
					between(t, "the slowest sum against the time", got.Sum[0]/rates[0]/sumFor.Seconds(), 1, 1.2)
				}
			})
			for _, drawn := range meters.All(p.View()) {
				between(t, "a sum as drawn", drawn.Sum[2]/rates[2]/(float64(drawn.Ticks)/float64(hz)), 0.99, 1.01)
			}
		})
	}
}

type Figures struct {
	Third, Tiny, Huge, Endless float64
	Narrow                     float32
}

var awkward = Figures{Third: 1.0 / 3, Tiny: -1e-30, Huge: 1.2345678e250, Endless: math.Inf(1), Narrow: 0.1}

func TestUntaggedFloatsKeepEveryBitWhereverTheyGo(t *testing.T) {
	d := newDuel(t)
	kind := hindcast.NewKind[Figures](d.game)
	event := hindcast.NewEvent[Figures](d.game)
	message := hindcast.NewMessage[Figures](d.game)
	single := hindcast.NewSingleton(d.game, awkward)
	setup := hindcast.NewSetup(d.game, awkward, func(f Figures) Figures { return f })
	got := map[string]Figures{}
	effect := hindcast.NewEffect(d.bodies, func(t *hindcast.Tick, _ *Body, f Figures) { got[fmt.Sprint("an effect in role ", t.Role())] = f })
	request := hindcast.NewRequest(d.game, func(t *hindcast.Tick, from hindcast.PlayerID, f Figures) {
		got["a request"] = f
		got["the server's entity"], _ = kind.Get(t, kind.Spawn(t, f, hindcast.OwnedBy(from)))
		event.Emit(t, f)
		body, _ := d.bodies.OwnedBy(t, from)
		effect.Announce(t, body, f)
		_ = message.Send(t, hindcast.Everyone, f)
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range event.All(v) {
			got["an event"] = e.Value
		}
		for f := range message.All(v) {
			got["a message"] = f
		}
	}})
	equal(t, "sending", request.Send(p.Client, awkward), nil)
	d.Run(second)
	_, got["the owner's entity"] = kind.OwnedBy(p.View(), p.View().Me())
	got["a singleton"] = single.Get(p.View())
	got["a setup"] = setup.Built(p.View())
	equal(t, "places", len(got), 9)
	for place, f := range got {
		equal(t, place, f, awkward)
	}
}

func TestAnUntaggedInputKeepsEveryBit(t *testing.T) {
	g := hindcast.NewGame("dials")
	input := hindcast.NewInput[Figures](g)
	var got Figures
	g.ServerStep(func(t *hindcast.Tick) { got = input.For(t, 1) })
	m := must(lab.New(g, lab.Config{}))
	must(m.Join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) {
		input.Report(p.Client, p.Now(), func(in *Figures) { *in = awkward })
	}}))
	m.Run(second)
	equal(t, "the input", got, awkward)
}

func TestARangeOnStateClampsQuietlyAndNothingElseDoes(t *testing.T) {
	type Gauge struct {
		Level   float64 `net:"min=0.1,max=0.7"`
		Free    float64
		Stepped float64 `net:"step=1/64"`
	}
	d := newDuel(t)
	gauges := hindcast.NewKind[Gauge](d.game)
	mistakes := d.startNotingMistakes()
	spawn := func(g Gauge) (kept Gauge) {
		d.order(func(t *hindcast.Tick) { kept, _ = gauges.Get(t, gauges.Spawn(t, g)) })
		return kept
	}
	equal(t, "below the range", spawn(Gauge{Level: -5}).Level, 0.1)
	equal(t, "above it", spawn(Gauge{Level: 5}).Level, 0.7)
	equal(t, "mistakes", len(*mistakes), 0)
	for want, g := range map[string]Gauge{"Gauge.Free is out of range: it is NaN": {Free: math.NaN()}, "Gauge.Stepped is out of range": {Stepped: 1e30}} {
		spawn(g)
		equal(t, "the cause", errors.Is(mistakes.take(t, want), hindcast.ErrOutOfRange), true)
	}
}

// bytesDown returns what a player is sent in a while.
func bytesDown(m *lab.Match, p *lab.Player, d time.Duration) int64 {
	before := p.Client.Stats().BytesDown
	m.Run(d)
	return p.Client.Stats().BytesDown - before
}

func TestABodyUnderDragComesToRestAndThenCostsNothing(t *testing.T) {
	type Puck struct{ Pos, Vel geom.Vec3 }
	for name, c := range map[string]struct {
		owner   hindcast.PlayerID
		options []hindcast.KindOption
	}{"nobody's": {}, "owned": {owner: 1}, "shared": {options: []hindcast.KindOption{hindcast.Shared}}} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			pucks := hindcast.NewKind[Puck](d.game, c.options...)
			pucks.Step(func(t *hindcast.Tick, p *Puck) {
				p.Vel = p.Vel.Scale(0.98)
				p.Pos = p.Pos.AddScaled(p.Vel, t.Dt())
			})
			d.start("rtt=100ms")
			p := d.join(lab.PlayerConfig{FrameRate: 10})
			var id hindcast.ID
			d.order(func(t *hindcast.Tick) { id = pucks.Spawn(t, Puck{}, hindcast.OwnedBy(c.owner)) })
			d.Run(2 * second)
			still := bytesDown(d.Match, p, 5*second)
			d.order(func(t *hindcast.Tick) { pucks.Edit(t, id, func(p *Puck) { p.Vel = geom.Vec3{X: 7, Y: -0.3} }) })
			d.Run(25 * second)
			between(t, "bytes at rest, against those before it moved", float64(bytesDown(d.Match, p, 5*second))/float64(still), 0.98, 1.02)
			d.Server.Inspect(func(v *hindcast.View) {
				puck, _ := pucks.Get(v, id)
				equal(t, "the velocity", puck.Vel, geom.Vec3{})
				between(t, "the distance against the series' sum", puck.Pos.X/(7*49.0/60), 0.999999, 1.000001)
			})
		})
	}
}

func TestAPredictionThatReadsRestingFloatsIsExact(t *testing.T) {
	type (
		Magnet  struct{ Pos geom.Vec3 }
		Weather struct{ Wind float64 }
	)
	for _, link := range []string{"rtt=100ms", "rtt=150ms,loss=10%"} {
		d := newDuel(t)
		magnets := hindcast.NewKind[Magnet](d.game)
		weather := hindcast.NewSingleton(d.game, Weather{0.0123})
		d.game.OnStart(func(t *hindcast.Tick) {
			for i := range 5 {
				magnets.Spawn(t, Magnet{geom.Vec3{X: float64(i) / 7, Y: 3.3, Z: 0.1}})
			}
		})
		d.bodies.Step(func(t *hindcast.Tick, b *Body) {
			b.Pos.X += weather.Get(t).Wind
			for _, m := range magnets.All(t) {
				b.Vel = b.Vel.AddScaled(m.Pos.Sub(b.Pos), 0.001)
			}
		})
		d.start(link)
		d.join(lab.PlayerConfig{FrameRate: 10})
		d.join(lab.PlayerConfig{FrameRate: 10})
		d.Run(20 * second)
		d.wantCorrections(0)
	}
}

func TestTheFirstReadOfARestingFloatIsNoCorrection(t *testing.T) {
	type Portal struct{ Pos geom.Vec3 }
	d := newDuel(t)
	portals := hindcast.NewKind[Portal](d.game)
	exit := geom.Vec3{X: 10.1, Y: 1.0 / 3}
	d.game.OnStart(func(t *hindcast.Tick) { portals.Spawn(t, Portal{exit}) })
	d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
		for _, p := range portals.All(t) {
			b.Pos = p.Pos
		}
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.tap(p)
	d.Run(2 * second)
	equal(t, "the place", d.drawn(p).Pos, exit)
	d.wantCorrections(0)
}

func TestManyRestingEntitiesAreSoonExactAndThenFree(t *testing.T) {
	idle := func(spacing float64) (bytes int64) {
		d := newDuel(t)
		crates := hindcast.NewKind[Skater](d.game, hindcast.Shared)
		d.game.OnStart(func(t *hindcast.Tick) {
			for i := range 300 {
				crates.Spawn(t, Skater{Pos: geom.Vec3{X: float64(i), Y: 1, Z: 1}.Scale(spacing)})
			}
		})
		d.start("rtt=100ms")
		p := d.join(lab.PlayerConfig{FrameRate: 10})
		bytes = bytesDown(d.Match, p, 2*second)
		rough := 0
		for _, c := range crates.All(p.View()) {
			if c.Pos.Y != spacing {
				rough++
			}
		}
		equal(t, "crates that are not yet exact", rough, 0)
		d.wantCorrections(0)
		return bytes
	}
	between(t, "bytes against those of whole numbers", float64(idle(0.1))/float64(idle(1)), 0.98, 1.02)
}

func TestALittleNondeterminismIsStillReported(t *testing.T) {
	d := newDuel(t)
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		b.Height += 0.01
		if onServer(t) {
			b.Height += 0.0005
		}
	})
	d.start("rtt=100ms")
	d.join(lab.PlayerConfig{})
	d.Run(5 * second)
	between(t, "corrections", d.Report().Corrections, 5, 400)
}
