package nav

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// Lengths in metres.
const (
	spacing = 2.5 // between sampled waypoints
	maxEdge = 3.8 // reaches diagonal neighbours
	// margin is the room kept beside the hull, since nobody walks a perfect line.
	margin = 0.2
	// probe is the length of one step of a trial walk.
	probe = 0.4
)

func roomyHull(p geom.Vec3) geom.Box {
	const half = body.HalfWidth + margin
	return geom.Box{Min: geom.Vec3{X: -half, Y: -half}, Max: geom.Vec3{X: half, Y: half, Z: body.StandHeight}}.Move(p)
}

// drop returns where a hull at p comes to rest.
func drop(m *level.Map, p geom.Vec3) geom.Vec3 {
	hit, _ := m.Sweep(body.State{Pos: p}.Hull(), geom.Vec3{Z: -p.Z - 1}, nil)
	return p.Sub(geom.Vec3{Z: hit.Dist})
}

var stepUp = geom.Vec3{Z: body.StepHeight}

// walkable reports whether a straight walk from a ends at b, with the door open.
func walkable(m *level.Map, a, b geom.Vec3) bool {
	return trial(m, a, b, func(p geom.Vec3) bool { return !m.Overlap(body.State{Pos: p}.Hull(), nil) })
}

// trial feels its way along the floor from a to b, and asks fits about each
// place, a step above the floor. It allows drops only on the way down to b.
func trial(m *level.Map, a, b geom.Vec3, fits func(geom.Vec3) bool) bool {
	steps := math.Ceil(geom.Clamp(a.XY().Dist(b.XY())/probe, 1, 256))
	p := a
	for i := 1.0; i <= steps; i++ {
		p = a.XY().Lerp(b.XY(), i/steps).WithZ(p.Z).Add(stepUp)
		if !fits(p) {
			return false
		}
		p = drop(m, p)
	}
	return math.Abs(p.Z-b.Z) < body.StepHeight/2
}

// generator builds a graph from a map's geometry.
type generator struct {
	*Graph
	// traps are where a walker must not stray: the pad, teleporter and lift shaft.
	traps [3]geom.Box
}

func generate(m *level.Map) *Graph {
	shaft := m.Lift.Low
	shaft.Max.Z += m.Lift.Rise - body.StepHeight
	pad := m.Pad.Trigger
	pad.Max.Z += 1 // trial walks are tested a step above the floor
	g := generator{&Graph{m: m}, [3]geom.Box{pad, m.Teleporter.Trigger, shaft}}

	foot := func(b geom.Box) geom.Vec3 { return b.Center().XY().WithZ(b.Min.Z) }
	g.Pad = g.place(foot(m.Pad.Trigger))
	g.Teleporter = g.place(foot(m.Teleporter.Trigger))
	g.Door = g.place(foot(m.Door.Closed))
	axle := m.Lift.Low.Center().XY()
	g.Lift = g.place(axle.AddScaled(axle.Sub(m.Lift.Landing.XY()).Unit(), 2.5).WithZ(m.Lift.Low.Max.Z))
	g.Landing = g.place(m.Lift.Landing)
	target, exit := g.place(m.Pad.Target), g.place(m.Teleporter.Exit)
	for _, p := range m.Pickups {
		g.Pickups = append(g.Pickups, g.place(p.Pos))
	}
	for _, side := range [2]float64{-2, 2} {
		g.place(foot(m.Door.Closed).Add(geom.Vec3{Y: side}))
	}
	for _, side := range [2]float64{-2, 2} {
		if p := foot(m.Teleporter.Trigger).Add(geom.Vec3{Y: side}); m.Bounds.Contains(p) {
			g.place(p)
		}
	}
	fixed := len(g.Nodes)
	g.sample()
	g.connect()
	g.Nodes[g.Pad].Edges = []Edge{{target, Pad, 8}}
	g.Nodes[g.Teleporter].Edges = []Edge{{exit, Teleport, 1}}
	g.Nodes[g.Lift].Edges = append(g.Nodes[g.Lift].Edges, Edge{g.Landing, Lift, 18})
	g.prune(fixed)
	g.link()
	return g.Graph
}

func (g *generator) place(p geom.Vec3) int {
	g.Nodes = append(g.Nodes, Node{Pos: drop(g.m, p.Add(stepUp))})
	return len(g.Nodes) - 1
}

