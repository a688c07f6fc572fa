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
	samples, err := csvSamples(rows, header.Separator)
	if err != nil {
		return Link{}, err
	}
	return delayLink(samples)
}

// csvSamples reads the rows with a decimal point and with a decimal comma. Mostly only one makes
// sense of the whole file, or both agree. What is left are files whose every mark has three digits
// after it, where the habits of spreadsheets decide, or nothing does.
func csvSamples(rows []csvRow, separator rune) ([]sample, error) {
	byPoint, pointErr := parseRows(rows, '.')
	byComma, commaErr := parseRows(rows, ',')
	switch {
	case pointErr != nil && commaErr != nil && len(byComma) > len(byPoint):
		return nil, commaErr
	case commaErr != nil:
		return byPoint, pointErr
	case pointErr != nil:
		return byComma, nil
	case slices.Equal(byPoint, byComma):
		return byPoint, nil
	}
	uses := func(mark string) bool {
		return slices.ContainsFunc(rows, func(r csvRow) bool { return strings.Contains(r.time+r.rtt, mark) })
	}
	everyRTTUses := func(mark string) bool {
		return !slices.ContainsFunc(rows, func(r csvRow) bool { return !isLost(r.rtt) && !strings.Contains(r.rtt, mark) })
	}
	switch {
	case everyRTTUses("."), separator != ';' && !uses(","):
		return byPoint, nil
	case everyRTTUses(","), separator == ';' && !uses("."):
		return byComma, nil
	}
	for _, row := range rows {
		for _, cell := range [...]string{row.time, row.rtt} {
			if strings.ContainsAny(cell, ".,") {
				return nil, textfile.Errorf(row.line, "%.40q could have decimals or thousands; "+
					"save the file with decimal points, commas between cells and no thousands marks", cell)
			}
		}
	}
	return byPoint, nil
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
