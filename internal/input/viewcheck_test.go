package input

import (
	"testing"

	"github.com/hindcast/hindcast/internal/base/clock"
)

// The client has snapshot 100 and closes command 104. With a frame's allowance of two ticks, it may
// have drawn others from tick 98, and up to one tick past its newest snapshot.
func TestAClaimedViewIsHeldToWhatTheClientCouldHaveSeen(t *testing.T) {
	view := func(own, render, newest int64) ViewTime {
		return ViewTime{Own: clock.At(own) - 1, Render: clock.At(render), Newest: newest}
	}
	for name, c := range map[string]struct {
		claim, want  ViewTime
		slack, floor int64
	}{
		"honest":                     {claim: view(103, 98, 100), want: view(103, 98, 100)},
		"older than the loop":        {claim: view(103, 90, 100), want: view(103, 98, 100)},
		"explained by settings":      {claim: view(103, 95, 100), want: view(103, 95, 100), slack: 3},
		"before an earlier claim":    {claim: view(103, 98, 100), want: view(103, 99, 100), floor: 99},
		"past extrapolation":         {claim: view(103, 103, 100), want: view(103, 101, 100)},
		"a snapshot that was lost":   {claim: view(103, 98, 99), want: view(103, 98, 100)},
		"own time not yet predicted": {claim: view(110, 98, 100), want: view(103, 98, 100)},
		"own time long past":         {claim: view(50, 98, 100), want: ViewTime{Own: clock.At(100), Render: clock.At(98), Newest: 100}},
	} {
		check := NewViewCheck(rate, clock.One, evenSnapshots(100))
		check.Allow(c.slack)
		b := NewBuffer(controls(t), rate, 0)
		b.Add(&Bundle{Commands: []Command{{Tick: 103}}, RenderFloor: clock.At(c.floor)}, 102, check)
		_, fault := b.Add(&Bundle{Commands: []Command{{Tick: 104, ViewTime: c.claim, HasViewTime: true}}}, 102, check)
		got, _, _ := b.Next(104, check)
		c.want.Doubted = c.want != c.claim
		if got.ViewTime != c.want || (fault == FalseView) != c.want.Doubted {
			t.Errorf("%s: got %+v with fault %b, want %+v", name, got.ViewTime, fault, c.want)
		}
	}
}

// The first packet after an outage acknowledges a new snapshot, and has commands from before that came.
func TestAnOldViewIsNoLieUntilANewerSnapshotCanHaveBeenDrawn(t *testing.T) {
	check := NewViewCheck(rate, clock.One, evenSnapshots(20))
	check.measure(24, 22)
	check.snapshots = evenSnapshots(100)
	check.measure(104, 102)
	for tick, wantLie := range map[int64]bool{104: false, 105: false, 106: true} {
		at := ViewTime{Own: clock.At(tick-1) - 1, Render: clock.At(21), Newest: 20}
		if lie := check.believe(&at, tick, false); lie != wantLie || !at.Doubted {
			t.Errorf("command %d: lie %t and doubted %t, want %t and true", tick, lie, at.Doubted, wantLie)
		}
	}
}

// On a choked uplink commands wait in the client, while its acknowledgements go on.
func TestAnOldViewIsNoLieInCommandsThatMayHaveWaitedInAHeap(t *testing.T) {
	check := NewViewCheck(rate, clock.One, evenSnapshots(100))
	check.measure(100, 100)
	check.measure(112, 107)
	check.measure(113, 108)
	for tick, wantLie := range map[int64]bool{111: false, 113: false, 130: false, 131: true} {
		at := ViewTime{Own: clock.At(tick-1) - 1, Render: clock.At(80), Newest: 90}
		if lie := check.believe(&at, tick, false); lie != wantLie || !at.Doubted {
			t.Errorf("command %d: lie %t and doubted %t, want %t and true", tick, lie, at.Doubted, wantLie)
		}
	}
}

func TestASpikeInTheLoopIsForgottenAfterTwoPeriods(t *testing.T) {
	check := NewViewCheck(rate, 0, evenSnapshots(0))
	check.measure(20, 0)
	for period, want := range []int64{20, 4} {
		check.measure(4, int64(period+1)*(rate.Ticks(loopSpan)+1))
		if check.Loop() != want {
			t.Errorf("after %d periods the loop is %d, want %d", period+1, check.Loop(), want)
		}
	}
}
