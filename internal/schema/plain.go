package schema

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// Columns whose range needs at most this many bits are written in that many; wider ones by size.
const maxFixedBits = 20

func (c *Column) fixedBits() uint {
	if c.Exact {
		return 64
	}
	return uint(mathbits.Len64(uint64(c.Max - c.Min)))
}

// order is the Golomb order for a wide column: floats are many steps from zero, integers few.
func (c *Column) order() uint {
	if c.PerUnit != 0 {
		return 12
	}
	return 3
}

// A wide number's code would be twice as long as the number. So one that is very large, such as an id, is
// written whole after the code of escape, and the codes above that stand for one less.
const (
	escape       = 255
	mostWideBits = 64 + 2*8
)

func writeWide(w *bits.Writer, v int64, order uint) {
	switch n := bits.Zigzag(v); {
	case n < escape:
		w.Uint(n, order)
	case bits.UintLen(n, order) < mostWideBits-2:
		w.Uint(n+1, order)
	default:
		w.Uint(escape, order)
		w.Write(n, 64)
	}
}

func readWide(r *bits.Reader, order uint) int64 {
	switch n := r.Uint(order); {
	case n == escape:
		return bits.Unzigzag(r.Read(64))
	case n > escape:
		return bits.Unzigzag(n - 1)
	default:
		return bits.Unzigzag(n)
	}
}

// Write codes a row on its own, with no baseline: a bit for a zero, and otherwise the value.
func (l *Layout) Write(w *bits.Writer, row []int64) {
	start := wholeCode{l}.beginRow(w)
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		c := &l.Columns[i]
		if !c.unused(row) && (c.fixedBits() <= 2 || w.Bool(row[i] != c.zero())) {
			c.write(w, row[i:])
		}
	}
	wholeCode{l}.preferWhole(w, start, row)
}

// Read undoes Write. It reports whether every value was in range, and clamps those that were not.
func (l *Layout) Read(r *bits.Reader, row []int64) (valid bool) {
	if l.large && r.Bool() {
		return wholeCode{l}.readWhole(r, row)
	}
	valid = true
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		c := &l.Columns[i]
		if !c.unused(row) && (c.fixedBits() <= 2 || r.Bool()) {
			valid = c.read(r, row[i:]) && valid
		} else {
			clear(row[i : i+1+c.Text])
			row[i] = c.zero()
		}
	}
	return valid
}

// WriteChanges codes the fields in which row differs from old, or if that is nil from Zero.
func (l *Layout) WriteChanges(w *bits.Writer, row, old []int64) {
	start := wholeCode{l}.beginRow(w)
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		c := &l.Columns[i]
		changed := false
		for j := i; j <= i+c.Text; j++ {
			was := l.Columns[j].zero()
			if old != nil {
				was = old[j]
			}
			changed = changed || row[j] != was
		}
		if w.Bool(changed) && !c.toggles() {
			c.write(w, row[i:])
		}
	}
	wholeCode{l}.preferWhole(w, start, row)
}

// ReadChanges applies what WriteChanges wrote to row, and checks ranges as Read does.
func (l *Layout) ReadChanges(r *bits.Reader, row []int64) (valid bool) {
	if l.large && r.Bool() {
		return wholeCode{l}.readWhole(r, row)
	}
	valid = true
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		switch c := &l.Columns[i]; {
		case !r.Bool():
		case c.toggles():
			row[i] = c.Min + c.Max - row[i]
		default:
			valid = c.read(r, row[i:]) && valid
		}
	}
	return valid
}

// toggles reports whether the column has two values, so that a change needs no more said.
func (c *Column) toggles() bool { return c.fixedBits() == 1 && c.Text == 0 }

func (c *Column) write(w *bits.Writer, row []int64) {
	if n := c.fixedBits(); n <= maxFixedBits {
		w.Write(uint64(row[0]-c.Min), n)
	} else if c.Exact {
		writeExact(w, row[0])
	} else {
		writeWide(w, row[0], c.order())
	}
	c.writeText(w, row)
}

func (c *Column) writeText(w *bits.Writer, row []int64) {
	for i := range c.Text {
		w.Low(uint64(row[1+i]), textBits(row[0], i))
	}
}

func (c *Column) read(r *bits.Reader, row []int64) (valid bool) {
	var v int64
	if n := c.fixedBits(); n <= maxFixedBits {
		v = c.Min + int64(r.Read(n))
	} else if c.Exact {
		v = readExact(r)
	} else {
		v = readWide(r, c.order())
	}
	return c.finishRead(r, row, v)
}

// finishRead stores a column's value within its range, and reads the bytes of a string.
func (c *Column) finishRead(r *bits.Reader, row []int64, v int64) (valid bool) {
	row[0] = min(max(v, c.Min), c.Max)
	for i := range c.Text {
		row[1+i] = int64(r.Read(textBits(row[0], i)))
	}
	return row[0] == v
}

// textBits is how much of a string's given word is in use.
func textBits(length int64, word int) uint { return uint(min(max(length-int64(word)*8, 0), 8)) * 8 }

// MaxBits is the most that Write or WriteChanges takes.
func (l *Layout) MaxBits() (n int) {
	if l.large {
		return 1 + wholeCode{l}.wholeBits(nil)
	}
	for i := 0; i < len(l.Columns); i += 1 + l.Columns[i].Text {
		c := &l.Columns[i]
		switch {
		case c.Exact:
			n += 1 + exactBits
		case c.Text > 0:
			n += 1 + int(c.fixedBits()) + 8*int(c.Max)
		case c.fixedBits() <= maxFixedBits:
			n += 1 + int(c.fixedBits())
		default:
			n += 1 + min(bits.UintLen(max(bits.Zigzag(c.Min), bits.Zigzag(c.Max)), c.order())+2, mostWideBits)
		}
	}
	return n
}
