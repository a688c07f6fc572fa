// Package long keeps the slow tests out of go test ./..., until it is given -tags long.
//
// Call its functions in the body of the test itself: that is how .ci/long finds what to run.
package long

import "testing"

// Only skips the test unless the long tests were asked for.
func Only(t *testing.T) {
	t.Helper()
	if !asked {
		t.Skip("a long test: give -tags long to run it")
	}
}
