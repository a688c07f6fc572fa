package schema

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A value, such as an event or an action, is small and stands alone. So its slices lie in its row: a column for
// the length, and then room for every element. Only those in use are sent.

// addInline adds the columns of a slice whose elements have been parsed.
func (p *parser) addInline(name string, path []int, field *sliceField) error {
	out := p.out
	if out.Width()+1+field.max*field.element.Width() > MaxColumns {
		return fmt.Errorf("%s: the struct has more than %d values", name, MaxColumns)
	}
	gate := out.Width() + 1
	out.leaves = append(out.leaves, leaf{path: path, kind: reflect.Slice, column: out.Width(), slice: field})
	out.Columns = append(out.Columns, Column{Name: name, Max: int64(field.max)})
	for i := 0; i < field.max && field.element.Width() > 0; i++ {
		first, prefix := out.Width(), name+"["+strconv.Itoa(i)+"]"
		for _, c := range field.element.Columns {
			c.Name = prefix + strings.TrimPrefix(c.Name, name+"[]")
			if c.Gate.Length == 0 {
				c.Gate = Gate{gate, i}
			} else {
				c.Gate.Length += first
			}
			out.Columns = append(out.Columns, c)
		}
	}
	return nil
}

// unused reports whether a column is of an element that a row's slice does not reach.
func (c *Column) unused(row []int64) bool {
	return c.Gate.Length > 0 && row[c.Gate.Length-1] <= int64(c.Gate.Place)
}

func (s *slice) elementIn(row []int64, i int) []int64 {
	width := s.element.Width()
	return row[s.column+1+i*width:][:width]
}

func (s *slice) storeInline(row []int64) {
	s.value.SetZero()
	if n := min(int(row[s.column]), s.max); n > 0 {
		s.value.Grow(n)
		s.value.SetLen(n)
	}
	for i := range s.value.Len() {
		s.binder.Store(s.elementIn(row, i))
		s.value.Index(i).Set(s.scratch)
	}
}

// loadInline fills a row of zeros.
func (s *slice) loadInline(row []int64, fault *Fault) {
	if s.value.Len() > s.max {
		fault.note(TooMany, s.column)
	}
	row[s.column] = int64(min(s.value.Len(), s.max))
	for i := range int(row[s.column]) {
		s.scratch.Set(s.value.Index(i))
		s.binder.Load(s.elementIn(row, i))
		fault.noteIn(s.element, s.binder.fault)
	}
}
