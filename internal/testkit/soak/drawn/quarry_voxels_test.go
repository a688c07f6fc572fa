package drawn

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type (
	Rock struct {
		Sort uint16
		Ore  uint8 `net:"server"`
	}
	// A Dig sets a voxel of the player's own.
	Dig struct {
		At   cell
		Sort uint16
	}
	cell [3]int
)

// regionSize is as docs/state.md gives it.
var regionSize = cell{16, 16, 4}

// diggings are a quarry's volumes: one that players are sent and dig in, and one that stays on the server.
type diggings struct {
	rock  *hindcast.Volume[Rock]
	veins *hindcast.Volume[uint8]
	digs  *hindcast.Action[Dig]

	size             cell
	cellSize, radius float64 // the radius is zero if all is sent
	rewound          bool

	rocks   map[cell]Rock
	sums    map[cell]uint64          // of each region's voxels, as they are now
	were    map[cell]map[uint64]bool // and at the end of any tick
	cleared int64
	watched map[hindcast.PlayerID]hindcast.ID
}

// A digger is what one player has been shown of the rock.
type digger struct {
	shown    map[cell]*meshed
	received map[cell]uint64 // versions
	dug      *Dig            // since their last frame
	clicked  map[instant][]uint64
}

// A meshed is a region as a game would have built it, the last time that its version changed.
type meshed struct {
	version uint64
	sum     uint64
	sorts   [16][16][4]uint16
}

func newDigger() digger {
	return digger{received: map[cell]uint64{}, clicked: map[instant][]uint64{}}
}

func (c cell) corner() cell {
	for i := range c {
		c[i] -= c[i] % regionSize[i]
	}
	return c
}

// digger is the player who alone sets a voxel, or zero if the server does.
func (c cell) digger() hindcast.PlayerID {
	if who := c[0] % 8; who <= maxPlayers && c[1]%2 == 1 {
		return hindcast.PlayerID(who)
	}
	return 0
}

// hash is what a voxel adds to its region's sum.
func (c cell) hash(sort uint16) uint64 {
	if sort == 0 {
		return 0
	}
	return mix(mix(mix(uint64(c[0]), uint64(c[1])), uint64(c[2])), uint64(sort))
}

// sortAt is zero for a nil mesh, which stands for a region that is not listed.
func (m *meshed) sortAt(c cell) uint16 {
	if m == nil {
		return 0
	}
	return m.sorts[c[0]%regionSize[0]][c[1]%regionSize[1]][c[2]%regionSize[2]]
}

func (q *quarry) inside(c cell) bool {
	return min(c[0], c[1], c[2]) >= 0 && c[0] < q.size[0] && c[1] < q.size[1] && c[2] < q.size[2]
}

func (q *quarry) anyCell(intN func(int) int) cell {
	return cell{intN(q.size[0]), intN(q.size[1]), intN(q.size[2])}
}

func (q *quarry) anyPoint(t *hindcast.Tick) geom.Vec3 {
	c := q.anyCell(t.Rand().IntN)
	return geom.Vec3{X: float64(c[0]), Y: float64(c[1]), Z: float64(c[2])}.Scale(q.cellSize)
}

func (q *quarry) voxel(s hindcast.Source, c cell) Rock { return q.rock.Get(s, c[0], c[1], c[2]) }

func (q *quarry) declareDiggings(d dice) {
	q.size = pick(d, cell{7, 5, 3}, cell{32, 16, 8}, cell{40, 33, 9}, cell{100, 20, 2}, cell{17, 16, 41})
	q.cellSize = pick(d, 1, 1, 0.25, 3)
	q.radius = pick(d, 0.0, 4, 12) * q.cellSize
	q.rewound = d.oneIn(2)
	options := []hindcast.KindOption{hindcast.CellSize(q.cellSize), hindcast.Priority(pick(d, 1, 0.1, 10))}
	if q.radius > 0 {
		options = append(options, hindcast.Within(q.radius))
	}
	if q.rewound {
		options = append(options, hindcast.Rewound)
	}
	q.rock = hindcast.NewVolume[Rock](q.game, q.size[0], q.size[1], q.size[2], options...)
	hidden := []hindcast.KindOption{hindcast.NeverSent}
	if q.flaw == "regions" {
		hidden = nil
	}
	q.veins = hindcast.NewVolume[uint8](q.game, q.size[0], q.size[1], q.size[2], hidden...)
	q.digs = hindcast.NewAction[Dig](q.game)
	q.rocks, q.sums, q.were = map[cell]Rock{}, map[cell]uint64{}, map[cell]map[uint64]bool{}
	q.watched = map[hindcast.PlayerID]hindcast.ID{}
	fill, perSecond := pick(d, 0, 30, 4000), pick(d, 1.0, 1, 5, 5, 20, 100)
	q.game.OnStart(func(t *hindcast.Tick) { q.blast(t, fill) })
	q.miners.Step(func(t *hindcast.Tick, _ *Miner) {
		for dig := range q.digs.All(t) {
			if q.flaw != "digs" || q.live(t) {
				q.set(t, dig.At, Rock{Sort: dig.Sort})
			}
		}
	})
	q.game.ServerStep(func(t *hindcast.Tick) {
		if q.chance(t, 0.1) {
			q.clearRock(t)
			q.blast(t, fill)
		}
		if q.playing(t.Now()) {
			q.blast(t, int(perSecond*t.Dt()+t.Rand().Float64()))
		}
		if q.live(t) {
			q.enterSums()
		}
	})
}

