package record

import (
	"encoding/binary"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
)

const (
	// maxCost bounds the bytes of memory that one header or frame takes once it is read.
	maxCost = 64 << 20
	// itemCost is no less than the size of any element of a list.
	itemCost     = 160
	maxTextBytes = 1 << 16
)

// A coder appends values to data, or if reading is set fills them from it. Both ways it counts the
// memory that they need, so that whatever can be written can be read.
type coder struct {
	data    []byte
	reading bool
	failed  bool
	cost    int
}

// require fails the coder unless ok, and reports whether it is still sound.
func (c *coder) require(ok bool) bool {
	c.failed = c.failed || !ok
	return !c.failed
}

func (c *coder) charge(bytes int) bool {
	c.cost += bytes
	return c.require(c.cost <= maxCost)
}

// uint writes v, or reads a number in its place.
func (c *coder) uint(v uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, v)
		return v
	}
	v, n := binary.Uvarint(c.data)
	if !c.require(n > 0) {
		return 0
	}
	c.data = c.data[n:]
	return v
}

func (c *coder) int(v int64) int64 { return bits.Unzigzag(c.uint(bits.Zigzag(v))) }

// count codes a number from 0 to limit, and gives 0 for any other.
func (c *coder) count(n, limit int) int {
	if v := c.uint(uint64(n)); c.require(limit >= 0 && v <= uint64(limit)) {
		return int(v)
	}
	return 0
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// near codes a number as its distance from base.
func near[T integer](c *coder, p *T, base T) {
	if v := base + T(c.int(int64(*p-base))); c.reading {
		*p = v
	}
}

func number[T integer](c *coder, p *T) {
	if v := T(c.uint(uint64(*p))); c.reading {
		*p = v
	}
}

func upTo[T integer](c *coder, p *T, limit T) {
	if v := T(c.count(int(*p), int(limit))); c.reading {
		*p = v
	}
}

// flags codes up to seven bools in one byte.
func (c *coder) flags(list ...*bool) {
	var set uint64
	for i, p := range list {
		if *p {
			set |= 1 << i
		}
	}
	if set = c.uint(set); c.reading {
		for i, p := range list {
			*p = set>>i&1 != 0
		}
	}
}

func (c *coder) bytes(p []byte) {
	if !c.reading {
		c.data = append(c.data, p...)
	} else if c.require(len(p) <= len(c.data)) {
		c.data = c.data[copy(p, c.data):]
	}
}

func (c *coder) text(p *string) {
	n := c.count(len(*p), maxTextBytes)
	switch {
	case !c.charge(n):
	case !c.reading:
		c.data = append(c.data, *p...)
	case c.require(n <= len(c.data)):
		*p, c.data = string(c.data[:n]), c.data[n:]
	}
}

// list codes a slice of at most limit elements. To be read it must be empty.
func list[T any](c *coder, s *[]T, limit int, each func(*T)) {
	n := c.count(len(*s), limit)
	if !c.charge(n * itemCost) {
		return
	}
	if c.reading && n > 0 {
		*s = make([]T, n)
	}
	for i := 0; i < n && !c.failed; i++ {
		each(&(*s)[i])
	}
}

// row codes a row as what a guess misses: for each seven columns, which were missed, and then by how
// much. The guess is the last row, moving on as it did from the one before; either may be nil.
func (c *coder) row(p *[]int64, l *schema.Layout, last, before []int64) {
	if !c.charge(8 * l.Width()) {
		return
	}
	if c.reading {
		*p = make([]int64, l.Width())
	}
	for row, from := *p, 0; from < len(row); from += 7 {
		columns := l.Columns[from:min(from+7, len(row))]
		var guess, miss [7]int64
		var missed uint64
		for i := range columns {
			if last != nil {
				guess[i] = last[from+i]
			}
			if before != nil && columns[i].Blend {
				guess[i] += last[from+i] - before[from+i]
			}
			if miss[i] = columns[i].Diff(guess[i], row[from+i]); miss[i] != 0 {
				missed |= 1 << i
			}
		}
		missed = c.uint(missed)
		for i := range columns {
			if missed>>i&1 != 0 {
				guess[i] += c.int(miss[i])
			}
			if wrap := columns[i].Wrap; wrap != 0 {
				guess[i] &= 1<<wrap - 1
			}
		}
		if c.reading {
			copy(row[from:], guess[:len(columns)])
		}
	}
}
