//go:build !linux

package tool

import "syscall"

func tiedToParent() *syscall.SysProcAttr { return nil }
