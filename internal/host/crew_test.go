package host

import (
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

type task func(worker, job int)

func (t task) Do(worker, job int) { t(worker, job) }

func TestACrewUsesOnlyTheCoresThatAreLeft(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for ticking, want := range map[int32]int32{1: 4, 3: 2, 4: 1, 9: 1} {
		busyCores.Add(ticking)
		c := newCrew(8)
		var done [100]atomic.Int32
		c.Run(task(func(_, job int) { done[job].Add(1) }), len(done), c.Size(1))
		if left := busyCores.Add(-ticking); c.joined.Load()+1 < want || want == 1 && c.joined.Load() > 0 || left != 0 {
			t.Errorf("beside %d matches it had %d helpers, and left %d cores busy", ticking, c.joined.Load(), left)
		}
		for job := range done {
			if n := done[job].Load(); n != 1 {
				t.Fatalf("job %d was done %d times", job, n)
			}
		}
	}
}

func TestAHelpersPanicIsTheMatchs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer func() {
		if text, _ := recover().(string); !strings.Contains(text, "planted") {
			t.Errorf("the match's goroutine got %q", text)
		}
	}()
	failed := make(chan struct{})
	newCrew(2).Run(task(func(worker, _ int) {
		if worker > 0 {
			close(failed)
			panic("planted")
		}
		<-failed
	}), 2, 2)
}
