package wire

import (
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

// The presses are as old as they get, on the last button, with the look turned half way round since, and
// at a view that is a second late and holds every part of the largest snapshot.
func TestTheLargestBundleCanBeSent(t *testing.T) {
	const tick = 10_000
	layout := &schema.Layout{}
	log := input.NewLog(layout, clock.MaxRate, nil, input.Look{}, 0)
	log.SkipTo(tick)
	seen := input.ViewTime{Own: clock.At(tick - 1), Render: clock.At(tick - int64(clock.MaxRate)), Newest: tick}
	for range 2 * maxBundlePresses {
		log.Press(31, false, seen)
	}
	log.Turn(180, 180, 0, false)
	log.Close(0, seen)
	presses := log.ClosedPresses()[:maxBundlePresses]
	var w bits.Writer
	writePresses(&w, presses, &input.Command{Tick: tick + clock.MaxRate.Ticks(input.MaxAhead), Look: log.Look()})
	if most := headEnd + w.Len() + labelBits + MaxInputBits; most > 8*admit.MaxPayload {
		t.Errorf("%d presses take %d bits, and their packet up to %d bytes", len(presses), w.Len(), most/8)
	}
}
