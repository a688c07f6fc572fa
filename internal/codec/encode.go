package codec

import (
	"bytes"
	mathbits "math/bits"
	"unsafe"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// gapOrder is the order of the Golomb code for the distance from one exception to the next.
const gapOrder = 1

// Encode appends a row of the given shape. The bits depend on the arguments and the book alone.
func (b *Book) Encode(w *bits.Writer, shape int, row []int64, ref Ref) {
	var j job
	b.plans[shape*classes+j.set(row, &ref, b.zeros)].encode(w, &j)
}

// A Coder encodes many rows whose references share an Age and a Gap, and have both Base and Prev.
type Coder struct {
	plan *plan
	job  job
	// endBits is what closes a list of no exceptions, and mostBits the longest row that is a piece.
	endBits, mostBits uint
}

// Prepare readies a coder for a shape, an Age and a Gap of at least 1, until the book is replaced.
func (b *Book) Prepare(c *Coder, shape, age, gap int) {
	c.plan = b.plans[shape*classes+c.job.set(nil, &Ref{b.zeros, b.zeros, age, gap}, b.zeros)]
	c.endBits = uint(min(len(c.plan.steady)+len(c.plan.still), 1))
	c.mostBits = uint(min(c.plan.maxBits, bits.MaxPieceBits))
}

// Encode writes the same bits as [Book.Encode], with the plan that Prepare chose.
func (c *Coder) Encode(w *bits.Writer, row, base, prev []int64) {
	c.job.row = row
	c.job.base = base
	c.job.prev = prev
	c.plan.encode(w, &c.job)
}

// Piece returns the bits that Encode would write, if they are few and no quiet column missed, as with most rows.
// Otherwise it does as Encode, and returns 0.
func (c *Coder) Piece(w *bits.Writer, row, base, prev []int64) bits.Piece {
	p, j := c.plan, &c.job
	j.row = row
	j.base = base
	j.prev = prev
	packed, n, done, hint := pack(j, p.busy, 0)
	if size := n + c.endBits; done == len(p.busy) && size-1 < c.mostBits && (c.endBits == 0 || p.predicted(j)) {
		return bits.NewPiece(packed, size)
	}
	p.write(w, j, packed, n, done, hint)
	return 0
}

// predicted reports whether every quiet column is as predicted.
func (p *plan) predicted(j *job) bool {
	var misses int64
	for i := range p.steady {
		c := &p.steady[i]
		want, _ := c.expect(j, 0)
		misses |= (j.row[c.index] - want) & c.ones
	}
	for i := 0; i < len(p.still) && misses == 0; i++ {
		at := p.still[i].index
		misses = j.row[at] ^ j.base[at]
	}
	return misses == 0
}

func (p *plan) encode(w *bits.Writer, j *job) {
	packed, n, done, hint := pack(j, p.busy, 0)
	p.write(w, j, packed, n, done, hint)
}

// write writes a row, given what pack made of its first columns.
func (p *plan) write(w *bits.Writer, j *job, packed uint64, n uint, done int, hint uint) {
	start := w.Len()
	w.Write(packed, n)
	if done < len(p.busy) {
		writeRest(w, j, p.busy[done:], hint)
	}
	if len(p.steady)+len(p.still) > 0 {
		p.writeExceptions(w, j)
	}
	if w.Len()-start > p.maxBits {
		w.Truncate(start)
		p.writeRaw(w, j)
	}
}

// writeRest carries on from a column at which pack stopped.
func writeRest(w *bits.Writer, j *job, busy []column, hint uint) {
	for len(busy) > 0 {
		packed, n, done, last := pack(j, busy, hint)
		w.Write(packed, n)
		hint = last
		if done == 0 {
			c := &busy[0]
			want, code := c.expect(j, hint)
			hint = hintOf(writeMiss(w, code, c.wrap(j.row[c.index]-want)))
			done = 1
		}
		busy = busy[done:]
	}
}

// pack does as writeMiss for as many columns as fit in 64 bits and need neither wrapping nor an
// escape, which is the whole of most rows. It returns the bits, their number, how many columns
// they cover, and the hint for the next.
//
// A server spends much of its time here, so it makes no call and has no branch that depends on the
// data.
func pack(j *job, columns []column, hint uint) (packed uint64, n uint, done int, last uint) {
	for i := range columns {
		c := &columns[i]
		from, m := j.base[c.index], c.model
		step := (from - j.prev[c.index]) * j.reach.ratio
		speed := speedOf(step)
		miss := j.row[c.index] - from - m.predict(speed, step, j.reach.fall)
		size := magnitude(miss)
		if size >= c.limit {
			return packed, n, i, hint
		}
		length := uint(mathbits.Len64(size<<1|1)-1) % symbols
		word := words[m.code(speed, hint)][length]
		if n+word.total() > 64 {
			return packed, n, i, hint
		}
		packed |= word.with(2*size-uint64(miss>>63)) << (n & 63)
		n += word.total()
		hint = hintOf(length)
	}
	return packed, n, len(columns), hint
}

// writeExceptions lists the steady and still columns that are not as predicted.
func (p *plan) writeExceptions(w *bits.Writer, j *job) {
	next := 0
	for i := range p.steady {
		c := &p.steady[i]
		want, code := c.expect(j, 0)
		if miss := c.wrap(j.row[c.index] - want); miss != 0 {
			writeException(w, i-next, code, miss)
			next = i + 1
		}
	}
	for _, r := range p.runs {
		if bytes.Equal(asBytes(j.row[r.from:r.to]), asBytes(j.base[r.from:r.to])) {
			continue
		}
		for at := r.from; at < r.to; at++ {
			if j.row[at] != j.base[at] {
				i := r.first + at - r.from
				_, code := p.still[i].expect(j, 0)
				writeException(w, len(p.steady)+i-next, code, p.still[i].wrap(j.row[at]-j.base[at]))
				next = len(p.steady) + i + 1
			}
		}
	}
	w.Write(0, 1)
}

// asBytes lets the runtime's vector instructions compare rows.
func asBytes(v []int64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), 8*len(v))
}

func writeException(w *bits.Writer, gap int, code codeID, miss int64) {
	w.Write(1, 1)
	w.Uint(uint64(gap), gapOrder)
	writeMiss(w, code, miss)
}

// writeMiss appends a residual and returns its bit length. After the symbol come that many bits:
// the sign, and the magnitude less its leading one.
func writeMiss(w *bits.Writer, code codeID, miss int64) uint {
	length := uint(mathbits.Len64(magnitude(miss)))
	word := words[code][min(length, escape)]
	w.Write(word.bits(), word.len())
	if length >= escape {
		w.Write(uint64(length-escape+1), lengthBits)
	}
	w.Low(magnitude(miss)<<1|uint64(miss)>>63, length)
	return length
}

// writeRaw puts a mark where the first residual would be, and then every column as it is.
func (p *plan) writeRaw(w *bits.Writer, j *job) {
	var first *column
	if len(p.busy) > 0 {
		first = &p.busy[0]
	} else {
		first = p.quiet(0)
		w.Write(1, 1)
		w.Uint(0, gapOrder)
	}
	_, code := first.expect(j, 0)
	word := words[code][escape]
	w.Write(word.bits(), word.len()+lengthBits)
	for _, c := range p.shape {
		w.Low(uint64(j.row[c.Index]-c.Min), c.rawWidth())
	}
}

// quiet returns the column at a position in the list of exceptions.
func (p *plan) quiet(i int) *column {
	if i < len(p.steady) {
		return &p.steady[i]
	}
	return &p.still[i-len(p.steady)]
}
