// Package jobs lets the core offer work that can be shared out, without starting a goroutine itself.
package jobs

// A Task is jobs that may run in any order, and at once.
type Task interface {
	// Do runs one job. No two that run at once have the same worker, so scratch memory can be kept by it.
	Do(worker, job int)
}

// A Crew runs tasks.
type Crew interface {
	// Size is how many workers it will use at most, for the snapshots of so many players.
	Size(players int) int
	// Run does so many of a task's jobs, with up to so many workers, and returns when all are done.
	Run(task Task, jobs, workers int)
}

// Alone is a crew of the caller alone.
type Alone struct{}

// Size implements Crew.
func (Alone) Size(int) int { return 1 }

// Run implements Crew.
func (Alone) Run(task Task, jobs, _ int) {
	for job := range jobs {
		task.Do(0, job)
	}
}
