// Package frontbuild builds what a front end in another language loads: a game's WebAssembly module,
// its C library, and the page of a front end in TypeScript.
package frontbuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

const library = "github.com/hindcast/hindcast"

// A goPackage is one of those that a tool is built from.
type goPackage struct {
	name, dir string
	files     []string // if it is of the tool's module, and imports package cli
}

// WriteMain returns a main package that exports the rules of the tool whose main package has an import path.
//
// A running tool has its rules only as a pointer, so this reads its source. It looks for the Rules of a
// cli.Game literal, and copies that expression if it names nothing but other packages.
func WriteMain(ctx context.Context, root, tool string) (wasm.Main, error) {
	packages, err := listPackages(ctx, root, tool)
	if err != nil {
		return wasm.Main{}, err
	}
	var found []wasm.Main
	for _, path := range slices.Sorted(maps.Keys(packages)) {
		for _, file := range packages[path].files {
			mains, err := mainsIn(root, filepath.Join(packages[path].dir, file), packages)
			if err != nil {
				return wasm.Main{}, err
			}
			found = append(found, mains...)
		}
	}
	found = slices.CompactFunc(found, func(a, b wasm.Main) bool { return a.Source == b.Source })
	if len(found) != 1 {
		return wasm.Main{}, fmt.Errorf("the tool has %d cli.Game literals with Rules, so it cannot tell which to export; set cli.Game.FrontMain", len(found))
	}
	return found[0], nil
}

func listPackages(ctx context.Context, root, tool string) (map[string]goPackage, error) {
	const line = `{{.ImportPath}}{{"\t"}}{{.Name}}{{"\t"}}{{.Dir}}{{if and .Module .Module.Main}}{{range .Imports}}` +
		`{{if eq . "` + library + `/cli"}}{{range $.GoFiles}}{{"\t"}}{{.}}{{end}}{{end}}{{end}}{{end}}`
	if tool == "command-line-arguments" { // it was built from a list of files
		tool = "./..."
	}
	out, err := run(goCommand(ctx, root, "list", "-e", "-deps", "-f", line, tool))
	packages := map[string]goPackage{}
	for line := range strings.Lines(out) {
		if fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(fields) >= 3 {
			packages[fields[0]] = goPackage{fields[1], fields[2], fields[3:]}
		}
	}
	return packages, err
}

// mainsIn returns a main package for each cli.Game with Rules in a file.
func mainsIn(root, path string, packages map[string]goPackage) (mains []wasm.Main, err error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	// Beside the file, it may import the same internal packages.
	folder, err := filepath.Rel(root, filepath.Join(filepath.Dir(path), "hindcast-front"))
	if err != nil {
		return nil, err
	}
	imports := importsOf(file, packages)
	for node := range ast.Preorder(file) {
		rules := rulesOf(node, imports)
		if rules == nil {
			continue
		}
		source, err := mainSource(positions, rules, imports)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; move the rules to a package of their own, or set cli.Game.FrontMain", positions.Position(rules.Pos()), err)
		}
		mains = append(mains, wasm.Main{Package: "./" + filepath.ToSlash(folder), Source: source})
	}
	return mains, nil
}

// importsOf returns the path of each package that a file imports, by the name that it has there.
func importsOf(file *ast.File, packages map[string]goPackage) map[string]string {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		name := packages[path].name
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = path
	}
	return imports
}

// rulesOf returns the Rules of a node that is a cli.Game literal, or nil.
func rulesOf(node ast.Node, imports map[string]string) ast.Expr {
	literal, ok := node.(*ast.CompositeLit)
	if !ok || literal.Type == nil {
		return nil
	}
	qualifier, name, _ := strings.Cut(types.ExprString(literal.Type), ".")
	if name != "Game" || imports[qualifier] != library+"/cli" {
		return nil
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == "Rules" {
			return pair.Value
		}
	}
	return nil
}

func mainSource(positions *token.FileSet, rules ast.Expr, imports map[string]string) (string, error) {
	names := map[string]bool{}
	freeNames(rules, names)
	var source bytes.Buffer
	fmt.Fprintf(&source, "package main\n\nimport hindcastFront %q\n", library+"/front")
	for _, name := range slices.Sorted(maps.Keys(names)) {
		switch {
		case imports[name] != "":
			fmt.Fprintf(&source, "import %s %q\n", name, imports[name])
		case types.Universe.Lookup(name) == nil:
			return "", fmt.Errorf("the Rules depend on %s, which another program cannot import", name)
		}
	}
	source.WriteString("\nfunc init() { hindcastFront.Export(")
	err := format.Node(&source, positions, rules)
	source.WriteString(") }\nfunc main() { hindcastFront.Wait() }\n")
	return source.String(), err
}

// freeNames notes the identifiers that an expression takes from its surroundings.
func freeNames(e ast.Expr, names map[string]bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			names[node.Name] = true
		case *ast.SelectorExpr:
			freeNames(node.X, names)
			return false
		case *ast.KeyValueExpr:
			if _, isField := node.Key.(*ast.Ident); isField {
				freeNames(node.Value, names)
				return false
			}
		}
		return true
	})
}

func goCommand(ctx context.Context, root string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = root
	cmd.Env = append(cmd.Environ(), "GOWORK="+wasm.WorkspaceOf(ctx, root))
	return cmd
}

// run returns a command's output. If it fails, the error has all that it wrote.
func run(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w: %s", cmd.Args[0], cmd.Args[1], err, strings.TrimSpace(string(out)+string(failure.Stderr)))
	}
	return string(out), err
}
