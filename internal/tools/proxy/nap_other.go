//go:build !linux

package proxy

import "time"

// Away from Linux the runtime's timers do all the waiting.
const timerSlack time.Duration = 0

func nap(time.Duration) {}
