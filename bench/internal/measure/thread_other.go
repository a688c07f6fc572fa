//go:build !linux && !darwin

package measure

import "time"

// ThreadCPU is zero, as this system has no clock for it.
func ThreadCPU() time.Duration { return 0 }
