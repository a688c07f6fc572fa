package record

import (
	"cmp"
	"errors"
	"io"
	"slices"
)

// Opened stands for a file that is already open. [Open] returns that very file, so that a tool and a
// game's replay share one index.
type Opened struct{ File *File }

// ReadAt reads the recording's bytes.
func (o Opened) ReadAt(p []byte, offset int64) (int, error) { return o.File.from.ReadAt(p, offset) }

var _ io.ReaderAt = Opened{}

// Format is the version of the file's format.
func (f *File) Format() int { return f.version }

// Follow takes in the blocks that have been written since the file was opened or last followed. No cursor
// may be reading meanwhile.
func (f *File) Follow() error {
	last := f.keys[len(f.keys)-1]
	f.keys = f.keys[:len(f.keys)-1]
	f.Last = last.tick - 1
	f.Complete = false
	var r blockReader
	for offset := last.offset; !f.Complete; offset += headBytes + int64(r.size) {
		err := r.read(f, offset)
		if errors.Is(err, errCut) {
			break
		}
		if err == nil {
			err = f.index(&r, offset)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Forget has the file start at its first keyframe that is at or after both a tick and an offset, or else at
// its last. It returns that keyframe's offset, before which nothing will be read again. The file can then
// be watched, and not re-run.
func (f *File) Forget(tick, offset int64) (start int64) {
	i, _ := slices.BinarySearchFunc(f.keys, key{tick, offset}, func(k, limit key) int {
		return min(cmp.Compare(k.tick, limit.tick), cmp.Compare(k.offset, limit.offset))
	})
	f.keys = f.keys[min(i, len(f.keys)-1):]
	f.Settings.First = f.keys[0].tick
	return f.keys[0].offset
}
