package wasm

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// maxCached is how many builds are kept, the most recently used first.
const maxCached = 8

// A cache is a folder of builds by fingerprint. The empty one keeps nothing, and then each start
// links in a temporary folder: a lasting one that other users can write could be made to serve their code.
type cache string

func openCache() cache {
	base, err := os.UserCacheDir()
	dir := filepath.Join(base, "hindcast", "wasm")
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return cache(dir)
}

func (c cache) path(key string) string { return filepath.Join(string(c), key+".wasm.gz") }

func (c cache) get(key string) []byte {
	if c == "" {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now())
	data, _ := os.ReadFile(c.path(key))
	return data
}

// put does its best: a failure only costs the next start some time.
func (c cache) put(key string, data []byte) {
	if c == "" {
		return
	}
	f, err := os.CreateTemp(string(c), "partial-")
	if err != nil {
		return
	}
	_, err = f.Write(data)
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), c.path(key)) != nil {
		_ = os.Remove(f.Name())
	}
	c.prune()
}

func (c cache) prune() {
	entries, _ := os.ReadDir(string(c))
	var files []os.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, f := range files[min(len(files), maxCached):] {
		_ = os.Remove(filepath.Join(string(c), f.Name()))
	}
}
