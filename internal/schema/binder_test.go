package schema

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestNearestRoundsHalvesToEven(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		half := float64(random.Int64N(2*maxSteps)-maxSteps) / float64(int64(1)<<random.IntN(37))
		half = math.Floor(half) + 0.5
		for _, v := range []float64{half, math.Nextafter(half, math.Inf(1)), math.Nextafter(half, math.Inf(-1)), half - 0.5} {
			if got, want := nearest(v), int64(math.RoundToEven(v)); got != want {
				t.Fatalf("%v rounds to %d, want %d", v, got, want)
			}
		}
	}
}
