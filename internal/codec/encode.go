package codec

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/bits"
)

// gapOrder is the order of the Golomb code for the distance from one exception to the next.
const gapOrder = 1

// Encode appends a row of the given shape. The bits depend on the arguments and the book alone.
func (b *Book) Encode(w *bits.Writer, shape int, row []int64, ref Ref) {
	class, reach := ref.classify()
	base, prev := ref.rows(b.zeros)
	b.plans[shape*classes+class].encode(w, &b.shapes[shape], row, base, prev, reach)
}

func (p *plan) encode(w *bits.Writer, l *layout, row, base, prev []int64, reach reach) {
	start := w.Len()
	var (
		pending uint64 // bits gather here, so that most rows reach the writer in one piece
		n       uint
		hint    uint8
	)
	for i := range p.busy {
		c := &p.busy[i]
		if c.partner >= 0 {
			hint = c.partnerSpeed(base, prev, reach)
		}
		from := base[c.index]
		step := c.wrap(from-prev[c.index]) * reach.ratio
		rule := &c.model[speedOf(step)]
		code := rule.codes[hint%levels] % codeCount
		miss := c.wrap(row[c.index] - from - rule.predict(step, reach.fall))
		size := magnitude(miss)
		length := uint(mathbits.Len64(size))
		hint = levelOf[length]
		if length >= escape || n > 64-maxCodeBits-escape && n+maxCodeBits+length > 63 {
			w.Write(pending, n)
			pending, n = 0, 0
			writeMiss(w, code, miss)
			continue
		}
		word := words[code][length]
		rest := (size<<1 | uint64(miss)>>63) &^ (1 << length)
		pending |= (word.bits() | rest<<word.len()) << (n & 63)
		n += word.len() + length
	}
	w.Write(pending, n)
	if len(p.steady)+len(p.still) > 0 {
		p.writeExceptions(w, row, base, prev, reach)
	}
	if w.Len()-start > l.maxBits {
		w.Truncate(start)
		p.writeRaw(w, l, row, base, prev, reach)
	}
}

// partnerSpeed is the hint for a vector's first component, which has no residual before it.
func (c *column) partnerSpeed(base, prev []int64, reach reach) uint8 {
	return speedOf(c.wrap(base[c.partner]-prev[c.partner]) * reach.ratio)
}

// expect returns the column's predicted value, before masking, and the rule that gave it.
func (c *column) expect(base, prev []int64, reach reach) (int64, *rule) {
	step := c.wrap(base[c.index]-prev[c.index]) * reach.ratio
	rule := &c.model[speedOf(step)]
	return base[c.index] + rule.predict(step, reach.fall), rule
}

// writeExceptions lists the steady and still columns that are not as predicted.
func (p *plan) writeExceptions(w *bits.Writer, row, base, prev []int64, reach reach) {
	next := 0
	for i := range p.steady {
		c := &p.steady[i]
		want, rule := c.expect(base, prev, reach)
		if miss := c.wrap(row[c.index] - want); miss != 0 {
			writeException(w, i-next, rule.codes[0], miss)
			next = i + 1
		}
	}
	for i := firstChanged(p.still, 0, row, base); i < len(p.still); i = firstChanged(p.still, i+1, row, base) {
		c := &p.still[i]
		want, rule := c.expect(base, prev, reach)
		writeException(w, len(p.steady)+i-next, rule.codes[0], c.wrap(row[c.index]-want))
		next = len(p.steady) + i + 1
	}
	w.Write(0, 1)
}

// firstChanged returns the position of the first column from i on that differs, or len(columns).
func firstChanged(columns []column, i int, row, base []int64) int {
	for ; i < len(columns); i++ {
		if at := columns[i].index; row[at] != base[at] {
			break
		}
	}
	return i
}

func writeException(w *bits.Writer, gap int, code codeID, miss int64) {
	w.Write(1, 1)
	w.Uint(uint64(gap), gapOrder)
	writeMiss(w, code, miss)
}

// writeMiss appends a residual: its symbol, its sign, and its magnitude less the leading one.
func writeMiss(w *bits.Writer, code codeID, miss int64) {
	size := magnitude(miss)
	length := uint(mathbits.Len64(size))
	word := words[code][min(length, escape)]
	w.Write(word.bits(), word.len())
	if length >= escape {
		w.Write(uint64(length-escape+1), lengthBits)
	}
	w.Low(size<<1|uint64(miss)>>63, length)
}

// writeRaw puts a mark where the first residual would be, and then every column as it is.
func (p *plan) writeRaw(w *bits.Writer, l *layout, row, base, prev []int64, reach reach) {
	var first *column
	var hint uint8
	if len(p.busy) > 0 {
		if first = &p.busy[0]; first.partner >= 0 {
			hint = first.partnerSpeed(base, prev, reach)
		}
	} else {
		first = p.quiet(0)
		w.Write(1, 1)
		w.Uint(0, gapOrder)
	}
	_, rule := first.expect(base, prev, reach)
	word := words[rule.codes[hint]][escape]
	w.Write(word.bits(), word.len()+lengthBits)
	for _, c := range l.columns {
		w.Low(uint64(row[c.index]), 64-uint(c.spare))
	}
}

// quiet returns the column at a position in the list of exceptions.
func (p *plan) quiet(i int) *column {
	if i < len(p.steady) {
		return &p.steady[i]
	}
	return &p.still[i-len(p.steady)]
}
