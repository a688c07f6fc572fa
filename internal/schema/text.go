package schema

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Short strings are remembered, up to a count, so that reading the same name every tick makes no
// garbage.
const (
	maxKnownStrings = 1024
	maxKnownBytes   = 256
)

// text binds a string to a length column followed by columns of eight bytes.
type text struct {
	p                  *string
	column, words, max int
	bytes              []byte
	known              map[string]string
}

func (f *text) load(row []int64, fault *Fault) bool {
	s := *f.p
	if len(s) > f.max {
		fault.note(TooLong, f.column)
		n := f.max
		for n > 0 && !utf8.RuneStart(s[n]) {
			n--
		}
		s = s[:n]
	}
	changed := set(row, f.column, int64(len(s)))
	for i := range f.words {
		var word [8]byte
		s = s[copy(word[:], s):]
		changed = set(row, f.column+1+i, int64(binary.LittleEndian.Uint64(word[:]))) || changed
	}
	return changed
}

func (f *text) store(row []int64) {
	f.bytes = appendText(f.bytes[:0], row[f.column:])
	if *f.p == string(f.bytes) {
		return
	}
	s, ok := f.known[string(f.bytes)]
	if !ok {
		raw := string(f.bytes)
		s = strings.ToValidUTF8(raw, "?")
		if len(raw) <= maxKnownBytes {
			if f.known == nil || len(f.known) == maxKnownStrings {
				f.known = map[string]string{}
			}
			f.known[raw] = s
		}
	}
	*f.p = s
}

// appendText appends the string whose length column starts row.
func appendText(dst []byte, row []int64) []byte {
	end := len(dst) + int(row[0])
	for i := 1; len(dst) < end; i++ {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(row[i]))
	}
	return dst[:end]
}

// Format spells one column of a row as the game would see it.
func (l *Layout) Format(row []int64, column int) string {
	if i := slices.IndexFunc(l.Columns, func(c Column) bool { return c.Twin == column }); i >= 0 && column > 0 {
		column = i
	}
	first := column
	for l.Columns[first].Joined {
		first--
	}
	switch c := &l.Columns[column]; {
	case l.Columns[first].Text > 0:
		return strconv.Quote(string(appendText(nil, row[first:])))
	case c.List != nil && row[column] == 0:
		return "[]"
	case c.List != nil:
		return "[...]#" + strconv.FormatUint(uint64(row[column])>>32, 16)
	case c.Exact || c.Twin > 0:
		return strconv.FormatFloat(l.Value(row, column), 'g', -1, 64)
	case c.PerUnit != 0:
		return strconv.FormatFloat(l.Value(row, column), 'g', 12, 64)
	}
	return strconv.FormatInt(row[column], 10)
}
