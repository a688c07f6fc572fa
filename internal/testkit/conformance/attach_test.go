package conformance

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Jeep struct {
	Pos     geom.Vec3
	Heading geom.Angle `net:"facing"`
}

var gunSeat = geom.Vec3{X: -1, Z: 1}

// A convoy is a duel with one jeep, which its owner steers. One action mounts it and dismounts.
type convoy struct {
	*duel
	jeeps  *hindcast.Kind[Jeep]
	mounts *hindcast.Action[struct{}]
	jeep   hindcast.ID
	pace   float64 // a tick
	driver *lab.Player
}

func newConvoy(t testing.TB, options ...hindcast.KindOption) *convoy {
	c := &convoy{duel: newDuel(t, append(options, hindcast.Attachable)...), pace: 0.25}
	c.mounts = hindcast.NewAction[struct{}](c.game)
	c.jeeps = hindcast.NewKind[Jeep](c.game, options...)
	c.jeeps.Step(func(t *hindcast.Tick, j *Jeep) {
		j.Heading += geom.Angle(c.input.Of(t).Move.Y * 3)
		j.Pos = j.Pos.AddScaled(geom.Angles{Yaw: float64(j.Heading)}.Forward(), c.pace)
	})
	c.bodies.Step(func(t *hindcast.Tick, b *Body) {
		for range c.mounts.All(t) {
			if c.bodies.Parent(t, t.Self()) != 0 {
				t.Detach(t.Self())
			} else if t.Attach(t.Self(), c.jeep) {
				b.Pos, b.Aim = gunSeat, geom.Angles{}
			}
		}
	})
	return c
}

func (c *convoy) drive(from geom.Vec3) {
	c.order(func(t *hindcast.Tick) {
		c.jeep = c.jeeps.Spawn(t, Jeep{Pos: from}, hindcast.OwnedBy(c.driver.View().Me()))
	})
}

func (c *convoy) mount(p *lab.Player) { must(0, c.mounts.Do(p.Client, p.Now(), struct{}{})) }

// offSeat is how far a body is drawn from the gunner's seat of the jeep in the same view.
func (c *convoy) offSeat(s hindcast.Source, body hindcast.ID) float64 {
	j := first(c.jeeps.Get(s, c.jeep))
	seat := j.Pos.Add(geom.AxisAngle(geom.Vec3{Z: 1}, float64(j.Heading)).Rotate(gunSeat))
	return first(c.bodies.Get(s, body)).Pos.Sub(seat).Len()
}

func TestAGunnerOnASwervingJeep(t *testing.T) {
	c := newConvoy(t)
	var target, gunner hindcast.ID
	screen := func(s hindcast.Source) string {
		return fmt.Sprint(first(c.bodies.Get(s, gunner)), first(c.bodies.Get(s, target)).Pos)
	}
	var drawn, judged []string
	hits := 0
	c.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		t.Server(func() {
			seen := t.Seen(click)
			from, to := first(c.bodies.Get(seen, gunner)), first(c.bodies.Get(seen, target))
			judged = append(judged, screen(seen))
			if from.Aim.Forward().Dot(to.Pos.Sub(from.Pos).Unit()) > geom.Cos(0.02) && !seen.Clamped() {
				hits++
			}
		})
	})
	c.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if j.Who == 1 {
			c.jeep = c.jeeps.Spawn(t, Jeep{}, hindcast.OwnedBy(j.Who))
		}
	})
	c.start("rtt=150ms,jitter=10ms,loss=2%")
	var file bytes.Buffer
	recorder := must(c.Server.Record(&file))
	c.driver = c.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) { c.move(p, 0, math.Sin(v.Now()/20)) }})
	p, victim := c.join(lab.PlayerConfig{}), c.join(lab.PlayerConfig{})
	gunner, target = c.id(p), c.id(victim)
	c.move(victim, 1, -1)
	c.Run(500 * ms)
	c.mount(p)
	c.Run(2 * second)
	before := p.Client.Stats()
	c.wrong = nil
	for range 200 {
		c.Run(57 * ms)
		for _, viewer := range []*lab.Player{p, c.driver, victim} {
			between(t, "the gunner's distance from the seat", c.offSeat(viewer.View(), gunner), 0, 0.001)
		}
		from, to := first(c.bodies.Get(p.View(), gunner)), first(c.bodies.Get(p.View(), target))
		c.report(p, func(in *Controls) { in.Look.Face(geom.Toward(to.Pos.Sub(from.Pos))) })
		c.tap(p)
		c.nextFrame(p)
		drawn = append(drawn, "", screen(p.View()))
		c.tap(p)
	}
	c.Run(second)
	for i := 1; i < len(drawn); i += 2 {
		equal(t, "what the server saw", judged[i], drawn[i])
	}
	between(t, "the aimed shots that hit", hits, 200, 400)
	after := p.Client.Stats()
	t.Log(hits, "hits;", after.Corrections-before.Corrections, "corrections in", after.Snapshots-before.Snapshots, "snapshots")
	between(t, "the gunner's corrections", after.Corrections-before.Corrections, 0, (after.Snapshots-before.Snapshots)/100)
	for _, m := range c.wrong {
		equal(t, "the cause of a correction", m.Cause, hindcast.CauseLateCommand)
	}
	c.Server.Inspect(func(v *hindcast.View) { between(t, "the real distance from the seat", c.offSeat(v, gunner), 0, 0.002) })
	equal(t, "the recorder's error", recorder.Stop(), nil)
	replay := must(hindcast.OpenReplay(c.game, bytes.NewReader(file.Bytes())))
	between(t, "the replayed distance from the seat", c.offSeat(must(replay.View(900.5, p.View().Me())), gunner), 0, 0.001)
	equal(t, "the mismatches", must(replay.Verify(t.Context())).Mismatches, 0)
}

