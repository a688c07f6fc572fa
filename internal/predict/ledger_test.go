package predict

import (
	"math"
	"strconv"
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

func TestAKeyIsNotUsedAgainByAnEventThatIsSecondsBehindItsSnapshot(t *testing.T) {
	l := NewLedger(&schema.Game{Events: []schema.EventType{{Reliable: true, Layout: &schema.Layout{Columns: make([]schema.Column, 1)}}}}, 60)
	var out []view.Delivery
	l.collect([]state.Event{{Key: 2, Row: []int64{7}, Tick: 100, Predicted: true}}, &state.Seat{ID: 1}, false)
	l.resolve()
	l.Deliver(0, 0, &out)
	// The server emitted it under another key, and a tick later another event under this one.
	l.Take(&wire.Event{Key: 1, Row: []int64{7}, Tick: 100, Keyed: true, Prompt: true})
	l.Take(&wire.Event{Key: 3, Row: []int64{8}, Tick: 101, Keyed: true, Prompt: true})
	for _, newest := range []int64{101, 500} {
		l.judge(Verdicts{Tick: newest})
		l.Deliver(0, newest, &out)
	}
	l.Take(&wire.Event{Key: 2, Row: []int64{9}, Tick: 101, Keyed: true, Prompt: true})
	l.Hear(Verdicts{Tick: 500})
	l.judge(l.heard)
	l.Deliver(0, 500, &out)
	if last := out[len(out)-1]; len(out) != 4 || last.Row[0] != 9 || last.Key == out[0].Key {
		t.Errorf("delivered %+v, want the last under a key of its own", out)
	}
}

// volleys has a ledger follow a volley whose first event does not happen, so that no key is right.
type volleys struct {
	ledger *Ledger
	events []state.Event
	out    []view.Delivery
	seat   state.Seat
	tick   int64
}

func newVolleys(size int) *volleys {
	game := &schema.Game{Events: []schema.EventType{{Layout: &schema.Layout{Columns: make([]schema.Column, 1)}}}}
	v := &volleys{ledger: NewLedger(game, 60), seat: state.Seat{ID: 1}}
	for i := range size {
		v.events = append(v.events, state.Event{Row: []int64{int64(i % 2)}, Predicted: true})
	}
	return v
}

func (v *volleys) play() {
	l := v.ledger
	v.tick += 1000
	v.out = v.out[:0]
	for i := range v.events {
		v.events[i].Key = uint64(v.tick<<16) + uint64(i)
		v.events[i].Tick = v.tick
	}
	l.collect(v.events, &v.seat, false)
	l.resolve()
	l.Deliver(0, 0, &v.out)
	for i := range v.events[1:] {
		l.Take(&wire.Event{Key: v.events[i].Key, Row: v.events[i+1].Row, Tick: v.tick + 3, Keyed: true, Prompt: true})
	}
	l.Hear(Verdicts{Tick: v.tick + 100})
	l.judge(l.heard)
	l.Deliver(0, v.tick+100, &v.out)
}

func TestAVolleyMakesNoGarbageAndLeavesNothingBehind(t *testing.T) {
	for _, size := range []int{10, crowdedEntries + 10, maxEntries + 10} {
		v := newVolleys(size)
		for range 10 {
			v.play()
		}
		if allocs := testing.AllocsPerRun(5, v.play); allocs > 0 && size == 10 {
			t.Errorf("a volley of %d takes %v allocations", size, allocs)
		}
		left := 0
		for _, d := range v.out {
			switch {
			case d.Status == view.StatusRetracted:
				left--
			case !d.Verdict:
				left++
			}
		}
		l := v.ledger
		l.Hear(Verdicts{Tick: v.tick + 500})
		l.judge(l.heard)
		if kept := len(l.entries) + len(l.pairing.byMatch) + len(l.pairing.byName) + l.incomingValues; left != size-1 || kept != 0 {
			t.Errorf("of a volley of %d, %d are left on the screen and %d in the ledger", size, left, kept)
		}
	}
}

func TestAnEventThatAwaitsItsTickIsDeliveredWhenTheConnectionEnds(t *testing.T) {
	l := NewLedger(&schema.Game{Events: []schema.EventType{{Reliable: true}}}, 60)
	l.Take(&wire.Event{Key: 7, Tick: 100, Keyed: true, Prompt: true})
	l.Take(&wire.Event{Tick: 100, Prompt: true})
	l.judge(Verdicts{Tick: 100})
	var out []view.Delivery
	l.Deliver(0, 100, &out)
	early := len(out)
	l.Deliver(math.MaxInt64, math.MaxInt64, &out)
	if early != 0 || len(out) != 2 || out[0].Key != 7 {
		t.Errorf("delivered %+v, %d of them before the end; want both at the end, in order", out, early)
	}
}

func BenchmarkVolley(b *testing.B) {
	for _, size := range []int{40, 400, 4000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			v := newVolleys(size)
			for b.Loop() {
				v.play()
			}
		})
	}
}
