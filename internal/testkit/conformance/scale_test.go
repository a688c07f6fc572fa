package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Drone struct {
	Pos    geom.Vec3
	Stamp  int64
	Secret int `net:"server"`
	Orders int `net:"group"`
}

// swarm adds n drones that wander, on a square of the given side.
func swarm(d *duel, n int, side float64, options ...hindcast.KindOption) *hindcast.Kind[Drone] {
	drones := hindcast.NewKind[Drone](d.game, options...)
	d.game.OnStart(func(t *hindcast.Tick) {
		for range n {
			drones.Spawn(t, Drone{Pos: geom.Vec3{X: (t.Rand().Float64() - 0.5) * side, Y: (t.Rand().Float64() - 0.5) * side}, Secret: 7})
		}
	})
	drones.Step(func(t *hindcast.Tick, v *Drone) {
		v.Pos, v.Stamp = v.Pos.Add(geom.Vec3{X: t.Rand().Float64() - 0.5, Y: t.Rand().Float64() - 0.5}.Scale(0.2)), t.Now()
	})
	return drones
}

func TestAWorldTooBigForAPacketIsSentInTurns(t *testing.T) {
	d := newDuel(t)
	drones, urgent := swarm(d, 1900, 100), swarm(d, 100, 100, hindcast.Priority(5))
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 30})
	d.edit(p, func(b *Body) { b.Vel.X = 1 })
	d.Run(2 * second)
	var waits [2]float64
	for range 120 {
		d.Run(tick)
		v := p.Client.Newest()
		for i, k := range []*hindcast.Kind[Drone]{drones, urgent} {
			for _, drone := range k.All(v) {
				waits[i] = max(waits[i], v.RenderTime()-float64(drone.Stamp))
			}
		}
		_, me := d.bodies.OwnedBy(v, v.Me())
		between(t, "ticks by which the player's own body is old", d.real(p).Pos.X-me.Pos.X, 3, 5)
		equal(t, "drones", drones.Len(v)+urgent.Len(v), 2000)
	}
	// About 400 fit in a packet, and the weights sum to 2,400.
	between(t, "the longest wait of a drone", waits[0], 4, 8)
	between(t, "the longest wait at five times the priority", waits[1], 0, 2)
	between(t, "the largest datagram", d.Report().PacketBytesMax, 1100, 1200)
	d.wantCorrections(1)
}

func TestSkippedTargetsAreRewoundAsDrawn(t *testing.T) {
	for _, link := range []string{"rtt=100ms", "rtt=100ms,jitter=20ms,loss=20%", "rtt=80ms,rate=128kbit"} {
		d := newDuel(t)
		drones := swarm(d, 400, 60, hindcast.Rewound, hindcast.Within(28))
		d.game.ServerStep(func(t *hindcast.Tick) {
			drones.Each(t, func(id hindcast.ID, v *Drone) {
				if t.Rand().IntN(500) == 0 {
					t.Remove(id)
					drones.Spawn(t, *v)
				}
			})
		})
		picture := func(v *hindcast.View) (all []Drone) {
			for _, drone := range drones.All(v) {
				all = append(all, drone)
			}
			return all
		}
		drawn, judged, skipped := map[float64][]Drone{}, 0, 0
		d.onFire(func(tk *hindcast.Tick, _ *Body, click hindcast.Moment) {
			seen := tk.Seen(click)
			if !slices.Equal(picture(seen), drawn[seen.Now()]) && !seen.Clamped() {
				t.Errorf("%s: the view at %v differs from the frame; on the server: %v", link, seen.RenderTime(), onServer(tk))
			}
			if onServer(tk) && !seen.Clamped() {
				judged++
			}
		})
		d.startWith(lab.Config{Link: link, Server: hindcast.ServerConfig{MaxRewind: second, MaxBytesPerSecond: 10_000}})
		fire := every(5, 40)
		p := d.join(lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
			if p.Counted() && fire() {
				drawn[v.Now()] = picture(v)
				d.tap(p)
				for _, drone := range drones.All(p.Client.Newest()) {
					if float64(drone.Stamp) < p.Client.Newest().RenderTime() {
						skipped++
					}
				}
			}
		}})
		d.move(p, 0.2, 0)
		d.Run(5 * second)
		between(t, link+": shots judged unclamped", judged, 38, 40)
		between(t, link+": drones missing from each snapshot", skipped/40, 100, 260)
	}
}

