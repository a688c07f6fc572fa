package textfile

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// ErrShortRow is in the error for a row that ends before a wanted column.
var ErrShortRow = errors.New("the row is too short")

// A Column is the names that a wanted column may have, the usual one first. Case and punctuation do not count.
type Column []string

func (c Column) matches(cell string) bool {
	name := plainName(cell)
	return slices.ContainsFunc(c, func(own string) bool { return plainName(own) == name })
}

func plainName(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}

// A Header says where a CSV's table starts and how it is laid out.
type Header struct {
	Line      int
	Separator rune
	// Missing names the wanted columns that the line lacks. It is a header only if there are none.
	Missing []string

	wanted   []Column
	places   []int // of the wanted columns
	width    int
	repeated string // a wanted column that is there twice
}

// ParseHeader reads a line as a header, with the separator that finds the most of the wanted columns.
func ParseHeader(number int, line string, wanted []Column) (best Header) {
	for i, separator := range ",;\t| " {
		cells, _ := newReader(line, separator).Read() // a line that does not parse has no cells to match
		h := Header{Line: number, Separator: separator, wanted: wanted}.placed(cells)
		if i == 0 || len(h.Missing) < len(best.Missing) {
			best = h
		}
	}
	return best
}

// placed returns h with its columns where the cells name them.
func (h Header) placed(cells []string) Header {
	found := Header{Line: h.Line, Separator: h.Separator, wanted: h.wanted, width: len(cells)}
	for _, column := range h.wanted {
		place := slices.IndexFunc(cells, column.matches)
		found.places = append(found.places, place)
		if place < 0 {
			found.Missing = append(found.Missing, column[0])
		} else if slices.ContainsFunc(cells[place+1:], column.matches) {
			found.repeated = column[0]
		}
	}
	return found
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.ReuseRecord = true
	r.TrimLeadingSpace = separator != '\t' // which would swallow empty cells
	return r
}

// Rows calls use with the wanted cells of each row of text that follows the header, and stops at its
// first error. Empty rows, comments and repeats of the header are left out. The slice is used again.
func (h Header) Rows(text string, use func(line int, cells []string) error) error {
	skipped := h.Line - 1
	for range skipped {
		_, text, _ = strings.Cut(text, "\n")
	}
	reader := newReader(text, h.Separator)
	picked := make([]string, len(h.wanted))
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return Errorf(skipped+bad.StartLine, "%w", bad.Err)
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		line += skipped
		used := trimCells(cells)
		// The header is read again here, as empty cells at its start count. Joined files repeat it.
		if again, ok := h.repeatedBy(cells); ok {
			if again.repeated != "" {
				return Errorf(line, "the header names %s twice", again.repeated)
			}
			h = again
			continue
		}
		if used == 0 || h.isAside(cells) {
			continue
		}
		if err := h.pick(picked, line, cells, used); err != nil {
			return err
		}
		if err := use(line, picked); err != nil {
			return err
		}
	}
}

// trimCells takes the space off each cell, and counts them up to the last that is not empty.
func trimCells(cells []string) (used int) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
		if cells[i] != "" {
			used = i + 1
		}
	}
	return used
}

// repeatedBy reports whether a row is a header too. It is quick for rows of numbers.
func (h Header) repeatedBy(cells []string) (Header, bool) {
	words := 0
	for _, cell := range cells {
		if strings.ContainsFunc(cell, unicode.IsLetter) {
			words++
		}
	}
	if words < len(h.wanted) {
		return h, false
	}
	again := h.placed(cells)
	return again, len(again.Missing) == 0
}

var spreadsheetError = regexp.MustCompile(`^#(?:#+|N/A|[\pL/0]+[!?])$`)

// isAside knows a comment and the end of a Markdown fence. A spreadsheet's error value, such as #REF!,
// only looks like a comment.
func (h Header) isAside(cells []string) bool {
	first := cells[0]
	if strings.HasPrefix(first, "#") && (slices.Contains(h.places, 0) || len(cells) <= slices.Max(h.places)) {
		return len(cells) == 1 || !spreadsheetError.MatchString(first)
	}
	return first == "```"
}

// pick copies out the wanted cells.
func (h Header) pick(picked []string, line int, cells []string, used int) error {
	switch {
	case used > h.width || (h.Separator == ',' && len(cells) == h.width+1):
		return Errorf(line, "%d cells under a header of %d; numbers with commas need quotes or another separator", len(cells), h.width)
	case unicode.IsSpace(h.Separator) && h.width == 2 && h.places[0] == 0 && used == 1: // editors trim the last separator
		clear(picked)
		picked[0] = cells[0]
		return nil
	case len(cells) <= slices.Max(h.places), h.Separator == ' ' && used < h.width && h.width > 2:
		return Errorf(line, "%d of the header's %d cells: %w", used, h.width, ErrShortRow)
	}
	for i, place := range h.places {
		picked[i] = cells[place]
	}
	return nil
}