// A trace follows one entity over a player's frames.
type trace struct {
	last    geom.Vec3
	frames  int
	longest float64
	missing int
}

func (p *trace) add(at geom.Vec3, shown bool) {
	if !shown {
		p.missing++
		return
	}
	if p.frames > 0 {
		p.longest = max(p.longest, at.Sub(p.last).Len())
	}
	p.last = at
	p.frames++
}

func TestNoChangeOfTimelineLeaps(t *testing.T) {
	for _, link := range []string{"rtt=200ms", "rtt=200ms,jitter=15ms,loss=3%", "rtt=60ms"} {
		t.Run(link, func(t *testing.T) {
			c := newConvoy(t)
			c.speed = c.pace
			c.quiet = true
			c.start(link)
			var rider hindcast.ID
			var traces [3][2]trace
			var players [3]*lab.Player
			for i := range players {
				players[i] = c.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
					b, shown := c.bodies.Get(v, rider)
					traces[i][0].add(b.Pos, shown)
					if j, shown := c.jeeps.Get(v, c.jeep); shown || c.pace > 0 {
						traces[i][1].add(j.Pos, shown)
					}
				}})
			}
			c.driver, rider = players[0], c.id(players[1])
			c.move(players[1], 1, 0)
			c.Run(second)
			c.drive(c.real(players[1]).Pos.Add(geom.Vec3{Y: 1}))
			c.Run(second)
			give := func(to *lab.Player) func() {
				return func() { c.order(func(t *hindcast.Tick) { t.Give(c.jeep, to.View().Me()) }) }
			}
			for _, step := range []struct {
				name string
				do   func()
			}{
				{"giving the jeep away", give(players[2])},
				{"mounting", func() { c.move(players[1], 0, 0); c.mount(players[1]) }},
				{"giving it to its rider", give(players[1])},
				{"giving it back", give(players[0])},
				{"dismounting", func() { c.mount(players[1]); c.move(players[1], 1, 0) }},
				{"stopping", func() { c.move(players[1], 0, 0) }},
				{"being put aboard", func() { c.order(func(t *hindcast.Tick) { t.Attach(rider, c.jeep) }) }},
				{"losing the jeep", func() { c.order(func(t *hindcast.Tick) { t.Remove(c.jeep); c.pace = 0 }) }},
			} {
				traces = [3][2]trace{}
				step.do()
				c.Run(2 * second)
				for i, of := range traces {
					for j, name := range []string{"rider", "jeep"} {
						if usual := 0.25 * 60 / 144; of[j].longest > 2*usual || of[j].missing > 0 {
							t.Errorf("%s: screen %d moved the %s %.2f times its usual step, and lacked it in %d frames", step.name, i, name, of[j].longest/usual, of[j].missing)
						}
					}
				}
			}
			equal(t, "the rider's parent in the end", c.bodies.Parent(players[2].View(), rider), 0)
			between(t, "the rider's distance from the truth", c.drawn(players[1]).Pos.Sub(c.real(players[1]).Pos).Len(), 0, 1e-6)
		})
	}
}

