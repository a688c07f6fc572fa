package history

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestATrackAgreesWithAPlainList(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var track Track
	for range 200 {
		limit, tick := 1+rng.IntN(20), rng.Int64N(3)
		track.Reset(1, limit)
		var ticks []int64
		for range 100 {
			if rng.IntN(8) == 0 {
				tick -= rng.Int64N(6)
				track.Truncate(tick)
				ticks = slices.DeleteFunc(ticks, func(v int64) bool { return v > tick })
			} else {
				tick += 1 + rng.Int64N(4)/3*rng.Int64N(9)
				track.Put(tick, []int64{-tick})
				ticks = append(ticks, tick)
				ticks = ticks[max(len(ticks)-int(track.capacity), 0):]
			}
			for at := tick - 40; at <= tick+1; at++ {
				var want []int64
				if i, _ := slices.BinarySearch(ticks, at+1); i > 0 {
					want = []int64{-ticks[i-1]}
				}
				if got, _ := track.Pair(at, 1); track.Has(at) != slices.Contains(ticks, at) || !slices.Equal(got, want) {
					t.Fatalf("at %d of %v: Has is %v and Pair %v", at, ticks, track.Has(at), got)
				}
				if track.Touch(at); !slices.Equal(track.At(at), want) {
					t.Fatalf("at %d of %v: got %v, want %v", at, ticks, track.At(at), want)
				}
			}
		}
	}
}
