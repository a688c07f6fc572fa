package bits

import (
	"encoding/binary"
	"math/bits"
)

// A Reader takes bits from bytes that may come from anyone. Reading past the end gives zeros and
// makes Failed true for good, so a parser checks once, after bounding its own loops.
type Reader struct {
	data   []byte
	pos    uint
	failed bool
}

// Reset starts reading data.
func (r *Reader) Reset(data []byte) { *r = Reader{data: data} }

// Fail marks the input as malformed.
func (r *Reader) Fail() { r.failed = true }

// Failed reports whether the input ran out or was marked as malformed.
func (r *Reader) Failed() bool { return r.failed || r.Left() < 0 }

// Left is the number of unread bits.
func (r *Reader) Left() int { return len(r.data)*8 - int(r.pos) }

// Peek returns at least the next 56 bits without taking them.
func (r *Reader) Peek() uint64 {
	i := int(r.pos >> 3)
	if i+8 <= len(r.data) {
		return binary.LittleEndian.Uint64(r.data[i:]) >> (r.pos & 7)
	}
	return r.peekEnd(i)
}

func (r *Reader) peekEnd(i int) uint64 {
	var v uint64
	for j := len(r.data) - 1; j >= i; j-- {
		v = v<<8 | uint64(r.data[j])
	}
	return v >> (r.pos & 7)
}

// Skip takes n bits.
func (r *Reader) Skip(n uint) { r.pos += n }

// Read takes n bits, up to 64.
func (r *Reader) Read(n uint) uint64 {
	if n > 56 {
		return r.Read(32) | r.Read(n-32)<<32
	}
	v := r.Peek() & (1<<n - 1)
	r.pos += n
	return v
}

// Bool takes one bit.
func (r *Reader) Bool() bool { return r.Read(1) == 1 }

// Uint reads what Writer.Uint wrote with the same k.
func (r *Reader) Uint(k uint) uint64 {
	var extra uint
	for {
		zeros := uint(bits.TrailingZeros64(r.Peek() | 1<<32))
		extra += zeros
		r.pos += zeros
		if extra+k > 64 {
			r.Fail()
			return 0
		}
		if zeros < 32 {
			break
		}
	}
	r.pos++
	if extra == 0 {
		return r.Read(k)
	}
	return 1<<(extra+k-1) | r.Read(extra+k-1)
}

// Count reads a Uint that may be at most limit. A larger one fails the reader and gives zero.
func (r *Reader) Count(k uint, limit int) int {
	v := r.Uint(k)
	if limit < 0 || v > uint64(limit) || r.Failed() {
		r.Fail()
		return 0
	}
	return int(v)
}

// Int reads what Writer.Int wrote with the same k.
func (r *Reader) Int(k uint) int64 { return Unzigzag(r.Uint(k)) }

// Unzigzag undoes Zigzag.
func Unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Bytes fills p.
func (r *Reader) Bytes(p []byte) {
	for i := range p {
		p[i] = byte(r.Read(8))
	}
}

// Expand restores a counter of which only the low n bits were sent. It returns the number nearest
// to near that ends in those bits.
func Expand(low uint64, n uint, near int64) int64 {
	return near + (int64(low)-near)<<(64-n)>>(64-n)
}
