package record

import (
	"bytes"
	"io"
)

// Payloads returns a sound file's header and, after the first tick's, its second block of frames.
func Payloads(file []byte) (header, start, frames []byte, ticks uint16) {
	f, offset := &File{from: bytes.NewReader(file)}, int64(prefixBytes)
	var r blockReader
	var all [3][]byte
	for i := range all {
		if err := r.read(f, offset); err != nil {
			panic(err)
		}
		c, _ := r.inflate(offset)
		all[i], offset = bytes.Clone(c.Data()), offset+headBytes+int64(r.size)
	}
	return all[0], all[1], all[2], r.ticks
}

// Forge returns a file with any payloads and good checksums.
func Forge(header, start, frames []byte, ticks uint16) []byte {
	out := new(bytes.Buffer)
	for _, b := range []Block{{head{typ: headerBlock}, header}, {head{typ: keyBlock, ticks: 1}, start}, {head{typ: deltaBlock, ticks: ticks, first: 1}, frames}} {
		if err := forger.Pack(out, b); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

var forger Packer

func blocksOf(f *File) (all []Block) {
	var r blockReader
	for offset := int64(prefixBytes); r.read(f, offset) == nil; offset += headBytes + int64(r.size) {
		c, _ := r.inflate(offset)
		all = append(all, Block{r.head, bytes.Clone(c.Data())})
	}
	return all
}

// Inflated returns all the payloads of a file.
func Inflated(f *File) (all []byte) {
	for _, b := range blocksOf(f) {
		all = append(all, b.Data...)
	}
	return all
}

// Reforge returns the first blocks of a file, with one payload changed and good checksums.
func Reforge(f *File, block int, change func([]byte)) []byte {
	out := new(bytes.Buffer)
	for i, b := range blocksOf(f)[:4] {
		if i == block {
			change(b.Data)
		}
		if err := forger.Pack(out, b); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

// SourceOf returns what a file is read from.
func SourceOf(f *File) io.ReaderAt { return f.from }
