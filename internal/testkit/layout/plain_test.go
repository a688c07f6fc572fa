package layout

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// crowdedLines reports each place where a file does more than one thing on a line: an if or a
// switch that opens with anything but a declaration, and an assignment of three or more values.
func crowdedLines(fset *token.FileSet, file *ast.File) (found []string) {
	report := func(n ast.Node, what string) {
		at := fset.Position(n.Pos())
		found = append(found, fmt.Sprintf("%s:%d: %s", at.Filename, at.Line, what))
	}
	checkInit := func(init ast.Stmt, keyword string) {
		assign, ok := init.(*ast.AssignStmt)
		declares := ok && assign.Tok == token.DEFINE
		if init != nil && !declares {
			report(init, "work hidden in "+keyword)
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.IfStmt:
			checkInit(n.Init, "an if")
		case *ast.SwitchStmt:
			checkInit(n.Init, "a switch")
		case *ast.TypeSwitchStmt:
			checkInit(n.Init, "a switch")
		case *ast.AssignStmt:
			if len(n.Rhs) >= 3 {
				report(n, fmt.Sprintf("%d assignments at once", len(n.Rhs)))
			}
		}
		return true
	})
	return found
}

// The files are parsed and not built, so those of every platform, build tag and module are read.
func TestEachLineDoesOneThing(t *testing.T) {
	const root = "../../.."
	fset := token.NewFileSet()
	parsed := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		if entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		parsed++
		for _, line := range crowdedLines(fset, file) {
			t.Error(strings.TrimPrefix(filepath.ToSlash(line), root+"/"))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if parsed < 100 {
		t.Errorf("read only %d files: is %s still the repository's root?", parsed, root)
	}
}

func TestCrowdedLinesAreToldFromPlainOnes(t *testing.T) {
	const source = `package p
func f() {
	if err := g(); err != nil {}
	if v, ok := m[k]; ok {}
	switch n := g(); n {}
	a, b = b, a
	a, b, c := g()
	if a = g(); a > 0 {}
	if a++; a > 0 {} else if g(); b {}
	switch a += 2; a {}
	switch g(); v.(type) {}
	a, b, c = 1, 2, 3
	go func() { a, b, c, d := 1, 2, 3, 4 }()
}`
	want := []string{
		"p.go:8: work hidden in an if",
		"p.go:9: work hidden in an if",
		"p.go:9: work hidden in an if",
		"p.go:10: work hidden in a switch",
		"p.go:11: work hidden in a switch",
		"p.go:12: 3 assignments at once",
		"p.go:13: 4 assignments at once",
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	if got := crowdedLines(fset, file); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
