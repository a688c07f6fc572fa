//go:build amd64 || arm64

package cache

import "unsafe"

// fetch prefetches every line that has one of so many bytes.
//
//go:noescape
func fetch(p unsafe.Pointer, bytes uintptr)
