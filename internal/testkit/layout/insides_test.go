package layout

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A struct with an unexported field keeps an invariant, so only its own package may set its fields.
// One with none is a plain record, which anyone may fill in.
func TestNoPackageWritesAnothersInsides(t *testing.T) {
	inCore := func(path string) bool {
		row := rowOf(folderOf(relative(path)))
		return row >= 0 && row <= rowOf("host")
	}
	for _, s := range load(t, nil, "./...") {
		for _, found := range s.foreignWrites(inCore) {
			t.Errorf("%s/%s", relative(s.Path()), found)
		}
	}
}

func TestEachForeignWriteIsFound(t *testing.T) {
	text, err := os.ReadFile("testdata/meddler/meddler.go")
	if err != nil {
		t.Fatal(err)
	}
	got := load(t, nil, samples+"meddler")[0].foreignWrites(func(string) bool { return true })
	for i, line := range strings.Split(string(text), "\n") {
		_, field, marked := strings.Cut(line, "// writes ")
		if marked && !slices.Contains(got, fmt.Sprintf("meddler.go:%d: writes %s", i+1, field)) {
			t.Errorf("missed line %d: %s", i+1, line)
		}
	}
	if want := strings.Count(string(text), "// writes "); want == 0 || len(got) != want {
		t.Errorf("want %d, and found\n%s", want, strings.Join(got, "\n"))
	}
}

// foreignWrites lists each assignment to a field of another package's struct that is not a plain record.
func (s source) foreignWrites(guarded func(path string) bool) (found []string) {
	for _, file := range s.files {
		for node := range ast.Preorder(file) {
			for _, target := range assigned(node) {
				field := s.foreignField(target, guarded)
				if field != "" {
					at := s.positions.Position(target.Pos())
					found = append(found, fmt.Sprintf("%s:%d: writes %s", filepath.Base(at.Filename), at.Line, field))
				}
			}
		}
	}
	return found
}

func assigned(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.RangeStmt:
		if node.Tok == token.ASSIGN {
			return []ast.Expr{node.Key, node.Value}
		}
	}
	return nil
}

// foreignField follows a target outward for as long as it lies in the same memory: to set a part of
// a record or an array is to set the field that holds it. What a pointer or slice leads to is not.
func (s source) foreignField(target ast.Expr, guarded func(path string) bool) string {
	switch target := ast.Unparen(target).(type) {
	case *ast.IndexExpr:
		if _, ok := s.info.TypeOf(target.X).Underlying().(*types.Array); ok {
			return s.foreignField(target.X, guarded)
		}
	case *ast.SelectorExpr:
		selection := s.info.Selections[target]
		if selection == nil {
			return ""
		}
		// A promoted field is reached through each struct that embeds it.
		holder, found, inline := selection.Recv(), "", true
		for _, i := range selection.Index() {
			if pointer, ok := holder.Underlying().(*types.Pointer); ok {
				holder = pointer.Elem()
				found, inline = "", false
			}
			fields := holder.Underlying().(*types.Struct)
			field := fields.Field(i)
			hides := slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return !f.Exported() })
			if hides && field.Pkg() != s.Package && guarded(field.Pkg().Path()) {
				found = types.TypeString(holder, (*types.Package).Name) + "." + field.Name()
			}
			holder = field.Type()
		}
		if found == "" && inline {
			return s.foreignField(target.X, guarded)
		}
		return found
	}
	return ""
}
