//go:build !linux

package measure

import (
	"errors"
	"time"
)

// ProcessCPU fails on this system.
func ProcessCPU(int) (time.Duration, error) {
	return 0, errors.New("a process's CPU time is measured on Linux only")
}
