package record

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/base/stored"
)

// ErrDamaged says that a recording is not as it was written.
var ErrDamaged = errors.New("the recording is damaged")

// errCut says that a file ends before a block does.
var errCut = errors.New("the recording ends early")

// maxKeys bounds the index, at three months of play.
const maxKeys = 1 << 22

// A File is an open recording. It holds only an index, and may be read by several cursors at once.
type File struct {
	Header
	// Last is the tick of the last frame. The first is Config.First.
	Last int64
	// Complete says that the recording was closed, and not cut short.
	Complete bool

	from   io.ReaderAt
	keys   []key
	broken error // why a clip did not open
}

type key struct{ tick, offset int64 }

// Open checks every block of a recording. One that is cut short opens as far as it goes.
func Open(from io.ReaderAt) (*File, error) {
	if opened, ok := from.(Opened); ok {
		return opened.File, nil
	}
	f := &File{from: from}
	if err := f.open(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) open() error {
	if err := f.checkPrefix(); err != nil {
		return err
	}
	var r blockReader
	for offset := int64(prefixBytes); !f.Complete; offset += headBytes + int64(r.size) {
		err := r.read(f, offset)
		if errors.Is(err, errCut) {
			break
		}
		if err == nil {
			err = f.index(&r, offset)
		}
		if errors.Is(err, ErrDamaged) && len(f.keys) > 0 {
			return fmt.Errorf("%w; cut the file to %d bytes to keep its first %v", err, offset,
				f.Settings.Rate.Duration(f.Last-f.Settings.First).Round(time.Second/10))
		} else if err != nil {
			return err
		}
	}
	if len(f.keys) == 0 {
		return fmt.Errorf("%w: it ends before its first tick", ErrDamaged)
	}
	return nil
}

func (f *File) checkPrefix() error {
	var p [prefixBytes]byte
	n, err := f.from.ReadAt(p[:], 0)
	f.version = int(binary.LittleEndian.Uint16(p[len(signature):]))
	switch {
	case n < len(p) && !errors.Is(err, io.EOF):
		return err
	case n == 0:
		return errors.New("the file is empty")
	case !strings.HasPrefix(signature, string(p[:min(n, len(signature))])):
		return errors.New("the file is not a Hindcast recording, or its start is damaged")
	case n == len(p) && (f.version < 1 || f.version > Version):
		return fmt.Errorf("the recording has format version %d, and this program reads up to %d: it is newer, or damaged", f.version, Version)
	}
	return nil
}

func damaged(offset int64, what string) error {
	return fmt.Errorf("%w: the block at byte %d %s", ErrDamaged, offset, what)
}

func (f *File) index(r *blockReader, offset int64) error {
	if f.Game == nil {
		c, err := r.inflate(offset)
		if err != nil {
			return err
		}
		f.code(&c)
		if c.Failed() || r.typ != headerBlock {
			return damaged(offset, "is not a header")
		}
		f.Last = f.Settings.First - 1
		return nil
	}
	switch {
	case r.first != f.Last+1:
		return damaged(offset, "does not follow the one before")
	case r.typ == checkpointBlock && len(f.keys) == 0 && f.version > 2:
		f.checkpoint = func() (stored.Coder, error) { return f.readBlock(offset) }
		return nil
	case r.typ == endBlock:
		f.Complete = true
		return nil
	case r.ticks == 0 || r.typ != keyBlock && (r.typ != deltaBlock || len(f.keys) == 0):
		return damaged(offset, "is of the wrong type")
	case len(f.keys) == maxKeys:
		return damaged(offset, "is one too many")
	case r.typ == keyBlock:
		f.keys = append(f.keys, key{r.first, offset})
	}
	f.Last += int64(r.ticks)
	return nil
}

func (f *File) readBlock(offset int64) (stored.Coder, error) {
	var r blockReader
	if err := r.read(f, offset); err != nil {
		return stored.Coder{}, err
	}
	return r.inflate(offset)
}

// A blockReader holds one block, and keeps its memory for the next.
type blockReader struct {
	head
	payload, inflated bytes.Buffer
	inflater          io.ReadCloser
}

// read takes no more memory than the file really has bytes, whatever a head claims.
func (r *blockReader) read(f *File, offset int64) error {
	var p [headBytes]byte
	if n, err := f.from.ReadAt(p[:], offset); n < len(p) {
		if errors.Is(err, io.EOF) {
			return errCut
		}
		return err
	}
	var ok bool
	r.head, ok = parseHead(p[:])
	if !ok {
		return f.cutOrDamaged(offset, offset+headBytes)
	}
	r.payload.Reset()
	switch n, err := r.payload.ReadFrom(io.NewSectionReader(f.from, offset+headBytes, int64(r.size))); {
	case err != nil:
		return err
	case n < int64(r.size):
		return errCut
	case checksum(r.payload.Bytes()) != r.sum:
		return f.cutOrDamaged(offset, offset+headBytes+n)
	}
	return nil
}

// cutOrDamaged judges a bad block that stops at end. After a power cut a file may finish in zeros.
func (f *File) cutOrDamaged(offset, end int64) error {
	const leastZeros = 16
	rest, chunk := io.NewSectionReader(f.from, end-leastZeros, math.MaxInt64-end), make([]byte, 4096)
	for {
		n, err := rest.Read(chunk)
		switch {
		case slices.ContainsFunc(chunk[:n], func(b byte) bool { return b != 0 }):
			return damaged(offset, "fails its checksum")
		case errors.Is(err, io.EOF):
			return errCut
		case err != nil:
			return err
		}
	}
}

// inflate returns a coder that reads the block, until the next is inflated.
func (r *blockReader) inflate(offset int64) (stored.Coder, error) {
	if resetter, ok := r.inflater.(flate.Resetter); !ok || resetter.Reset(&r.payload, nil) != nil {
		r.inflater = flate.NewReader(&r.payload)
	}
	r.inflated.Reset()
	if n, err := r.inflated.ReadFrom(io.LimitReader(r.inflater, int64(r.raw))); err != nil || n != int64(r.raw) {
		return stored.Coder{}, damaged(offset, "does not inflate")
	}
	return stored.Reader(r.inflated.Bytes()), nil
}
