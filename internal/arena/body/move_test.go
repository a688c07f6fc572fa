package body

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

var rates = []int{10, 20, 60, 128, 256}

// sim steps one player and rounds their state as the netcode does.
type sim struct {
	State
	m          *level.Map
	rate, tick int
	door       float64
	movers     [2]geom.Box
}

func round(x, steps float64) float64 { return float64(math.Round(x*steps) / steps) }

func roundVec(v geom.Vec3, steps float64) geom.Vec3 {
	return geom.Vec3{X: round(v.X, steps), Y: round(v.Y, steps), Z: round(v.Z, steps)}
}

func (s *sim) step(in Intent) {
	s.tick++
	in.Dt = 1 / float64(s.rate)
	s.movers = s.m.Movers(float64(s.tick)/float64(s.rate), s.door)
	s.State = Step(s.m, s.movers[:], s.State, in)
	s.Pos, s.Vel, s.Crouch = roundVec(s.Pos, 1024), roundVec(s.Vel, 256), round(s.Crouch, 32)
}

func (s *sim) run(seconds float64, in Intent) {
	for range int(seconds * float64(s.rate)) {
		s.step(in)
	}
}

func (s *sim) put(x, y, z float64) {
	s.State = State{Pos: geom.Vec3{X: x, Y: y, Z: z}}
	s.run(0.5, Intent{})
}

func eachRate(t *testing.T, index int, test func(*sim)) {
	t.Helper()
	for _, rate := range rates {
		if test(&sim{m: level.Get(index), rate: rate}); t.Failed() {
			t.Fatalf("on map %d at %d Hz", index, rate)
		}
	}
}

func ahead(yaw float64) Intent { return Intent{Move: geom.Vec2{Y: 1}, Yaw: yaw} }

// wander plays one random burst, now and then from the lift, the doorway or a
// blast, and calls each after every step.
func (s *sim) wander(rng *rand.Rand, each func()) {
	switch rng.IntN(20) {
	case 0:
		s.State = State{Pos: s.m.Spawns[rng.IntN(len(s.m.Spawns))].Pos}
	case 1:
		s.State = State{Pos: s.m.Lift.Low.Center().XY().WithZ(4.25)}
	case 2:
		s.State = State{Pos: s.m.Door.Closed.Center().XY().WithZ(0)}
	case 3, 4:
		s.State = s.Push(geom.Angles{Yaw: float64(rng.IntN(360)), Pitch: float64(rng.IntN(120) - 40)}.Forward().Scale(float64(rng.IntN(70))))
	}
	in := ahead(float64(rng.IntN(32)) * 11.25)
	in.Jump, in.Crouch = rng.IntN(4) == 0, rng.IntN(4) == 0
	doorSpeed := float64(rng.IntN(2)*6-3) / float64(s.rate)
	for range 1 + rng.IntN(s.rate) {
		s.door = geom.Clamp(s.door+doorSpeed, 0, 1)
		s.step(in)
		each()
	}
}

func TestRandomWalkNeverSinksSticksOrJitters(t *testing.T) {
	for index := range level.Count {
		eachRate(t, index, func(s *sim) {
			rng := rand.New(rand.NewPCG(uint64(index), uint64(s.rate)))
			s.Pos = s.m.Spawns[0].Pos
			for range 2500 {
				s.wander(rng, func() {
					slack := geom.Vec3{X: 1, Y: 1, Z: 1}.Scale(1.0 / 1024)
					h := geom.Box{Min: s.Hull().Min.Add(slack), Max: s.Hull().Max.Sub(slack)}
					if s.m.Overlap(h, s.movers[:]) || !s.m.Bounds.Contains(s.Pos) {
						t.Fatalf("map %d, %d Hz: inside something: %+v, movers %v", index, s.rate, s.State, s.movers)
					}
				})
				if rng.IntN(8) == 0 {
					checkRest(t, *s)
				}
			}
		})
	}
}

// checkRest lets go of the controls, expects a constant state, and then walks away.
func checkRest(t *testing.T, s sim) {
	for i := 0; i < 10*s.rate && (!s.OnGround || s.Vel != geom.Vec3{}); i++ {
		s.step(Intent{})
	}
	s.run(0.3, Intent{})
	rest := s.State
	if s.m.Lift.Low.Nearest(s.Pos).XY().Dist(s.Pos.XY()) < 1 {
		return
	}
	if s.run(0.3, Intent{}); s.State != rest || !s.OnGround {
		t.Fatalf("%d Hz: not at rest: %+v, then %+v", s.rate, rest, s.State)
	}
	for yaw := 0.0; yaw < 360; yaw += 90 {
		if s.run(0.2, ahead(yaw)); s.Pos.Dist(rest.Pos) > 0.3 {
			return
		}
	}
	t.Fatalf("%d Hz: stuck at %+v", s.rate, rest)
}

func TestSpeedAndJumpAreTheSameAtEveryRate(t *testing.T) {
	eachRate(t, 0, func(s *sim) {
		s.put(-16, -15, 0)
		s.run(1, Intent{Move: geom.Vec2{X: 1, Y: 1}, Yaw: 135})
		if s.Vel.Dist(geom.Vec3{Y: WalkSpeed}) > 0.02 {
			t.Errorf("walks at %v", s.Vel)
		}
		peak := 0.0
		for s.step(Intent{Jump: true}); !s.OnGround; s.step(Intent{}) {
			peak = max(peak, s.Pos.Z)
		}
		if math.Abs(peak-1.31) > 0.03 {
			t.Errorf("jumps %v m", peak)
		}
	})
}

