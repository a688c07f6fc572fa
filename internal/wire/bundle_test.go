package wire

import (
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

// The presses are as old as they get, each with the look turned far from the last, and at a view that is a
// second late and holds every part of the largest snapshot. The first is the largest action.
func TestTheLargestBundleCanBeSent(t *testing.T) {
	const tick = 10_000
	action := &schema.Layout{Columns: slices.Repeat([]schema.Column{{Max: 1<<15 - 1}}, MaxActionBits/16)}
	game := &schema.Game{Input: &schema.Layout{}, Actions: []*schema.Layout{action}}
	log := input.NewLog(game.Input, clock.MaxRate, nil, input.Look{}, 0)
	log.SkipTo(tick)
	seen := input.ViewTime{Own: clock.At(tick - 1), Render: clock.At(tick - int64(clock.MaxRate)), Newest: tick}
	for range input.MaxWaiting {
		log.Act(0, slices.Repeat([]int64{1}, action.Width()), seen)
		log.Turn(170, 170, 0, false)
	}
	for range clock.MaxRate.Ticks(input.MaxAhead) {
		log.Close(0, seen)
	}
	var w bits.Writer
	writeBundle(&w, game, &Input{Log: log, Sent: log.Last - 1}, log.ClosedPresses(), new(anchors), 1)
	if w.Len() < MaxActionBits || w.Len() > pressesBits || headEnd/2+w.Len()+MaxInputBits > inputEnd {
		t.Errorf("the bundle takes %d bytes", w.Len()/8)
	}
}
