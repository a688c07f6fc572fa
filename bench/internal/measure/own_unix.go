//go:build linux || darwin

package measure

import (
	"time"

	"golang.org/x/sys/unix"
)

// OwnCPU is the processor time that all threads of this process have used.
func OwnCPU() time.Duration {
	var t unix.Timespec
	if unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) != nil {
		return 0
	}
	return time.Duration(t.Nano())
}
