package schema

import "github.com/hindcast/hindcast/internal/base/bits"

// The plain codes spend a bit on each column so that zeros and repeats are cheap. A large struct that is full
// would pass a limit by those bits alone, so it has a second code: every column whole, in its own width.

// largeBits is the size from which a struct has that code, and a bit that says which is used.
const largeBits = 96 * 8

// wholeBits is the size of a row in the whole code, or with nil the most that any takes.
func (l *Layout) wholeBits(row []int64) (n int) {
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		switch c := &l.Columns[i]; {
		case row != nil && c.unused(row):
		case c.Text == 0:
			n += int(c.fixedBits())
		case row == nil:
			n += int(c.fixedBits()) + 8*int(c.Max)
		default:
			n += int(c.fixedBits()) + 8*int(row[i])
		}
	}
	return n
}

// beginRow returns where a row's code starts, for preferWhole.
func (l *Layout) beginRow(w *bits.Writer) (start int) {
	start = w.Len()
	if l.large {
		w.Bool(false)
	}
	return start
}

// preferWhole writes the row again if the whole code is shorter than what was written.
func (l *Layout) preferWhole(w *bits.Writer, start int, row []int64) {
	if !l.large || w.Len()-start <= 1+l.wholeBits(row) {
		return
	}
	w.Truncate(start)
	w.Bool(true)
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		if c := &l.Columns[i]; !c.unused(row) {
			w.Write(uint64(row[i]-c.Min), c.fixedBits())
			c.writeText(w, row[i:])
		}
	}
}

func (l *Layout) readWhole(r *bits.Reader, row []int64) (valid bool) {
	valid = true
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		c := &l.Columns[i]
		if c.unused(row) {
			clear(row[i : i+1+c.Text])
			row[i] = c.zero()
			continue
		}
		valid = c.finishRead(r, row[i:], c.Min+int64(r.Read(c.fixedBits()))) && valid
	}
	return valid
}
