//go:build native && !windows

package native

func sharpenTimer() (undo func()) { return func() {} }
