package codec

import "github.com/hindcast/hindcast/internal/base/bits"

// Itemize adds to each column's total the bits that Encode spends on it, by the column's Index. It
// leaves out the bit that ends a row, and takes no account of the escape to a raw row.
func (b *Book) Itemize(totals []int64, scratch *bits.Writer, shape int, row []int64, ref *Ref) {
	var j job
	p := b.plans[shape*classes+j.set(row, ref, b.zeros)]
	hint, next := uint(0), 0
	for i := range p.busy {
		c := &p.busy[i]
		want, code := c.expect(&j, hint)
		scratch.Reset()
		hint = hintOf(writeMiss(scratch, code, c.wrap(row[c.index]-want)))
		totals[c.index] += int64(scratch.Len())
	}
	for i := range len(p.steady) + len(p.still) {
		c := p.quiet(i)
		want, code := c.expect(&j, 0)
		if miss := c.wrap(row[c.index] - want); miss != 0 {
			scratch.Reset()
			writeException(scratch, i-next, code, miss)
			totals[c.index] += int64(scratch.Len())
			next = i + 1
		}
	}
}
