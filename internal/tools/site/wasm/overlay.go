package wasm

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
)

// A Main is a main package to build.
type Main struct {
	// Package is a path from the module's root, such as "./cmd/x".
	Package string
	// Source, if set, is its only file. It then need not exist, and nothing is written to the module.
	Source string
}

// Overlay returns the flag that has the go command see the package, and the files that are replaced
// besides. It writes what that names into scratch.
func (m Main) Overlay(root, scratch string, replaced map[string]string) (flag string, err error) {
	files := map[string]string{}
	maps.Copy(files, replaced)
	if m.Source != "" {
		source := filepath.Join(scratch, "main.go")
		files[filepath.Join(root, m.Package, "main.go")] = source
		if err := os.WriteFile(source, []byte(m.Source), 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{files})
	path := filepath.Join(scratch, "overlay.json")
	return "-overlay=" + path, errors.Join(err, os.WriteFile(path, text, 0o600))
}
