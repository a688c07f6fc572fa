package main

import (
	"testing"
	"time"
)

func TestInterestAndBytesDoNotGrowWithTheWorld(t *testing.T) {
	var down []float64
	for _, entities := range []int{300, 3000} {
		r, err := run(config{clients: 12, entities: entities, interest: 20, roundTrip: 80 * time.Millisecond, warmUp: 60, ticks: 30})
		if err != nil {
			t.Fatal(err)
		}
		if r.InInterest < 15 || r.InInterest > 25 || r.SnapshotsPerS != tickRate || r.UpBytesPerS == 0 || r.MemoryMB <= 0 {
			t.Errorf("%+v", r)
		}
		down = append(down, r.DownBytesPerS)
	}
	if ratio := down[1] / down[0]; !(ratio > 0.75 && ratio < 1.25) {
		t.Errorf("bytes a second: %v", down)
	}
}
