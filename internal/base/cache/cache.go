// Package cache asks the processor to fetch memory that is about to be used.
//
// A large match's tick reads far more than the cache holds, a few bytes from each of many places, and
// each such read waits as long as hundreds of instructions. Asked for together and ahead, they wait once.
// Nothing here changes a result, and a nil pointer is harmless.
package cache

import "unsafe"

// mostBytes bounds one request. More would push out what was asked for before.
const mostBytes = 2048

// Warm fetches a value.
func Warm[T any](p *T) { fetch(unsafe.Pointer(p), min(unsafe.Sizeof(*p), mostBytes)) }

// WarmAll fetches the elements of a slice.
func WarmAll[T any](s []T) {
	if len(s) > 0 {
		fetch(unsafe.Pointer(&s[0]), min(uintptr(len(s))*unsafe.Sizeof(s[0]), mostBytes))
	}
}

// WarmEnd fetches up to so many of a slice's last elements, and the room for the next.
func WarmEnd[T any](s []T, last int) {
	WarmAll(s[max(len(s)-last, 0):min(len(s)+1, cap(s))])
}
