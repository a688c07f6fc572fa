package geom

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"
)

type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(1, 2))} }

func (d dice) upTo(most float64) float64 { return Mul(float64(d.Float64())-0.5, 2*most) }

func (d dice) vec(most float64) Vec3 { return Vec3{d.upTo(most), d.upTo(most), d.upTo(most)} }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func TestFunctionsAgreeWithPackageMath(t *testing.T) {
	d := newDice()
	for range 50000 {
		a, p, x := d.upTo(720), d.vec(10), d.upTo(700)
		near(t, "Sin", Sin(a), math.Sin(a*math.Pi/180), 4e-15)
		near(t, "Cos", Cos(a), math.Cos(a*math.Pi/180), 4e-15)
		near(t, "Atan2", Atan2(p.Y, p.X), math.Atan2(p.Y, p.X)*180/math.Pi, 1e-13)
		near(t, "Exp ratio", Exp(x)/math.Exp(x), 1, 1e-15)
	}
}

func TestSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for i, c := range [][2]float64{
		{Sin(180), 0}, {Cos(90), 0}, {Sin(-90), -1}, {Cos(360e12), 1}, {Sin(inf), nan}, {Cos(nan), nan},
		{Atan2(0, 0), 0}, {Atan2(0, -1), 180}, {Atan2(-1, 0), -90}, {Atan2(inf, inf), 45}, {Atan2(nan, 1), nan},
		{Exp(0), 1}, {Exp(inf), inf}, {Exp(-inf), 0}, {Exp(nan), nan},
		{float64(Angle(-1e-20).Wrap()), 0}, {float64(Angle(-725).Wrap()), 355}, {float64(Angle(nan).Wrap()), 0},
		{Angle(350).To(10), 20}, {float64(Angle(350).Lerp(10, 0.75)), 5},
		{Angles{350, 80}.Turn(Angles{10, 30}).Yaw, 0}, {Angles{0, -80}.Turn(Angles{0, -30}).Pitch, -MaxPitch},
		{Vec3{}.Unit().Len(), 0}, {Quat{}.Unit().W, 1}, {AxisAngle(Vec3{}, 30).W, 1},
	} {
		if c[0] != c[1] && (!math.IsNaN(c[0]) || !math.IsNaN(c[1])) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

func TestAnglesAndQuaternionsAgree(t *testing.T) {
	near(t, "yaw 90", Angles{Yaw: 90}.Forward().Y, 1, 0)
	d := newDice()
	for range 1000 {
		a := Angles{}.Turn(Angles{d.upTo(720), d.upTo(90)})
		q := AxisAngle(Vec3{Z: 2}, a.Yaw).Mul(AxisAngle(Vec3{Y: -1}, a.Pitch))
		near(t, "Forward", q.Rotate(Vec3{X: 1}).Dist(a.Forward()), 0, 1e-14)
		near(t, "Right", q.Rotate(Vec3{Y: -1}).Dist(a.Right()), 0, 1e-14)
		near(t, "Up", q.Rotate(Vec3{Z: 1}).Dist(a.Up()), 0, 1e-14)
		near(t, "Inverse", q.Inverse().Rotate(a.Up()).Z, 1, 1e-14)
		near(t, "Toward", Toward(a.Forward().Scale(3)).Forward().Dist(a.Forward()), 0, 1e-14)
		near(t, "Rotate", Vec2{Y: -1}.Rotate(a.Yaw).Dist(a.Right().XY()), 0, 1e-14)
		half := Quat{W: 1}.Lerp(AxisAngle(Vec3{Z: 1}, a.Yaw), 0.5).Rotate(Vec3{X: 1})
		near(t, "Lerp", half.Dist(Angles{}.Lerp(Angles{Yaw: a.Yaw}, 0.5).Forward()), 0, 1e-13)
	}
}

// Each shape is checked by marching along the ray with its distance function.
func TestHitsAgreeWithMarching(t *testing.T) {
	d, hits := newDice(), 0
	for i := range 3000 {
		r := Ray{d.vec(3), d.vec(1).Unit()}
		c := Capsule{d.vec(1), d.vec(1), 0.8}
		switch i % 10 {
		case 0:
			c.B = c.A
		case 1:
			r.Dir, c.B = Vec3{X: 1}, c.A.Add(Vec3{X: 1})
		}
		box := Box{c.A, c.A.Add(Vec3{1, 2, 0.5})}
		for name, s := range map[string]struct {
			hit func(Ray) (float64, bool)
			gap func(Vec3) float64
		}{
			"box":    {box.Hit, func(p Vec3) float64 { return box.Nearest(p).Dist(p) }},
			"sphere": {Sphere{c.A, 1}.Hit, func(p Vec3) float64 { return p.Dist(c.A) - 1 }},
			"capsule": {c.Hit, func(p Vec3) float64 {
				axis := c.B.Sub(c.A)
				return c.A.AddScaled(axis.Unit(), Clamp(p.Sub(c.A).Dot(axis.Unit()), 0, axis.Len())).Dist(p) - c.Radius
			}},
		} {
			want := 0.0
			for want < 20 && s.gap(r.At(want)) > 1e-9 {
				want += s.gap(r.At(want))
			}
			got, ok := s.hit(r)
			if ok != (want < 20) {
				t.Fatalf("%s %d: hit %v, but marched %v", name, i, ok, want)
			}
			if ok {
				hits++
				near(t, name, got, want, 1e-5)
			}
		}
	}
	if hits < 300 {
		t.Fatalf("only %d hits", hits)
	}
}

func sample(d dice) [16]float64 {
	a, v, w := Angles{d.upTo(720), d.upTo(90)}, d.vec(2), d.vec(2)
	r := Ray{v, a.Forward()}
	q := AxisAngle(v, a.Yaw).Mul(AxisAngle(w, a.Pitch)).Lerp(Quat{W: 1}, 0.3)
	box, _ := Box{Vec3{-1, -1, -1}, Vec3{1, 1, 1}}.Hit(r)
	sphere, _ := Sphere{w, 1.1}.Hit(r)
	capsule, _ := Capsule{w, a.Up(), 0.7}.Hit(r)
	return [...]float64{
		Sin(a.Yaw), Cos(a.Yaw), Atan2(v.X, v.Y), Exp(a.Pitch), Lerp(v.X*v.Y, w.X*w.Y, 0.3),
		v.Cross(w).Unit().Dot(a.Right()), v.Lerp(w, 0.3).Len(), v.XY().Rotate(a.Yaw).Unit().Dist(w.XY()),
		Vec3{X: v.X * w.Y}.Add(w).X, // a caller's product must not fuse with an inlined sum
		Toward(v).Lerp(a, 0.3).Yaw, a.Turn(Angles{v.X * 0.1, v.Y * 0.1}).Pitch, q.Rotate(w).X, r.At(1.7).Z,
		box, sphere, capsule,
	}
}

func TestSameBitsOnEveryCPU(t *testing.T) {
	d, h := newDice(), fnv.New64a()
	for range 5000 {
		if err := binary.Write(h, binary.LittleEndian, sample(d)); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := h.Sum64(), uint64(0x659781db7349c8f1); got != want {
		t.Fatalf("hash %#x, want %#x", got, want)
	}
}

func TestNothingAllocates(t *testing.T) {
	d := newDice()
	if n := testing.AllocsPerRun(100, func() { sample(d) }); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}
