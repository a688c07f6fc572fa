package predict

import (
	"testing"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

func TestAnEventThatMovesAndMovesBackIsDeliveredOnce(t *testing.T) {
	l := ledger{world: &state.World{Settings: state.Settings{Rate: 60}, Game: &schema.Game{Events: make([]schema.EventType, 1)}}}
	var out []view.Delivery
	for _, tick := range []int64{100, 104} { // a replay moves it
		l.orphanAfter(90, 0)
		l.collect([]state.Event{{Key: uint64(tick), Tick: tick, Predicted: true}}, &state.Seat{ID: 1}, false)
		l.resolve()
		l.deliver(0, &out)
	}
	l.judge([]wire.Event{{Key: 100, Tick: 100, Keyed: true, Prompt: true}}, true, 100, 0)
	l.deliver(0, &out)
	if len(out) != 2 || out[0].Verdict || !out[1].Verdict || out[1].Status != view.StatusConfirmed {
		t.Errorf("delivered %+v, want the event and then its confirmation", out)
	}
}