// sample spreads waypoints over the top of every solid brush, in rows centred
// on it, so that narrow ramps and bridges get a line down their middle.
func (g *generator) sample() {
	for _, b := range slices.Backward(g.m.Brushes) { // the ground, which is first, fills in last
		if b.Role != level.Solid {
			continue
		}
		size, center := b.Box.Max.Sub(b.Box.Min), b.Box.Center()
		nx, ny := math.Ceil(size.X/spacing-0.3), math.Ceil(size.Y/spacing-0.3)
		for i := 0.0; i < nx; i++ {
			for j := 0.0; j < ny; j++ {
				offset := geom.Vec2{X: i - geom.Mul(nx-1, 0.5), Y: j - geom.Mul(ny-1, 0.5)}
				g.offer(center.XY().AddScaled(offset, spacing).WithZ(b.Box.Max.Z + level.Skin))
			}
		}
	}
}

// offer adds a waypoint under p, or a little aside, where there is room and no other.
func (g *generator) offer(p geom.Vec3) {
	for _, nudge := range [...]geom.Vec3{{}, {X: 0.75}, {X: -0.75}, {Y: 0.75}, {Y: -0.75}} {
		q := p.Add(nudge)
		if !g.m.Bounds.Contains(q) || g.m.Overlap(roomyHull(q), nil) {
			continue
		}
		q = drop(g.m, q)
		if g.m.Overlap(roomyHull(q.Add(stepUp)), g.traps[:]) {
			continue
		}
		if !slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.Pos.Dist(q) < 1 }) {
			g.Nodes = append(g.Nodes, Node{Pos: q})
		}
		return
	}
}

// connect joins every pair of near waypoints with a walk between them.
func (g *generator) connect() {
	for i := range g.Nodes {
		a := &g.Nodes[i]
		for j, b := range g.Nodes {
			if i == j || a.Pos.XY().Dist(b.Pos.XY()) > maxEdge {
				continue
			}
			traps := g.traps
			if j == g.Pad || j == g.Teleporter {
				traps[j] = geom.Box{} // they are the first two nodes, as they are the first two traps
			}
			if trial(g.m, a.Pos, b.Pos, g.clear(a.Pos, b.Pos, traps[:])) && g.wideEnough(a.Pos, b.Pos) {
				a.Edges = append(a.Edges, Edge{j, Walk, a.Pos.Dist(b.Pos)})
			}
		}
	}
}

// wideEnough reports whether a walk above the ground also works a little to
// each side, and so does not balance on an edge.
func (g *generator) wideEnough(a, b geom.Vec3) bool {
	if max(a.Z, b.Z) < body.StepHeight {
		return true
	}
	side := b.Sub(a).Cross(geom.Vec3{Z: 1}).Unit().Scale(margin)
	return walkable(g.m, a.Add(side), b.Add(side)) && walkable(g.m, a.Sub(side), b.Sub(side))
}

// clear returns the test for a trial walk from a to b. Off a ledge the roomy
// hull would catch on the wall just left, so the margin applies at the higher level.
func (g *generator) clear(a, b geom.Vec3, traps []geom.Box) func(geom.Vec3) bool {
	return func(p geom.Vec3) bool {
		if g.m.Overlap(body.State{Pos: p}.Hull(), traps) {
			return false
		}
		if a.Z-b.Z > 2 {
			p.Z = a.Z + body.StepHeight
		}
		return !g.m.Overlap(roomyHull(p), traps)
	}
}

// prune removes the sampled waypoints that cannot be reached, such as those on
// roofs. The first fixed nodes keep their numbers.
func (g *generator) prune(fixed int) {
	reached := make([]bool, len(g.Nodes))
	reached[g.Door] = true
	for queue := []int{g.Door}; len(queue) > 0; queue = queue[1:] {
		for _, e := range g.Nodes[queue[0]].Edges {
			if !reached[e.To] {
				reached[e.To], queue = true, append(queue, e.To)
			}
		}
	}
	number := make([]int, len(g.Nodes))
	var kept []Node
	for i, n := range g.Nodes {
		if reached[i] || i < fixed {
			number[i], kept = len(kept), append(kept, n)
		}
	}
	for _, n := range kept {
		for i := range n.Edges {
			n.Edges[i].To = number[n.Edges[i].To]
		}
	}
	g.Nodes = kept
}
