//go:build !js

package netsim

import (
	"math"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

// parseMillis reads milliseconds written with the given decimal mark, to the microsecond. "ms" may follow.
func parseMillis(s string, decimal rune) (time.Duration, bool) {
	const limitMs = 4e12 // leaves room for Unix times, and for the difference of any two
	ms, ok := textfile.Number(strings.TrimSpace(strings.TrimSuffix(s, "ms")), decimal)
	if !ok || math.Abs(ms) > limitMs {
		return 0, false
	}
	return time.Duration(math.Round(ms*1000)) * time.Microsecond, true
}
