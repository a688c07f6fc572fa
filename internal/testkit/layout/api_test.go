package layout

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/promise"
)

func TestTheExportedAPIIsKept(t *testing.T) {
	var public []string
	for _, line := range list(t, nil, "-f", "{{.Name}} {{.ImportPath}}", "./...") {
		if line[0] != "main" && !strings.Contains(line[1], "/internal") && line[1] != "./transport/browser" {
			public = append(public, line[1])
		}
	}
	lines := append(exported(t, nil, public...), exported(t, wasm, "./transport/browser")...)
	for _, line := range lines {
		if strings.Contains(line, "internal/") {
			t.Errorf("an internal type is exported: %s", line)
		}
	}
	promise.Keep(t, "../../../api/go.txt", lines)
}

// exported returns a line for each thing about the packages that a program can depend on.
func exported(t *testing.T, env []string, paths ...string) (lines []string) {
	files := map[string]string{}
	for _, line := range list(t, env, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...) {
		files[module+line[0][1:]] = strings.Join(line[1:], " ")
	}
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for path := range files {
		pkg, err := from.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, shortPath(pkg)+": "+line)
				}
			}
		}
	}
	return lines
}

func shortPath(p *types.Package) string {
	return strings.TrimPrefix(strings.TrimPrefix(p.Path(), module+"/"), strings.TrimSuffix(module, "hindcast"))
}

func describe(object types.Object) []string {
	text := func(t types.Type) string {
		return types.TypeString(unnamed(t), func(p *types.Package) string {
			if p == object.Pkg() {
				return ""
			}
			return shortPath(p)
		})
	}
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", object.Name(), text(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{"var " + object.Name() + " " + text(object.Type())}
	case *types.Func:
		return []string{"func " + object.Name() + typeParams(object.Signature()) + text(object.Type())[len("func"):]}
	}
	named, ok := object.Type().(*types.Named)
	if !ok {
		return []string{"type " + object.Name() + " = " + text(types.Unalias(object.Type()))}
	}
	head := "type " + text(named)
	var lines []string
	switch under := named.Underlying().(type) {
	case *types.Struct:
		lines = append(lines, head+" struct")
		for i := range under.NumFields() {
			if field := under.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s struct, %s %s %s", head, field.Name(), text(field.Type()), under.Tag(i))))
			}
		}
		// Only values that a program can make are worth comparing; handles go by pointer.
		byPointer := slices.ContainsFunc(slices.Collect(named.Methods()), func(m *types.Func) bool {
			_, pointer := m.Signature().Recv().Type().(*types.Pointer)
			return pointer
		})
		if types.Comparable(named) && !byPointer && len(lines) > 1 {
			lines = append(lines, head+" struct is comparable")
		}
	case *types.Interface: // on one line, as a further method breaks those who implement it
		var methods []string
		for m := range under.Methods() {
			if m.Exported() {
				methods = append(methods, m.Name()+text(m.Type())[len("func"):])
			} else {
				methods = append(methods, "unexported")
			}
		}
		return []string{head + " interface { " + strings.Join(slices.Compact(methods), "; ") + " }"}
	default:
		lines = append(lines, head+" "+text(under))
	}
	for m := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if m.Obj().Exported() {
			receiver := object.Name()
			if types.NewMethodSet(named).Lookup(m.Obj().Pkg(), m.Obj().Name()) == nil {
				receiver = "*" + receiver
			}
			lines = append(lines, fmt.Sprintf("method (%s) %s%s", receiver, m.Obj().Name(), text(m.Type())[len("func"):]))
		}
	}
	return lines
}

func typeParams(s *types.Signature) string {
	var params []string
	for p := range s.TypeParams().TypeParams() {
		params = append(params, p.String()+" "+p.Constraint().String())
	}
	if params == nil {
		return ""
	}
	return "[" + strings.Join(params, ", ") + "]"
}

// unnamed strips a function's parameters of their names, which may change freely.
func unnamed(t types.Type) types.Type {
	s, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(s.Params()), strip(s.Results()), s.Variadic())
}
