//go:build !js

package netsim

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A csvHeader says where a CSV's table starts and how it is laid out.
type csvHeader struct {
	line      int
	separator rune
	columns   int
	time, rtt int // column indexes
	repeated  bool
}

// findHeader reports whether line names the columns t_ms and rtt_ms, in any case or punctuation.
func findHeader(number int, line string) (csvHeader, bool) {
	if !strings.Contains(columnName(line), "rttms") {
		return csvHeader{}, false
	}
	for _, separator := range ",;\t| " {
		cells, _ := newCSVReader(line, separator).Read() // a line that does not parse has no cells to match
		if header, ok := matchHeader(cells); ok {
			header.line, header.separator = number, separator
			return header, true
		}
	}
	return csvHeader{}, false
}

func matchHeader(cells []string) (csvHeader, bool) {
	h := csvHeader{columns: len(cells), time: -1, rtt: -1}
	for i, cell := range cells {
		switch columnName(cell) {
		case "tms", "timems":
			h.repeated = h.repeated || h.time >= 0
			h.time = i
		case "rttms":
			h.repeated = h.repeated || h.rtt >= 0
			h.rtt = i
		}
	}
	return h, h.time >= 0 && h.rtt >= 0
}

func columnName(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.ReuseRecord = true
	r.TrimLeadingSpace = separator != '\t' // which would swallow empty cells
	return r
}

// A csvRow is the two cells that matter.
type csvRow struct {
	line      int
	time, rtt string
}

func readCSV(text string, header csvHeader) (Link, error) {
	if header.repeated {
		return Link{}, lineErrorf(header.line, "the header names t_ms or rtt_ms twice")
	}
	rows, err := csvRows(text, header)
	if err != nil {
		return Link{}, err
	}
	if len(rows) == 0 {
		return Link{}, lineErrorf(header.line, "no rows follow the header")
	}
	samples, err := csvSamples(rows, header.separator)
	if err != nil {
		return Link{}, err
	}
	return delayLink(samples)
}

func csvRows(text string, header csvHeader) ([]csvRow, error) {
	skipped := header.line - 1
	for range skipped {
		_, text, _ = strings.Cut(text, "\n")
	}
	reader := newCSVReader(text, header.separator)
	var rows []csvRow
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, lineErrorf(skipped+bad.StartLine, "%w", bad.Err)
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		line += skipped
		used := 0
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
			if cells[i] != "" {
				used = i + 1
			}
		}
		// The header is read again here, as empty cells at its start count. Joined files repeat it.
		if again, ok := matchHeaderRow(cells); ok {
			header.columns = again.columns
			header.time = again.time
			header.rtt = again.rtt
			continue
		}
		if used == 0 || header.isAside(cells) {
			continue
		}
		if len(rows) == maxSamples {
			return nil, errTooLong(line)
		}
		row, err := header.row(line, cells, used)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
}

// matchHeaderRow is matchHeader, made quick for rows of numbers.
func matchHeaderRow(cells []string) (csvHeader, bool) {
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsAny(cell, "rR") }) {
		return csvHeader{}, false
	}
	return matchHeader(cells)
}

// isAside knows a comment, a row of units and the end of a Markdown fence. A spreadsheet's error
// value, such as #REF!, only looks like a comment.
func (h csvHeader) isAside(cells []string) bool {
	first := cells[0]
	if strings.HasPrefix(first, "#") && (h.time == 0 || len(cells) <= max(h.time, h.rtt)) {
		return len(cells) == 1 || !spreadsheetError.MatchString(first)
	}
	return first == "```" || (h.time < len(cells) && strings.Trim(cells[h.time], "()[]") == "ms")
}

var spreadsheetError = regexp.MustCompile(`^#(?:#+|N/A|[\pL/0]+[!?])$`)

// row picks out the two cells. used counts the cells up to the last that is not empty.
func (h csvHeader) row(line int, cells []string, used int) (csvRow, error) {
	spaced := unicode.IsSpace(h.separator)
	switch {
	case used > h.columns || (h.separator == ',' && len(cells) == h.columns+1):
		return csvRow{}, lineErrorf(line, "%d cells under a header of %d; "+
			"numbers with commas need quotes or another separator", len(cells), h.columns)
	case spaced && h.columns == 2 && h.time == 0 && used == 1: // editors trim the last separator
		return csvRow{line: line, time: cells[0]}, nil
	case len(cells) <= max(h.time, h.rtt), h.separator == ' ' && used < h.columns && h.columns > 2:
		return csvRow{}, lineErrorf(line, "%d of the header's %d cells; "+
			"a lost packet is a row with an empty rtt_ms", used, h.columns)
	}
	return csvRow{line: line, time: cells[h.time], rtt: cells[h.rtt]}, nil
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
				return nil, lineErrorf(row.line, "%.40q could have decimals or thousands; "+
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
			return samples, lineErrorf(row.line, "t_ms %.40q is not a number of milliseconds", row.time)
		}
		at -= start
		if i > 0 && at < samples[i-1].at {
			return samples, lineErrorf(row.line, "t_ms goes back from %.40q to %.40q; sort the rows by time", rows[i-1].time, row.time)
		}
		if at > maxTraceSpan {
			return samples, errTooLong(row.line)
		}
		rtt := lost
		if !isLost(row.rtt) {
			rtt, ok = parseMillis(row.rtt, decimal)
			if !ok || rtt < 0 || rtt > MaxDelay {
				return samples, lineErrorf(row.line, "rtt_ms %.40q is not a number of milliseconds from 0 to %d; "+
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
