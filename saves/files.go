package saves

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/record"
)

const (
	roomMark = ".room-"
	fileMode = 0o600 // a save holds all that players are not sent
	// maxBaseBytes leaves room, in a name of 255 bytes, for the longest room's and a suffix.
	maxBaseBytes = 255 - len(roomMark) - 3*admit.MaxRoom - len(".failed.tmp")
)

var errInUse = errors.New("another server is using it")

// Files is a hindcast.SaveStore in one folder. For a path such as world.save it has:
//
//	world.save             the default room's save
//	world.save.room-lobby  another room's; in its name all but a to z, digits and - are escaped, as %2E
//	….older, ….failed      what Keep has kept of either
//	….tmp                  a write that is under way, or was cut short
//	world.save.lock        what keeps a second server out
//
// A save is written beside its file, synced, and renamed over it. Only their owner can read the files.
type Files struct {
	path string
	lock *os.File
}

// Open returns the store at a path whose folder exists. It fails if another process has it open.
func Open(path string) (*Files, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	lock, err := openLocked(path + ".lock")
	if err != nil {
		return nil, fmt.Errorf("the saves at %s: %w", path, err)
	}
	return &Files{path, lock}, nil
}

// resolve follows a link, so that a save replaces what it leads to.
func resolve(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			path = target
		}
	}
	if _, base := filepath.Split(path); base == "" || len(base) > maxBaseBytes {
		return "", fmt.Errorf("the path of a save, %q, must end in a file's name of at most %d bytes", path, maxBaseBytes)
	}
	return path, nil
}

// Close lets another server open the store. Close the server first.
func (f *Files) Close() error { return f.lock.Close() }

// Path returns the file of a room's save, in the store at a path.
func Path(path, room string) string {
	if room == "" {
		return path
	}
	var name strings.Builder
	for _, c := range []byte(room) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' { // some systems take A for a
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	return path + roomMark + name.String()
}

// Read returns every room's save in the store at a path. It changes nothing, and a server may be using the store.
func Read(path string) (map[string][]byte, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	base, rooms := filepath.Base(path), []string{""}
	for _, entry := range entries {
		room, err := url.PathUnescape(strings.TrimPrefix(entry.Name(), base+roomMark))
		if err == nil && room != "" && Path(base, room) == entry.Name() && admit.CheckText("room", room, admit.MaxRoom) == nil {
			rooms = append(rooms, room)
		}
	}
	all := map[string][]byte{}
	for _, room := range rooms {
		save, err := readFile(Path(path, room))
		if err == nil {
			all[room] = save
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return all, nil
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > record.MaxSaveBytes {
		return nil, fmt.Errorf("%s is not a save: it is not a plain file, or is over %d MB", path, record.MaxSaveBytes>>20)
	}
	return os.ReadFile(path)
}

// Load returns every room's save.
func (f *Files) Load(context.Context) (map[string][]byte, error) { return Read(f.path) }

// Store replaces a room's save.
func (f *Files) Store(_ context.Context, room string, save []byte) error {
	return replace(Path(f.path, room), func(to io.Writer) error {
		_, err := to.Write(save)
		return err
	})
}

// Delete removes a room's save.
func (f *Files) Delete(_ context.Context, room string) error {
	path := Path(f.path, room)
	_ = os.Remove(path + ".tmp") // there is seldom one
	if err := os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncFolder(path)
}

// Keep copies a room's save to a file whose name ends in the label.
func (f *Files) Keep(_ context.Context, room, label string) error {
	path := Path(f.path, room)
	from, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer from.Close()
	return replace(path+"."+label, func(to io.Writer) error {
		_, err := io.Copy(to, from)
		return err
	})
}

func replace(path string, write func(io.Writer) error) error {
	temporary := path + ".tmp"
	_ = os.Remove(temporary) // so that it is made anew, with the right mode and through no link
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // to give a full disk its space back
		return err
	}
	return syncFolder(path)
}

// syncFolder makes a change of a file's name last.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot
		return nil
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
