package conformance

import (
	"bytes"
	"math"
	"runtime"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// These tests hold that one sort of entity, however many or large, takes no more than its turn.

// A kind's share follows the size of its rows, which may leap.
func TestAnEntityWhoseChangesGrowLargeKeepsItsTurn(t *testing.T) {
	type (
		Mural struct {
			Paint [88]uint64 // 704 bytes
			Tick  int64
		}
		Fresco Mural
	)
	d := newDuel(t)
	d.quiet = true
	murals, frescoes := hindcast.NewKind[Mural](d.game, hindcast.Priority(4)), hindcast.NewKind[Fresco](d.game)
	paint := func(tk *hindcast.Tick, m *Mural) {
		for i := range m.Paint {
			m.Paint[i] = tk.Rand().Uint64()
		}
		m.Tick = tk.Now()
	}
	d.game.OnStart(func(tk *hindcast.Tick) {
		for range 5 {
			murals.Spawn(tk, Mural{})
		}
		frescoes.Spawn(tk, Fresco{})
	})
	woke := int64(math.MaxInt64)
	murals.ServerStep(paint)
	frescoes.ServerStep(func(tk *hindcast.Tick, f *Fresco) {
		f.Tick = tk.Now()
		if tk.Now() >= woke {
			paint(tk, (*Mural)(f))
		}
	})
	d.start("rtt=10ms")
	var longest int64
	d.join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) {
		newest := p.Client.Newest()
		for _, f := range frescoes.All(newest) {
			longest = max(longest, int64(newest.RenderTime())-max(f.Tick, woke))
		}
	}})
	d.Run(2 * second)
	d.order(func(tk *hindcast.Tick) { woke = tk.Now() })
	d.Run(3 * second)
	// Of the 2.8 rows that a tick has room for, one in 21 is due to it.
	between(t, "the most ticks that it waited", longest, 4, 15)
}

func TestACrowdOfPredictedEntitiesHoldsUpNothingElse(t *testing.T) {
	type Mural struct{ Paint [88]uint64 } // 704 bytes
	for name, c := range map[string]struct {
		options []hindcast.KindOption
		owner   hindcast.PlayerID
	}{
		"shared":      {options: []hindcast.KindOption{hindcast.Shared}},
		"owned":       {owner: 1},
		"projectiles": {options: []hindcast.KindOption{hindcast.Projectile}, owner: 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			d.quiet = true
			sparks, murals := hindcast.NewKind[Spark](d.game, c.options...), hindcast.NewKind[Mural](d.game)
			sparks.Step(func(tk *hindcast.Tick, s *Spark) {
				s.Pos = s.Pos.Add(geom.Vec3{X: tk.Rand().Float64(), Y: tk.Rand().Float64(), Z: tk.Rand().Float64()})
			})
			busy := false
			d.game.ServerStep(func(tk *hindcast.Tick) { // 600 a second, and 300 at a time
				for i := 0; busy && i < 10; i++ {
					sparks.Spawn(tk, Spark{Tick: tk.Now()}, hindcast.OwnedBy(c.owner))
				}
				for id, s := range sparks.All(tk) {
					if tk.Now()-s.Tick >= 30 {
						tk.Remove(id)
					}
				}
			})
			d.startWith(lab.Config{Link: "rtt=50ms", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: 40_000}})
			p := d.join(lab.PlayerConfig{FrameRate: 20})
			busy = true
			d.Run(second)

			walker := d.join(lab.PlayerConfig{FrameRate: 20})
			d.move(walker, 1, 0)
			d.order(func(tk *hindcast.Tick) {
				var m Mural
				for i := range m.Paint {
					m.Paint[i] = tk.Rand().Uint64()
				}
				murals.Spawn(tk, m)
			})
			d.Run(2 * second)
			drawn, _ := d.bodies.Get(p.View(), d.id(walker))
			between(t, "ticks that a newcomer is drawn behind", (d.real(walker).Pos.X-drawn.Pos.X)/d.speed, 0, 30)
			equal(t, "large entities drawn", murals.Len(p.View()), 1)
			between(t, "sparks drawn", sparks.Len(p.View()), 30, 450)

			busy = false
			d.Run(second + second/2)
			equal(t, "sparks drawn a second after the last was removed", sparks.Len(p.View()), 0)
		})
	}
}

func TestAMomentIsPicturedAndRecordedOnceHoweverOftenItIsRead(t *testing.T) {
	cost := func(readers int) (held, recorded int64) {
		before := liveBytes()
		d := newDuel(t)
		motes := circling[Mote](d, 300, hindcast.Rewound)
		read := func(tk *hindcast.Tick, id hindcast.ID) {
			motes.Get(tk.Past(100*ms), id)
			motes.Get(tk.Seen(tk.MomentOf(1)), id)
		}
		d.game.ServerStep(func(tk *hindcast.Tick) {
			left := readers
			for id := range motes.All(tk) {
				if left > 0 {
					read(tk, id)
				}
				left--
			}
		})
		motes.Filter(func(tk *hindcast.Tick, _ hindcast.PlayerID, id hindcast.ID, _ Mote) bool {
			if readers > 1 {
				motes.Get(tk.Past(100*ms), id)
			}
			return true
		})
		d.start("rtt=80ms")
		var file bytes.Buffer
		recorder := must(d.Server.Record(&file))
		d.join(lab.PlayerConfig{FrameRate: 20})
		must(0, recorder.Stop())
		held = liveBytes() - before
		runtime.KeepAlive(d)
		return held, int64(file.Len())
	}
	heldByOne, recordedForOne := cost(1)
	held, recorded := cost(300)
	between(t, "the memory for 300 readers", held, math.MinInt64, 2*heldByOne)
	between(t, "the recording for 300 readers", recorded, 0, 2*recordedForOne)
}

func TestSingletonsAndOwnEntitiesOvertakeAWorldThatIsStillArriving(t *testing.T) {
	const world = 17_000
	d := newDuel(t)
	trees, sparks := plant(d, world), hindcast.NewKind[Spark](d.game)
	score := hindcast.NewSingleton(d.game, Bang{})
	d.startWith(lab.Config{Link: "rtt=50ms", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: 20_000}})
	p := d.join(lab.PlayerConfig{FrameRate: 10})
	d.order(func(tk *hindcast.Tick) {
		score.Edit(tk, func(b *Bang) { b.N = 7 })
		sparks.Spawn(tk, Spark{}, hindcast.OwnedBy(1))
	})
	d.Run(second / 2)
	equal(t, "the score", score.Get(p.View()).N, 7)
	equal(t, "the player's new entities", sparks.Len(p.View()), 1)
	between(t, "trees that have arrived", trees.Len(p.View()), 1000, world/2)
}