func TestAttachingKeepsAnEntityWhereItIs(t *testing.T) {
	type Crane struct {
		Pos  geom.Vec3
		Tilt geom.Quat `net:"facing"`
	}
	d := newDuel(t, hindcast.Attachable)
	cranes := hindcast.NewKind[Crane](d.game, hindcast.Attachable)
	var told []string
	d.startWith(lab.Config{Server: hindcast.ServerConfig{OnMistake: func(err error) { told = append(told, err.Error()) }}})
	p := d.join(lab.PlayerConfig{})
	near := func(what string, got, want geom.Vec3) { between(t, what, got.Sub(want).Len(), 0, 0.003) }
	d.order(func(t *hindcast.Tick) {
		base := cranes.Spawn(t, Crane{geom.Vec3{X: 10}, geom.AxisAngle(geom.Vec3{Z: 1}, 90)})
		arm := cranes.Spawn(t, Crane{geom.Vec3{X: 10, Z: 5}, geom.AxisAngle(geom.Vec3{Y: 1}, 30)})
		t.Attach(arm, base)
		d.bodies.Edit(t, d.id(p), func(b *Body) {
			b.Pos = geom.Vec3{X: 12, Z: 5}
			t.Attach(d.id(p), arm)
			near("the offset that the edit then has", b.Pos, geom.AxisAngle(geom.Vec3{Y: 1}, -30).Rotate(geom.Vec3{X: 2}))
			near("the place that is read", first(d.bodies.Get(t, d.id(p))).Pos, geom.Vec3{X: 12, Z: 5})
		})
		equal(d, "closing a cycle", t.Attach(base, d.id(p)), false)
		cranes.Edit(t, base, func(c *Crane) { c.Tilt = geom.AxisAngle(geom.Vec3{Z: 1}, 180) })
	})
	d.Run(2 * second)
	near("the place after the base has turned", d.drawn(p).Pos, geom.Vec3{X: 10, Y: 2, Z: 5})
	near("the aim then", d.drawn(p).Aim.Forward(), geom.Vec3{Y: 1})
	equal(t, "the mistakes", len(told) == 1 && strings.Contains(told[0], "to what it carries"), true)
}

func TestARiderIsSentWithTheVehicle(t *testing.T) {
	c := newConvoy(t, hindcast.Within(30))
	hidden := false
	c.jeeps.Filter(func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, Jeep) bool { return !hidden })
	c.quiet = true
	c.start("rtt=100ms")
	c.driver = c.join(lab.PlayerConfig{})
	p, home, away := c.join(lab.PlayerConfig{}), c.join(lab.PlayerConfig{}), c.join(lab.PlayerConfig{})
	c.edit(away, func(b *Body) { b.Pos.X = 100 })
	c.drive(geom.Vec3{})
	c.Run(300 * ms)
	c.mount(p)
	rider := c.id(p)
	sent := func() string {
		var all []bool
		for _, viewer := range []*lab.Player{p, home, away} {
			_, body := c.bodies.Get(viewer.Client.Newest(), rider)
			_, jeep := c.jeeps.Get(viewer.Client.Newest(), c.jeep)
			all = append(all, body, jeep)
		}
		return fmt.Sprint(all)
	}
	c.Run(6 * second)
	c.pace = 0
	c.Run(2 * second)
	equal(t, "who has the rider and the jeep", sent(), "[true true false false true true]")
	equal(t, "the bodies around the rider", count(c.bodies, p.View()), 2)
	hidden = true
	c.Run(second)
	equal(t, "who has them once the jeep is hidden", sent(), "[true true false false false false]")
	c.mount(p)
	c.Run(second)
	equal(t, "who has them once the rider is off", sent(), "[true false false false true false]")
}

