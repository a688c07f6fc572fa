package schema

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"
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
	lent               bool
}

// LendTexts makes the strings that Store sets, outside slices, last only until the next. It is for a
// caller that copies their bytes at once, and saves finding or making each.
func (b *Binder) LendTexts() {
	for i := range b.texts {
		b.texts[i].lent = true
	}
}

func (f *text) load(row []int64, fault *Fault) bool {
	if len(*f.p) > f.max {
		fault.note(TooLong, f.column)
	}
	return putText(row[f.column:][:1+f.words], *f.p, f.max)
}

// putText writes at most so many bytes of a string to its columns, and splits no character.
func putText(columns []int64, s string, most int) (changed bool) {
	if len(s) > most {
		for most > 0 && !utf8.RuneStart(s[most]) {
			most--
		}
		s = s[:most]
	}
	changed = set(columns, 0, int64(len(s)))
	for i := 1; i < len(columns); i++ {
		var word [8]byte
		s = s[copy(word[:], s):]
		changed = set(columns, i, int64(binary.LittleEndian.Uint64(word[:]))) || changed
	}
	return changed
}

// CopyText gives a row the string from a row of another layout, cut as one that the rules stored would be.
// Both columns are those of lengths.
func CopyText(l *Layout, row []int64, column int, from *Layout, source []int64, sourceColumn int) {
	var buffer [64]byte
	text := buffer[:0]
	words := wordsUsed(from, sourceColumn, source[sourceColumn])
	for _, word := range source[sourceColumn+1:][:words] {
		text = binary.LittleEndian.AppendUint64(text, uint64(word))
	}
	text = text[:min(int64(len(text)), max(source[sourceColumn], 0))]
	putText(row[column:][:1+l.words(column)], string(text), min(int(max(l.Columns[column].Max, 0)), 8*l.words(column)))
}

func (f *text) store(row []int64) {
	f.bytes = appendText(f.bytes[:0], row[f.column:])
	if f.lent && utf8.Valid(f.bytes) {
		*f.p = unsafe.String(unsafe.SliceData(f.bytes), len(f.bytes))
		return
	}
	if !f.lent && *f.p == string(f.bytes) {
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
