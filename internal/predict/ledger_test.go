package predict

import (
	"testing"

	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

func TestAnEventThatMovesAndMovesBackIsDeliveredOnce(t *testing.T) {
	w := &world.World{Config: world.Config{Rate: 60}, Game: &world.Game{Events: make([]world.EventType, 1)}, Seats: []*world.Seat{{ID: 1}}}
	l := NewLedger(w)
	var out []Delivery
	for _, tick := range []int64{100, 104} { // a replay moves it
		l.doubt(90, 0)
		w.Events = []world.Event{{Key: uint64(tick), Tick: tick, Predicted: true}}
		l.collect(w, false)
		l.resolve()
		l.Deliver(0, &out)
	}
	l.judge(&snapshot.Inbox{Notices: []snapshot.Notice{{Key: 100, Tick: 100, Keyed: true, Prompt: true}}, Complete: true}, 100, 0)
	l.Deliver(0, &out)
	if len(out) != 2 || out[0].Verdict || !out[1].Verdict || out[1].Status != Confirmed {
		t.Errorf("delivered %+v, want the event and then its confirmation", out)
	}
}
