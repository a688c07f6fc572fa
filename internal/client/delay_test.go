package client

import (
	"testing"

	"github.com/hindcast/hindcast/internal/base/clock"
)

func TestAnInputDelayWaitsForTheServerToHearOfIt(t *testing.T) {
	const rate = clock.Rate(60)
	d := inputDelay{least: 30, most: 30}
	tick := int64(0)
	after := func(ticks int) int64 {
		for range ticks {
			tick++
			d.close(tick, tick-5, rate)
		}
		return d.ticks()
	}
	if got := after(600); got != 6 || d.believed() != 0 {
		t.Errorf("unheard, the delay is %d ticks and %v of it is believed; want 6 and none", got, d.believed())
	}
	d.heard = 30
	if got := after(600); got != 30 || d.believed() != clock.At(30) {
		t.Errorf("heard, the delay is %d ticks and %v of it is believed; want all of 30", got, d.believed())
	}
}
