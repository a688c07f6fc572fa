// Package reuse grows and shrinks slices without dropping the memory that their elements own, so
// that a list of things with buffers makes no garbage.
package reuse

// Next lengthens the slice by one and returns the new element, which holds whatever was last there.
func Next[T any](s *[]T) *T {
	if n := len(*s); n < cap(*s) {
		*s = (*s)[:n+1]
	} else {
		var zero T
		*s = append(*s, zero)
	}
	return &(*s)[len(*s)-1]
}

// Keep leaves the elements for which keep is true, in order, and moves the rest past the end.
func Keep[T any](s *[]T, keep func(*T) bool) {
	n := 0
	for i := range *s {
		if keep(&(*s)[i]) {
			if n != i {
				(*s)[n], (*s)[i] = (*s)[i], (*s)[n]
			}
			n++
		}
	}
	*s = (*s)[:n]
}

// Zeros returns n zeros in the memory of s, if it has enough.
func Zeros[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// Room returns s with room for n more. It at least doubles, so that a list whose length wanders soon stops growing.
func Room[T any](s []T, n int) []T {
	const least = 8
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*(len(s)+n), least)), s...)
}
