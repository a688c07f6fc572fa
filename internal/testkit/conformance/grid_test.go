package conformance

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Tile struct {
	Rock uint8
	Ore  bool `net:"server"`
}

// rock is noise, which no coder can shorten.
func rock(x, y int) uint8 {
	return 1 + uint8(uint64(x*1024+y)*uint64(x*y+77777)*0x9e3779b97f4a7c15>>60)
}

type mine struct {
	*duel
	tiles *hindcast.Grid[Tile]
}

// newMine starts each player in the middle. Fire digs the next tile to their right, if the server allows.
func newMine(t testing.TB, size int, allowed func(*hindcast.Tick) bool, options ...hindcast.KindOption) mine {
	m := mine{duel: newDuel(t)}
	m.tiles = hindcast.NewGrid[Tile](m.game, size, size, options...)
	m.game.OnStart(func(t *hindcast.Tick) {
		for i := range size * size {
			m.tiles.Set(t, i%size, i/size, Tile{rock(i%size, i/size), i%7 == 0})
		}
	})
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		id, _ := m.bodies.OwnedBy(t, j.Who)
		m.bodies.Edit(t, id, func(b *Body) { b.Pos = geom.Vec3{X: float64(size / 2), Y: float64(size/2 + int(j.Who))} })
	})
	m.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
		x, y := int(b.Pos.X), int(b.Pos.Y)
		for m.tiles.Get(t, x, y).Rock == 0 && x < size {
			x++
		}
		if allowed == nil || allowed(t) {
			m.tiles.Set(t, x, y, Tile{})
		}
	})
	return m
}

func (m mine) dug(s hindcast.Source, x, y int) (n int) {
	for m.tiles.Get(s, x+n, y).Rock == 0 && n < 1000 {
		n++
	}
	return n
}

func TestALargeGridIsSoonPlayableAndFreeAtRest(t *testing.T) {
	m := newMine(t, 1024, nil)
	m.start("rtt=150ms,loss=5%")
	m.Run(tick)
	began, p := m.Now(), m.arrive(lab.PlayerConfig{FrameRate: 60})
	has := func(from, to int) func() bool {
		return func() bool {
			for y := from; y < to; y += 8 {
				for x := from; x < to; x += 8 {
					if m.tiles.Get(p.View(), x, y) != (Tile{Rock: rock(x, y)}) {
						return false
					}
				}
			}
			return true
		}
	}
	m.RunUntil(5*second, has(480, 544))
	t.Log("the ground came in", m.Now().Sub(began))
	between(t, "the wait for the ground around the player", m.Now().Sub(began), 0, 2*second)
	for !has(0, 1024)() && m.Now().Sub(began) < 40*second {
		m.Run(second)
	}
	t.Log("all came in", m.Now().Sub(began), p.Client.Stats().BytesDown)
	between(t, "the wait for all of it", m.Now().Sub(began), 0, 30*second)
	for n := 1; n <= 50; n++ {
		m.tap(p)
		for range 9 {
			m.nextFrame(p)
			equal(t, "the tiles dug on the screen", m.dug(p.View(), 512, 513), n)
		}
	}
	m.Run(2 * second)
	m.wantCorrections(0)

	idle := func(d *duel, p *lab.Player) float64 {
		before := p.Client.Stats()
		d.Run(5 * second)
		return float64(p.Client.Stats().BytesDown-before.BytesDown) / float64(p.Client.Stats().Snapshots-before.Snapshots)
	}
	bare := newDuel(t)
	bare.start("rtt=150ms,loss=5%")
	between(t, "the bytes that the grid adds to a snapshot at rest", idle(m.duel, p)-idle(bare, bare.join(lab.PlayerConfig{})), -0.5, 0.5)
}

func TestAGridIsSentByRegion(t *testing.T) {
	m := newMine(t, 512, nil, hindcast.Within(40))
	m.speed = 1
	m.start("rtt=100ms,loss=5%")
	p := m.join(lab.PlayerConfig{})
	m.move(p, -1, 0)
	for range 6 {
		m.Run(500 * ms)
		x := int(m.drawn(p).Pos.X)
		equal(t, "a tile within reach", m.tiles.Get(p.View(), x-5, 290).Rock, rock(x-5, 290))
		equal(t, "a tile far away", m.tiles.Get(p.View(), x+120, 256).Rock, 0)
		between(t, "the regions held", len(slices.Collect(m.tiles.Regions(p.View()))), 4, 24)
	}
}

