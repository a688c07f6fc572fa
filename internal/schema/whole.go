package schema

import "github.com/hindcast/hindcast/internal/base/bits"

// The plain codes spend a bit on each column so that zeros and repeats are cheap. A large struct that is full
// would pass a limit by those bits alone, so it has a second code: every column whole, in its own width.

// largeBits is the size from which a struct has that code, and a bit that says which is used.
const largeBits = 96 * 8

// A wholeCode is that code of a layout.
type wholeCode struct{ layout *Layout }

// wholeBits is the size of a row in the whole code, or with nil the most that any takes.
func (x wholeCode) wholeBits(row []int64) (n int) {
	for i := 0; i < len(x.layout.Columns); i += 1 + x.layout.Columns[i].Text {
		switch c := &x.layout.Columns[i]; {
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
func (x wholeCode) beginRow(w *bits.Writer) (start int) {
	start = w.Len()
	if x.layout.large {
		w.Bool(false)
	}
	return start
}

// preferWhole writes the row again if the whole code is shorter than what was written.
func (x wholeCode) preferWhole(w *bits.Writer, start int, row []int64) {
	if !x.layout.large || w.Len()-start <= 1+x.wholeBits(row) {
		return
	}
	w.Truncate(start)
	w.Bool(true)
	for i := 0; i < len(x.layout.Columns); i += 1 + x.layout.Columns[i].Text {
		if c := &x.layout.Columns[i]; !c.unused(row) {
			w.Write(uint64(row[i]-c.Min), c.fixedBits())
			c.writeText(w, row[i:])
		}
	}
}

func (x wholeCode) readWhole(r *bits.Reader, row []int64) (valid bool) {
	valid = true
	for i := 0; i < len(x.layout.Columns); i += 1 + x.layout.Columns[i].Text {
		c := &x.layout.Columns[i]
		if c.unused(row) {
			clear(row[i : i+1+c.Text])
			row[i] = c.zero()
			continue
		}
		valid = c.finishRead(r, row[i:], c.Min+int64(r.Read(c.fixedBits()))) && valid
	}
	return valid
}
