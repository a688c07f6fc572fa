package input

import (
	"math"
	"slices"
	"testing"
)

func newLog(t *testing.T) (log *Log, held []int64) {
	t.Helper()
	l := controls(t)
	held = l.Zero()
	return NewLog(l, rate, held, Look{}, 0), held
}

func TestReportsFoldIntoOneCommand(t *testing.T) {
	log, held := newLog(t)
	held[0] = 1
	log.Press(0, false, ViewTime{})
	log.Press(0, true, ViewTime{})
	held[0] = 2
	if len(log.ClosedPresses()) != 0 || !log.Pressed() {
		t.Error("the presses are not in the open command")
	}
	if c := log.Close(0, ViewTime{}); c.Tick != 1 || !slices.Equal(c.Row, []int64{2, 0, 1}) {
		t.Errorf("got %+v, want the last report, and the tapped button down", c)
	}
	if c := log.Close(0, ViewTime{}); !slices.Equal(c.Row, []int64{2, 0, 0}) {
		t.Errorf("the tap lasted into %+v", c)
	}
	log.Void(1)
	if log.Find(1).Row[0] != 2 || log.Find(2).Row[0] != 0 {
		t.Error("Void should empty only the commands after its tick")
	}
}

func TestPressesWaitUntilAcknowledged(t *testing.T) {
	log, _ := newLog(t)
	for i := range MaxWaiting + 1 {
		if log.Press(0, false, ViewTime{}) != (i < MaxWaiting) {
			t.Fatalf("press %d: only the first %d should be taken", i+1, MaxWaiting)
		}
	}
	log.Close(0, ViewTime{})
	log.Acknowledge(10)
	if waiting := log.ClosedPresses(); len(waiting) != MaxWaiting-10 || waiting[0].Number != 11 {
		t.Errorf("%d wait, from %d", len(waiting), waiting[0].Number)
	}
	if run := log.Presses(20, 1); len(run) != MaxPerTick || run[0].Number != 21 {
		t.Errorf("a replay runs %d, from %d", len(run), run[0].Number)
	}
}

func TestTurnsAddUp(t *testing.T) {
	log, _ := newLog(t)
	for range 90_000 {
		log.Turn(0.001, 0, 0, false) // a fifth of a step
	}
	log.Turn(math.NaN(), 5, 0, false)
	if log.Look() != (Look{Yaw: 1 << 14}) {
		t.Errorf("a quarter turn counted as %+v", log.Look())
	}
	log.Turn(0, 170, 0, true)
	log.Face(-10, 0, 1<<14, MaxPitch)
	if yaw, pitch := log.Look().Since(Look{}); yaw != -1820 || pitch != 0 {
		t.Errorf("facing -10, 0 degrees after looking past straight up gave %d, %d steps", yaw, pitch)
	}
}
