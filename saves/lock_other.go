//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly || windows)

package saves

import (
	"errors"
	"fmt"
	"os"
)

func openLocked(string) (*os.File, error) {
	return nil, fmt.Errorf("this system cannot lock files, to tell whether %w: %w", errInUse, errors.ErrUnsupported)
}
