package inspect

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// fieldsOf ranges over the first column of each of a struct's fields. A string has many columns.
func fieldsOf(l *schema.Layout) iter.Seq2[int, *schema.Column] {
	return func(yield func(int, *schema.Column) bool) {
		for i := 0; i < l.Fields; i += 1 + max(l.Columns[i].Text, 0) {
			if !yield(i, &l.Columns[i]) {
				return
			}
		}
	}
}

// coarse returns a fine row in whole steps.
func coarse(l *schema.Layout, fine []int64) []int64 {
	row := slices.Clone(fine)
	for i := range l.Columns {
		if l.Columns[i].Blend {
			row[i] = (row[i] + 1<<schema.FineBits/2) >> schema.FineBits
		}
	}
	return row
}

// number is a column's value, as JSON can hold it.
func number(l *schema.Layout, row []int64, column int) float64 {
	v := l.Value(row, column)
	if math.IsNaN(v) {
		return 0
	}
	return min(max(v, -math.MaxFloat32), math.MaxFloat32)
}

// spell is a field's value in words, with no more digits than a person reads.
func spell(l *schema.Layout, row []int64, column int) string {
	const digits = 7
	if c := &l.Columns[column]; c.PerUnit != 0 || c.Exact {
		return strconv.FormatFloat(l.Value(row, column), 'g', digits, 64)
	}
	if l.Mount.Attachable && column == l.Mount.Parent {
		return fmt.Sprint(state.ParentIn(l, row).ID())
	}
	return l.Format(row, column)
}

// spellList is a list's length and its first elements. The page is nil if it is empty.
func spellList(l *schema.List, page *schema.Page) string {
	const mostShown = 6
	within := func(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, l.Name+"[]"), ".") }
	element := schema.Layout{Columns: slices.Clone(l.Element.Columns), Fields: schema.FieldCount(l.Element.Columns)}
	for i := range element.Columns {
		element.Columns[i].Name = within(element.Columns[i].Name)
	}
	var elements []string
	for i := range min(page.Len(), mostShown) {
		parts := []string{spellAll(&element, page.Element(l, i)[:element.Width()])}
		for n, nested := range l.Nested {
			parts = append(parts, fmt.Sprintf("%s (%d)", within(nested.Name), page.NestedIn(l, i, n).Len()))
		}
		elements = append(elements, strings.Trim(strings.Join(parts, ", "), ", "))
	}
	if page.Len() > mostShown {
		elements = append(elements, "…")
	}
	return fmt.Sprintf("%d: [%s]", page.Len(), strings.Join(elements, "; "))
}

// spellAll is a whole struct on one line.
func spellAll(l *schema.Layout, row []int64) string {
	row = slices.Clone(row)
	l.Clamp(row, schema.Server)
	var parts []string
	for i, c := range fieldsOf(l) {
		parts = append(parts, c.Name+" "+spell(l, row, i))
	}
	return strings.Join(parts, ", ")
}
