package wasm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const loaderName = "wasm_exec.js"

func fileName(pkg string) string { return path.Base(path.Join("main", pkg)) + ".wasm.gz" }

func pageName(pkg string) string { return path.Base(path.Join("main", pkg)) + ".page" }

// Write puts the program of pkg in a folder, which may hold others.
func (p Program) Write(folder, pkg string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if p.Page != nil {
		page := filepath.Join(folder, pageName(pkg))
		if err := cmp.Or(os.RemoveAll(page), os.CopyFS(page, p.Page)); err != nil {
			return err
		}
	}
	return errors.Join(os.WriteFile(filepath.Join(folder, fileName(pkg)), p.Gzip, 0o644),
		os.WriteFile(filepath.Join(folder, loaderName), p.Loader, 0o644))
}

// Export puts the program in a folder as a page fetches it, for any web server.
func (p Program) Export(folder string) error {
	module, err := p.Unpack()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(folder, "hindcast.wasm"), module, 0o644),
		os.WriteFile(filepath.Join(folder, loaderName), p.Loader, 0o644))
}

// ReadWithPage is [Read] for a program that has a front end.
func ReadWithPage(folder fs.FS, pkg string) (Program, error) {
	p, err := Read(folder, pkg)
	if err != nil {
		return p, err
	}
	if _, err := fs.Stat(folder, path.Join(pageName(pkg), "index.html")); err != nil {
		return p, fmt.Errorf("the front end was not built ahead, by build-web: %w", err)
	}
	p.Page, err = fs.Sub(folder, pageName(pkg))
	return p, err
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
