//go:build !linux && !darwin

package measure

import "time"

// OwnCPU is zero, as this system has no clock for it.
func OwnCPU() time.Duration { return 0 }
