package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Pellet struct {
	Pos, Vel   geom.Vec2
	Shot, Life int
}

func TestEachPelletKeepsOneIdentity(t *testing.T) {
	for _, options := range [][]hindcast.KindOption{nil, {hindcast.Projectile}} {
		d := newDuel(t)
		pellets := hindcast.NewKind[Pellet](d.game, options...)
		real := map[int]hindcast.ID{}
		d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
			b.Count++
			for i := 0; i < 8 && (b.Count%10 != 0 || !onServer(t)); i++ { // the server refuses every tenth shot
				id := pellets.Spawn(t, Pellet{Vel: geom.Vec2{X: 1, Y: t.Rand().Float64()}, Shot: b.Count*8 + i, Life: 60})
				t.Server(func() { real[b.Count*8+i] = id })
			}
		})
		pellets.Step(func(t *hindcast.Tick, p *Pellet) {
			if p.Pos, p.Life = p.Pos.Add(p.Vel), p.Life-1; p.Life == 0 {
				t.Remove(t.Self())
			}
		})
		d.start("rtt=100ms")
		shown, frame, lastFrame, shots := map[int]hindcast.ID{}, 0, map[int]int{}, 0
		p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
			frame++
			_, acknowledged := d.bodies.OwnedBy(p.Client.Newest(), v.Me())
			for id, pellet := range pellets.All(v) {
				if first, ok := shown[pellet.Shot]; ok && (first != id || lastFrame[pellet.Shot] != frame-1) {
					t.Fatalf("pellet %d was entity %d in frame %d and is %d in frame %d", pellet.Shot, first, lastFrame[pellet.Shot], id, frame)
				}
				if shot := pellet.Shot / 8; shot%10 == 0 && shot <= acknowledged.Count {
					t.Fatalf("refused shot %d is still drawn", shot)
				}
				shown[pellet.Shot], lastFrame[pellet.Shot] = id, frame
			}
			equal(t, "pellets shown by the frame of the click", len(shown), 8*shots)
		}})
		for shots < 100 {
			if shots++; shots%7 == 0 {
				drop(p, true, 4) // this press runs late
			}
			d.tap(p)
			d.Run(173 * ms)
		}
		d.Run(2 * second)
		equal(t, "pellets on the server", len(real), 720)
		for pellet, id := range real {
			equal(t, "a pellet's id", shown[pellet], id)
		}
		equal(t, "pellets left", count(pellets, p.View()), 0)
		between(t, "late commands", d.Server.Stats().LateCommands, 5, 100)
	}
}

func TestADeniedRemovalIsUndone(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game, hindcast.Shared)
	var id hindcast.ID
	d.game.OnStart(func(t *hindcast.Tick) { id = marks.Spawn(t, Mark{Value: 1}) })
	deny := true
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		if deny && onServer(t) {
			marks.Edit(t, id, func(m *Mark) { m.Value = 2 })
		} else {
			t.Remove(id)
		}
	})
	d.start("rtt=100ms")
	var story []string
	p := d.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		if m, _ := marks.Get(v, id); p.Counted() {
			story = append(story, fmt.Sprint(m.Value))
		}
		for _, why := range marks.Departures(v) {
			story = append(story, fmt.Sprint("removed:", why == hindcast.Removed))
		}
	}})
	for range 2 {
		d.Run(100 * ms)
		d.tap(p)
		d.Run(second)
		deny = false
	}
	equal(t, "what was drawn", fmt.Sprint(slices.Compact(story)), "[1 0 2 0 removed:true 0]")
}

