// Package forge rewrites recordings behind their checksums, as a forger would, for fuzzing. It follows the
// format that package record documents.
package forge

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"
)

const (
	prefixBytes = 14
	placeBytes  = 11 // of a block's head: its type, ticks and first tick
	headBytes   = 27
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// A File is the start of a recording, taken apart.
type File struct {
	prefix []byte
	// Blocks each have the first bytes of their head, and then their payload, inflated.
	Blocks [][]byte
}

// Split takes apart a sound recording, as far as so many blocks.
func Split(recording []byte, blocks int) File {
	f := File{prefix: recording[:prefixBytes]}
	for rest := recording[prefixBytes:]; len(rest) > 0 && len(f.Blocks) < blocks; {
		end := headBytes + le.Uint32(rest[placeBytes:])
		payload, _ := io.ReadAll(flate.NewReader(bytes.NewReader(rest[headBytes:end])))
		f.Blocks = append(f.Blocks, slices.Concat(rest[:placeBytes], payload))
		rest = rest[end:]
	}
	return f
}

// With returns the recording with one block replaced, and good checksums.
func (f File) With(index int, replacement []byte) []byte {
	out := slices.Clone(f.prefix)
	for i, block := range f.Blocks {
		if i == index%len(f.Blocks) && len(replacement) >= placeBytes {
			block = replacement
		}
		payload := stored(block[placeBytes:])
		head := slices.Clone(block[:placeBytes])
		head = le.AppendUint32(head, uint32(len(payload)))
		head = le.AppendUint32(head, uint32(len(block)-placeBytes))
		head = le.AppendUint32(head, crc32.Checksum(payload, castagnoli))
		head = le.AppendUint32(head, crc32.Checksum(head, castagnoli))
		out = append(append(out, head...), payload...)
	}
	return out
}

// stored is DEFLATE without compression, and without the megabyte that a flate.Writer takes for each input.
func stored(data []byte) (out []byte) {
	for piece := range slices.Chunk(data, math.MaxUint16) {
		out = le.AppendUint16(append(out, 0), uint16(len(piece)))
		out = append(le.AppendUint16(out, ^uint16(len(piece))), piece...)
	}
	return append(out, 1, 0, 0, 0xff, 0xff)
}

// Bounded fails the test if use allocates more than a small forgery has any right to.
func Bounded(t *testing.T, use func()) {
	t.Helper()
	const most = 512 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	use()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > most {
		t.Errorf("it allocated %d MiB", used>>20)
	}
}
