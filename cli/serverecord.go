package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hindcast/hindcast"
)

// maxNameTries bounds the search for a file name that earlier runs have not taken.
const maxNameTries = 1 << 20

// recordings gives each match a file. The default room's first match gets the path itself, and every
// other match a numbered name beside it. None is ever overwritten.
type recordings struct {
	path string
	log  *slog.Logger

	mu     sync.Mutex
	taken  bool // whether a match has had the path itself
	number int
}

// newRecordings checks that the path can be written, and moves aside what an earlier run left there.
func newRecordings(path string, log *slog.Logger) (*recordings, error) {
	if path == "" {
		return nil, nil
	}
	r := &recordings{path: path, log: log}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = writeNewFile(path, nil, recordingMode)
		if err == nil {
			err = os.Remove(path)
		}
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder; name a file in it", path)
	case info.Mode().IsRegular() && info.Size() > 0:
		var aside *os.File
		aside, err = r.sibling("earlier")
		if err != nil {
			break
		}
		err = errors.Join(aside.Close(), os.Rename(path, aside.Name()))
		if err == nil {
			log.Info("earlier recording moved aside", "file", aside.Name())
		}
	}
	return r, err
}

// start records a room, and returns what to call once its server is closed. If it cannot, it says so
// in the log, and the match goes on.
func (r *recordings) start(room hindcast.Room) (closeFile func()) {
	if r == nil {
		return func() {}
	}
	log := r.log.With("room", room.Name)
	file, err := r.create(room.Name)
	if err != nil {
		log.Error("not recording", "error", err.Error())
		return func() {}
	}
	log = log.With("file", file.Name())
	recorder, err := room.Server.Record(file)
	if err != nil {
		log.Error("not recording", "error", errors.Join(err, file.Close()).Error())
		return func() {}
	}
	log.Info("recording")
	var closing sync.WaitGroup
	closing.Go(func() {
		<-recorder.Done()
		if err := errors.Join(recorder.Err(), file.Close()); err != nil {
			log.Error("recording failed", "error", err.Error())
		}
	})
	return closing.Wait
}

func (r *recordings) create(room string) (*os.File, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if room == "" && !r.taken {
		r.taken = true
		// Another program may have written there since this one started.
		if file, err := createRecordingFile(r.path, false); !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
	return r.sibling(room)
}

// sibling makes a new file such as match.3-lobby.hindcast. Of a room's name it keeps only what is safe.
func (r *recordings) sibling(room string) (file *os.File, err error) {
	label := strings.Map(func(c rune) rune {
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, room)
	if label != "" {
		label = "-" + label
	}
	extension := filepath.Ext(r.path)
	for range maxNameTries {
		r.number++
		name := fmt.Sprintf("%s.%d%s%s", strings.TrimSuffix(r.path, extension), r.number, label, extension)
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, recordingMode)
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return file, err
}
