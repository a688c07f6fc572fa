package measure

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// ProcessCPU is the processor time, user and system, that all of a process's threads have used.
func ProcessCPU(pid int) (time.Duration, error) {
	const schedulerClock = 2 // with the pid, what clock_getcpuclockid(3) returns
	var t unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &t); err != nil {
		return 0, fmt.Errorf("reading the CPU time of process %d: %w", pid, err)
	}
	return time.Duration(t.Nano()), nil
}
