package wasm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The password exchange uses one curve, Ristretto, and no key stretching. Its libraries pick among several of
// each at run time, so the linker keeps them all: an eighth of a download. A browser's build therefore has
// those libraries with the unused packages left empty. No code that runs is changed.
var trims = []trim{{
	module: "github.com/bytemare/ecc", version: "v0.9.0",
	kept: []string{".", "internal", "internal/ristretto"},
	emptied: map[string]string{
		"internal/nist":         noCurves("P256", "P384", "P521"),
		"internal/edwards25519": noCurves("New"),
		"internal/secp256k1":    noCurves("New"),
	},
}, {
	module: "github.com/bytemare/ksf", version: "v0.5.0",
	kept:    []string{"."},
	emptied: map[string]string{"argon2id": noHardener, "scrypt": noHardener, "pbkdf2": noHardener},
}}

// A trim is what a browser's build has of one version of a module.
type trim struct {
	module, version string
	kept            []string          // folders
	emptied         map[string]string // for each other folder, the declarations that the kept ones name
}

func noCurves(constructors ...string) string {
	text := "import \"github.com/bytemare/ecc/internal\"\n"
	for _, name := range constructors {
		text += fmt.Sprintf("func %s() internal.Group { panic(internal.ErrInvalidGroup) }\n", name)
	}
	return text
}

// The library takes a hardener without a name for one that is not available.
const noHardener = `const Name, RecommendedSaltLength = "", 0
var (
	DefaultParameters func() []uint64
	ValidateParameters func(...uint64) error
	Harden func([]byte, []byte, int, ...uint64) ([]byte, error)
	UnsafeHarden func([]byte, []byte, int, ...uint64) []byte
)
`

// trimmedFlags returns the flags for such a build of a package, and writes the files that they name
// into scratch. It keeps a library whole if the program might want the rest, or manages its modules
// in a way that leaves no room for a replacement.
func trimmedFlags(ctx context.Context, dir string, main Main, scratch string) ([]string, error) {
	overlay, err := main.Overlay(dir, scratch, nil)
	if err != nil || WorkspaceOf(ctx, dir) != "off" {
		return []string{overlay}, err
	}
	const format = `{{.ImportPath}}|{{join .Imports " "}}|{{with .Module}}{{if not .Replace}}{{.Version}}|{{.Dir}}{{end}}{{end}}`
	packages, err := goCommand(ctx, dir, "list", "-deps", "-f", format, overlay, main.Package)
	if err != nil {
		return nil, err
	}
	files, directives := map[string]string{}, ""
	for _, t := range trims {
		source := t.source(packages)
		if source == "" {
			continue
		}
		// This folder exists only in the overlay. Its name is built into the program, so it never varies.
		replacement, err := filepath.Abs("/hindcast-trimmed-" + path.Base(t.module))
		if err != nil {
			return nil, err
		}
		trimmed, err := t.write(source, replacement, scratch)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, trimmed)
		directives += fmt.Sprintf("\nreplace %s => %q\n", t.module, replacement)
	}
	if directives == "" {
		return []string{overlay}, nil
	}
	overlay, err = main.Overlay(dir, scratch, files)
	if err != nil {
		return nil, err
	}
	modFile, err := writeModFile(dir, directives, scratch)
	return []string{overlay, "-modfile=" + modFile}, err
}

// source returns the library's folder, if the password exchange is its only user.
func (t trim) source(packages string) (dir string) {
	isExchange := func(name string) bool {
		return strings.HasPrefix(name+"/", t.module+"/") || strings.HasPrefix(name, "github.com/bytemare/opaque")
	}
	for line := range strings.Lines(packages) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), "|")
		imports, module, _ := strings.Cut(rest, "|")
		version, folder, _ := strings.Cut(module, "|")
		if name == t.module && version == t.version {
			dir = folder
		}
		if !isExchange(name) && name != ours+"internal/conn/secure" && slices.ContainsFunc(strings.Fields(imports), isExchange) {
			return ""
		}
	}
	return dir
}

// write returns the files of the replacement, and where each really is.
func (t trim) write(source, replacement, scratch string) (map[string]string, error) {
	files := map[string]string{filepath.Join(replacement, "go.mod"): filepath.Join(source, "go.mod")}
	for _, folder := range t.kept {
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
	for folder, declarations := range t.emptied {
		name := path.Base(folder)
		empty := filepath.Join(scratch, name+".go")
		if err := os.WriteFile(empty, []byte("package "+name+"\n"+declarations), 0o600); err != nil {
			return nil, err
		}
		files[filepath.Join(replacement, folder, "empty.go")] = empty
	}
	return files, nil
}

// writeModFile copies the go.mod and go.sum in root, and adds directives.
func writeModFile(root, directives, scratch string) (string, error) {
	mod, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	mod = append(mod, directives...)
	file := filepath.Join(scratch, "go.mod")
	return file, errors.Join(modErr, sumErr, os.WriteFile(file, mod, 0o600), os.WriteFile(filepath.Join(scratch, "go.sum"), sum, 0o600))
}
