//go:build native

package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// saveDelay keeps a dragged slider from writing the file every frame.
const saveDelay = time.Second

// A setting is written as a string. Someone who edits the file may leave the quotes off a number, or off true.
type setting string

func (s *setting) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"n[{`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = setting(data)
	return nil
}

type settings struct {
	path    string // empty if nothing is to be written
	values  map[string]setting
	changed time.Time // zero if all is saved
}

// loadSettings leaves a file that it cannot read as it is, and keeps this run's settings in memory.
func loadSettings(path string) *settings {
	s := &settings{values: map[string]setting{}}
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			slog.Warn("settings will not be kept", "cause", err)
			return s
		}
		path = filepath.Join(dir, "hindcast", "arena.json")
	}
	values, err := readSettings(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("settings will not be kept until this file is mended or removed", "file", path, "cause", err)
		return s
	}
	if values != nil {
		s.values = values
	}
	s.path = path
	return s
}

func readSettings(path string) (values map[string]setting, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, err
	}
	err = json.Unmarshal(data, &values)
	return values, err
}

func (s *settings) Setting(key string) string { return strings.TrimSpace(string(s.values[key])) }

func (s *settings) SetSetting(key, value string) {
	if s.Setting(key) != value {
		s.values[key] = setting(value)
		s.changed = time.Now()
	}
}

func (s *settings) saveIfDue() {
	if time.Since(s.changed) > saveDelay {
		s.save()
	}
}

func (s *settings) save() {
	if s.changed.IsZero() || s.path == "" {
		return
	}
	s.changed = time.Time{}
	if err := s.write(); err != nil {
		slog.Warn("settings were not saved", "cause", err)
	}
}

func (s *settings) write() error {
	data, err := json.MarshalIndent(s.values, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(s.path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(s.path+".new", s.path)
}
