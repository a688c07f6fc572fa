//go:build hindcast_library && cgo

package main

import "C"

import (
	"runtime"

	"github.com/hindcast/hindcast/internal/testkit/zoo"
)

//export zoo_read_flock
func zoo_read_flock() C.double { return C.double(zoo.ReadFlock()) }

//export zoo_live_bytes
func zoo_live_bytes() C.long {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&m)
	return C.long(m.HeapAlloc)
}

//export zoo_goroutines
func zoo_goroutines() C.long { return C.long(runtime.NumGoroutine()) }
