// Package owner has the structs that package meddler writes.
package owner

type Record struct{ N int }

type Guarded struct {
	Record
	Count  int
	Inner  Record
	Pair   [2]int
	Shared *Record
	Row    []int
	hidden int
}
