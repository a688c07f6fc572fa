package view

import (
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

func TestAPictureKeepsTheHighestRankOfEachEntity(t *testing.T) {
	k := &schema.Kind{Layout: &schema.Layout{Columns: make([]schema.Column, 1)}}
	var p Picture
	p.Reset(&schema.Game{Kinds: []*schema.Kind{k}}, 0, 0, 0)
	table := p.Table(k)
	for id, ranks := range map[state.ID][]int64{4: {RankAwaited, RankFlight}, 3: {0, RankFlight}, 2: {5, 9, 7}, 1: {9, state.Never}} {
		for _, rank := range ranks {
			table.Add(id, 0, rank)[0] = rank
		}
	}
	p.Finish()
	var kept []int64
	for _, item := range table.Moving {
		kept = append(kept, table.Row(table.Find(item.ID))[0])
	}
	if want := []int64{state.Never, 9, 0, RankFlight}; !slices.Equal(kept, want) || table.Find(5) != nil {
		t.Errorf("kept %v, want %v", kept, want)
	}
}

// The replica lasts from tick 10 to 20. The client hears of it in snapshot 12, and of its end in 22.
func TestWhenAReplicaIsShown(t *testing.T) {
	for _, c := range []struct {
		render, newest       int64
		interpolated, latest bool
	}{
		{10, 11, false, false},
		{9, 12, false, true},
		{10, 12, true, true},
		{21, 21, true, true},
		{19, 22, true, false},
		{20, 22, false, false},
	} {
		for latest, want := range map[bool]bool{false: c.interpolated, true: c.latest} {
			r := NewReplica(Arrival{Kind: &schema.Kind{KindOptions: schema.KindOptions{Latest: latest}}, Start: 10})
			r.Sampled(12, 0)
			r.Sampled(14, 0)
			r.EndAt(20, true)
			r.Gone(22, 0)
			if r.Shown(&input.ViewTime{Render: clock.At(c.render), Newest: c.newest}) != want {
				t.Errorf("at %d with snapshot %d and Latest %t, Shown should be %t", c.render, c.newest, latest, want)
			}
		}
	}
}
