package view

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/state"
)

func TestATableWithItemsAtRestAgreesWithAMap(t *testing.T) {
	const ids = 60
	r := rand.New(rand.NewPCG(1, 2))
	var table Table
	resting := map[state.ID]int64{}
	for frame := range 3000 {
		table.reset(1)
		if r.IntN(200) == 0 {
			table.WakeAll()
			clear(resting)
		}
		moving, restless := map[state.ID]int64{}, 1+frame/100%2*8
		for _, n := range r.Perm(ids)[:r.IntN(20)] {
			id, value := state.ID(n+1), r.Int64()
			if r.IntN(2) == 0 {
				_, rested := resting[id]
				table.Wake(id)
				delete(resting, id)
				if rested && !slices.Contains(table.Woken, id) {
					t.Fatalf("frame %d: %d is not among the woken", frame, id)
				}
			}
			if r.IntN(restless) == 0 {
				table.Rest(id, 0)[0] = value
				resting[id] = value
			}
			if r.IntN(3) == 0 {
				table.Add(id, 0, RankAwaited)[0] = -value
				moving[id] = -value
			}
		}
		table.sort()

		want := maps.Clone(resting)
		maps.Copy(want, moving)
		var cursor Cursor
		for id := state.ID(1); id <= ids; id++ {
			item := table.Find(id)
			value, there := want[id]
			if there != (item != nil) || there && (table.Row(item)[0] != value || table.Next(&cursor) != item) {
				t.Fatalf("frame %d: item %d is %+v, want %d, %t and in order", frame, id, item, value, there)
			}
		}
		if item := table.Next(&cursor); item != nil || len(table.restRows) > ids {
			t.Fatalf("frame %d: %+v comes after the last, and there are %d rows at rest", frame, item, len(table.restRows))
		}
	}
}
