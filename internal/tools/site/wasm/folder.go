package wasm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const loaderName = "wasm_exec.js"

func fileName(pkg string) string { return path.Base(path.Join("main", pkg)) + ".wasm.gz" }

// Write puts the program of pkg in a folder, which may hold others.
func (p Program) Write(folder, pkg string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(folder, fileName(pkg)), p.Gzip, 0o644),
		os.WriteFile(filepath.Join(folder, loaderName), p.Loader, 0o644))
}

// Read returns what Write wrote.
func Read(folder fs.FS, pkg string) (p Program, err error) {
	p.Gzip, err = fs.ReadFile(folder, fileName(pkg))
	if err == nil {
		p.Loader, err = fs.ReadFile(folder, loaderName)
	}
	if err != nil {
		return p, fmt.Errorf("the browser client was not built ahead, by build-web: %w", err)
	}
	return p, nil
}
