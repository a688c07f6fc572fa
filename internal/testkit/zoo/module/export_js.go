package main

import "github.com/hindcast/hindcast/internal/testkit/zoo"

//go:wasmexport zoo_read_flock
func exportedRead() float64 { return zoo.ReadFlock() }
