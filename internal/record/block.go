package record

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/hindcast/hindcast/internal/base/stored"
)

// Version is the version of the format that is written. Every earlier one is still read.
const Version = 3

// The line ending in the signature shows up a transfer in text mode.
const (
	signature   = "\x89HINDCAST\r\n\x1a"
	prefixBytes = len(signature) + 2
	headBytes   = 27
	// A block is cut once it has fullBlockBytes, so maxBlockBytes leaves room for a frame more.
	fullBlockBytes = 1 << 20
	maxBlockBytes  = 2 * stored.MaxCost
)

type blockType uint8

const (
	headerBlock blockType = iota + 1
	keyBlock
	deltaBlock
	endBlock
	checkpointBlock
)

// A head is what comes before a block's payload.
type head struct {
	typ            blockType
	ticks          uint16
	first          int64
	size, raw, sum uint32
}

func checksum(p []byte) uint32 { return crc32.Checksum(p, crc32.MakeTable(crc32.Castagnoli)) }

func (h *head) put(p []byte) {
	le := binary.LittleEndian
	p[0] = byte(h.typ)
	le.PutUint16(p[1:], h.ticks)
	le.PutUint64(p[3:], uint64(h.first))
	le.PutUint32(p[11:], h.size)
	le.PutUint32(p[15:], h.raw)
	le.PutUint32(p[19:], h.sum)
	le.PutUint32(p[23:], checksum(p[:23]))
}

func parseHead(p []byte) (h head, ok bool) {
	le := binary.LittleEndian
	h = head{blockType(p[0]), le.Uint16(p[1:]), int64(le.Uint64(p[3:])), le.Uint32(p[11:]), le.Uint32(p[15:]), le.Uint32(p[19:])}
	return h, le.Uint32(p[23:]) == checksum(p[:23]) && h.size <= maxBlockBytes && h.raw <= maxBlockBytes
}

// A Block is a piece of a recording that has yet to be compressed.
type Block struct {
	head
	// Data is the payload. Its memory may be given back to the writer once the block is packed.
	Data []byte
}

// Last reports whether the block completes the recording.
func (b *Block) Last() bool { return b.typ == endBlock }

// Ending returns the block that completes the recording in this one's place, and whether one can: a recording
// must have its first frame.
func (b *Block) Ending(first int64) (Block, bool) {
	return Block{head: head{typ: endBlock, first: b.first}}, b.typ != headerBlock && b.first > first
}

// A Packer turns blocks into the bytes of a file. The zero Packer is ready.
type Packer struct {
	deflater *flate.Writer
	quick    bool // it runs in the tick
}

// EndBytes returns the size of the block that completes a recording, which is the same at any tick.
func (p *Packer) EndBytes() (int64, error) {
	var out bytes.Buffer
	err := p.Pack(&out, Block{head: head{typ: endBlock}})
	return int64(out.Len()), err
}

// Pack appends a block to out, after the file's prefix if it is the first.
func (p *Packer) Pack(out *bytes.Buffer, b Block) (err error) {
	if p.deflater == nil {
		level := flate.DefaultCompression
		if p.quick {
			level = flate.BestSpeed
		}
		p.deflater, err = flate.NewWriter(out, level)
		if err != nil {
			return err
		}
	}
	if b.typ == headerBlock {
		out.Write(binary.LittleEndian.AppendUint16([]byte(signature), Version))
	}
	at := out.Len()
	out.Write(make([]byte, headBytes))
	p.deflater.Reset(out)
	_, err = p.deflater.Write(b.Data)
	err = errors.Join(err, p.deflater.Close())
	payload := out.Bytes()[at+headBytes:]
	b.size = uint32(len(payload))
	b.raw = uint32(len(b.Data))
	b.sum = checksum(payload)
	b.put(out.Bytes()[at:])
	return err
}