func TestADigThatTheServerRefusesIsUndone(t *testing.T) {
	m := newMine(t, 64, func(t *hindcast.Tick) bool { return !onServer(t) })
	m.start("rtt=150ms")
	p := m.join(lab.PlayerConfig{})
	m.tap(p)
	m.Run(100 * ms)
	equal(t, "the tiles dug at first", m.dug(p.View(), 32, 33), 1)
	m.Run(200 * ms)
	equal(t, "the tiles dug in the end", m.dug(p.View(), 32, 33), 0)
	m.wantCorrections(1)
}

func TestTwoWhoDigInOneRegionAreJudgedAsTheySaw(t *testing.T) {
	m := newMine(t, 128, nil)
	both := func(s hindcast.Source) string { return fmt.Sprint(m.dug(s, 64, 65), m.dug(s, 64, 66)) }
	var drawn, judged []string
	m.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		for click := range m.input.Of(t).Alt.Presses() {
			t.Server(func() { judged = append(judged, both(t.Seen(click))) })
		}
	})
	m.start("rtt=120ms,jitter=10ms")
	var file bytes.Buffer
	recorder := must(m.Server.Record(&file))
	a, b := m.join(lab.PlayerConfig{}), m.join(lab.PlayerConfig{})
	for i := range 50 {
		m.tap(a)
		m.Run(30 * ms)
		m.tap(b)
		m.Run(time.Duration(30+i) * ms)
		drawn = append(drawn, both(a.View()))
		m.report(a, func(in *Controls) { in.Alt.Tap() })
	}
	m.Run(second)
	equal(t, "what the server saw", fmt.Sprintf("%q", judged), fmt.Sprintf("%q", drawn))
	equal(t, "the tunnels on the other screen", both(b.View()), "50 50")
	m.wantCorrections(0)
	equal(t, "the recorder's error", recorder.Stop(), nil)
	replay := must(hindcast.OpenReplay(m.game, bytes.NewReader(file.Bytes())))
	equal(t, "the tunnels in the replay", both(must(replay.View(1e9, 0))), "50 50")
	equal(t, "the mismatches", must(replay.Verify(t.Context())).Mismatches, 0)
}

func TestAVoxelIsPredictedWhereNothingWas(t *testing.T) {
	d := newDuel(t)
	voxels := hindcast.NewVolume[uint8](d.game, 100, 200, 50)
	d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
		b.Count++
		equal(d, "setting a voxel outside", voxels.Set(t, 100, 0, 0, 1), false)
		voxels.Set(t, 99, 199, 45+b.Count, uint8(b.Count))
	})
	d.start("rtt=150ms")
	p, other := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
	versions := map[uint64]bool{}
	for n := 1; n <= 3; n++ {
		d.tap(p)
		d.nextFrame(p)
		equal(t, "the voxel in the frame of the click", voxels.Get(p.View(), 99, 199, 45+n), uint8(n))
		for r := range voxels.Regions(p.View()) {
			versions[r.Version] = true
		}
		d.Run(50 * ms)
	}
	d.Run(second)
	equal(t, "the versions seen", len(versions), 3)
	equal(t, "the last region", fmt.Sprint(slices.Collect(voxels.Regions(other.View()))[1].From), "[96 192 48]")
	equal(t, "the voxel on another screen", voxels.Get(other.View(), 99, 199, 48), 3)
	d.wantCorrections(0)
	d.order(voxels.Clear)
	d.Run(second)
	equal(t, "the voxel after clearing", voxels.Get(p.View(), 99, 199, 48), 0)
}

func TestAGridDoesNotTellWhereItsSecretsAre(t *testing.T) {
	d := newDuel(t)
	tiles := hindcast.NewGrid[Tile](d.game, 128, 128)
	d.game.OnStart(func(t *hindcast.Tick) {
		tiles.Set(t, 100, 100, Tile{Ore: true})
		tiles.Set(t, 1, 1, Tile{Rock: 1})
	})
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { tiles.Set(t, 1, 1, Tile{}) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	equal(t, "the regions held", len(slices.Collect(tiles.Regions(p.View()))), 1)
	d.tap(p)
	for range 100 {
		d.nextFrame(p)
		equal(t, "the last rock of a region, once dug", tiles.Get(p.View(), 1, 1).Rock, 0)
	}
	equal(t, "the regions held then", len(slices.Collect(tiles.Regions(p.View()))), 0)
	d.wantCorrections(0)
}
