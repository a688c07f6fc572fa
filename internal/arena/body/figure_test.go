package body

import (
	"math/rand/v2"
	"testing"

	"github.com/hindcast/hindcast/geom"
)

func TestBoundsHoldEveryPose(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	check := func(bounds geom.Sphere, bones []Bone) {
		for i, b := range bones {
			reach := max(b.A.Dist(bounds.Center), b.B.Dist(bounds.Center)) + b.Radius
			if !(reach <= bounds.Radius) || min(b.A.Z, b.B.Z)-b.Radius < -0.03 {
				t.Fatalf("bone %d, %v, is out of bounds or under the floor", i, b)
			}
		}
	}
	for range 20000 {
		p := Pose{
			Aim:    geom.Angles{Yaw: rng.Float64() * 360, Pitch: rng.Float64()*178 - 89},
			Crouch: rng.Float64()*2 - 0.5, Speed: rng.Float64() * 12,
			Stride: geom.Angle(rng.Float64() * 360), Drift: geom.Angle(rng.Float64() * 360),
		}
		monster := MonsterPose{Aim: p.Aim, Phase: p.Stride}
		figure, drone := p.Figure(), monster.Figure()
		check(p.Bounds(), figure[:])
		check(monster.Bounds(), drone[:])
		if _, ok := figure[Chest].Hit(geom.Ray{From: p.Center(), Dir: geom.Vec3{Z: 1}}); !ok {
			t.Fatalf("%+v: Center is not in the chest", p)
		}
	}
}

func TestShotsFindTheNearestPart(t *testing.T) {
	for _, c := range []struct {
		crouch, y, z, reach float64
		part                Part
		hit                 bool
	}{
		{0, 0, 1.66, 20, Head, true}, {0, 0, 1.05, 20, Torso, true}, {0, 0.13, 0.5, 20, Limb, true},
		{0, 0, 0.2, 20, 0, false}, {0, 0, 1.66, 9, 0, false}, {1, 0, 1.66, 20, 0, false}, {1, 0, 1.11, 20, Head, true},
	} {
		hit, ok := Pose{Crouch: c.crouch}.Hit(geom.Ray{From: geom.Vec3{X: 10, Y: c.y, Z: c.z}, Dir: geom.Vec3{X: -1}}, c.reach)
		if ok != c.hit || hit.Part != c.part {
			t.Errorf("%+v: got %v, %v", c, hit, ok)
		}
	}
	for side, want := range map[float64]Part{1: Head, -1: Torso} {
		hit, ok := MonsterPose{}.Hit(geom.Ray{From: geom.Vec3{X: 10 * side, Z: 1.5}, Dir: geom.Vec3{X: -side}}, 20)
		if !ok || hit.Part != want {
			t.Errorf("monster from side %v: got %v, %v", side, hit, ok)
		}
	}
}

func BenchmarkHit(b *testing.B) {
	for name, y := range map[string]float64{"near": 0, "far": 5} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Pose{Speed: 7, Stride: 40}.Hit(geom.Ray{From: geom.Vec3{X: 10, Y: y, Z: 1.2}, Dir: geom.Vec3{X: -1}}, 100)
			}
		})
	}
}
