package nav

import (
	"fmt"
	"math"
	"testing"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// follow plays a route with real movement, rounding and mechanisms, and returns
// where it ended and whether it arrived in time.
func follow(r Route, from geom.Vec3, rate int, start, seconds float64) (geom.Vec3, bool) {
	round := func(v geom.Vec3, n float64) geom.Vec3 {
		return geom.Vec3{X: math.Round(v.X*n) / n, Y: math.Round(v.Y*n) / n, Z: math.Round(v.Z*n) / n}
	}
	m, s, dt, door := r.g.m, body.State{Pos: from, OnGround: true}, 1/float64(rate), 0.0
	for now := start; now < start+seconds; now += dt {
		if s.Hull().Overlaps(m.Door.Trigger) {
			door = min(door+2*dt, 1)
		} else {
			door = max(door-2*dt, 0)
		}
		movers := m.Movers(now, door)
		dir, arrived := r.Steer(s, movers[0], dt)
		if arrived {
			return s.Pos, true
		}
		s = body.Step(m, movers[:], s, body.Intent{Move: body.MoveToward(dir, now*50), Yaw: now * 50, Dt: dt})
		if s.Hull().Overlaps(m.Pad.Trigger) {
			s = s.Launch(m.Pad.Velocity)
		}
		if s.Hull().Overlaps(m.Teleporter.Trigger) {
			s = body.State{Pos: m.Teleporter.Exit}
		}
		s.Pos, s.Vel = round(s.Pos, 1024), round(s.Vel, 256)
	}
	return s.Pos, false
}

func eachGraph(t *testing.T, test func(t *testing.T, g *Graph, rate int)) {
	for i := range level.Count {
		for _, rate := range []int{10, 60, 256} {
			t.Run(fmt.Sprint(level.Get(i).Name, rate), func(t *testing.T) { test(t, Get(i), rate) })
		}
	}
}

func TestEveryEdgeCanBeTravelled(t *testing.T) {
	eachGraph(t, func(t *testing.T, g *Graph, rate int) {
		for i, n := range g.Nodes {
			for _, e := range n.Edges {
				seconds, starts := stuckSeconds, 1 // too short for the route to look for another way
				if e.Way == Lift {
					seconds, starts = 13, 16
				}
				for start := range starts {
					r := g.Resume(Progress{Goal: e.To, To: e.To, Way: e.Way, From: n.Pos})
					if end, ok := follow(r, n.Pos, rate, float64(start)/2, seconds); !ok {
						t.Errorf("node %d at %.2f to %.2f by way %d: ended at %.2f", i, n.Pos, g.Nodes[e.To].Pos, e.Way, end)
					}
				}
			}
		}
	})
}

func TestEverySpawnLeadsToEveryLandmark(t *testing.T) {
	eachGraph(t, func(t *testing.T, g *Graph, rate int) {
		goals := append([]int{g.Pad, g.Teleporter, g.Door, g.Lift, g.Landing, g.Nearest(g.m.Monster.Pos)}, g.Pickups...)
		for i, s := range g.m.Spawns {
			for j, goal := range goals {
				if rate > 60 && (i+j)%8 != 0 {
					continue
				}
				if end, ok := follow(g.Route(goal), s.Pos, rate, float64(i), 25); !ok || goal != g.Teleporter && end.Dist(g.Nodes[goal].Pos) > 2 {
					t.Errorf("from %.2f to %.2f: ended at %.2f", s.Pos, g.Nodes[goal].Pos, end)
				}
			}
		}
	})
}

func TestEveryNodeHasAWayToEveryOther(t *testing.T) {
	for i := range level.Count {
		g, used := Get(i), map[Way]bool{}
		for from := range g.Nodes {
			for goal := range g.Nodes {
				e, ok := g.Next(from, goal)
				if used[e.Way] = true; ok != (from != goal) {
					t.Fatalf("map %d: no way from %v to %v", i, g.Nodes[from].Pos, g.Nodes[goal].Pos)
				}
			}
		}
		if len(used) != 4 {
			t.Errorf("map %d uses only the ways %v", i, used)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(float64(len(generate(level.Get(0)).Nodes)), "nodes")
	}
}