func TestAnEntityOutOfSightCostsNothingAndReturnsWithoutSliding(t *testing.T) {
	for name, option := range map[string]hindcast.KindOption{"radius": hindcast.Within(10), "group": hindcast.GroupOnly, "filter": hindcast.Rewound} {
		d := newDuel(t)
		marks := hindcast.NewKind[Mark](d.game, option)
		if name == "filter" {
			marks.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, m Mark) bool { return m.Pos.X < 10 })
		}
		marks.Step(func(t *hindcast.Tick, m *Mark) {
			if m.Pos.X > 10 {
				m.Label = fmt.Sprint(t.Rand().Uint64())
			}
		})
		var id hindcast.ID
		d.game.OnStart(func(t *hindcast.Tick) { id = marks.Spawn(t, Mark{Pos: geom.Vec2{X: 5}}, hindcast.InGroup(1)) })
		d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { t.SetGroups(j.Who, 1) })
		d.start("rtt=100ms")
		var story []string
		p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
			for _, why := range marks.Departures(v) {
				story = append(story, fmt.Sprint("hidden:", why == hindcast.Hidden))
			}
			if m, ok := marks.Get(v, id); ok {
				story = append(story, fmt.Sprint(m.Pos.X, m.Label))
			}
		}})
		bytes := func(to Mark, g hindcast.Group) int64 {
			d.order(func(t *hindcast.Tick) { marks.Edit(t, id, func(m *Mark) { *m = to }); t.Regroup(id, g) })
			d.Run(second)
			before := p.Client.Stats().BytesDown
			d.Run(second)
			return p.Client.Stats().BytesDown - before
		}
		away := bytes(Mark{Pos: geom.Vec2{X: 50}}, 2)
		between(t, name+": bytes saved a second while it is away and changing", bytes(Mark{Pos: geom.Vec2{X: -5}}, 1)-away, 0, 60)
		equal(t, name+": what was drawn", fmt.Sprint(slices.Compact(story)), "[5 hidden:true -5]")
	}
}

func TestFieldsReachOnlyTheirAudience(t *testing.T) {
	d := newDuel(t)
	drones := hindcast.NewKind[Drone](d.game, hindcast.Rewound)
	private, unsent := hindcast.NewKind[Mark](d.game, hindcast.OwnerOnly), hindcast.NewKind[Bang](d.game, hindcast.NeverSent)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if t.SetGroups(j.Who, hindcast.Group(j.Who%2+1)); j.Who == 1 {
			drones.Spawn(t, Drone{Stamp: 1, Secret: 2, Orders: 3}, hindcast.OwnedBy(1), hindcast.InGroup(2))
			private.Spawn(t, Mark{}, hindcast.OwnedBy(1))
			unsent.Spawn(t, Bang{}, hindcast.OwnedBy(1))
		}
	})
	describe := func(v *hindcast.View) string {
		_, drone := drones.OwnedBy(v, 1)
		return fmt.Sprint(drone.Stamp, drone.Secret, drone.Orders, private.Len(v), unsent.Len(v))
	}
	var rewound string
	d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		t.Server(func() { rewound = describe(t.Seen(click)) })
	})
	d.start("rtt=100ms")
	for _, want := range []string{"1 0 3 1 0", "1 0 0 0 0", "1 0 3 0 0"} {
		p := d.join(lab.PlayerConfig{})
		d.tap(p)
		d.Run(second)
		equal(t, "what is drawn", describe(p.View()), want)
		equal(t, "what the server rewinds", rewound, want)
	}
	d.wantCorrections(0)
}

func TestUnchangedEntitiesCostNextToNothing(t *testing.T) {
	down := func(n int) int64 {
		d := newDuel(t)
		marks := hindcast.NewKind[Mark](d.game)
		d.game.OnStart(func(t *hindcast.Tick) {
			for i := range n {
				marks.Spawn(t, Mark{Value: i})
			}
		})
		d.start("rtt=100ms")
		p := d.join(lab.PlayerConfig{FrameRate: 10})
		d.Run(second)
		before := p.Client.Stats().BytesDown
		d.Run(second)
		equal(t, "marks", marks.Len(p.View()), n)
		return p.Client.Stats().BytesDown - before
	}
	between(t, "bytes a snapshot for 2,000 entities at rest", (down(2000)-down(0))/60, 0, 4)
}

