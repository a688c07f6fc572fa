package proxy

import (
	"syscall"
	"time"
)

// timerSlack is how late the runtime's timers may fire: on Linux they wait in whole milliseconds.
// The last stretch before an arrival is spent in nap instead.
const timerSlack = 1100 * time.Microsecond

// maxNap keeps a nap from running far past a datagram that comes in meanwhile and is due sooner.
const maxNap = 400 * time.Microsecond

func nap(d time.Duration) {
	if d > 0 {
		spec := syscall.NsecToTimespec(int64(min(d, maxNap)))
		_ = syscall.Nanosleep(&spec, nil) // after an interruption the caller goes round again
	}
}
