// Package promise lets tests hold the project to the baselines in api/, which list line by line
// what programs may depend on.
package promise

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var extend = flag.Bool("extend", false, "add what is new to the baselines in api/")

// Keep fails the test if a line of the baseline is not among today's, or one of today's is not in
// the baseline. With -extend it adds the latter. Nothing takes a line out.
func Keep(t *testing.T, baseline string, today []string) {
	t.Helper()
	text, err := os.ReadFile(baseline)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range without(promised, today) {
		t.Errorf("incompatible change: %s", line)
	}
	added := without(today, promised)
	switch {
	case len(added) == 0:
	case *extend:
		all := slices.Concat(promised, added)
		slices.Sort(all)
		if err := os.WriteFile(baseline, []byte(strings.Join(slices.Compact(all), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("not in %s; to keep these for good, run the test with -extend:\n%s", baseline, strings.Join(added, "\n"))
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// JSONKeys returns a line for each key that encoding/json writes for a type, with the sort of its value.
func JSONKeys(path string, t reflect.Type) (lines []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return JSONKeys(path, t.Elem())
	case reflect.Slice, reflect.Array:
		return JSONKeys(path+"[]", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case key == "" && field.Anonymous:
				lines = append(lines, JSONKeys(path, field.Type)...)
			case key == "" && field.IsExported():
				lines = append(lines, JSONKeys(path+"."+field.Name, field.Type)...)
			case key != "" && key != "-":
				lines = append(lines, JSONKeys(path+"."+key, field.Type)...)
			}
		}
		return lines
	}
	return []string{path + " " + strings.TrimRight(strings.TrimPrefix(t.Kind().String(), "u"), "123468")}
}
