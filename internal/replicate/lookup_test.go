package replicate

import (
	"math/rand/v2"
	"testing"
)

func TestALookupAgreesWithAMap(t *testing.T) {
	const indexes = 700
	var l lookup
	l.cover(indexes)
	want, r := map[int32]handle{}, rand.New(rand.NewPCG(1, 2))
	for n := range 100_000 {
		if index := r.Int32N(indexes); want[index] == 0 {
			want[index] = handle(n + 1)
			l.add(index, want[index])
		} else {
			delete(want, index)
			l.remove(index)
		}
		if index := r.Int32N(indexes); l.get(index) != want[index] {
			t.Fatalf("after %d changes index %d has handle %d, want %d", n, index, l.get(index), want[index])
		}
	}
}
