package codec

import "github.com/hindcast/hindcast/internal/base/bits"

// Decode reads what Encode wrote with an equal book and reference. The row must not share memory
// with the reference. Bits that Encode did not write give arbitrary values or fail the reader.
func (b *Book) Decode(r *bits.Reader, shape int, row []int64, ref Ref) {
	var j job
	p := b.plans[shape*classes+j.set(row, &ref, b.zeros)]
	if p.readBusy(r, &j) && p.readQuiet(r, &j) {
		return
	}
	for _, c := range p.shape {
		row[c.Index] = c.Min + int64(r.Read(c.rawWidth()))
	}
}

// readBusy fills the busy columns, and returns false at the mark of a raw row.
func (p *plan) readBusy(r *bits.Reader, j *job) bool {
	var hint uint
	for i := range p.busy {
		c := &p.busy[i]
		from := j.base[c.index]
		step := (from - j.prev[c.index]) * j.reach.ratio
		speed := speedOf(step)
		code := c.model.code(speed, hint)
		from += c.model.predict(speed, step, j.reach.fall)

		var miss int64
		ahead := r.Peek()
		entry := uint(quick[code][ahead%(1<<quickBits)])
		length := entry >> 3
		if entry != 0 && length != escape {
			miss = unpack(ahead>>(entry&7), length)
			r.Skip(entry&7 + length)
		} else {
			miss, length = readMiss(r, code)
			if length == rawMark {
				return false
			}
		}
		hint = hintOf(length)
		j.row[c.index] = (from + miss) & c.ones
	}
	return true
}

// readQuiet fills the steady and still columns, and returns false at the mark of a raw row.
func (p *plan) readQuiet(r *bits.Reader, j *job) bool {
	row, base := j.row, j.base
	count := len(p.steady) + len(p.still)
	if count == 0 {
		return true
	}
	for i := range p.steady {
		c := &p.steady[i]
		want, _ := c.expect(j, 0)
		row[c.index] = want & c.ones
	}
	for _, run := range p.runs {
		copy(row[run.from:run.to], base[run.from:run.to])
	}
	for next := 0; r.Bool(); next++ {
		next += r.Count(gapOrder, count-1-next)
		if r.Failed() {
			break
		}
		c := p.quiet(next)
		want, code := c.expect(j, 0)
		miss, length := readMiss(r, code)
		if length == rawMark {
			return false
		}
		row[c.index] = (want + miss) & c.ones
	}
	return true
}

// rawMark is the length that readMiss returns when the row is raw.
const rawMark = 65

// readMiss undoes writeMiss, and also returns the residual's bit length.
func readMiss(r *bits.Reader, code codeID) (miss int64, length uint) {
	ahead := r.Peek()
	for s, word := range &words[code] { // every code is complete, so one word matches
		if ahead&(1<<word.len()-1) == word.bits() {
			r.Skip(word.len())
			length = uint(s)
			break
		}
	}
	if length == escape {
		more := uint(readBelow(r, lengthBits, 64-escape+2))
		if more == 0 {
			return 0, rawMark
		}
		length += more - 1
	}
	return unpack(r.Read(length), length), length
}

// unpack returns the residual of a bit length from the bits that follow its symbol.
func unpack(rest uint64, length uint) int64 {
	signed := rest&(1<<length-1) | 1<<length
	size, sign := signed>>1|uint64(length)>>6<<63, -int64(rest&1)
	return int64(size) ^ sign - sign
}
