package clock

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func TestDueSpreadsARateEvenlyAtAnyTick(t *testing.T) {
	for _, first := range []int64{0, 77, 1 << 48} {
		for _, perSecond := range []int{5, 33, 127, 128} {
			n, last := 0, first
			for tick := first + 1; tick <= first+1280; tick++ {
				if Rate(128).Due(perSecond, last, tick) {
					n, last = n+1, tick
				}
			}
			if n != 10*perSecond {
				t.Errorf("%d a second from tick %d happened %d times in ten seconds", perSecond, first, n)
			}
		}
	}
}

func TestTheTargetIgnoresAnOutlierAndForgetsAStall(t *testing.T) {
	var w window
	now := time.Duration(0)
	feed := func(n int, need time.Duration) time.Duration {
		for range n {
			now += 10 * ms
			w.add(now, need)
		}
		return w.target - safety
	}
	for _, step := range []struct {
		n          int
		need, want time.Duration
	}{
		{500, 20 * ms, 20 * ms},
		{1, 90 * ms, 20 * ms},
		{10, 50 * ms, 50 * ms},
		{400, 20 * ms, 50 * ms}, // ordinary jitter is remembered for five seconds
		{110, 20 * ms, 20 * ms},
		{10, time.Second, 20*ms + MaxMargin},
		{80, 20 * ms, 20 * ms}, // and a stall for less than one
	} {
		if got := feed(step.n, step.need); got != step.want {
			t.Fatalf("after %d samples of %v the target is %v, want %v", step.n, step.need, got, step.want)
		}
	}
}

func TestTheLeadStretchesByATenthAndDoesNotOvershoot(t *testing.T) {
	var l Lead
	l.Start(100, 0, 0)
	var closed []time.Duration
	for tick := range int64(200) {
		closed = append(closed, l.Due(tick))
		if old := tick - 20; old >= 0 { // reports are a round trip old, and commands must close 50 ms sooner
			l.Report(closed[tick], old, closed[old], time.Duration(old)*10*ms-50*ms-closed[old])
		}
		l.Close(tick)
		if step := l.Due(tick+1) - closed[tick]; step < 9*ms || step > 10*ms {
			t.Fatalf("tick %d lasts %v", tick, step)
		}
	}
	if l.Margin() != safety {
		t.Errorf("the margin is %v, want %v", l.Margin(), safety)
	}
}
