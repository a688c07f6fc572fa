// Package stored codes values for files and hashes. One function both writes and reads each
// structure, so the two cannot drift apart. Stored formats are made of these codes, which therefore
// never change.
package stored

import (
	"encoding/binary"
	"math"

	"github.com/hindcast/hindcast/internal/base/bits"
)

const (
	// MaxCost bounds the bytes of memory that one structure takes once it is read.
	MaxCost = 64 << 20
	// ItemCost is no less than the size of any element of a list.
	ItemCost     = 160
	maxTextBytes = 1 << 16
)

// A Coder appends values to its data, or fills them from it. Both ways it counts the memory that
// they need, so that whatever can be written can be read. The zero Coder writes.
type Coder struct {
	data    []byte
	reading bool
	failed  bool
	cost    int
}

// Writer returns a coder that appends to data.
func Writer(data []byte) Coder { return Coder{data: data} }

// Reader returns a coder that reads data.
func Reader(data []byte) Coder { return Coder{data: data, reading: true} }

// Data is what has been written, or what is left to read.
func (c *Coder) Data() []byte { return c.data }

// Reading reports whether the coder fills the values that it is given.
func (c *Coder) Reading() bool { return c.reading }

// Failed reports whether a value was out of bounds or the data ran out.
func (c *Coder) Failed() bool { return c.failed }

// Require fails the coder unless ok, and reports whether it is still sound.
func (c *Coder) Require(ok bool) bool {
	c.failed = c.failed || !ok
	return !c.failed
}

// Charge counts memory toward MaxCost, and reports whether the coder is still sound.
func (c *Coder) Charge(bytes int) bool {
	c.cost += bytes
	return c.Require(c.cost <= MaxCost)
}

// TakeCost returns the memory charged so far, and starts the count for the next structure.
func (c *Coder) TakeCost() int {
	cost := c.cost
	c.cost = 0
	return cost
}

// Uint writes v, or reads a number in its place.
func (c *Coder) Uint(v uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, v)
		return v
	}
	v, n := binary.Uvarint(c.data)
	if !c.Require(n > 0) {
		return 0
	}
	c.data = c.data[n:]
	return v
}

// Int is Uint for a signed number.
func (c *Coder) Int(v int64) int64 { return bits.Unzigzag(c.Uint(bits.Zigzag(v))) }

// Count codes a number from 0 to limit, and gives 0 for any other.
func (c *Coder) Count(n, limit int) int {
	v := c.Uint(uint64(n))
	if !c.Require(limit >= 0 && v <= uint64(limit)) {
		return 0
	}
	return int(v)
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// set changes a value only when reading, because what is written may be shared between goroutines.
func set[T comparable](c *Coder, p *T, v T) {
	if c.reading {
		*p = v
	}
}

// Near codes a number as its distance from base.
func Near[T integer](c *Coder, p *T, base T) { set(c, p, base+T(c.Int(int64(*p-base)))) }

// Number codes a number that is seldom negative.
func Number[T integer](c *Coder, p *T) { set(c, p, T(c.Uint(uint64(*p)))) }

// UpTo codes a number from 0 to limit.
func UpTo[T integer](c *Coder, p *T, limit T) { set(c, p, T(c.Count(int(*p), int(limit)))) }

// Float codes every bit of a float.
func (c *Coder) Float(p *float64) { set(c, p, math.Float64frombits(c.Uint(math.Float64bits(*p)))) }

// Flags codes up to seven bools in one byte.
func (c *Coder) Flags(list ...*bool) {
	var all uint64
	for i, p := range list {
		if *p {
			all |= 1 << i
		}
	}
	all = c.Uint(all)
	for i, p := range list {
		set(c, p, all>>i&1 != 0)
	}
}

// Bytes codes a fixed number of bytes.
func (c *Coder) Bytes(p []byte) {
	if !c.reading {
		c.data = append(c.data, p...)
	} else if c.Require(len(p) <= len(c.data)) {
		c.data = c.data[copy(p, c.data):]
	}
}

// Text codes a string.
func (c *Coder) Text(p *string) {
	n := c.Count(len(*p), maxTextBytes)
	switch {
	case !c.Charge(n):
	case !c.reading:
		c.data = append(c.data, *p...)
	case c.Require(n <= len(c.data)):
		*p = string(c.data[:n])
		c.data = c.data[n:]
	}
}

// List codes a slice of at most limit elements. To be read it must be empty.
func List[T any](c *Coder, s *[]T, limit int, each func(*T)) {
	n := c.Count(len(*s), limit)
	if !c.Charge(n * ItemCost) {
		return
	}
	if c.reading && n > 0 {
		*s = make([]T, n)
	}
	for i := 0; i < n && !c.failed; i++ {
		each(&(*s)[i])
	}
}
