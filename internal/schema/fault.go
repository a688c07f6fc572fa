package schema

import (
	"cmp"
	"fmt"
)

// A Flaw is a way in which a value could not be kept as it was. Of two, the greater is the graver.
type Flaw uint8

// The flaws.
const (
	// OutOfRange and TooLong are past what a tag declares.
	OutOfRange Flaw = iota + 1
	TooLong
	// TooMany is more elements than a slice may have. Cutting it loses things, which no tag asks for.
	TooMany
	// Overflow is past what the field's steps can count, where no tag gives a range.
	Overflow
	NotANumber
)

// A Fault is the gravest flaw of one Load, and its column. The zero Fault is none.
type Fault struct {
	Flaw   Flaw
	Column int
	// Element is set if the column is not the struct's own, but that of an element of one of its slices.
	Element *Layout
}

func (f *Fault) noteIn(element *Layout, inner Fault) {
	if inner.Flaw > f.Flaw {
		*f = Fault{inner.Flaw, inner.Column, cmp.Or(inner.Element, element)}
	}
}

func (f *Fault) note(flaw Flaw, column int) {
	if flaw > f.Flaw {
		*f = Fault{Flaw: flaw, Column: column}
	}
}

// noteClamped notes that a number was brought back to one end of its column.
func (f *Fault) noteClamped(column int, to int64) {
	if max(to, -to) == maxSteps {
		f.note(Overflow, column)
	} else {
		f.note(OutOfRange, column)
	}
}

// Describe names the field, and says what it can hold.
func (l *Layout) Describe(f Fault) (field, limit string) {
	c := &cmp.Or(f.Element, l).Columns[f.Column]
	field = l.Name + "." + c.Name
	switch {
	case f.Flaw == NotANumber:
		return field, "it is NaN"
	case f.Flaw == TooMany && c.List == nil:
		return field, fmt.Sprintf("its limit is %d elements", c.Max)
	case f.Flaw == TooMany:
		return field, fmt.Sprintf("its limit is %d elements", c.List.Max)
	case f.Flaw == TooLong:
		return field, fmt.Sprintf("its limit is %d bytes", c.Max)
	case f.Flaw == Overflow:
		return field, fmt.Sprintf("its steps reach %v either way", maxSteps/cmp.Or(c.PerUnit, 1))
	case c.PerUnit != 0 || c.Exact:
		return field, fmt.Sprintf("it goes from %v to %v", c.Least, c.Most)
	}
	return field, fmt.Sprintf("it goes from %d to %d", c.Min, c.Max)
}
