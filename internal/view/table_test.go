package view

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

func TestATableWithItemsAtRestAgreesWithAMap(t *testing.T) {
	const ids = 60
	r := rand.New(rand.NewPCG(1, 2))
	var table Table
	// Each audience has a form of another width.
	layout := &schema.Layout{Aim: -1, Fields: 2 + fewestLeftOut, Columns: append([]schema.Column{{}, {Audience: schema.Group}},
		slices.Repeat([]schema.Column{{Audience: schema.Owner}}, fewestLeftOut)...)}
	widths := 1 + 2 + layout.Width()
	resting := map[state.ID]int64{}
	for frame := range 3000 {
		table.reset(layout)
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
				item, row := table.Rest(id, 0, schema.Audience(r.IntN(3)))
				row[0] = value
				table.Keep(item, row)
				resting[id] = value
			}
			if r.IntN(3) == 0 {
				item, row := table.AddSent(id, 0, RankAwaited, schema.Audience(r.IntN(3)))
				row[0] = -value
				table.Keep(item, row)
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
		if item := table.Next(&cursor); item != nil || len(table.restRows) > ids*widths {
			t.Fatalf("frame %d: %+v comes after the last, and there are %d values at rest", frame, item, len(table.restRows))
		}
	}
}
