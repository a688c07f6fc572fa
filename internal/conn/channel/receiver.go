package channel

import (
	"encoding/binary"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// maxPieces bounds the separate pieces of a stream that a receiver holds. Each took a packet to make.
const maxPieces = 1024

// A Receiver is the receiving end. The zero value is ready.
type Receiver struct {
	data   []byte // the stream from offset, with holes
	offset int64
	next   int64 // where the next message starts
	have   spans
}

// Delivered is the offset up to which messages have been handed over.
func (c *Receiver) Delivered() int64 { return c.next }

// Reset drops what is held, and goes on from an offset.
func (c *Receiver) Reset(offset int64) { *c = Receiver{data: c.data[:0], offset: offset, next: offset} }

func (c *Receiver) readOffset(r *bits.Reader, longBits uint) int64 {
	if r.Bool() {
		longBits = shortBits
	}
	return bits.Expand(r.Read(longBits), longBits, c.next)
}

// ReadEnd undoes Sender.WriteEnd.
func (c *Receiver) ReadEnd(r *bits.Reader) int64 {
	if !r.Bool() {
		return c.next
	}
	return c.readOffset(r, endBits)
}

// Read takes one segment. Call Next until it has no more before the next Read.
func (c *Receiver) Read(r *bits.Reader) {
	from := c.readOffset(r, offsetBits)
	to := from + 1 + int64(r.Count(4, r.Left()/8))
	if r.Failed() || to > c.next+window || len(c.have) > maxPieces {
		r.Fail()
		return
	}
	if done := int(c.next - c.offset); done > len(c.data)/2 {
		c.data = c.data[:copy(c.data, c.data[done:])]
		c.offset = c.next
	}
	for ; from < min(to, c.next); from++ {
		r.Read(8) // it has come before
	}
	if from == to {
		return
	}
	if size := int(to - c.offset); size > len(c.data) {
		c.data = slices.Grow(c.data, size-len(c.data))[:size]
	}
	r.Bytes(c.data[from-c.offset : to-c.offset])
	c.have.add(span{from, to})
}

// Next returns the next whole message, valid until the next Read. One that is empty or too long
// fails the reader.
func (c *Receiver) Next(r *bits.Reader) ([]byte, bool) {
	held := c.data[c.next-c.offset : c.have.reach(c.next)-c.offset]
	size, n := binary.Uvarint(held)
	if n < 0 || n > 0 && (size == 0 || size > MaxMessageBytes) {
		r.Fail()
	}
	if r.Failed() || n == 0 || n+int(size) > len(held) {
		return nil, false
	}
	c.next += int64(n) + int64(size)
	return held[n:][:size], true
}
