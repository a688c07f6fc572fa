package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// recordingMode keeps a recording to its owner, since it holds all that the rules knew.
const recordingMode = 0o600

// createRecordingFile opens a file to record into. It fails with fs.ErrExist rather than lose what a
// file holds, unless it may overwrite. A pipe or a device is written as it is.
func createRecordingFile(path string, overwrite bool) (*os.File, error) {
	file, taken := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, recordingMode)
	if !errors.Is(taken, fs.ErrExist) {
		return file, taken
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
	case info.Size() > 0 && !overwrite:
		err = taken
	default:
		err = file.Chmod(recordingMode)
		if err == nil {
			err = file.Truncate(0)
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// samePath reports whether two paths lead to one file, which need not exist yet.
func samePath(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// checkFolder refuses a path at which no file could be made or replaced. It touches nothing.
func checkFolder(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file in it", path)
	}
	info, err := os.Stat(filepath.Dir(path))
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a folder", filepath.Dir(path))
	}
	return err
}