func TestAPickupIsTakenOnce(t *testing.T) {
	d := newDuel(t)
	boxes := hindcast.NewKind[Mark](d.game, hindcast.Shared)
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		for id, box := range boxes.All(t) {
			if box.Pos.Dist(b.Pos.XY()) < 1 && t.Remove(id) {
				b.Count += box.Value
			}
		}
	})
	d.start("rtt=200ms")
	var most [2]int
	var players [2]*lab.Player
	for i := range players {
		players[i] = d.join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) { most[i] = max(most[i], d.drawn(p).Count) }})
	}
	d.order(func(t *hindcast.Tick) {
		boxes.Spawn(t, Mark{Pos: geom.Vec2{X: 5}, Value: 10})
		boxes.Spawn(t, Mark{Pos: geom.Vec2{Y: 5}, Value: 100})
	})
	for _, x := range []float64{1, -1, 0} {
		d.move(players[0], x, 0)
		d.Run(second)
	}
	equal(t, "the most ammunition drawn", most, [2]int{10, 0})
	for _, m := range d.wrong {
		equal(t, "the kind mispredicted, by the one who only watched", m.Kind, "Mark")
	}
	d.move(players[0], 0, 1)
	d.move(players[1], 0, 1)
	d.Run(2 * second)
	equal(t, "the most drawn after both ran for one box", most, [2]int{110, 100})
	equal(t, "what they have between them", d.drawn(players[0]).Count+d.drawn(players[1]).Count, 110)
}

func TestOneSidedSpawnsShiftNoIdentity(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	var other hindcast.ID
	ids := map[bool][2]hindcast.ID{}
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		first := marks.Spawn(t, Mark{})
		t.Server(func() { marks.Spawn(t, Mark{}) })
		d.bodies.Edit(t, other, func(*Body) { marks.Spawn(t, Mark{}) })
		ids[onServer(t)] = [2]hindcast.ID{first, marks.Spawn(t, Mark{})}
	})
	d.start("rtt=100ms")
	other = d.id(d.join(lab.PlayerConfig{}))
	p := d.join(lab.PlayerConfig{})
	d.tap(p)
	d.Run(second)
	equal(t, "the predicted ids", ids[false], ids[true])
	equal(t, "marks", count(marks, p.View()), 4)
	d.wantCorrections(0)
}

func TestSpawnOptionsDecideWhoHasTheEntity(t *testing.T) {
	for _, kind := range [][]hindcast.KindOption{nil, {hindcast.Projectile}} {
		for want, option := range map[string]hindcast.SpawnOption{
			"at once 1, owner 1, sent 1, other 1, server 1": hindcast.NoCatchUp,
			"at once 1, owner 1, sent 0, other 1, server 1": hindcast.NotToOwner,
			"at once 0, owner 1, sent 1, other 1, server 1": hindcast.Unpredicted,
			"at once 1, owner 1, sent 0, other 0, server 0": hindcast.Local,
		} {
			d := newDuel(t)
			pellets := hindcast.NewKind[Pellet](d.game, kind...)
			d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { pellets.Spawn(t, Pellet{Life: 90}, option) })
			pellets.Step(func(t *hindcast.Tick, p *Pellet) {
				if p.Life--; p.Life == 0 {
					t.Remove(t.Self())
				}
			})
			d.start("rtt=100ms")
			p, other := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
			d.tap(p)
			d.nextFrame(p)
			atOnce, server := count(pellets, p.View()), 0
			d.Run(300 * ms)
			d.wantCorrections(0)
			d.edit(p, func(b *Body) { b.Count++ }) // a replay must not lose it
			d.Run(300 * ms)
			d.Server.Inspect(func(v *hindcast.View) { server = count(pellets, v) })
			equal(t, "who has it", fmt.Sprintf("at once %d, owner %d, sent %d, other %d, server %d", atOnce,
				count(pellets, p.View()), count(pellets, p.Client.Newest()), count(pellets, other.View()), server), want)
			d.Run(2 * second)
			equal(t, "pellets in the end", count(pellets, p.View())+count(pellets, other.View()), 0)
			d.wantCorrections(1)
		}
	}
}

