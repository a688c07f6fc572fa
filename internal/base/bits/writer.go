// Package bits reads and writes streams of bits, least significant first.
package bits

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A Writer gathers bits. The zero value is empty and ready; Reset keeps its memory.
type Writer struct {
	words []uint64 // full words
	tail  uint64   // the n%64 bits after them
	n     uint
}

// Reset empties the writer.
func (w *Writer) Reset() {
	w.words = w.words[:0]
	w.tail = 0
	w.n = 0
}

// Len is the number of bits written.
func (w *Writer) Len() int { return int(w.n) }

// Write appends n bits, up to 64. The value must fit in them.
func (w *Writer) Write(v uint64, n uint) {
	off := w.n & 63
	w.tail |= v << off
	w.n += n
	if off+n >= 64 {
		w.words = append(w.words, w.tail)
		w.tail = v >> (64 - off)
	}
}

// A Piece is up to MaxPieceBits bits, above their number.
type Piece uint64

// The room in a Piece for its length, and for its bits.
const (
	PieceLengthBits = 6
	MaxPieceBits    = 64 - PieceLengthBits
)

// NewPiece packs what would be given to Write.
func NewPiece(v uint64, n uint) Piece { return Piece(v<<PieceLengthBits | uint64(n)) }

// WritePieces is Write for each piece. It has no branch that depends on their lengths.
func (w *Writer) WritePieces(pieces []Piece) {
	full, tail := len(w.words), w.tail
	words := slices.Grow(w.words, len(pieces))[:full+len(pieces)]
	off := w.n & 63
	for _, p := range pieces {
		v := uint64(p >> PieceLengthBits)
		tail |= v << (off & 63)
		words[full] = tail
		over := v >> 1 >> (^off & 63)
		off += uint(p & (1<<PieceLengthBits - 1))
		if off >= 64 {
			tail = over
		}
		full += int(off >> 6)
		off &= 63
	}
	w.words, w.tail = words[:full], tail
	w.n = uint(full)<<6 | off
}

// Low appends the low n bits of v.
func (w *Writer) Low(v uint64, n uint) { w.Write(v&(1<<n-1), n) }

// Bool appends one bit and returns it, so that a flag and its branch can share a line.
func (w *Writer) Bool(b bool) bool {
	var v uint64
	if b {
		v = 1
	}
	w.Write(v, 1)
	return b
}

// Uint appends any v in an exponential Golomb code of order k: values below 2^k take k+1 bits,
// and each doubling after that takes one or two more.
func (w *Writer) Uint(v uint64, k uint) {
	extra := uint(bits.Len64(v >> k))
	if extra == 0 {
		w.Write(v<<1|1, k+1)
		return
	}
	w.Write(0, extra)
	w.Write(1, 1)
	w.Low(v, extra+k-1)
}

// UintLen is the number of bits that Uint writes.
func UintLen(v uint64, k uint) int {
	return max(2*bits.Len64(v>>k), 1) + int(k)
}

// Int appends any v as Uint does, with small magnitudes of either sign shortest.
func (w *Writer) Int(v int64, k uint) { w.Uint(Zigzag(v), k) }

// Zigzag maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ...
func Zigzag(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

// Bytes appends whole bytes, at whatever bit the writer has reached.
func (w *Writer) Bytes(p []byte) {
	for ; len(p) >= 8; p = p[8:] {
		w.Write(binary.LittleEndian.Uint64(p), 64)
	}
	for _, b := range p {
		w.Write(uint64(b), 8)
	}
}

// Copy appends n bits of another writer, starting at its bit from.
func (w *Writer) Copy(src *Writer, from, n int) {
	for n > 0 {
		take := uint(min(n, 64))
		i := from >> 6
		off := uint(from & 63)
		v := src.word(i) >> off
		if off+take > 64 {
			v |= src.word(i+1) << (64 - off)
		}
		w.Low(v, take)
		from, n = from+64, n-64
	}
}

func (w *Writer) word(i int) uint64 {
	if i < len(w.words) {
		return w.words[i]
	}
	return w.tail
}

// Truncate takes back all but the first n bits.
func (w *Writer) Truncate(n int) {
	w.tail = w.word(n>>6) & (1<<(n&63) - 1)
	w.words, w.n = w.words[:n>>6], uint(n)
}

// Take takes back the last n bits, fewer than 64, and returns them.
func (w *Writer) Take(n int) uint64 {
	from := w.Len() - n
	offset := uint(from & 63)
	v := w.word(from>>6) >> offset
	if from>>6 < len(w.words) {
		v |= w.tail << (64 - offset)
	}
	w.Truncate(from)
	return v
}

// AppendTo appends what was written to dst, padded with zeros to a whole byte.
func (w *Writer) AppendTo(dst []byte) []byte {
	for _, word := range w.words {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	for i := uint(0); i < w.n&63; i += 8 {
		dst = append(dst, byte(w.tail>>i))
	}
	return dst
}
