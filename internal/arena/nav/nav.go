// Package nav finds the way around the arena's maps, for bots and the monster.
//
// To reach a spot, make a [Route] and call [Route.Steer] every tick. [Graph]
// offers the waypoints and next hops beneath that.
package nav

import (
	"math"
	"sync"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// Way is how an edge is travelled.
type Way uint8

// The ways.
const (
	Walk     Way = iota // straight there, down drops and through the door too
	Pad                 // thrown from the jump pad, steering in the air
	Teleport            // from the teleporter to its exit
	Lift                // wait for the lift, ride it up and step off
)

// Edge is a one-way link to a node.
type Edge struct {
	To  int
	Way Way
	// cost is in metres of walking.
	cost float64
}

// Node is a waypoint on a floor.
type Node struct {
	Pos   geom.Vec3
	Edges []Edge
}

// Graph is the waypoints of a map. It is shared: never change one.
type Graph struct {
	// Nodes can all be reached from each other. A walker cannot stay on the pad's or the
	// teleporter's, which move them on at once.
	Nodes []Node
	// Pickups holds the node of each of the map's pickups, in their order.
	Pickups []int
	// Pad, Teleporter and Door are the nodes in those mechanisms. Lift is the
	// node to wait for the lift at, and Landing the one at its top.
	Pad, Teleporter, Door, Lift, Landing int

	m *level.Map
	// hops[goal][from] is the index of the edge to take, or noHop.
	hops [][]uint8
}

const noHop = math.MaxUint8

var graphs [level.Count]struct {
	once  sync.Once
	graph *Graph
}

// Get returns the graph of level.Get(index), which it builds on first use.
func Get(index int) *Graph {
	g := &graphs[level.Wrap(index)]
	g.once.Do(func() { g.graph = generate(level.Get(index)) })
	return g.graph
}

// Next returns the first edge of the shortest way between two nodes, and false
// if they are the same.
func (g *Graph) Next(from, goal int) (Edge, bool) {
	if hop := g.hops[goal][from]; hop != noHop {
		return g.Nodes[from].Edges[hop], true
	}
	return Edge{}, false
}

// Nearest returns a node close to p, preferring one that can be reached by a straight walk. It
// looks at every node, so keep the answer rather than ask each tick.
func (g *Graph) Nearest(p geom.Vec3) int {
	// Keep the few closest in order, counting height as worse than distance.
	var closest [8]struct {
		node  int
		score float64
	}
	for i := range closest {
		closest[i].score = math.MaxFloat64
	}
	for i := range g.Nodes {
		d := g.Nodes[i].Pos.Sub(p)
		d.Z *= 3
		score := d.Dot(d)
		for j := len(closest) - 1; j >= 0 && score < closest[j].score; j-- {
			if j+1 < len(closest) {
				closest[j+1] = closest[j]
			}
			closest[j].node, closest[j].score = i, score
		}
	}
	for _, c := range closest {
		if walkable(g.m, p, g.Nodes[c.node].Pos) {
			return c.node
		}
	}
	return closest[0].node
}

// link fills in the next hops: for each goal it spreads costs backwards along
// the edges until none improves.
func (g *Graph) link() {
	type inbound struct{ from, edge int }
	n := len(g.Nodes)
	into := make([][]inbound, n)
	for from, node := range g.Nodes {
		for i, e := range node.Edges {
			into[e.To] = append(into[e.To], inbound{from, i})
		}
	}
	g.hops = make([][]uint8, n)
	cost, queued := make([]float64, n), make([]bool, n)
	var queue []int
	for goal := range n {
		hops := make([]uint8, n)
		for i := range n {
			cost[i], hops[i] = math.MaxFloat64, noHop
		}
		cost[goal], queue = 0, append(queue[:0], goal)
		for head := 0; head < len(queue); head++ {
			to := queue[head]
			queued[to] = false
			for _, in := range into[to] {
				if c := cost[to] + g.Nodes[in.from].Edges[in.edge].cost; c < cost[in.from] {
					cost[in.from], hops[in.from] = c, uint8(in.edge)
					if !queued[in.from] {
						queued[in.from] = true
						queue = append(queue, in.from)
					}
				}
			}
		}
		g.hops[goal] = hops
	}
}
