//go:build linux || darwin

package measure

import (
	"time"

	"golang.org/x/sys/unix"
)

// ThreadCPU is the processor time that the calling thread has used.
func ThreadCPU() time.Duration {
	var t unix.Timespec
	if unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) != nil {
		return 0
	}
	return time.Duration(t.Nano())
}
