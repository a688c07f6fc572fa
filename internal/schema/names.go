package schema

import (
	"reflect"
	"slices"
)

// IsFloat reports whether the column holds a float or an angle.
func (c *Column) IsFloat() bool { return c.Exact || c.PerUnit != 0 }

// Names returns the columns that name something: those of strings, and of fields of the given types.
// The layout must have been parsed from t.
func (l *Layout) Names(t reflect.Type, types ...reflect.Type) (columns []int) {
	for _, leaf := range l.leaves {
		field := typeAt(t, leaf.path)
		if field.Kind() != reflect.String && !slices.Contains(types, field) {
			continue
		}
		for i := range 1 + l.words(leaf.column) {
			columns = append(columns, leaf.column+i)
		}
	}
	return columns
}

func typeAt(t reflect.Type, path []int) reflect.Type {
	for _, i := range path {
		if t.Kind() == reflect.Struct {
			t = t.Field(i).Type
		} else {
			t = t.Elem()
		}
	}
	return t
}