func TestRampsStepsAndWallsKeepAPlayerMoving(t *testing.T) {
	for _, c := range []struct {
		name                      string
		x, y, z, yaw, seconds, up float64
		least                     float64
	}{
		{"up a ramp", 16, 0, 0, 180, 1.8, 4, 11.8},
		{"down a ramp", 4, 0, 4, 0, 1.8, 0, 11.8},
		{"up steps", 15, -6, 0, 0, 1, 1.5, 6.3},
		{"down steps", 22, -6, 1.5, 180, 1, 0, 6.3},
		{"along a wall", -25.5, -15, 0, 110, 1, 0, 6},
	} {
		eachRate(t, 0, func(s *sim) {
			s.put(c.x, c.y, c.z)
			from := s.Pos
			for range int(c.seconds * float64(s.rate)) {
				if s.step(ahead(c.yaw)); !s.OnGround {
					t.Errorf("%s: left the ground at %v", c.name, s.Pos)
				}
			}
			if s.Pos.XY().Dist(from.XY()) < c.least || math.Abs(s.Pos.Z-c.up) > 0.01 {
				t.Errorf("%s: ended at %v", c.name, s.Pos)
			}
		})
	}
}

func TestStepsCostNoSpeedFromAnyStart(t *testing.T) {
	eachRate(t, 0, func(s *sim) {
		for i := range 100 {
			s.put(15+float64(i)/1024, -7.5, 0)
			if s.run(0.8, ahead(20)); s.Vel.Dist(geom.Angles{Yaw: 20}.Forward().Scale(WalkSpeed)) > 0.1 || s.Pos.Z < 1.5 {
				t.Fatalf("%d Hz, start %d: %+v", s.rate, i, s.State)
			}
		}
	})
}

func TestNoStandingUpUnderACeiling(t *testing.T) {
	m := level.Get(0)
	s := State{Pos: m.Monster.Pos, Crouch: 1}
	roof := []geom.Box{hull(s.Pos.Add(geom.Vec3{Z: 1.5}), 1)}
	if under, open := Step(m, roof, s, Intent{Dt: 0.1}), Step(m, nil, s, Intent{Dt: 0.1}); under.Crouch != 1 || open.Crouch == 1 {
		t.Fatalf("crouch %v under a roof, %v in the open", under.Crouch, open.Crouch)
	}
}

func TestLiftCarriesWithoutSliding(t *testing.T) {
	for index := range level.Count {
		for _, offset := range []float64{0, -1.75} { // in the middle, and on the very edge
			eachRate(t, index, func(s *sim) {
				c := s.m.Lift.Low.Center()
				s.put(c.X+offset, c.Y, 0.2)
				for range 17 * s.rate {
					s.step(Intent{})
					if gap := s.Pos.Z - s.movers[0].Max.Z; !s.OnGround || s.Pos.X != c.X+offset || s.Pos.Y != c.Y || gap < -0.001 || gap > 0.01 {
						t.Fatalf("%d Hz: %+v on a lift at %v", s.rate, s.State, s.movers[0].Max.Z)
					}
				}
			})
		}
	}
}

func TestPadLandsOnItsTarget(t *testing.T) {
	for index := range level.Count {
		eachRate(t, index, func(s *sim) {
			pad := s.m.Pad
			s.put(pad.Trigger.Center().X, pad.Trigger.Center().Y, 0)
			for s.State = s.Launch(pad.Velocity); !s.OnGround; {
				s.step(Intent{})
			}
			if s.Pos.Dist(pad.Target) > 0.8 {
				t.Errorf("landed at %v, not %v", s.Pos, pad.Target)
			}
		})
	}
}

func TestSameBitsOnEveryCPU(t *testing.T) {
	h := fnv.New64a()
	for index := range level.Count {
		s, rng := sim{m: level.Get(index), rate: 60}, rand.New(rand.NewPCG(5, 6))
		s.Pos = s.m.Spawns[0].Pos
		for range 300 {
			s.wander(rng, func() {})
			aim := geom.Angles{Yaw: float64(rng.IntN(360)), Pitch: float64(rng.IntN(100) - 50)}
			hit, _ := s.m.Trace(geom.Ray{From: Eye(s.Pos, s.Crouch), Dir: aim.Forward()}, 100, s.movers[:])
			for _, v := range []any{s.State, hit, s.Pose(aim).Figure(), MonsterPose{s.Pos, aim, s.Stride}.Figure()} {
				if err := binary.Write(h, binary.LittleEndian, v); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	if got, want := h.Sum64(), uint64(0x681f8f0c6438e17f); got != want {
		t.Fatalf("hash %#x, want %#x", got, want)
	}
}

func TestNothingAllocates(t *testing.T) {
	s := sim{m: level.Get(0), rate: 60}
	s.put(16, 0, 0)
	if n := testing.AllocsPerRun(100, func() {
		s.step(ahead(180))
		r := geom.Ray{From: Eye(s.Pos, 0), Dir: geom.Vec3{Z: -1}}
		s.m.Trace(r, 100, s.movers[:])
		s.Pose(geom.Angles{}).Hit(r, 100)
		MonsterPose{Pos: s.Pos}.Hit(r, 100)
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func BenchmarkStep(b *testing.B) {
	s, rng := sim{m: level.Get(0), rate: 60}, rand.New(rand.NewPCG(1, 2))
	s.Pos = s.m.Spawns[0].Pos
	var states []State
	for len(states) < 20000 {
		s.wander(rng, func() { states = append(states, s.State) })
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		Step(s.m, s.movers[:], states[i%len(states)], Intent{Move: geom.Vec2{Y: 1}, Yaw: float64(i / 30 % 360), Dt: 1.0 / 60})
	}
}
