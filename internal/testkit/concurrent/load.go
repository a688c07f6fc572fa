package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A listed package is what go list says of one.
type listed struct {
	ImportPath, Dir, Export string
	DepOnly                 bool
	GoFiles                 []string
	ImportMap               map[string]string
}

// load type-checks the matching packages with their tests, and visits each file.
func load(patterns []string, visit func(*ast.File, *types.Info)) error {
	args := []string{"list", "-deps", "-test", "-export", "-json=ImportPath,Dir,Export,DepOnly,GoFiles,ImportMap"}
	cmd := exec.Command("go", append(args, patterns...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	// With -deps a package comes after all that it imports.
	exports := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		exports[p.ImportPath] = p.Export
		generated := strings.HasSuffix(p.ImportPath, ".test")
		if p.DepOnly || generated {
			continue
		}
		if err := p.check(exports, visit); err != nil {
			return err
		}
	}
	return nil
}

func (p listed) check(exports map[string]string, visit func(*ast.File, *types.Info)) error {
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[cmp.Or(p.ImportMap[path], path)]) }
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", open)}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	path, _, _ := strings.Cut(p.ImportPath, " ") // a package built with its tests is "path [path.test]"
	if _, err := config.Check(path, positions, files, info); err != nil {
		return err
	}
	for _, file := range files {
		visit(file, info)
	}
	return nil
}
