package level

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/geom"
)

// builder makes a map from parts. Parts that are drawn never share a visible
// plane, since such faces would flicker.
type builder struct {
	*Map
	// floors are the boxes whose tops players may spawn on.
	floors []geom.Box
	// turned makes brushes and pickups land half a turn around the origin.
	turned bool
}

var (
	west  = geom.Vec2{X: -1}
	north = geom.Vec2{Y: 1}
	south = geom.Vec2{Y: -1}
)

func at(x, y, z float64) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

// span returns the box with the given ranges of X, Y and Z.
func span(x0, x1, y0, y1, z0, z1 float64) geom.Box {
	return geom.Box{Min: at(min(x0, x1), min(y0, y1), z0), Max: at(max(x0, x1), max(y0, y1), z1)}
}

// post returns a box of square section that stands on p.
func post(p geom.Vec3, half, height float64) geom.Box {
	return span(-half, half, -half, half, 0, height).Move(p)
}

// layer returns the part of b between two heights, widened on every side.
func layer(b geom.Box, z0, z1, wider float64) geom.Box {
	return span(b.Min.X-wider, b.Max.X+wider, b.Min.Y-wider, b.Max.Y+wider, z0, z1)
}

func rgb(hex uint32) Color {
	return Color{float32(hex>>16) / 255, float32(hex>>8&255) / 255, float32(hex&255) / 255}
}

func matte(hex uint32, p Pattern) Material { return Material{Color: rgb(hex), Pattern: p} }

func glow(hex uint32) Material { return Material{Color: rgb(hex), Emissive: true} }

// Mechanisms have the same colours on every map.
var (
	padGlow    = glow(0xffd83d)
	portalGlow = glow(0xb66bff)
	machine    = matte(0x3a414d, Panels)
	hazard     = matte(0xe0a526, Panels)
)

func (b *builder) add(br Brush) geom.Box {
	if box := br.Box; b.turned {
		br.Box = span(-box.Min.X, -box.Max.X, -box.Min.Y, -box.Max.Y, box.Min.Z, box.Max.Z)
		br.Rise = geom.Vec2{}.Sub(br.Rise)
	}
	b.Brushes = append(b.Brushes, br)
	if br.Role != Decor {
		b.grid.add(br)
	}
	return br.Box
}

func (b *builder) solid(box geom.Box, m Material) { b.add(Brush{Box: box, Material: m}) }

func (b *builder) decor(box geom.Box, m Material) { b.add(Brush{Box: box, Material: m, Role: Decor}) }

func (b *builder) ramp(box geom.Box, rise geom.Vec2, m Material) {
	b.add(Brush{Box: box, Rise: rise, Material: m})
}

// banded adds a solid with a strip of trim around it, just under its top.
func (b *builder) banded(box geom.Box, m, trim Material) {
	b.solid(box, m)
	b.decor(layer(box, box.Max.Z-0.3, box.Max.Z-0.15, 0.03), trim)
}

// deck adds a raised floor: a body, and a slab on it with trim under its edge.
func (b *builder) deck(box geom.Box, body, top, trim Material) {
	slab := box.Max.Z - 0.125
	b.floors = append(b.floors, b.add(Brush{Box: layer(box, slab, box.Max.Z, 0), Material: top}))
	b.banded(layer(box, box.Min.Z, slab, 0), body, trim)
}

// pillar adds a column with a plinth and a glowing collar.
func (b *builder) pillar(p geom.Vec3, half, height float64, m, trim Material) {
	box := post(p, half, height)
	b.solid(box, m)
	b.decor(layer(box, p.Z, p.Z+0.35, 0.06), machine)
	b.decor(layer(box, box.Max.Z-0.9, box.Max.Z-0.6, 0.04), trim)
}

// crate adds a box with a frame at its top and bottom.
func (b *builder) crate(p geom.Vec3, half, height float64, m Material) {
	box := post(p, half, height)
	b.solid(box, m)
	b.decor(layer(box, p.Z, p.Z+0.15, 0.03), machine)
	b.decor(layer(box, box.Max.Z-0.2, box.Max.Z-0.05, 0.03), machine)
}

// yard adds the ground, four walls with buttresses and a strip of light each
// (east, north, west, south), and the unseen lid that keeps players in.
func (b *builder) yard(x, y, height float64, ground, wall Material, trims [4]Material) {
	const lid, thick = 40, 2
	b.Bounds = span(-x, x, -y, y, 0, lid)
	b.floors = append(b.floors, b.add(Brush{Box: span(-x-thick, x+thick, -y-thick, y+thick, -thick, 0), Material: ground}))
	b.add(Brush{Box: layer(b.Bounds, lid, lid+thick, thick), Role: Clip})
	for half := range 2 {
		b.turned = half == 1
		for i, side := range [2]geom.Box{span(x, x+thick, -y, y, 0, height), span(-x-thick, x+thick, y, y+thick, 0, height)} {
			b.solid(side, wall)
			b.add(Brush{Box: layer(side, height, lid, 0), Role: Clip})
			b.decor(layer(side, height-1.2, height-0.95, 0.04), trims[2*half+i])
		}
		for _, f := range [...]float64{-0.75, -0.45, -0.15, 0.15, 0.45, 0.75} {
			b.decor(post(at(x+0.9, geom.Mul(f, y), 0), 1, height+1), wall)
			b.decor(post(at(geom.Mul(f, x), y+0.9, 0), 1, height+1), wall)
		}
		for i, corner := range [2]geom.Vec3{at(x+1.8, y+1.8, 0), at(-x-1.8, y+1.8, 0)} {
			b.decor(post(corner, 1.95, height+4), wall)
			b.decor(post(corner.Add(at(0, 0, height+4)), 1.3, 0.9), trims[2*half+i])
			b.decor(post(corner.Add(at(0, 0, height+4.9)), 2.2, 0.4), machine)
		}
	}
	b.turned = false
}