func TestAMapChangeIsABarrier(t *testing.T) {
	type Map struct{ Floor int }
	d := newDuel(t)
	builds := 0
	level := hindcast.NewSetup(d.game, Map{1}, func(m Map) *int { builds++; return &m.Floor })
	score := hindcast.NewSingleton(d.game, Bang{5})
	countPresses(d)
	d.start("rtt=200ms,loss=20%")
	p := d.join(lab.PlayerConfig{})
	d.watch(p, lab.PlayerConfig{}, func(_ *lab.Player, v *hindcast.View, b Body) {
		if floor := *level.Built(v); b.Pos.Z != float64(floor-1)*50 || score.Get(v).N != 4+floor {
			t.Fatalf("on floor %d the player is at height %v and the score is %v", floor, b.Pos.Z, score.Get(v))
		}
	})
	d.move(p, 1, 0)
	d.Run(second)
	d.order(func(tk *hindcast.Tick) {
		level.Change(tk, Map{2})
		equal(t, "the floor within the tick", *level.Built(tk), 2)
		score.Edit(tk, func(b *Bang) { b.N++ })
		d.bodies.Edit(tk, d.id(p), func(b *Body) { b.Pos = geom.Vec3{Z: 50} })
		d.speed = 0
	})
	d.speed = 0.125
	d.tap(p) // at something on the old map
	d.move(p, 0, 0)
	d.Run(2 * second)
	equal(t, "the player on the new map", d.real(p), Body{Pos: geom.Vec3{Z: 50}, Height: 2})
	equal(t, "as drawn", d.drawn(p), d.real(p))
	d.tap(p)
	d.Run(second)
	equal(t, "presses made on the new map", d.real(p).Count, 1)
	between(t, "builds, for three sides and two maps", builds, 5, 9)
}

func TestGivingAndResyncing(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	a, b := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
	id := d.id(a)
	d.edit(a, func(b *Body) { b.Vel.Z = 0.125 })
	d.order(func(t *hindcast.Tick) { t.Give(id, b.View().Me()); t.Resync(b.View().Me()) })
	d.move(b, 1, 0)
	if d.RunUntil(second, func() bool { return count(d.bodies, a.View()) != 2 || count(d.bodies, b.View()) != 2 }) {
		t.Fatal("a body blinked out")
	}
	given, _ := d.bodies.Get(a.View(), id)
	taken, _ := d.bodies.Get(b.View(), id)
	equal(t, "the owner's field for the old and the new owner", [2]float64{given.Vel.Z, taken.Vel.Z}, [2]float64{0, 0.125})
	between(t, "how far its new owner has driven it", taken.Pos.X, 6, 8)
	equal(t, "its owner", d.bodies.Owner(a.View(), id), b.View().Me())
}

func TestSpawningWhatIsNeverSentIsNoMisprediction(t *testing.T) {
	d := newDuel(t)
	notes := hindcast.NewKind[Bang](d.game, hindcast.NeverSent)
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { notes.Spawn(t, Bang{}) })
	d.start("rtt=100ms")
	d.tap(d.join(lab.PlayerConfig{}))
	d.Run(second)
	d.Server.Inspect(func(v *hindcast.View) { equal(t, "notes on the server", notes.Len(v), 1) })
	d.wantCorrections(0)
}

func TestAMapChangeDropsOnlyEffectsAnnouncedBeforeIt(t *testing.T) {
	d := newDuel(t)
	level := hindcast.NewSetup(d.game, Mark{}, func(m Mark) int { return m.Value })
	bonus := hindcast.NewEffect(d.bodies, func(_ *hindcast.Tick, b *Body, m Mark) { b.Count += m.Value })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.order(func(t *hindcast.Tick) {
		bonus.Announce(t, d.id(p), Mark{Value: 1})
		level.Change(t, Mark{Value: 1})
		bonus.Announce(t, d.id(p), Mark{Value: 10})
	})
	d.Run(second)
	equal(t, "the server's count", d.real(p).Count, 10)
	equal(t, "the drawn count", d.drawn(p).Count, 10)
}
