package predict

import (
	"testing"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

func TestAnEventThatMovesAndMovesBackIsDeliveredOnce(t *testing.T) {
	l := NewLedger(&schema.Game{Events: make([]schema.EventType, 1)}, 60)
	var out []view.Delivery
	for _, tick := range []int64{100, 104} { // a replay moves it
		l.orphanAfter(90, 0)
		l.collect([]state.Event{{Key: uint64(tick), Tick: tick, Predicted: true}}, &state.Seat{ID: 1}, false)
		l.resolve()
		l.Deliver(0, 0, &out)
	}
	l.Take(&wire.Event{Key: 100, Tick: 100, Keyed: true, Prompt: true})
	l.Hear(Verdicts{Tick: 100})
	l.judge(l.heard)
	l.Deliver(0, 0, &out)
	if len(out) != 2 || out[0].Verdict || !out[1].Verdict || out[1].Status != view.StatusConfirmed {
		t.Errorf("delivered %+v, want the event and then its confirmation", out)
	}
}