// blast has the server set so many voxels, a few of them just outside the volume.
func (q *quarry) blast(t *hindcast.Tick, count int) {
	r := t.Rand()
	for range count {
		c := q.anyCell(func(n int) int { return r.IntN(n+2) - 1 })
		if c.digger() == 0 {
			q.set(t, c, Rock{uint16(r.IntN(4)), uint8(r.IntN(3))})
			q.veins.Set(t, c[0], c[1], c[2], 1)
		}
	}
}

func (q *quarry) set(t *hindcast.Tick, c cell, to Rock) {
	was := q.voxel(t, c)
	done := q.rock.Set(t, c[0], c[1], c[2], to)
	if !q.live(t) {
		return
	}
	q.check("voxels", was == q.rocks[c] && done == q.inside(c), func() string { return fmt.Sprint(c, " was ", was, " for ", q.rocks[c], ", and is set: ", done) })
	if q.inside(c) && q.flaw != "voxels" {
		q.sums[c.corner()] += c.hash(to.Sort) - c.hash(q.rocks[c].Sort)
		q.rocks[c] = to
	}
}

func (q *quarry) clearRock(t *hindcast.Tick) {
	q.rock.Clear(t)
	if q.live(t) {
		clear(q.rocks)
		clear(q.sums)
		q.cleared = t.Now()
	}
}

func (q *quarry) enterSums() {
	for corner, sum := range q.sums {
		if q.were[corner] == nil {
			q.were[corner] = map[uint64]bool{}
		}
		q.were[corner][sum] = true
	}
}

// read copies a region, which must have its true bounds and none of what stays on the server.
func (q *quarry) read(v *hindcast.View, r hindcast.Region) *meshed {
	mesh, ore := &meshed{version: r.Version}, uint8(0)
	for x := r.From[0]; x < r.To[0]; x++ {
		for y := r.From[1]; y < r.To[1]; y++ {
			for z := r.From[2]; z < r.To[2]; z++ {
				rock := q.rock.Get(v, x, y, z)
				ore |= rock.Ore
				mesh.sorts[x-r.From[0]][y-r.From[1]][z-r.From[2]] = rock.Sort
				mesh.sum += cell{x, y, z}.hash(rock.Sort)
			}
		}
	}
	q.check("regions", ore == 0 && r.To == q.end(r.From) && cell(r.From).corner() == r.From, func() string { return fmt.Sprint(r, " has ore ", ore) })
	return mesh
}

func (q *quarry) end(corner cell) (end cell) {
	for i := range end {
		end[i] = min(corner[i]+regionSize[i], q.size[i])
	}
	return end
}

