package history

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTracksInOneStoreAgreeWithPlainLists(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var tracks [6]Track
	var store Store
	for range 60 {
		limit := []int{1, 3, 5, 20, 90}[rng.IntN(5)]
		var lists [len(tracks)][]int64
		var now [len(tracks)]int64
		for i := range tracks {
			tracks[i].Reset(&store, 1, limit)
		}
		for range 900 {
			i := rng.IntN(len(tracks))
			track, ticks, tick := &tracks[i], lists[i], now[i]
			if rng.IntN(8) == 0 {
				tick -= rng.Int64N(6) + rng.Int64N(20)/19*70
				track.Truncate(tick)
				ticks = slices.DeleteFunc(ticks, func(v int64) bool { return v > tick })
			} else {
				tick += 1 + rng.Int64N(4)/3*rng.Int64N(9) + rng.Int64N(40)/39*70
				track.Put(tick, []int64{8*tick + int64(i)})
				ticks = append(ticks, tick)
				ticks = ticks[max(len(ticks)-limit, 0):]
			}
			lists[i], now[i] = ticks, tick
			want := func(at int64) []int64 {
				if n, _ := slices.BinarySearch(ticks, at+1); n > 0 {
					return []int64{8*ticks[n-1] + int64(i)}
				}
				return nil
			}
			for at := tick - 80; at <= tick+1; at++ {
				got, before := track.Pair(at, 2)
				if track.Has(at) != slices.Contains(ticks, at) || !slices.Equal(got, want(at)) || !slices.Equal(before, want(at-2)) {
					t.Fatalf("at %d of %v: Has is %v and Pair %v, %v", at, ticks, track.Has(at), got, before)
				}
				if !slices.Equal(track.At(at), want(at)) {
					t.Fatalf("at %d of %v: got %v, want %v", at, ticks, track.At(at), want(at))
				}
			}
		}
	}
}

func TestSpareAndShrinkKeepWhatTheyPromise(t *testing.T) {
	const limit, keep = 20, 15
	rng := rand.New(rand.NewPCG(3, 4))
	var tracks [6]Track
	var lists [len(tracks)][]int64
	var store Store
	for i := range tracks {
		tracks[i].Reset(&store, 1, limit)
	}
	for tick := int64(0); tick < 5000; tick++ {
		for i := range tracks {
			track, needed := &tracks[i], min(tracks[i].Len(), 3)
			switch {
			case i == 0 && tick%keep != 0: // it seldom changes
				continue
			case rng.IntN(30) == 0:
				track.Shrink()
			default:
				needed = min(track.Len()-max(track.Index(tick-keep)-1, 0)+1, limit)
				track.Spare(tick - keep)
				track.Put(tick, []int64{8*tick + int64(i)})
				lists[i] = append(lists[i], tick)
			}
			if track.Len() < needed {
				t.Fatalf("tick %d: track %d has %d samples, and needs %d", tick, i, track.Len(), needed)
			}
			kept := lists[i][len(lists[i])-track.Len():]
			for at := tick - 70; at <= tick; at++ {
				n, has := slices.BinarySearch(kept, at)
				if track.Has(at) != has || has && (track.Index(at) != n || track.At(at)[0] != 8*at+int64(i)) {
					t.Fatalf("tick %d: track %d has %v at %d, of %v", tick, i, track.At(at), at, kept)
				}
			}
		}
	}
	if tracks[0].capacity != smallCapacity || store.Values() > 7*2*limit {
		t.Errorf("the quiet track has room for %d samples, and the store for %d values", tracks[0].capacity, store.Values())
	}
}
