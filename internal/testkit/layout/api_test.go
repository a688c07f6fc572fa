package layout

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/long"
)

func TestNoInternalTypeIsExported(t *testing.T) {
	var public []string
	for _, line := range goList(t, nil, "-f", "{{.Name}}\t{{.ImportPath}}", "./...") {
		if line[0] != "main" && !strings.Contains(line[1], "/internal") {
			public = append(public, line[1])
		}
	}
	wantNoLeaks(t, load(t, nil, public...))
}

func TestNoInternalTypeIsExportedInABrowser(t *testing.T) {
	long.Only(t)
	wantNoLeaks(t, load(t, wasm, "./transport/browser"))
}

func wantNoLeaks(t *testing.T, sources []source) {
	t.Helper()
	for _, s := range sources {
		for _, name := range leaks(s.Package) {
			t.Errorf("%s exports an internal type through %s", relative(s.Path()), name)
		}
	}
}

func TestEachWayToExportAnInternalTypeIsFound(t *testing.T) {
	got := leaks(load(t, nil, samples+"leaky")[0].Package)
	want := []string{"Alias", "Constant", "Embedder", "Field", "Function", "Interface", "Method", "Slice", "Variable"}
	if !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
}

// leaks returns the exported names through which a program would meet a type that it cannot import.
func leaks(p *types.Package) (names []string) {
	// A package's own types are spelt without their path, which for the sample is itself internal.
	internal := func(t types.Type) bool {
		return strings.Contains(types.TypeString(t, types.RelativeTo(p)), "/internal/")
	}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if object.Exported() && slices.ContainsFunc(visibleTypes(object), internal) {
			names = append(names, name)
		}
	}
	return names
}

// visibleTypes returns the types that a user of an object can see.
func visibleTypes(object types.Object) []types.Type {
	visible := []types.Type{types.Unalias(object.Type())}
	if _, ok := object.(*types.TypeName); !ok {
		return visible
	}
	if s, ok := object.Type().Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			if field.Exported() {
				visible = append(visible, field.Type())
			}
		}
	} else if !types.IsInterface(object.Type()) {
		visible = append(visible, object.Type().Underlying())
	}
	for _, m := range methods(object.Type()) {
		if m.Obj().Exported() {
			visible = append(visible, m.Type())
		}
	}
	return visible
}

// methods returns what can be called on a variable of a type, promoted methods included.
func methods(t types.Type) []*types.Selection {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	return slices.Collect(types.NewMethodSet(t).Methods())
}