// watchVoxels checks that the regions that arrive are whole and were once true, and that a game which rebuilds a
// region only when its version changes has what the frame does.
func (q *quarry) watchVoxels(p *hand, v *hindcast.View) {
	newest := p.Client.Newest()
	for r := range q.rock.Regions(newest) {
		if p.received[r.From] != r.Version && p.dice.oneIn(3) {
			p.received[r.From] = r.Version
			sum := q.read(newest, r).sum
			q.check("regions", sum == 0 || q.were[r.From][sum], func() string { return fmt.Sprint(p.who, " is sent ", r, " as it never was") })
		}
	}
	for r := range q.veins.Regions(newest) {
		q.check("regions", false, func() string { return fmt.Sprint(p.who, " is sent the veins of ", r) })
	}
	listed := map[cell]*meshed{}
	for r := range q.rock.Regions(v) {
		was, had := p.shown[r.From]
		if !had || was.version != r.Version && q.flaw != "versions" {
			was = q.read(v, r)
		}
		listed[r.From] = was
	}
	p.shown = listed
	for i := range 8 {
		c := q.anyCell(p.dice.IntN)
		if i == 0 && p.dug != nil {
			c = p.dug.At
		}
		got, built := q.voxel(v, c).Sort, listed[c.corner()].sortAt(c)
		q.check("versions", got == built, func() string { return fmt.Sprint(p.who, " has built ", built, " at ", c, " for ", got) })
	}
	if dig := p.dug; dig != nil && p.calm && q.tick-q.cleared > q.ticks(2*time.Second) {
		q.check("digs", q.voxel(v, dig.At).Sort == dig.Sort, func() string { return fmt.Sprint(p.who, " is shown ", q.voxel(v, dig.At), " after ", *dig) })
	}
	p.dug = nil
}

// dig has a player set a voxel of their own, anywhere.
func (q *quarry) dig(p *hand, v *hindcast.View) {
	c := q.anyCell(p.dice.IntN)
	c[0] += int(p.who) - c[0]%8
	c[1] |= 1
	dig := Dig{c, uint16(p.dice.IntN(999))}
	if q.digs.Do(p.Client, p.Now(), dig) == nil && q.inside(c) && q.radius == 0 && p.Counted() {
		p.dug = &dig
	}
}

// sample sums some voxels that only the server sets.
func (q *quarry) sample(v *hindcast.View) (sum uint64) {
	for i := range uint64(200) {
		draw := i
		c := q.anyCell(func(n int) int {
			draw = mix(draw, 1)
			return int(draw % uint64(n))
		})
		if c.digger() == 0 {
			sum += c.hash(q.voxel(v, c).Sort)
		}
	}
	return sum
}

// judgeVoxels checks that a shot meets the rock that was drawn.
func (q *quarry) judgeVoxels(t *hindcast.Tick, p *hand, seen *hindcast.View) {
	at := instant{seen.Now(), seen.RenderTime()}
	drawn, judged := p.clicked[at], q.sample(seen)
	if q.flaw == "rewound voxels" {
		judged = q.sample(t.Past(0))
	}
	if q.rewound && !seen.Clamped() && !q.noRewind {
		q.check("rewound voxels", slices.Contains(drawn, judged), func() string { return fmt.Sprint(p.who, " at ", seen.RenderTime(), ": ", judged, " for ", drawn) })
	}
}

// lacksVoxels names a region that a player should have and does not, or has and should not.
func (q *quarry) lacksVoxels(p *hand, truth *hindcast.View) string {
	_, body := q.miners.OwnedBy(truth, p.who)
	centre := body.Pos
	if mole, watches := q.moles.Get(truth, q.watched[p.who]); watches {
		centre = mole.Pos
	}
	radius := q.radius
	if q.flaw == "reach" {
		radius *= 10
	}
	// A region is sent as a whole, and stays a tenth further out.
	diagonal := q.cellSize * math.Sqrt(16*16+16*16+4*4)
	corners := slices.AppendSeq(slices.Collect(maps.Keys(q.sums)), maps.Keys(p.shown))
	slices.SortFunc(corners, func(a, b cell) int { return slices.Compare(a[:], b[:]) })
	for _, corner := range corners {
		mesh, listed := p.shown[corner]
		away := q.distance(centre, corner)
		switch {
		case listed && mesh.sum != q.sums[corner], !listed && (radius == 0 || away <= radius) && q.sums[corner] != 0:
			return fmt.Sprint("the region at ", corner, ", ", away, " away, is not true; listed: ", listed)
		case listed && radius > 0 && away > 1.1*(radius+diagonal):
			return fmt.Sprint("the region at ", corner, " is sent from ", away, " away")
		}
	}
	return ""
}

// distance is from a point to the nearest part of a region.
func (q *quarry) distance(from geom.Vec3, corner cell) float64 {
	var away [3]float64
	for i, at := range []float64{from.X, from.Y, from.Z} {
		away[i] = max(float64(corner[i])*q.cellSize-at, at-float64(q.end(corner)[i])*q.cellSize, 0)
	}
	return geom.Vec3{X: away[0], Y: away[1], Z: away[2]}.Len()
}
