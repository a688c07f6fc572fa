package wasm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The password exchange uses one curve, Ristretto. Its library picks among six at run time, so the
// linker keeps them all: an eighth of a download. A browser's build therefore has that library with
// the packages of the other five left empty. No code that runs is changed.
const (
	curveModule  = "github.com/bytemare/ecc"
	curveVersion = "v0.9.0" // the one whose layout the lists below describe
)

var (
	keptFolders = []string{".", "internal", "internal/ristretto"}
	// unusedCurves has the constructors in each package that is emptied.
	unusedCurves = map[string][]string{"nist": {"P256", "P384", "P521"}, "edwards25519": {"New"}, "secp256k1": {"New"}}
)

// withoutUnusedCurves returns the flags for such a build of a package, and writes the files that they name
// into scratch. It keeps the curves if the program might want them, or manages its modules
// in a way that leaves no room for a replacement.
func withoutUnusedCurves(ctx context.Context, dir string, main Main, scratch string) ([]string, error) {
	overlay, err := main.Overlay(dir, scratch, nil)
	if err != nil {
		return nil, err
	}
	const format = `{{.ImportPath}}|{{join .Imports " "}}|{{with .Module}}{{if not .Replace}}{{.Version}}|{{.Dir}}{{end}}{{end}}`
	packages, err := goCommand(ctx, dir, "list", "-deps", "-f", format, overlay, main.Package)
	if err != nil {
		return nil, err
	}
	source := curveSource(packages)
	if source == "" || WorkspaceOf(ctx, dir) != "off" {
		return []string{overlay}, nil
	}
	// This folder exists only in the overlay. Its name is built into the program, so it never varies.
	replacement, err := filepath.Abs("/hindcast-ristretto-only")
	if err != nil {
		return nil, err
	}
	trimmed, err := writeTrimmed(source, replacement, scratch)
	if err != nil {
		return nil, err
	}
	overlay, err = main.Overlay(dir, scratch, trimmed)
	if err != nil {
		return nil, err
	}
	modFile, err := writeModFile(dir, replacement, scratch)
	return []string{overlay, "-modfile=" + modFile}, err
}

// curveSource returns the curve library's folder, if the password exchange is its only user.
func curveSource(packages string) (dir string) {
	isExchange := func(path string) bool {
		return path == curveModule || strings.HasPrefix(path, "github.com/bytemare/opaque")
	}
	for line := range strings.Lines(packages) {
		path, rest, _ := strings.Cut(strings.TrimSpace(line), "|")
		imports, module, _ := strings.Cut(rest, "|")
		version, folder, _ := strings.Cut(module, "|")
		if path == curveModule && version == curveVersion {
			dir = folder
		}
		if !isExchange(path) && path != ours+"internal/conn/secure" && slices.ContainsFunc(strings.Fields(imports), isExchange) {
			return ""
		}
	}
	return dir
}

// writeTrimmed returns the files of the replacement, and where each really is.
func writeTrimmed(source, replacement, scratch string) (map[string]string, error) {
	files := map[string]string{filepath.Join(replacement, "go.mod"): filepath.Join(source, "go.mod")}
	for _, folder := range keptFolders {
		entries, err := os.ReadDir(filepath.Join(source, folder))
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if strings.HasSuffix(e.Name(), ".go") {
				files[filepath.Join(replacement, folder, e.Name())] = filepath.Join(source, folder, e.Name())
			}
		}
	}
	for name, constructors := range unusedCurves {
		text := fmt.Sprintf("package %s\nimport %q\n", name, curveModule+"/internal")
		for _, constructor := range constructors {
			text += fmt.Sprintf("func %s() internal.Group { panic(internal.ErrInvalidGroup) }\n", constructor)
		}
		empty := filepath.Join(scratch, name+".go")
		if err := os.WriteFile(empty, []byte(text), 0o600); err != nil {
			return nil, err
		}
		files[filepath.Join(replacement, "internal", name, "empty.go")] = empty
	}
	return files, nil
}

// writeModFile copies the go.mod and go.sum in root, and adds the replacement.
func writeModFile(root, replacement, scratch string) (string, error) {
	mod, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	mod = fmt.Appendf(mod, "\nreplace %s => %q\n", curveModule, replacement)
	path := filepath.Join(scratch, "go.mod")
	return path, errors.Join(modErr, sumErr, os.WriteFile(path, mod, 0o600), os.WriteFile(filepath.Join(scratch, "go.sum"), sum, 0o600))
}
