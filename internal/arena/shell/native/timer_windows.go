//go:build native

package native

import "golang.org/x/sys/windows"

// sharpenTimer has waits end within a millisecond, and not at the next 15.6 ms tick of the system's timer.
func sharpenTimer() (undo func()) {
	if windows.TimeBeginPeriod(1) != nil {
		return func() {}
	}
	return func() { _ = windows.TimeEndPeriod(1) }
}
