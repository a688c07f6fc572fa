//go:build !js

package netsim

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// parseMillis reads milliseconds written with the given decimal mark, to the microsecond.
// Thousands may be grouped by the other mark, a space or an apostrophe, and "ms" may follow.
func parseMillis(s string, decimal rune) (time.Duration, bool) {
	s = strings.TrimSpace(strings.TrimSuffix(s, "ms"))
	whole, fraction, hasFraction := strings.Cut(s, string(decimal))
	if strings.ContainsFunc(whole, isGroupMark) {
		groups := strings.FieldsFunc(whole, isGroupMark)
		if len(groups) < 2 || len(groups[0]) > 3 || groups[0][0] == '0' {
			return 0, false
		}
		for _, group := range groups[1:] {
			if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
				return 0, false
			}
		}
		whole = strings.Join(groups, "")
	}
	s = whole
	if hasFraction {
		s += "." + fraction
	}
	const limitMs = 4e12 // leaves room for Unix times, and for the difference of any two
	ms, err := strconv.ParseFloat(s, 64)
	if err != nil || math.IsNaN(ms) || math.Abs(ms) > limitMs {
		return 0, false
	}
	return time.Duration(math.Round(ms*1000)) * time.Microsecond, true
}

func isGroupMark(r rune) bool { return strings.ContainsRune(".,'’ \u00a0\u202f", r) }
