package layout

import (
	"fmt"
	"go/types"
	"slices"
	"testing"
)

// A struct beyond these has taken on a second job.
const (
	maxFields  = 18
	maxMethods = 43
)

func TestNoStructOfTheCoreIsLarge(t *testing.T) {
	for _, s := range load(t, nil, within("schema", "host")...) {
		for _, found := range s.largeStructs() {
			t.Errorf("%s.%s; the most are %d and %d", relative(s.Path()), found, maxFields, maxMethods)
		}
	}
}

func TestLargeStructsAreFound(t *testing.T) {
	got := load(t, nil, samples+"large")[0].largeStructs()
	want := []string{"busy has 1 fields and 44 methods", "wide has 19 fields and 0 methods"}
	if !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

// largeStructs counts the methods that a struct gains by embedding, and an embedded struct as one field.
func (s source) largeStructs() (found []string) {
	for _, object := range s.info.Defs {
		name, ok := object.(*types.TypeName)
		if !ok {
			continue
		}
		fields, ok := name.Type().Underlying().(*types.Struct)
		if !ok {
			continue
		}
		count := len(methods(name.Type()))
		if fields.NumFields() > maxFields || count > maxMethods {
			found = append(found, fmt.Sprintf("%s has %d fields and %d methods", name.Name(), fields.NumFields(), count))
		}
	}
	slices.Sort(found)
	return found
}