func TestNobodyLagsALift(t *testing.T) {
	type Lift struct{ Pos geom.Vec3 }
	d := newDuel(t, hindcast.Attachable)
	lifts := hindcast.NewKind[Lift](d.game, hindcast.Shared)
	var lift hindcast.ID
	d.game.OnStart(func(t *hindcast.Tick) { lift = lifts.Spawn(t, Lift{}) })
	lifts.Step(func(t *hindcast.Tick, l *Lift) { l.Pos.Z = geom.Mul(5, geom.Sin(float64(t.Now()))) })
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if x := first(d.bodies.Get(t, t.Self())).Pos.X; x < 2 || x > 30 {
			t.Detach(t.Self())
		} else if t.Attach(t.Self(), lift) {
			b.Pos.Z = 0
		}
	})
	d.start("rtt=150ms")
	p, other := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
	d.move(p, 1, 0)
	d.Run(1500 * ms)
	for range 200 {
		d.nextFrame(p)
		for _, v := range []*hindcast.View{p.View(), other.View()} {
			between(t, "the rider's height above the lift", first(d.bodies.Get(v, d.id(p))).Pos.Z-first(lifts.Get(v, lift)).Pos.Z, -0.001, 0.001)
		}
	}
	d.Run(2 * second)
	equal(t, "what the player is on in the end", d.bodies.Parent(p.View(), d.id(p)), 0)
	d.wantCorrections(0)
}

func TestABotThatRidesFacesADirectionOfTheWorld(t *testing.T) {
	c := newConvoy(t)
	c.pace = 0
	c.start("")
	var body hindcast.ID
	var bot hindcast.PlayerID
	c.order(func(t *hindcast.Tick) { bot = t.AddBot("Ash") })
	c.Run(100 * ms)
	c.order(func(t *hindcast.Tick) {
		body, _ = c.bodies.OwnedBy(t, bot)
		t.Attach(body, c.jeeps.Spawn(t, Jeep{Heading: 90}))
		c.input.Drive(t, bot, func(in *Controls) { in.Look.Face(geom.Angles{Yaw: 45}) })
	})
	c.Run(100 * ms)
	c.Server.Inspect(func(v *hindcast.View) {
		between(t, "the bot's yaw", first(c.bodies.Get(v, body)).Aim.Yaw, 44.99, 45.01)
	})
}

// A screen holds a rider whose vehicle it lacks, and eases it from there once the vehicle has come. Here a crowd is
// ahead of the vehicle, so the easing outlasts any that began with the change of parent.
func TestAShotAtARiderWhoseVehicleComesLateIsExactOrFlagged(t *testing.T) {
	for _, options := range [][]hindcast.KindOption{nil, {hindcast.Shared, hindcast.Rewound}} {
		c := newConvoy(t)
		c.quiet = true
		hindcast.NewKind[Bang](c.game, options...)
		var rider hindcast.ID
		var drawn []geom.Vec3
		shots, exact, wrong := 0, 0, 0
		c.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
			t.Server(func() {
				seen := t.Seen(click)
				switch judged := first(c.bodies.Get(seen, rider)).Pos; {
				case seen.Clamped():
				case judged == drawn[shots]:
					exact++
				default:
					wrong++
				}
				shots++
			})
		})
		c.startWith(lab.Config{Link: "rtt=400ms", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: 8000, MaxRewind: second}})
		shooter := c.join(lab.PlayerConfig{})
		rider = c.id(c.join(lab.PlayerConfig{}))
		c.order(func(t *hindcast.Tick) {
			for range 1000 {
				c.jeep = c.jeeps.Spawn(t, Jeep{Pos: geom.Vec3{X: 100 * t.Rand().Float64()}})
			}
			t.Attach(rider, c.jeep)
		})
		for range 200 {
			drawn = append(drawn, first(c.bodies.Get(shooter.View(), rider)).Pos)
			c.tap(shooter)
			c.Run(20 * ms)
		}
		c.Run(second)
		equal(t, "shots judged wrongly, and not flagged", wrong, 0)
		between(t, "shots judged as drawn", exact, 50, 150)
	}
}
