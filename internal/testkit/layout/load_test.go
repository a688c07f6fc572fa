package layout

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/hindcast/hindcast"
	root   = "../../.."
	// samples holds packages that break the rules, to test the checks themselves.
	samples = "./internal/testkit/layout/testdata/"
)

var wasm = []string{"GOOS=js", "GOARCH=wasm"}

// goList runs go list, and returns each line's fields, which the format must separate with tabs.
func goList(t *testing.T, env []string, args ...string) (lines [][]string) {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir = root
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Split(strings.TrimSpace(line), "\t"))
	}
	if len(lines) == 0 {
		t.Fatalf("go list %v found nothing", args)
	}
	return lines
}

// relative writes a path of this module as from its root, such as "./geom".
func relative(path string) string { return strings.Replace(path, module, ".", 1) }

// imports returns each matching package followed by what it imports outside tests, for every target.
func imports(t *testing.T, patterns ...string) [][]string {
	t.Helper()
	args := append([]string{"-e", "-tags=native", "-f", `{{.ImportPath}}{{range .Imports}}{{"\t"}}{{.}}{{end}}`}, patterns...)
	lines := append(goList(t, nil, args...), goList(t, wasm, args...)...)
	for _, line := range lines {
		for i, path := range line {
			line[i] = relative(path)
		}
	}
	slices.SortFunc(lines, slices.Compare)
	return slices.CompactFunc(lines, slices.Equal)
}

// A source is a package without its tests, parsed and type-checked.
type source struct {
	*types.Package
	positions *token.FileSet
	files     []*ast.File
	info      *types.Info
}

// load type-checks the matching packages for one target.
func load(t *testing.T, env []string, patterns ...string) (sources []source) {
	t.Helper()
	const format = "{{.ImportPath}}\t{{.Export}}\t{{.DepOnly}}\t{{.Dir}}{{range .GoFiles}}\t{{.}}{{end}}"
	exports := map[string]string{}
	positions := token.NewFileSet()
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", open)}

	// With -deps a package comes after all that it imports.
	for _, line := range goList(t, env, append([]string{"-deps", "-export", "-f", format}, patterns...)...) {
		path, dir := line[0], line[3]
		exports[path] = line[1]
		if line[2] == "true" {
			continue
		}
		s := source{positions: positions, info: &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{},
			Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{}}}
		for _, name := range line[4:] {
			file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			s.files = append(s.files, file)
		}
		var err error
		s.Package, err = config.Check(path, positions, s.files, s.info)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, s)
	}
	return sources
}
