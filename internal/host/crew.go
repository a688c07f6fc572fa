package host

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/hindcast/hindcast/internal/base/jobs"
)

// playersPerWorker is about the fewest whose snapshots take far longer than waking a core does.
const playersPerWorker = 96

// busyCores counts the matches of this process that are in a tick, and their helpers. A match takes
// helpers only for the cores that are left, so rooms never oversubscribe them.
var busyCores atomic.Int32

// A crew shares out one match's jobs between its own goroutine and helpers, which last for one task.
type crew struct {
	most int // workers, or 0 for as many as pay

	task         jobs.Task
	jobs         int
	next, joined atomic.Int32
	helping      sync.WaitGroup
	help         func() // c.work for a helper, bound once so that starting one makes no garbage
	failure      atomic.Pointer[string]
}

func newCrew(most int) *crew {
	c := &crew{most: most}
	c.help = func() {
		defer c.helping.Done()
		defer busyCores.Add(-1)
		defer c.catch()
		c.work(int(c.joined.Add(1)))
	}
	return c
}

// Size implements jobs.Crew.
func (c *crew) Size(players int) int {
	wanted := c.most
	if wanted == 0 {
		wanted = players / playersPerWorker
	}
	if wanted <= 1 {
		return 1
	}
	return min(wanted, runtime.GOMAXPROCS(0))
}

// Run implements jobs.Crew.
func (c *crew) Run(task jobs.Task, count, workers int) {
	c.task, c.jobs = task, count
	c.next.Store(0)
	c.joined.Store(0)
	defer c.await()
	for range min(workers, count) - 1 {
		if int(busyCores.Add(1)) > runtime.GOMAXPROCS(0) {
			busyCores.Add(-1)
			break
		}
		c.helping.Add(1)
		go c.help()
	}
	c.work(0)
}

func (c *crew) work(worker int) {
	for job := int(c.next.Add(1)) - 1; job < c.jobs; job = int(c.next.Add(1)) - 1 {
		c.task.Do(worker, job)
	}
}

// catch keeps a helper's panic for the match's own goroutine, where it ends that match and no other.
func (c *crew) catch() {
	if value := recover(); value != nil {
		text := fmt.Sprintf("%v\n%s", value, debug.Stack())
		c.failure.Store(&text)
	}
}

func (c *crew) await() {
	c.helping.Wait()
	if text := c.failure.Swap(nil); text != nil {
		panic(*text)
	}
}