func TestTheBudgetBacksOffAndRecovers(t *testing.T) {
	d := newDuel(t)
	swarm(d, 200, 60)
	d.start("rtt=60ms")
	p := d.join(lab.PlayerConfig{FrameRate: 10})
	for _, c := range []struct {
		link        string
		least, most float64
		roundTrip   time.Duration
	}{
		{"rtt=60ms", 30_000, 60_000, 61 * ms},
		{"rtt=60ms,rate=128kbit", 11_000, 16_000, 160 * ms},
		{"rtt=60ms", 30_000, 60_000, 61 * ms},
		{"rtt=300ms", 30_000, 60_000, 301 * ms}, // a longer route is no queue
		{"rtt=60ms,loss=30%", 12_000, 20_000, 61 * ms},
	} {
		equal(t, "the error", p.SetLink(c.link), nil)
		d.Run(10 * second)
		before := p.Client.Stats()
		d.Run(5 * second)
		after := p.Client.Stats()
		between(t, c.link+": bytes a second", float64(after.BytesDown-before.BytesDown)/5, c.least, c.most)
		between(t, c.link+": the round trip", meanRoundTrip(before, after), 0, c.roundTrip)
	}
	equal(t, "disconnects", d.Report().Disconnects, 0)
}

// Some of these are just enough to look like a queue, and only at times.
func TestTheBudgetSoonReturnsOnALongerRoute(t *testing.T) {
	for longer := 30 * ms; longer <= 70*ms; longer += 4 * ms {
		d := newDuel(t)
		d.start("rtt=10ms")
		p := d.join(lab.PlayerConfig{FrameRate: 10})
		d.Run(2 * second)
		budget := d.Server.Stats().Players[0].Budget
		equal(t, "the error", p.SetLink(fmt.Sprint("rtt=", 10*ms+longer)), nil)
		d.Run(8 * second)
		equal(t, fmt.Sprint("the budget on a route longer by ", longer), d.Server.Stats().Players[0].Budget, budget)
	}
}

func TestAnOutageLeavesTheBudgetAsItWas(t *testing.T) {
	for _, outage := range []time.Duration{150 * ms, 300 * ms, 800 * ms, 2 * second} {
		d := newDuel(t)
		swarm(d, 200, 60)
		d.start("rtt=60ms")
		p := d.join(lab.PlayerConfig{FrameRate: 10})
		d.Run(3 * second)
		budget := d.Server.Stats().Players[0].Budget
		p.Outage(outage)
		d.Run(outage)
		for range 30 {
			d.Run(100 * ms)
			equal(t, fmt.Sprint("the budget after an outage of ", outage), d.Server.Stats().Players[0].Budget, budget)
		}
	}
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	r := newRocketRange(t)
	drones := swarm(r.duel, 40, 40, hindcast.Rewound, hindcast.Within(500))
	names := hindcast.NewKind[Mark](r.game, hindcast.Shared)
	r.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { names.Spawn(t, Mark{Label: fmt.Sprint("player ", j.Who)}) })
	r.onFire(func(t *hindcast.Tick, b *Body, click hindcast.Moment) {
		for id := range drones.All(t.Seen(click)) {
			drones.Edit(t, id, func(v *Drone) { v.Orders += b.Count })
		}
	})
	r.launch = geom.Vec3{X: 0.3, Z: -0.03}
	r.start("rtt=100ms,jitter=10ms,loss=5%")
	read := 0
	r.quiet = true
	for range 4 {
		frame := 0
		r.arrive(lab.PlayerConfig{Mouse: func(p *lab.Player) { r.turn(p, 0.1, 0) }, Frame: func(p *lab.Player, v *hindcast.View) {
			for range drones.All(v) {
				read++
			}
			for _, m := range names.All(v) {
				read += len(m.Label)
			}
			for range r.bursts.All(v) {
				read++
			}
			if frame++; frame%48 == 0 {
				r.move(p, float64(frame/48%2*2-1), 0)
				r.tap(p)
			}
		}})
	}
	r.Run(60 * second)
	corrections, pushes := r.Report().Corrections, r.pushes
	equal(t, "allocations in a second of ticks, frames and reports", testing.AllocsPerRun(10, func() { r.Run(second) }), 0)
	between(t, "corrections meanwhile", r.Report().Corrections-corrections, 10, 5000)
	between(t, "blasts meanwhile", r.pushes-pushes, 10, 5000)
}

func TestFieldBytesAccountForTheSnapshots(t *testing.T) {
	d := newDuel(t)
	swarm(d, 100, 40)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 10})
	d.Run(3 * second)
	d.Server.FieldBytes()
	before := p.Client.Stats().BytesDown
	d.Run(2 * second)
	cost := map[string]float64{}
	for _, f := range d.Server.FieldBytes() {
		cost[f.Kind+"."+f.Field] = f.Bytes
	}
	const headers = 120 * 30
	between(t, "the share of the two moving fields", (cost["Drone.Pos.X"]+cost["Drone.Pos.Y"])/float64(p.Client.Stats().BytesDown-before-headers), 0.9, 1)
	equal(t, "the cost of fields that rest or are not sent", cost["Drone.Pos.Z"]+cost["Drone.Secret"]+cost["Body.Height"], 0)
}
