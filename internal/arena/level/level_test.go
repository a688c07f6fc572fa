package level

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindcast/hindcast/geom"
)

func eachMap(t *testing.T, test func(*testing.T, *Map)) {
	for i := range Count {
		t.Run(Get(i).Name, func(t *testing.T) { test(t, Get(i)) })
	}
}

func randomRay(rng *rand.Rand, m *Map) geom.Ray {
	from := m.Spawns[rng.IntN(len(m.Spawns))].Pos.Add(at(rng.Float64()-0.5, rng.Float64()-0.5, 1.5))
	return geom.Ray{From: from, Dir: geom.Angles{Yaw: rng.Float64() * 360, Pitch: rng.Float64()*50 - 20}.Forward()}
}

// crossing returns where a ray passes through the front of a face.
func crossing(f Face, r geom.Ray) (float64, bool) {
	dist := f.Corners[0].Sub(r.From).Dot(f.Normal) / r.Dir.Dot(f.Normal)
	for i, a := range f.Corners {
		if f.Corners[(i+1)%len(f.Corners)].Sub(a).Cross(r.At(dist).Sub(a)).Dot(f.Normal) < 0 {
			return 0, false
		}
	}
	return dist, dist >= 0 && r.Dir.Dot(f.Normal) < 0
}

func TestRaysStopAtTheFacesThatAreDrawn(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map) {
		movers := m.Movers(3, 0.25)
		faces := append(Brush{Box: movers[0]}.Faces(), Brush{Box: movers[1]}.Faces()...)
		for _, b := range m.Brushes {
			if b.Role == Solid {
				faces = append(faces, b.Faces()...)
			}
		}
		rng := rand.New(rand.NewPCG(1, 2))
		for range 3000 {
			r, want := randomRay(rng, m), Hit{Dist: 200}
			for _, f := range faces {
				if d, ok := crossing(f, r); ok && d < want.Dist {
					want.Dist, want.Normal = d, f.Normal
				}
			}
			got, ok := m.Trace(r, 200, movers[:])
			if ok != (want.Dist < 200) || math.Abs(got.Dist-want.Dist) > 1e-6 || got.Normal.Dist(want.Normal) > 1e-9 {
				t.Fatalf("%v: got %v, want %v", r, got, want)
			}
		}
	})
}

func TestSweptBoxesPassThroughNothing(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map) {
		rng := rand.New(rand.NewPCG(3, 4))
		for range 1000 {
			r := randomRay(rng, m)
			box, delta := post(r.From, 0.25, 0.4), r.Dir.Scale(500)
			hit, ok := m.Sweep(box, delta, nil)
			if !ok {
				t.Fatalf("%v left the map", r)
			}
			for f := 0.0; f <= 1; f += 1.0 / 128 {
				if m.Overlap(box.Move(delta.Scale(hit.Fraction*f)), nil) {
					t.Fatalf("%v passed through a brush", r)
				}
			}
		}
	})
}

func TestSpotsAreClearAndOnAFloor(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map) {
		spots := []geom.Vec3{m.Teleporter.Exit, m.Pad.Target, m.Lift.Landing, m.Monster.Pos}
		for _, p := range m.Pickups {
			spots = append(spots, p.Pos)
		}
		for i, s := range m.Spawns {
			spots = append(spots, s.Pos)
			for _, before := range m.Spawns[:i] {
				if d := s.Pos.Dist(before.Pos); d < 1.5 || i < 32 && d < 5 {
					t.Errorf("spawn %d is %.1f m from another", i, d)
				}
			}
		}
		for _, p := range spots {
			if box := post(p, 0.5, 2); m.Overlap(box, nil) || !m.Overlap(box.Move(at(0, 0, -0.01)), nil) {
				t.Errorf("%v is in a brush or in the air", p)
			}
		}
		if m.Overlap(m.Monster.Patrol, nil) || !m.Monster.Patrol.Contains(m.Monster.Pos) {
			t.Error("the patrol is not open ground around the monster")
		}
	})
}

func TestLiftIsSmoothAndTheSameAfterSixtyDays(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map) {
		const rate, later = 60, 60 * 24 * 3600 * 60
		top := func(tick int) float64 { return m.Lift.Box(float64(tick) / rate).Max.Z }
		highest := 0.0
		for tick := range 20 * rate {
			if math.Abs(top(tick+later)-top(tick)) > 1e-8 || math.Abs(top(tick+1)-top(tick)) > 3.0/rate {
				t.Fatalf("tick %d: %v, then %v, and %v after 60 days", tick, top(tick), top(tick+1), top(tick+later))
			}
			highest = max(highest, top(tick))
		}
		if highest != m.Lift.Landing.Z {
			t.Fatalf("it rises to %v, not to its landing", highest)
		}
	})
}

func TestDoorBlocksTheViewOnlyWhenClosed(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map) {
		c := m.Door.Closed.Center()
		for openness, want := range []bool{false, true} {
			movers := m.Movers(0, float64(openness))
			if m.Visible(c.Add(at(1.4, -2, 0)), c.Add(at(1.4, 2, 0)), movers[:]) != want {
				t.Errorf("openness %d: want visible %v", openness, want)
			}
		}
	})
}

func BenchmarkTrace(b *testing.B) {
	m, rng := Get(0), rand.New(rand.NewPCG(1, 2))
	var rays [1024]geom.Ray
	for i := range rays {
		rays[i] = randomRay(rng, m)
	}
	movers := m.Movers(0, 0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		m.Trace(rays[i%len(rays)], 100, movers[:])
	}
}