func (b *builder) pickup(kind PickupKind, p geom.Vec3) {
	b.decor(post(p, 0.55, 0.04), machine)
	if b.turned {
		p = at(-p.X, -p.Y, p.Z)
	}
	b.Pickups = append(b.Pickups, Pickup{p, kind})
}

// pad adds the jump pad, aimed to peak at a height and come down on target.
func (b *builder) pad(p, target geom.Vec3, peak float64) {
	b.decor(post(p, 1.1, 0.05), machine)
	b.decor(post(p, 0.85, 0.07), padGlow)
	b.decor(post(p, 0.6, 0.09), machine)
	b.decor(post(p, 0.35, 0.11), padGlow)
	up := math.Sqrt(2 * Gravity * (peak - p.Z))
	seconds := (up + math.Sqrt(2*Gravity*(peak-target.Z))) / Gravity
	b.Pad = Pad{post(p, 0.75, 0.25), target.Sub(p).XY().Scale(1 / seconds).WithZ(up), target}
}

// teleporter adds a portal that is entered along Y, and a mark at its exit.
func (b *builder) teleporter(p, exit geom.Vec3, yaw float64) {
	b.solid(span(-1.5, -1, -0.375, 0.375, 0, 3).Move(p), machine)
	b.solid(span(1, 1.5, -0.375, 0.375, 0, 3).Move(p), machine)
	b.banded(span(-1.75, 1.75, -0.5, 0.5, 3, 3.5).Move(p), machine, portalGlow)
	b.decor(span(-1, 1, -0.05, 0.05, 0, 3).Move(p), portalGlow)
	b.decor(post(exit, 0.8, 0.03), portalGlow)
	b.decor(post(exit, 0.65, 0.05), machine)
	b.Teleporter = Teleporter{span(-1, 1, -0.25, 0.25, 0, 3).Move(p), exit, yaw}
}

// lift adds the lift at p, which rises to the height of landing.
func (b *builder) lift(p, landing geom.Vec3) {
	const lip = 0.125
	shaft := post(p, 1.5, lip)
	b.decor(layer(shaft, p.Z, p.Z+0.03, 0.25), padGlow)
	rise := landing.Z - p.Z - lip
	b.Lift = Lift{layer(shaft, p.Z-rise, p.Z+lip, 0), rise, 8, landing, hazard}
}

// door adds a door in a wall that runs along X, with its sill centred on p.
func (b *builder) door(p geom.Vec3) {
	b.Door = Door{span(-1.5, 1.5, -0.25, 0.25, 0, 3).Move(p), at(3.125, 0, 0), span(-2.5, 2.5, -4, 4, 0, 3).Move(p), hazard}
	b.decor(span(-1.5, 1.5, -0.56, 0.56, 3.1, 3.3).Move(p), padGlow)
}

const spawnCount = 128

// finish places the spawns, each as far as can be from those before it.
func (b *builder) finish() *Map {
	spots := b.openSpots()
	room := make([]float64, len(spots))
	for i := range room {
		room[i] = math.MaxFloat64
	}
	next := len(spots) / 3
	for range spawnCount {
		p := spots[next]
		b.Spawns = append(b.Spawns, Spawn{p, b.openYaw(p)})
		for i, q := range spots {
			room[i] = min(room[i], p.Dist(q))
		}
		next = slices.Index(room, slices.Max(room))
	}
	return b.Map
}

// openSpots returns places on the floors that are clear of walls, edges,
// mechanisms and pickups.
func (b *builder) openSpots() []geom.Vec3 {
	avoid := []geom.Box{b.Pad.Trigger, b.Teleporter.Trigger, b.Door.Trigger, b.Lift.Low, b.Monster.Patrol, post(b.Teleporter.Exit, 0.5, 1)}
	for _, p := range b.Pickups {
		avoid = append(avoid, post(p.Pos, 0.5, 1))
	}
	var spots []geom.Vec3
	for _, f := range b.floors {
		for x := f.Min.X + 1.5; x <= f.Max.X-1.5; x += 1.5 {
			for y := f.Min.Y + 1.5; y <= f.Max.Y-1.5; y += 1.5 {
				if p := at(x, y, f.Max.Z+Skin); b.Bounds.Contains(p) && !b.Overlap(post(p, 1, 2), avoid) {
					spots = append(spots, p)
				}
			}
		}
	}
	return spots
}

// openYaw returns a heading from p with a long view, favouring the map's middle.
func (b *builder) openYaw(p geom.Vec3) float64 {
	var best, bestScore float64
	for yaw := 0.0; yaw < 360; yaw += 22.5 {
		dir := geom.Angles{Yaw: yaw}.Forward()
		hit, _ := b.Sweep(post(p.Add(at(0, 0, 1.25)), 0.75, 0.5), dir.Scale(20), nil)
		if score := geom.Mul(hit.Dist, 2-dir.Dot(p.Unit())); score > bestScore {
			best, bestScore = yaw, score
		}
	}
	return best
}
