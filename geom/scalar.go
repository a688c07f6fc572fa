// Package geom has the vectors, angles, rays and hit shapes of a game's rules,
// and gives the same bits on every CPU, so that a client predicts exactly what
// its server computes.
//
// Two things break that in ordinary Go. The compiler fuses a*b+c (and a/64+c)
// into one instruction on some CPUs, which rounds once instead of twice; write
// [Mul](a, b)+c or float64(a*b)+c instead. And math.Sin, Cos, Atan2, Exp, Pow
// and Hypot differ by CPU; use [Sin], [Cos], [Atan2] and [Exp]. math.Sqrt, Abs,
// Floor, Round and Mod are the same everywhere.
//
// Lengths are metres. Space is right-handed with Z up. Angles are degrees: yaw
// 0 looks along +X and grows counter-clockwise seen from above, and positive
// pitch looks up. Nothing in the package allocates.
package geom

import "math"

// Mul returns a*b, rounded, so that it never fuses with a later sum.
func Mul(a, b float64) float64 { return float64(a * b) }

// Clamp returns the value in [lo, hi] nearest to x. NaN stays NaN.
func Clamp(x, lo, hi float64) float64 {
	if x < lo {
		return lo
	}
	if x > hi {
		return hi
	}
	return x
}

// Lerp returns the value a fraction t of the way from a to b.
func Lerp(a, b, t float64) float64 {
	return float64(a) + float64((float64(b)-float64(a))*t)
}

const (
	radiansPerDegree = math.Pi / 180
	degreesPerRadian = 180 / math.Pi
)

// Taylor coefficients, highest power first. Each series is cut where its next
// term is below rounding error on the reduced range it is used for.
var (
	sinTerms = [...]float64{-1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
		1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1}
	cosTerms = [...]float64{1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600,
		-1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24, -1.0 / 2, 1}
	atanTerms = [...]float64{1.0 / 21, -1.0 / 19, 1.0 / 17, -1.0 / 15, 1.0 / 13,
		-1.0 / 11, 1.0 / 9, -1.0 / 7, 1.0 / 5, -1.0 / 3, 1}
	expTerms = [...]float64{1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800,
		1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1}
)

func polynomial(terms []float64, x float64) float64 {
	sum := terms[0]
	for _, c := range terms[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}

// eightTerms is polynomial written out, which takes a third of the instructions.
func eightTerms(t *[8]float64, x float64) float64 {
	sum := float64(float64(float64(t[0]*x)+t[1])*x) + t[2]
	sum = float64(float64(float64(sum*x)+t[3])*x) + t[4]
	sum = float64(float64(float64(sum*x)+t[5])*x) + t[6]
	return float64(sum*x) + t[7]
}

// SinCos returns the sine and cosine of an angle in degrees. Both are exact at
// multiples of 90, and NaN if the angle is not finite.
func SinCos(degrees float64) (sin, cos float64) {
	d := float64(degrees)
	if d == 0 { // as a level pitch is
		return d, 1
	}
	if !(math.Abs(d) < 1e9) {
		d = math.Mod(d, 360)
		if math.IsNaN(d) {
			return math.NaN(), math.NaN()
		}
	}
	quarters := math.Floor(float64(d*(1.0/90)) + 0.5)
	x := float64((d - float64(quarters*90)) * radiansPerDegree)
	xx := float64(x * x)
	s := float64(x * eightTerms(&sinTerms, xx))
	c := float64(eightTerms((*[8]float64)(cosTerms[:]), xx)*xx) + cosTerms[8]
	switch int(quarters) & 3 {
	case 1:
		return c, 0 - s // 0-s is +0 where -s would be -0
	case 2:
		return 0 - s, -c
	case 3:
		return -c, s
	}
	return s, c
}

// Sin returns the sine of an angle in degrees.
func Sin(degrees float64) float64 {
	s, _ := SinCos(degrees)
	return s
}

// Cos returns the cosine of an angle in degrees.
func Cos(degrees float64) float64 {
	_, c := SinCos(degrees)
	return c
}

// Atan2 returns the direction of the point (x, y) in degrees, in [-180, 180].
// It is 0 at the origin.
func Atan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	var a float64
	switch {
	case ax == 0 && ay == 0:
		return 0
	case ax == ay:
		a = 45
	case ax > ay:
		a = atanUnit(ay / ax)
	default:
		a = 90 - atanUnit(ax/ay)
	}
	if x < 0 {
		a = 180 - a
	}
	if y < 0 {
		return -a
	}
	return a
}

// atanUnit returns the arc tangent in degrees of t in [0, 1].
func atanUnit(t float64) float64 {
	for range 2 { // halve the angle twice, which leaves t under 0.2
		t /= 1 + math.Sqrt(1+float64(t*t))
	}
	return float64(t * polynomial(atanTerms[:], float64(t*t)) * (4 * degreesPerRadian))
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	// ln 2 in two parts, the first short enough that k times it is exact.
	const ln2High = 744261118.0 / (1 << 30)
	const ln2Low = math.Ln2 - ln2High
	k := math.Floor(float64(x*math.Log2E) + 0.5)
	r := float64(x) - float64(k*ln2High) - float64(k*ln2Low)
	return math.Ldexp(polynomial(expTerms[:], r), int(k))
}
