//go:build !js

package netsim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

var csvColumns = []textfile.Column{{"t_ms", "time_ms"}, {"rtt_ms"}}

// A csvRow is the two cells that matter.
type csvRow struct {
	line      int
	time, rtt string
}

func readCSV(text string, header textfile.Header) (Link, error) {
	var rows []csvRow
	err := header.Rows(text, func(line int, cells []string) error {
		if len(rows) == maxSamples {
			return errTooLong(line)
		}
		if isUnit := strings.Trim(cells[0], "()[]") == "ms"; !isUnit {
			rows = append(rows, csvRow{line: line, time: cells[0], rtt: cells[1]})
		}
		return nil
	})
	if errors.Is(err, textfile.ErrShortRow) {
		return Link{}, fmt.Errorf("%w; a lost packet is a row with an empty rtt_ms", err)
	}
	if err != nil {
		return Link{}, err
	}
	if len(rows) == 0 {
		return Link{}, textfile.Errorf(header.Line, "no rows follow the header")
	}
	samples, err := textfile.ByEitherMark(header, text, markOfEveryRTT(rows), func(decimal rune) ([]sample, error) {
		return parseRows(rows, decimal)
	})
	if err != nil {
		return Link{}, err
	}
	return delayLink(samples)
}

// markOfEveryRTT returns a mark that every round trip has, or 0. It is unlikely to be for thousands.
func markOfEveryRTT(rows []csvRow) rune {
	for _, mark := range ".," {
		if !slices.ContainsFunc(rows, func(r csvRow) bool { return !isLost(r.rtt) && !strings.ContainsRune(r.rtt, mark) }) {
			return mark
		}
	}
	return 0
}

// parseRows returns, with an error, the samples before it.
func parseRows(rows []csvRow, decimal rune) ([]sample, error) {
	samples := make([]sample, 0, len(rows))
	start, _ := parseMillis(rows[0].time, decimal) // checked in the loop
	for i, row := range rows {
		at, ok := parseMillis(row.time, decimal)
		if !ok {
			return samples, textfile.Errorf(row.line, "t_ms %.40q is not a number of milliseconds", row.time)
		}
		at -= start
		if i > 0 && at < samples[i-1].at {
			return samples, textfile.Errorf(row.line, "t_ms goes back from %.40q to %.40q; sort the rows by time", rows[i-1].time, row.time)
		}
		if at > maxTraceSpan {
			return samples, errTooLong(row.line)
		}
		rtt := lost
		if !isLost(row.rtt) {
			rtt, ok = parseMillis(row.rtt, decimal)
			if !ok || rtt < 0 || rtt > MaxDelay {
				return samples, textfile.Errorf(row.line, "rtt_ms %.40q is not a number of milliseconds from 0 to %d; "+
					"leave it empty for a lost packet", row.rtt, MaxDelay.Milliseconds())
			}
		}
		samples = append(samples, sample{at: at, rtt: rtt})
	}
	return samples, nil
}

// isLost knows an empty cell, and what data tools write for one.
func isLost(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "na", "n/a", "#n/a", "nan", "null", "none", "lost", "timeout":
		return true
	}
	return false
}
