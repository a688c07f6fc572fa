package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
)

// A slice is kept outside its row, in a Page, and the row has the page's handle. If its elements have fields
// for several audiences it is several lists of one length, each with a column of its own. Whatever hides a
// column from a player therefore hides that part of every element.

// Limits on lists.
const (
	// MaxListValues bounds all that the lists of one entity could hold.
	MaxListValues = 1 << 21
	// MaxListDepth is how deep lists may lie within each other.
	MaxListDepth = 4
)

// A List describes what one audience is sent of a slice. Each of its elements is the columns of Element,
// and then a handle for each of Nested.
type List struct {
	Name    string
	Max     int
	Element *Layout
	Nested  []*List
	// Strides are the distances, besides 1, at which an element is likely to be like an earlier one.
	Strides []int
}

// Width is the number of values in an element.
func (l *List) Width() int { return l.Element.Width() + len(l.Nested) }

// mostValues is all that the list could hold, or something over MaxListValues.
func (l *List) mostValues() int {
	each := max(l.Width(), 1)
	for _, nested := range l.Nested {
		each += nested.mostValues()
	}
	return min(l.Max*each, MaxListValues+1)
}

// A sliceField says how the elements of a Go slice are shared out among its lists.
type sliceField struct {
	number  int // among those of the outermost struct
	max     int
	element *Layout
	lists   []*List // or nil, if it lies in the row
	from    [][]int // for each list's columns, those of element
}

func (p *parser) slice(t reflect.Type, name string, path []int, tag tags) error {
	switch {
	case p.use == Input:
		return fmt.Errorf("%s: an input cannot hold a slice; send it as an action", name)
	case p.depth == MaxListDepth:
		return fmt.Errorf("%s: slices may lie only %d deep within each other", name, MaxListDepth)
	case !tag.ownMax || !(tag.max >= 1 && tag.max <= MaxListValues) || tag.max != math.Trunc(tag.max):
		return fmt.Errorf("%s: a slice needs its greatest length, as in `net:\"max=400\"`; put one that lies in another in a struct, so that it can have a tag", name)
	case tag.ownMin:
		return fmt.Errorf("%s: a slice takes no min, and its max is its length; to bound its elements, make them structs", name)
	case t.Elem().Kind() == reflect.String:
		return fmt.Errorf("%s: the max of a slice is its length, so put its strings in structs with a max of their own", name)
	}
	inner := parser{out: &Layout{Name: p.root, Aim: -1, Teleport: -1}, use: element, special: p.special,
		root: p.root, depth: p.depth + 1, sliceFields: p.sliceFields, former: p.former}
	if p.use == Value {
		inner.use = Value
	}
	passed := tag
	passed.min, passed.max = math.NaN(), math.NaN()
	passed.ownMax = false
	if err := inner.value(t.Elem(), name+"[]", nil, passed); err != nil {
		return err
	}
	inner.out.Fields = inner.out.Width()
	field := &sliceField{number: *p.sliceFields, max: int(tag.max), element: inner.out}
	*p.sliceFields++
	if p.use == Value {
		return p.addInline(name, path, field)
	}
	p.out.leaves = append(p.out.leaves, leaf{path: path, kind: reflect.Slice, column: len(p.out.Columns), slice: field})
	for a := tag.audience; a <= Server; a++ {
		list, from := field.strip(name, a)
		if a == tag.audience || len(from) > 0 { // the widest always has the length
			field.lists = append(field.lists, list)
			field.from = append(field.from, from)
			p.out.Lists = append(p.out.Lists, len(p.out.Columns))
			p.out.Columns = append(p.out.Columns, Column{Name: name, Min: math.MinInt64, Max: math.MaxInt64, Audience: a, List: list})
		}
	}
	return nil
}

// strip returns the list of those of the element's columns that are for one audience.
func (f *sliceField) strip(name string, a Audience) (list *List, from []int) {
	list = &List{Name: name, Max: f.max, Element: &Layout{Name: f.element.Name, Aim: -1, Teleport: -1}}
	var nested []int
	for i, c := range f.element.Columns {
		switch {
		case c.Audience != a:
		case c.List != nil:
			nested = append(nested, i)
			list.Nested = append(list.Nested, c.List)
		default:
			from = append(from, i)
			list.Element.Columns = append(list.Element.Columns, c)
		}
	}
	list.Element.Fields = len(from)
	return list, append(from, nested...)
}

func (l *Layout) checkLists() error {
	total := 0
	for _, i := range l.Lists {
		total += l.Columns[i].List.mostValues()
	}
	if total > MaxListValues {
		return errors.New("its slices could hold over 2,097,152 values in all; lower their max")
	}
	return nil
}

// SameLists reports whether two rows hold the same lists.
func (l *Layout) SameLists(a, b []int64) bool {
	return !slices.ContainsFunc(l.Lists, func(i int) bool { return a[i] != b[i] })
}

// SendsLists reports whether an audience is sent any of a layout's lists.
func (l *Layout) SendsLists(a Audience) bool {
	return slices.ContainsFunc(l.Lists, func(i int) bool { return l.Columns[i].Audience <= a })
}
