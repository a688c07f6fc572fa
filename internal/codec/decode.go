package codec

import "github.com/hindcast/hindcast/internal/bits"

// Decode reads what Encode wrote with an equal book and reference. The row must not share memory
// with the reference. Bits that Encode did not write give arbitrary values or fail the reader.
func (b *Book) Decode(r *bits.Reader, shape int, row []int64, ref Ref) {
	class, reach := ref.classify()
	base, prev := ref.rows(b.zeros)
	p := b.plans[shape*classes+class]
	if p.readBusy(r, row, base, prev, reach) && p.readQuiet(r, row, base, prev, reach) {
		return
	}
	for _, c := range b.shapes[shape].columns {
		row[c.index] = int64(r.Read(64 - uint(c.spare)))
	}
}

// readBusy fills the busy columns, and returns false at the mark of a raw row.
func (p *plan) readBusy(r *bits.Reader, row, base, prev []int64, reach reach) bool {
	var hint uint8
	for i := range p.busy {
		c := &p.busy[i]
		if c.partner >= 0 {
			hint = c.partnerSpeed(base, prev, reach)
		}
		step := c.wrap(base[c.index]-prev[c.index]) * reach.ratio
		rule := &c.model[speedOf(step)]
		code := rule.codes[hint%levels] % codeCount

		var miss int64
		ahead := r.Peek()
		entry := uint(quick[code][ahead%(1<<quickBits)])
		length := entry >> 3
		if entry != 0 && length != escape {
			miss = unpack(ahead>>(entry&7)&(1<<length-1), length)
			r.Skip(entry&7 + length)
		} else if miss, length = readMiss(r, code); length == rawMark {
			return false
		}
		hint = levelOf[length%128]
		row[c.index] = c.mask(base[c.index] + rule.predict(step, reach.fall) + miss)
	}
	return true
}

// readQuiet fills the steady and still columns, and returns false at the mark of a raw row.
func (p *plan) readQuiet(r *bits.Reader, row, base, prev []int64, reach reach) bool {
	count := len(p.steady) + len(p.still)
	if count == 0 {
		return true
	}
	for i := range p.steady {
		c := &p.steady[i]
		want, _ := c.expect(base, prev, reach)
		row[c.index] = c.mask(want)
	}
	for i := range p.still {
		at := p.still[i].index
		row[at] = base[at]
	}
	for next := 0; r.Bool(); next++ {
		if next += r.Count(gapOrder, count-1-next); r.Failed() {
			break
		}
		c := p.quiet(next)
		want, rule := c.expect(base, prev, reach)
		miss, length := readMiss(r, rule.codes[0])
		if length == rawMark {
			return false
		}
		row[c.index] = c.mask(want + miss)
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

// unpack returns the residual of a bit length, given the bits that follow its symbol.
func unpack(rest uint64, length uint) int64 {
	var top uint64
	if length > 0 {
		top = 1 << ((length - 1) & 63)
	}
	sign := -int64(rest & 1)
	return int64(top|rest>>1) ^ sign - sign
}
